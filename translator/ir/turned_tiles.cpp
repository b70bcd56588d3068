#include "ir/turned_tiles.h"

#include "ir/indexing.h"
#include "ir/rewrite_reads.h"

#include <algorithm>

namespace freshet::ir {
namespace {

bool follows_position(const Expr& at, int axis, const OffsetWalker& walker) {
    const Known offset = walker.of(at, axis);
    return offset && offset->base && offset->axis == axis && offset->scale == 1 &&
           offset->low == 0 && offset->high == 0;
}

bool is_position(const Expr& at, const OffsetWalker& walker) {
    return std::ranges::all_of(std::array{0, 1, 2, 3},
                               [&](int axis) { return follows_position(at, axis, walker); });
}

/// Whether a Point's z and w are the position's. Nothing if one is neither that nor 0.
std::optional<std::array<bool, 2>> planes_of(const Expr& at, const OffsetWalker& walker) {
    std::array<bool, 2> follows{};
    for (const int axis : {2, 3}) {
        const Known offset = walker.of(at, axis);
        if (offset && offset->is_constant() && offset->low == 0) continue;
        if (!follows_position(at, axis, walker)) return {};
        follows.at(axis - 2) = true;
    }
    return follows;
}

/// As an Index that is plainly seen to go up with the position, where there is one.
Value coordinate(const Expr& at, int axis, const OffsetWalker& walker) {
    const Known offset = walker.of(at, axis);
    return offset && offset->exact ? Value(offset->exact) : Value(at).axis(axis);
}

class TurnedReader {
public:
    /// The streams in `any_size` keep their clamps and resizes.
    TurnedReader(const Function& kernel, const std::set<int>& gathers, std::set<int> any_size)
        : kernel_(&kernel), tiled_(places_of_gathers(kernel, gathers)),
          any_size_(std::move(any_size)) {}

    std::optional<TurnedTiles> run(Module& module) {
        made_.function = with_reads_rewritten(
            module, kernel_->name,
            {"_turned", "The same, where what it transposes lies ready in a tile.",
             [&](const Expr& e, const OffsetWalker& walker) {
                 return e->as<Gather>() ? gather(e, walker) : border(e, walker);
             },
             tiled_});
        const bool is_complete = !is_irregular_ && made_.sources.size() == tiled_.size();
        return is_complete ? std::optional(made_) : std::nullopt;
    }

private:
    [[nodiscard]] int binding_of(int stream) const { return kernel_->parameters[stream].bound(); }

    bool note_read(int stream, const Expr& at, const OffsetWalker& walker) {
        const auto reaches = reaches_of(at, walker);
        const auto planes = planes_of(at, walker);
        if (!reaches || (*reaches)[0].axis != 1 || !planes) return false;
        TurnedTiles::Source& all =
            made_.sources.try_emplace(binding_of(stream), *reaches, *planes).first->second;
        for (const int axis : {0, 1}) all.reach.at(axis).include(reaches->at(axis));
        return all.follows_planes == *planes;
    }

    Expr gather(const Expr& e, const OffsetWalker& walker) {
        const auto stream = walker.stream_of(e->operands[0]);
        if (!stream || !tiled_.contains(*stream)) return e;
        const Expr at = point_read(e);
        if (!at || !note_read(*stream, at, walker)) {
            is_irregular_ = true;
            return e;
        }
        return element_at(e->operands[0], point([&](int axis) {
                              return axis > 1 ? Value(0) : coordinate(at, 1 - axis, walker);
                          }));
    }

    /// In a stream of the sweep's extent, the position needs neither a clamp nor a resize.
    Expr border(const Expr& e, const OffsetWalker& walker) {
        if (e->type != point_type() || !is_position(e->operands[0], walker)) return e;
        std::set<int> streams;
        for (const Expr& extent : std::span(e->operands).subspan(1)) {
            const auto stream = walker.stream_of(extent);
            if (!stream || any_size_.contains(binding_of(*stream))) return e;
            streams.insert(binding_of(*stream));
        }
        made_.full_size.merge(streams);
        return e->operands[0];
    }

    const Function* kernel_;
    std::set<int> tiled_; ///< by place
    std::set<int> any_size_;
    bool is_irregular_ = false;
    TurnedTiles made_;
};

} // namespace

std::optional<TurnedTiles> read_from_turned_tiles(Module& module, const std::string& kernel,
                                                  const std::set<int>& gathers) {
    const Function& original = module[kernel];
    auto best = TurnedReader(original, gathers, {}).run(module);
    if (!best) return {};
    // Only the sizes that the tiles depend on are asked for. A fused bias may be a single row.
    std::set<int> any_size;
    for (const int stream : std::set(best->full_size)) {
        any_size.insert(stream);
        if (auto looser = TurnedReader(original, gathers, any_size).run(module)) {
            best = std::move(looser);
        } else {
            any_size.erase(stream);
        }
    }
    return best;
}

} // namespace freshet::ir
