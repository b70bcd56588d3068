#include "schedule/streaming.h"

#include "schedule/facts.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;

constexpr int cache_line = 64;
constexpr int streaming_bytes = 16 << 20;
// Above this a kernel waits for arithmetic, not for memory.
constexpr int most_work_for_streaming = 400;

std::vector<int> streamable_outputs(const Entry& entry) {
    if (entry.job.weight.work > most_work_for_streaming || entry.module.is_checked) return {};
    std::vector<int> outputs;
    for (const int at : entry.swept_bindings()) {
        const nest::Binding& binding = entry.nest.bindings[at];
        if (!binding.is_output()) continue;
        // OpenCL pads three components to four, and structs may not fill whole cache lines.
        const ir::Type type = entry.stream(at)->type;
        if (binding.use == nest::Binding::Use::update || type.width == 3 || type.record) return {};
        outputs.push_back(at);
    }
    return outputs;
}

/// A stencil reads one new row among several old ones, which a CPU is slow to notice.
void fetch_ahead(const Entry& entry, Writer& out, const Entry::Place& place, int count) {
    constexpr int rows_ahead = 2;
    if (!place.is_interior || !entry.job.interior) return;
    std::set<int> streams;
    for (const auto& margin : entry.job.interior->margins) {
        const nest::Binding& binding = entry.nest.bindings[margin.stream];
        if (margin.scale != 1 || binding.role() != ir::Role::gather ||
            !streams.insert(margin.stream).second)
            continue;
        const auto body = [&](Writer& helper, const Values& p) {
            const Value y = minimum(p[1].axis(1) + rows_ahead, p[0].field("extent").axis(1) - 1);
            helper.give(p[0].field("offset") + y * p[0].field("stride").axis(1) + p[1].axis(0));
        };
        const Value stream = entry.stream(margin.stream);
        const Value ahead = call_helper(entry.module, "offset_ahead", {"layout", "at"},
                                        {entry.layout(margin.stream), place.at}, body);
        out.evaluate(ir::make(ir::Intrinsic{"fetch_lanes"}, {},
                              {stream, ahead, Value(count * stream->type.bytes())}));
    }
}

} // namespace

Streaming::Streaming(Entry& entry, const Value& elements)
    : entry_(&entry), outputs_(streamable_outputs(entry)) {
    int bytes = 0;
    for (const int binding : outputs_) {
        lanes_ = std::max(lanes_, cache_line / entry.stream(binding)->type.bytes());
        bytes += entry.stream(binding)->type.bytes();
    }
    if (bytes == 0 || !entry.expects(at_least(fact("elements"), streaming_bytes / bytes))) {
        outputs_.clear();
        return;
    }
    entry.out.comment("Results too large for the cache go straight to memory.");
    is_large_ = entry.out.let("streaming", at_least(elements, streaming_bytes / bytes));
}

Value Streaming::holds_at(Writer& out, const Entry::Place& place) const {
    if (!entry_->is_general || outputs_.size() < 2) return is_large_;
    Value all = is_large_;
    for (const int binding : std::span(outputs_).subspan(1))
        all = both(all, equal(place.offset(binding) % lanes_, misalignment(place)));
    return out.let("streams", all);
}

Value Streaming::misalignment(const Entry::Place& place) const {
    return place.offset(outputs_.at(0)) % lanes_;
}

void Streaming::run(Writer& out, const Places& places, const Value& x, int count,
                    const Value& streams, const Work& work) const {
    fetch_ahead(*entry_, out, places(x), count);
    std::map<int, Value> arrays;
    for (const int binding : outputs_) {
        const ir::Var stream = entry_->stream(binding)->variable();
        arrays.emplace(binding,
                       out.declare(ir::array(stream->name + "_lanes", stream->type, count)));
    }
    out.count("lane", 0, count, ir::Loop::Kind::simd, [&](Writer& body, const Value& lane) {
        Entry::Diversions diversions;
        for (const auto& [binding, array] : arrays) diversions[binding] = array[lane];
        work(body, places(x + lane), lane, diversions);
    });
    for (const auto& [binding, array] : arrays) {
        out.evaluate(
            ir::make(ir::Intrinsic{"store_lanes"}, {},
                     {entry_->stream(binding), places(x).offset(binding), array, streams}));
    }
}

void Streaming::finish() const {
    if (!is_possible()) return;
    entry_->out.when(is_large_, [](Writer& then) {
        then.evaluate(ir::make(ir::Intrinsic{"finish_stores"}, {}));
    });
}

} // namespace freshet::schedule
