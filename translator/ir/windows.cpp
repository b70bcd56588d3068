#include "ir/windows.h"

#include "ir/indexing.h"
#include "ir/rewrite_reads.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using Reaches = std::array<Reach, 2>;

/// Turns reads into those of tiles, and notes what must hold for that.
class TileReader {
public:
    TileReader(const Function& kernel, const std::set<int>& gathers)
        : tiled(places_of_gathers(kernel, gathers)), kernel_(&kernel) {}

    Expr change(const Expr& e, const OffsetWalker& walker) {
        return e->as<Gather>() ? gather(e, walker) : border(e, walker);
    }

    std::set<int> tiled; ///< by place
    bool is_irregular = false;
    Windowed needs;

private:
    [[nodiscard]] int binding_of(int stream) const { return kernel_->parameters[stream].bound(); }

    void require_inside(int stream, const Reaches& reaches) {
        for (const int axis : {0, 1}) {
            const Reach& own = reaches.at(axis);
            needs.bounds.try_emplace({binding_of(stream), axis, own.axis}, own)
                .first->second.include(own);
        }
    }

    Expr gather(const Expr& e, const OffsetWalker& walker) {
        const auto stream = walker.stream_of(e->operands[0]);
        if (!stream || !tiled.contains(*stream)) return e;
        const Expr at = point_read(e);
        const auto reaches = at ? reaches_of(at, walker) : std::nullopt;
        is_irregular = is_irregular || !reaches;
        if (!reaches) return e;
        require_inside(*stream, *reaches);
        return element_at(e->operands[0], at);
    }

    Expr border(const Expr& e, const OffsetWalker& walker) {
        const Indexing::Kind kind = e->as<Indexing>()->kind;
        const auto reaches = reaches_of(e->operands[0], walker);
        const auto own = walker.stream_of(e->operands[1]);
        const auto swept = walker.stream_of(e->operands.back());
        if (!reaches || !own || !swept) return e;
        if (kind != Indexing::Kind::resized) require_inside(*own, *reaches);
        if (*own != *swept) needs.alike.emplace(binding_of(*own), binding_of(*swept));
        return make(Indexing{kind, true, true}, e->type, e->operands);
    }

    const Function* kernel_;
};

} // namespace

std::optional<Reaches> reaches_of(const Expr& at, const OffsetWalker& walker) {
    Reaches reaches{};
    for (const int axis : {0, 1}) {
        const auto offset = walker.of(at, axis);
        if (!offset || offset->scale != 1 || offset->axis > 1) return {};
        reaches.at(axis) = {offset->axis, offset->low, offset->high};
    }
    return reaches[0].axis == reaches[1].axis ? std::nullopt : std::optional(reaches);
}

Expr point_read(const Expr& gather) {
    const Expr& first = gather->operands[1];
    if (first->type == point_type()) return first;
    std::vector<Value> coordinates;
    for (const Expr& each : std::span(gather->operands).subspan(1)) {
        if (!each->type.is_whole()) return nullptr;
        for (int at = 0; at < each->type.width; ++at) coordinates.emplace_back(component(each, at));
    }
    if (coordinates.size() < 2) return nullptr;
    return point(
        [&](int axis) { return axis < std::ssize(coordinates) ? coordinates[axis] : Value(0); });
}

std::set<int> places_of_gathers(const Function& kernel, const std::set<int>& bindings) {
    std::set<int> places;
    for (int place = 0; place < std::ssize(kernel.parameters); ++place) {
        const Parameter& each = kernel.parameters[place];
        if (each.role == Role::gather && bindings.contains(each.bound())) places.insert(place);
    }
    return places;
}

std::optional<Windowed> read_from_tiles(Module& module, const std::string& kernel,
                                        const std::set<int>& gathers) {
    TileReader reader(module[kernel], gathers);
    const std::string copy =
        with_reads_rewritten(module, kernel,
                             {"_in_tile", "The same, where all that it reads lies in a tile.",
                              std::bind_front(&TileReader::change, &reader), reader.tiled});
    reader.needs.function = copy;
    return reader.is_irregular ? std::nullopt : std::optional(reader.needs);
}

} // namespace freshet::ir
