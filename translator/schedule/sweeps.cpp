#include "schedule/sweeps.h"

#include "schedule/rows.h"

#include <algorithm>
#include <bit>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int cache_line = 64;
constexpr int streaming_bytes = 16 << 20;
// Above this a kernel waits for arithmetic, not for memory.
constexpr int most_work_for_streaming = 100;
// Short enough that the next tile's loads overlap the work on this one.
constexpr int longest_tile = 256;
constexpr int most_tile_bytes = 8192;

std::vector<int> streamable_outputs(const Entry& entry) {
    if (entry.is_general || entry.entries.work > most_work_for_streaming) return {};
    std::vector<int> outputs;
    for (int at = 0; at < std::ssize(entry.launch.ports); ++at) {
        const graph::Port& port = entry.launch.ports[at];
        if (port.role != ir::Role::output || !port.is_stored) continue;
        // OpenCL pads three components to four, and structs may not fill whole cache lines.
        const ir::Type type = entry.stream(at)->type;
        if (port.keeps_old || type.width == 3 || type.record) return {};
        outputs.push_back(at);
    }
    return outputs;
}

Range range_of(Writer& out, const Value& task, const Value& span, const Value& elements) {
    const Value begin = out.let("begin", task * span);
    return {begin, out.let("end", minimum(begin + span, elements))};
}

} // namespace

Task::Task(Entry& entry)
    : elements(entry.add_index("elements")), span(entry.add_index("span")), number(entry.task()),
      range(range_of(entry.out, number, span, elements)) {}

void sweep(const Entry& entry, Writer& out, const Range& range, Kind kind, const PlaceWork& work) {
    if (!entry.is_general) {
        return out.count("i", range.begin, range.end, kind,
                         [&](Writer& body, const Value& i) { work(body, Entry::dense(i), i); });
    }
    ir::Block start;
    const Value i = Writer(start).declare("i", range.begin);
    ir::Block body;
    Writer row(body);
    const Value first = row.let("first", position_in_box(entry.module, i, entry.box()));
    const Value row_end = entry.box().field("origin").axis(0) + entry.box().field("size").axis(0);
    const Value stop = row.let("stop", minimum(row_end, first.axis(0) + (range.end - i)));
    const auto interior = [&](Writer& writer, const Places& places, const Value& x,
                              const Value& to) {
        writer.count("lane", x, to, kind, [&](Writer& each, const Value& lane) {
            work(each, places(lane), i - first.axis(0) + lane);
        });
        if (to->variable() != stop->variable()) writer.assign(x, to);
    };
    const auto element = [&](Writer& writer, const Entry::Place& place, const Value& x) {
        work(writer, place, i - first.axis(0) + x);
    };
    walk_row(entry, row, first, stop, {interior, element});
    row.update(i, Operator::add, stop - first.axis(0));
    out.add({ir::Loop{std::move(start), less(i, range.end), {}, std::move(body)}});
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

OutputSweeps::OutputSweeps(Entry& entry, const Value& elements)
    : entry_(&entry), outputs_(streamable_outputs(entry)) {
    int bytes = 0;
    for (const int port : outputs_) {
        lanes_ = std::max(lanes_, cache_line / entry.stream(port)->type.bytes());
        bytes += entry.stream(port)->type.bytes();
    }
    if (bytes == 0) return;
    entry.out.comment("Results too large for the cache go straight to memory.");
    streaming_ = entry.out.let("streaming", at_least(elements, streaming_bytes / bytes));
}

void OutputSweeps::run(Writer& out, const Range& range, const Work& work) const {
    if (outputs_.empty()) {
        return sweep(*entry_, out, range, Kind::simd,
                     [&](Writer& body, const Entry::Place& place, const Value& i) {
                         work(body, place, i, {});
                     });
    }
    const Value i = out.declare("i", range.begin);
    out.loop({}, at_most(i + lanes_, range.end), i, Operator::add, lanes_,
             [&](Writer& block) { run_block(block, i, work); });
    out.loop({}, less(i, range.end), i, Operator::add, 1,
             [&](Writer& body) { work(body, Entry::dense(i), i, {}); });
}

void OutputSweeps::run_block(Writer& out, const Value& i, const Work& work) const {
    std::map<int, Value> arrays;
    for (const int port : outputs_) {
        const ir::Var stream = entry_->stream(port)->variable();
        arrays.emplace(port, out.declare(ir::array(stream->name + "_lanes", stream->type, lanes_)));
    }
    out.count("lane", 0, lanes_, Kind::simd, [&](Writer& body, const Value& lane) {
        Entry::Diversions diversions;
        for (const auto& [port, array] : arrays) diversions[port] = array[lane];
        work(body, Entry::dense(i + lane), lane, diversions);
    });
    for (const auto& [port, array] : arrays) {
        out.evaluate(ir::make(ir::Intrinsic{"store_lanes"}, {},
                              {entry_->stream(port), i, array, streaming_}));
    }
}

void OutputSweeps::finish() const {
    if (!streaming_) return;
    entry_->out.when(streaming_, [](Writer& then) {
        then.evaluate(ir::make(ir::Intrinsic{"finish_stores"}, {}));
    });
}

} // namespace freshet::schedule
