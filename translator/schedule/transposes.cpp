#include "schedule/transposes.h"

#include "ir/lanes/words.h"
#include "schedule/rows.h"
#include "schedule/threads.h"
#include "schedule/tiles.h"

#include <algorithm>
#include <bit>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int line_of_words = ir::cache_line / 4;
// A cache line from each of this many rows fits the first cache.
constexpr int widest_transposed_strip = 384;
constexpr int narrowest_tiled_strip = 64;
constexpr int words_kept_in_cache = 4096;
constexpr int most_turned_bytes = 26 << 10;
constexpr int lowest_patch = 4;
constexpr int highest_patch = 64;
constexpr int farthest_turned_reach = 4096;

using PlaceChange = std::function<void(Entry::Place&)>;

/// Rows whose length is a multiple of a large power of two evict one another from the first cache.
/// It is always a multiple of `line_of_words`.
Value untiled_strip(const Entry& entry) {
    const bool has_narrow_elements = std::ranges::any_of(entry.nest.bindings, [](const auto& each) {
        return each.is_stream() && each.is_argument() &&
               variable_for(each)->type.bytes() < ir::float_type.bytes();
    });
    const Value length = entry.extent().axis(1);
    const Value power = ir::binary(Operator::bit_and, length, ir::unary(Operator::negate, length));
    const Value narrowest =
        has_narrow_elements ? Value(2 * line_of_words) : maximum(ir::lanes::size(2), line_of_words);
    return maximum(minimum(words_kept_in_cache / power, widest_transposed_strip), narrowest);
}

/// The part of the row `down` from `first` that lies in a strip. It starts up to 15 places early.
void map_in_strip(const Entry& entry, Writer& out, const Value& first, const Value& stop,
                  const Value& left, const Value& strip, const Value& down,
                  const PlaceChange& change = nullptr) {
    std::vector<int> outputs = entry.swept_bindings();
    std::erase_if(outputs, [&](int at) { return !entry.nest.bindings[at].is_output(); });
    const Row own(entry, out, out.let("top", below(entry.module, first, down)));
    Value from = left;
    if (!outputs.empty()) {
        out.comment("Each row's part begins at a multiple of 16, so its stores are aligned.");
        from = out.let("from", left - own.place(left, true).offset(outputs[0]) % line_of_words);
    }
    const Value right = out.let("right", minimum(from + strip, stop));
    out.count("x", maximum(from, first.axis(0)), right, Kind::simd,
              [&](Writer& lane, const Value& x) {
                  Entry::Place place = own.place(x, true);
                  if (change) change(place);
                  entry.compute(lane, place);
              });
}

Value same_extent(ir::Module& module, const Value& own, const Value& swept) {
    return call_helper(module, "same_extent", {"own", "swept"}, {own, swept},
                       [](Writer& out, const Values& p) {
                           Value all = equal(p[0].axis(0), p[1].axis(0));
                           for (int axis = 1; axis < 4; ++axis)
                               all = both(all, equal(p[0].axis(axis), p[1].axis(axis)));
                           out.give(all);
                       });
}

int span_of(const ir::Reach& reach) { return static_cast<int>(reach.high - reach.low); }

/// The part of a band that its tiles serve at one time.
struct Patch {
    int strip = 3 * narrowest_tiled_strip;
    int rows = highest_patch; ///< as many as a cache line has of the widest elements

    /// With room for rows that start early.
    [[nodiscard]] int pitch(const ir::TurnedTiles::Source& source) const {
        const int lines = (strip + span_of(source.reach[1]) + line_of_words - 1) / line_of_words;
        return (lines + 1) * line_of_words;
    }
    [[nodiscard]] int area(const ir::TurnedTiles::Source& source) const {
        return pitch(source) * (rows + span_of(source.reach[0]));
    }
};

/// Nothing if the entry reads no tiles.
std::optional<Patch> patch_for(const Entry& entry) {
    const auto& tiles = entry.job.turned_tiles;
    if (!tiles || !facts_of(entry.machine).lanes.turn_tiles) return {};
    Patch patch;
    for (const auto& [binding, source] : tiles->sources) {
        const ir::Type type = entry.stream(binding)->type;
        const auto is_far = [](const ir::Reach& each) {
            return std::max(-each.low, each.high) > farthest_turned_reach;
        };
        if (std::ranges::any_of(source.reach, is_far)) return {};
        const auto in_line = std::bit_floor(unsigned(ir::cache_line / type.bytes()));
        patch.rows = std::min(patch.rows, std::max(static_cast<int>(in_line), lowest_patch));
    }
    for (; patch.strip >= narrowest_tiled_strip; patch.strip -= narrowest_tiled_strip) {
        std::int64_t bytes = 0;
        for (const auto& [binding, source] : tiles->sources)
            bytes += std::int64_t{patch.area(source)} * entry.stream(binding)->type.bytes();
        if (bytes <= most_turned_bytes) return patch;
    }
    return {};
}

class TiledBand {
public:
    TiledBand(const Entry& entry, Writer& out, const Patch& patch)
        : entry_(&entry), turned_(&entry.job.turned_tiles.value()), patch_(patch) {
        for (const auto& [binding, source] : turned_->sources) {
            const ir::Var stream = entry.stream(binding)->variable();
            tiles_.emplace(binding, out.declare(ir::array(stream->name + "_tile", stream->type,
                                                          patch.area(source))));
        }
    }

    void map_strip(Writer& out, const Value& first, const Value& stop, const Value& left,
                   const Value& height) const {
        const Value begin = out.let("tile_left", maximum(left - line_of_words, first.axis(0)));
        const Value width = out.let("tile_width", minimum(left + patch_.strip, stop) - begin);
        stride(out, "upper", ir::zero(ir::index_type), height, patch_.rows,
               [&](Writer& body, const Value& upper) {
                   const Value lower = body.let("lower", minimum(upper + patch_.rows, height));
                   std::map<int, Value> layouts;
                   for (const auto& each : tiles_) {
                       layouts.emplace(each.first, fill(body, each.first, first, begin, upper,
                                                        width, lower - upper));
                   }
                   body.count(
                       "down", upper, lower, Kind::test_first, [&](Writer& row, const Value& down) {
                           map_in_strip(*entry_, row, first, stop, left, patch_.strip, down,
                                        [&](Entry::Place& place) {
                                            read_tiles(place, turned_->function, tiles_, layouts);
                                        });
                       });
               });
    }

private:
    /// Gives the layout by which the kernel finds its elements in the tile.
    Value fill(Writer& out, int binding, const Value& first, const Value& left, const Value& down,
               const Value& width, const Value& height) const {
        const ir::TurnedTiles::Source& source = turned_->sources.at(binding);
        const auto& [x, y] = source.reach;
        const Value stream = entry_->stream(binding);
        const Value corner = out.let(
            stream->variable()->name + "_corner", point([&](int axis) {
                if (axis > 1)
                    return source.follows_planes.at(axis - 2) ? first.axis(axis) : Value(0);
                return axis == 0 ? moved_by(first.axis(1) + down, x.low) : moved_by(left, y.low);
            }));
        const int pitch = patch_.pitch(source);
        const Value& tile = tiles_.at(binding);
        out.evaluate(ir::make(ir::Intrinsic{"turn_into_tile"}, {},
                              {tile, Value(pitch), stream, entry_->layout(binding), corner,
                               moved_by(height, span_of(x)), moved_by(width, span_of(y))}));
        return out.let(tile->variable()->name + "_layout",
                       tile_layout(entry_->extent(binding), pitch, corner.axis(1), corner.axis(0)));
    }

    const Entry* entry_;
    const ir::TurnedTiles* turned_;
    Patch patch_;
    std::map<int, Value> tiles_; ///< by binding
};

/// Whether the streams have the sizes that the tiles need. Null for always.
ir::Expr suits_tiles(const Entry& entry) {
    std::set<int> streams = entry.job.turned_tiles.value().full_size;
    for (const int binding : entry.positions()) {
        if (!entry.is_aligned(binding)) streams.insert(binding);
    }
    ir::Expr all;
    for (const int binding : streams) {
        const Value test = same_extent(entry.module, entry.extent(binding), entry.extent());
        all = all ? both(all, test) : test;
    }
    return all;
}

} // namespace

void map_transposed_band(const Entry& entry, Writer& out, const Value& first, const Value& stop,
                         const Value& height) {
    const auto each_strip = [&](Writer& writer, const Value& strip, const CountedWork& work) {
        stride(writer, "left", first.axis(0), stop + (line_of_words - 1), strip, work);
    };
    const auto untiled = [&](Writer& writer) {
        const Value strip = writer.let("strip", untiled_strip(entry));
        each_strip(writer, strip, [&](Writer& columns, const Value& left) {
            stride(columns, "down", ir::zero(ir::index_type), height, 1,
                   [&](Writer& row, const Value& down) {
                       map_in_strip(entry, row, first, stop, left, strip, down);
                   });
        });
    };
    const std::optional<Patch> patch = patch_for(entry);
    if (!patch) return untiled(out);
    const auto tiled = [&, shape = *patch](Writer& writer) {
        const TiledBand band(entry, writer, shape);
        each_strip(writer, shape.strip, [&](Writer& columns, const Value& left) {
            band.map_strip(columns, first, stop, left, height);
        });
    };
    const ir::Expr suits = suits_tiles(entry);
    suits ? out.when(suits, tiled, untiled) : tiled(out);
}

} // namespace freshet::schedule
