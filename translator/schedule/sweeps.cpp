#include "schedule/sweeps.h"

#include <algorithm>
#include <bit>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

// Short enough that the next tile's loads overlap the work on this one.
constexpr int longest_tile = 256;
constexpr int most_tile_bytes = 8192;

Range range_of(Writer& out, const Value& task, const Value& span, const Value& elements) {
    const Value begin = out.let("begin", task * span);
    return {begin, out.let("end", minimum(begin + span, elements))};
}

} // namespace

Task::Task(Entry& entry)
    : elements(entry.add_index("elements")), span(entry.add_index("span")), number(entry.task()),
      range(range_of(entry.out, number, span, elements)) {}

void each_row(const Entry& entry, Writer& out, const Range& range, const RowsWork& work) {
    ir::Block start;
    const Value i = Writer(start).declare("i", range.begin);
    ir::Block body;
    Writer row(body);
    const Value first = row.let("first", position_in_box(entry.module, i, entry.box()));
    const Value row_end = entry.box().field("origin").axis(0) + entry.box().field("size").axis(0);
    work(row, i, first, row.let("stop", minimum(row_end, first.axis(0) + (range.end - i))));
    out.add({ir::Loop{std::move(start), less(i, range.end), {}, std::move(body)}});
}

void sweep(const Entry& entry, Writer& out, const Range& range, Kind kind, const PlaceWork& work) {
    if (!entry.is_general) {
        return out.count("i", range.begin, range.end, kind,
                         [&](Writer& body, const Value& i) { work(body, Entry::dense(i), i); });
    }
    each_row(entry, out, range,
             [&](Writer& row, const Value& i, const Value& first, const Value& stop) {
                 sweep_row(entry, row, i, first, stop, kind, work);
             });
}

void sweep_row(const Entry& entry, Writer& out, const Value& i, const Value& first,
               const Value& stop, Kind kind, const PlaceWork& work) {
    const auto element = [&](Writer& writer, const Entry::Place& place, const Value& x) {
        work(writer, place, i - first.axis(0) + x);
    };
    walk_row(entry, out, first, stop, each_element(stop, kind, element));
    out.update(i, Operator::add, stop - first.axis(0));
}

int tile_length(int bytes) {
    const auto most = static_cast<unsigned>(std::clamp(most_tile_bytes / bytes, 1, longest_tile));
    return static_cast<int>(std::bit_floor(most));
}

void each_tile(Writer& out, const Range& range, int length, const TileWork& work,
               const std::function<void(Writer&, const Value&)>& skip) {
    ir::Block start;
    const Value from = Writer(start).declare("from", range.begin);
    ir::Block body;
    Writer tile(body);
    const Value to = tile.let("to", minimum(from - from % length + length, range.end));
    work(tile, {from, to}, tile.let("filled", to - from));
    tile.assign(from, to);
    if (skip) skip(tile, from);
    out.add({ir::Loop{std::move(start), less(from, range.end), {}, std::move(body)}});
}

} // namespace freshet::schedule
