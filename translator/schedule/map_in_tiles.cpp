// A GPU's group takes a tile of a flat box, and brings what its threads gather into shared memory.
#include "schedule/algorithms.h"
#include "schedule/items.h"
#include "schedule/sizes.h"
#include "schedule/threads.h"
#include "schedule/tiles.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;
using Kind = ir::Loop::Kind;

class TiledMap {
public:
    explicit TiledMap(Entry& entry)
        : entry_(&entry), sizes_(entry.job.sizes), tiles_(&entry.job.tiles.value()) {
        Writer& out = entry.out;
        const GroupPlace group(out, entry.add_index("columns"));
        self_ = local_thread(out);
        const Value origin = entry.box().field("origin");
        const Value size = entry.box().field("size");
        corner_ = {out.let("left", origin.axis(0) + group.column * sizes_.tile_width),
                   out.let("top", origin.axis(1) + group.row * sizes_.tile_height)};
        end_ = {out.let("right", origin.axis(0) + size.axis(0)),
                out.let("bottom", origin.axis(1) + size.axis(1))};
        const Value row = self_ / sizes_.tile_width;
        own_ = {out.let("x", corner_[0] + self_ % sizes_.tile_width),
                out.let("y", corner_[1] + (rows() == 1 ? row : row * rows()))};
    }

    void run() const { tiles_->loops ? share_loops(*tiles_->loops) : share_windows(); }

private:
    /// Of each thread.
    [[nodiscard]] int rows() const { return sizes_.tile_width * sizes_.tile_height / sizes_.group; }
    [[nodiscard]] int side(int axis) const {
        return axis == 0 ? sizes_.tile_width : sizes_.tile_height;
    }

    void share_loops(const ir::SharedLoops& loops) const {
        Writer& out = entry_->out;
        for (const ir::Var& tile : loops.tiles) out.declare(tile);
        out.comment("A thread beyond the edge helps to load, and stores nothing.");
        Entry::Place place = entry_->general(
            out, flat_point(minimum(own_[0], end_[0] - 1), minimum(own_[1], end_[1] - 1)));
        place.element = loops.function;
        std::size_t next_tile = 0;
        place.argument = [&](const ir::Parameter& each) -> ir::Expr {
            if (each.handed == ir::Handed::thread) return self_;
            return each.handed == ir::Handed::tile ? ir::use(loops.tiles.at(next_tile++)) : nullptr;
        };
        const HeldOutputs outputs(*entry_, out, 1);
        entry_->compute(out, place, outputs.at(0));
        out.evaluate(ir::make(ir::Intrinsic{"sync_group"}, {}));
        out.when(both(less(own_[0], end_[0]), less(own_[1], end_[1])), [&](Writer& then) {
            outputs.store(then, [&](const Value& /*item*/) { return place; });
        });
    }

    /// Whether the tile is whole, and so far from every edge that nothing it reads is clamped.
    [[nodiscard]] Value is_inside() const {
        Value all =
            both(at_most(corner_[0] + side(0), end_[0]), at_most(corner_[1] + side(1), end_[1]));
        std::vector<ir::Expr> tests;
        const auto require = [&](const ir::Expr& test) {
            if (std::ranges::any_of(tests, [&](const ir::Expr& each) { return same(each, test); }))
                return;
            all = both(all, tests.emplace_back(test));
        };
        for (const auto& [key, reach] : tiles_->windowed.bounds) {
            const Value& corner = corner_[reach.axis];
            if (reach.low < 0) require(at_least(corner, static_cast<int>(-reach.low)));
            require(at_most(moved_by(corner, side(reach.axis) + reach.high),
                            entry_->extent(key[0]).axis(key[1])));
        }
        for (const auto& each : tiles_->windows) {
            const Value extent = entry_->extent(each.first);
            require(equal(extent.axis(2) * extent.axis(3), 1));
        }
        for (const auto& [a, b] : tiles_->windowed.alike) {
            for (const int axis : {0, 1})
                require(equal(entry_->extent(a).axis(axis), entry_->extent(b).axis(axis)));
        }
        for (const int binding : entry_->positions())
            require(equal(entry_->extent(binding).axis(0), entry_->extent().axis(0)));
        if (const ir::Expr is_even = Column::is_even(*entry_)) require(is_even);
        return all;
    }

    /// Of a window's first element, along one of its gather's axes.
    [[nodiscard]] Value start(const ir::Window& window, int axis) const {
        const ir::Reach& reach = window.reach.at(axis);
        return moved_by(corner_[reach.axis], reach.low);
    }

    void load(Writer& out, int binding, const Value& tile) const {
        const ir::Window& window = tiles_->windows.at(binding);
        const TileShape shape(window, sizes_);
        const Value stream = entry_->stream(binding);
        const Value stride = entry_->layout(binding).field("stride").axis(1);
        const Value first = out.let(stream->variable()->name + "_corner",
                                    entry_->layout(binding).field("offset") +
                                        start(window, 1) * stride + start(window, 0));
        const int area = shape.width * shape.height;
        out.count("turn", 0, (area + sizes_.group - 1) / sizes_.group, Kind::unrolled,
                  [&](Writer& body, const Value& turn) {
                      const Value place = body.let("place", turn * sizes_.group + self_);
                      const Value row = body.let("row", place / shape.width);
                      const Value column = body.let("column", place % shape.width);
                      const auto copy = [&](Writer& then) {
                          then.assign(tile[row * shape.pitch() + column],
                                      stream[first + row * stride + column]);
                      };
                      area % sizes_.group == 0 ? copy(body) : body.when(less(place, area), copy);
                  });
    }

    void compute_inside(Writer& out, const std::map<int, Value>& tiles) const {
        std::map<int, Value> layouts;
        for (const auto& [binding, tile] : tiles) {
            const ir::Window& window = tiles_->windows.at(binding);
            const Value layout =
                tile_layout(entry_->extent(binding), TileShape(window, sizes_).pitch(),
                            start(window, 0), start(window, 1));
            layouts.emplace(binding, out.let(tile->variable()->name + "_layout", layout));
        }
        const Column column(*entry_, out, flat_point(own_[0], own_[1]));
        const auto place_of = [&](const Value& row) {
            Entry::Place place = column.place(row);
            read_tiles(place, tiles_->windowed.function, tiles, layouts);
            return place;
        };
        out.count("row", 0, rows(), entry_->job.weight.is_light ? Kind::unrolled : Kind::test_first,
                  [&](Writer& body, const Value& row) { entry_->compute(body, place_of(row)); });
    }

    void share_windows() const {
        Writer& out = entry_->out;
        std::map<int, Value> tiles;
        for (const auto& [binding, window] : tiles_->windows) {
            const TileShape shape(window, sizes_);
            const ir::Var stream = entry_->stream(binding)->variable();
            tiles.emplace(binding, shared_array(out, stream->name + "_tile", stream->type,
                                                shape.pitch() * shape.height));
        }
        const Value inside = out.let("is_inside", is_inside());
        out.when(inside, [&](Writer& then) {
            for (const auto& [binding, tile] : tiles) load(then, binding, tile);
        });
        barrier(out);
        const auto at_edge = [&](Writer& edge) {
            edge.when(at_least(own_[0], end_[0]), [](Writer& then) { then.add({ir::Return{}}); });
            edge.count("row", own_[1], minimum(own_[1] + rows(), end_[1]), Kind::test_first,
                       [&](Writer& body, const Value& y) {
                           entry_->compute(body, entry_->general(body, flat_point(own_[0], y)));
                       });
        };
        out.when(inside, [&](Writer& then) { compute_inside(then, tiles); }, at_edge);
    }

    Entry* entry_;
    Sizes sizes_;
    const Tiles* tiles_;
    Value self_ = 0;
    // Each has an x and a y.
    Values corner_;
    Values end_; ///< of the box
    Values own_; ///< this thread's first position
};

} // namespace

Variant map_in_tiles(Driver& driver) {
    // Windows find their places in 32 bits.
    constexpr int most_positions = 1 << 30;
    const Sizes& sizes = driver.job.sizes;
    const EntryPoint entry_point{driver.job.name + "_tiles",
                                 [](Entry& entry) { TiledMap(entry).run(); }, Entry::Form::general};
    const Value size = fact("box").field("size");
    const Value extent = fact("box").field("extent");
    const Value fits = both(
        both(at_least(size.axis(0), sizes.tile_width), at_least(size.axis(1), sizes.tile_height)),
        both(equal(extent.axis(2) * extent.axis(3), 1),
             less(maximum(extent.axis(0), extent.axis(1)), most_positions)));
    const auto launch = [=, &driver](Writer& out) {
        const Value columns = out.let("columns", driver.divide_up(size.axis(0), sizes.tile_width));
        driver.launch(out, entry_point, columns * driver.divide_up(size.axis(1), sizes.tile_height),
                      index(sizes.group), {{"columns", columns}});
    };
    return {fits, launch,
            [=, &driver] { return equal(driver.group_size(entry_point), sizes.group); }};
}

} // namespace freshet::schedule
