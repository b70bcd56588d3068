#include "schedule/streaming.h"

#include "schedule/facts.h"

#include <algorithm>
#include <utility>

namespace freshet::schedule {
namespace {

using ir::Writer;

constexpr int streaming_bytes = 16 << 20;
// Above this a kernel waits for arithmetic, not for memory.
constexpr int most_work_for_streaming = 400;
// The processor has no room to wait for more streams at once.
constexpr std::size_t most_fetched = 4;

std::vector<int> streamable_outputs(const Entry& entry) {
    if (entry.job.weight.work > most_work_for_streaming || entry.module.is_checked) return {};
    std::vector<int> outputs;
    for (const int at : entry.swept_bindings()) {
        const nest::Binding& binding = entry.nest.bindings[at];
        if (!binding.is_output()) continue;
        if (binding.use == nest::Binding::Use::update || entry.stream(at)->type.record) return {};
        outputs.push_back(at);
    }
    return outputs;
}

} // namespace

void fetch_ahead(const Entry& entry, Writer& out, const Entry::Place& place) {
    if (!entry.is_streaming || !place.is_interior || !entry.interior) return;
    if (entry.job.positions.leads.size() > most_fetched) return;
    std::set<int> streams;
    for (const auto& margin : entry.interior->margins) {
        const nest::Binding& binding = entry.nest.bindings[margin.stream];
        const auto lead = entry.job.positions.leads.find(margin.stream);
        if (margin.scale != 1 || binding.role() != ir::Role::gather ||
            lead == entry.job.positions.leads.end() || !streams.insert(margin.stream).second)
            continue;
        const auto body = [&](Writer& helper, const Values& p) {
            const auto along = [&](int axis) {
                return minimum(p[1].axis(axis) + p[axis + 1], p[0].field("extent").axis(axis) - 1) *
                       p[0].field("stride").axis(axis);
            };
            helper.give(p[0].field("offset") + along(2) + along(1) + p[1].axis(0));
        };
        // The next row's stencil is the first to read there.
        const auto [rows, planes] = lead->second;
        const Value ahead = call_helper(
            entry.module, "offset_ahead", {"layout", "at", "rows", "planes"},
            {entry.layout(margin.stream), place.at, Value(rows + 1), Value(planes)}, body);
        out.evaluate(ir::make(ir::Intrinsic{"fetch"}, {}, {entry.stream(margin.stream)[ahead]}));
    }
}

Streaming::Streaming(Entry& entry, const Value& elements)
    : entry_(&entry), outputs_(streamable_outputs(entry)) {
    int bytes = 0;
    for (const int binding : outputs_) {
        lanes_ = std::max(lanes_, ir::cache_line / entry.stream(binding)->type.alignment());
        bytes += entry.stream(binding)->type.bytes();
    }
    if (bytes == 0 || !entry.expects(at_least(fact("elements"), streaming_bytes / bytes))) {
        outputs_.clear();
        return;
    }
    entry.out.comment("Results too large for the cache go straight to memory.");
    entry.is_streaming = entry.out.let("streaming", at_least(elements, streaming_bytes / bytes));
}

Value Streaming::misalignment(const Entry::Place& place) const {
    return place.offset(outputs_.at(0)) % lanes_;
}

void Streaming::finish() const {
    if (!is_possible()) return;
    entry_->out.when(std::exchange(entry_->is_streaming, nullptr), [](Writer& then) {
        then.evaluate(ir::make(ir::Intrinsic{"finish_stores"}, {}));
    });
}

} // namespace freshet::schedule
