#include "schedule/items.h"

#include "schedule/sizes.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;

void each_item(const Entry& entry, Writer& out, int items,
               const std::function<void(Writer&, const Value&)>& work) {
    if (items == 1) return work(out, 0);
    using Kind = ir::Loop::Kind;
    // Tuning may give a map more items than its weight suggests.
    const bool unrolls = entry.job.weight.is_light || !entry.nest.reduces();
    out.count("item", 0, items, unrolls ? Kind::unrolled : Kind::test_first, work);
}

Value declare_items(const Entry& entry, Writer& out, int binding, int items) {
    const ir::Var stream = entry.stream(binding)->variable();
    return out.declare(ir::array(stream->name + "_items", stream->type, items));
}

/// OpenCL pads three components in a thread's own array.
bool fills_packs(const Entry& entry, int binding, int items) {
    const ir::Type type = entry.stream(binding)->type;
    return items > 1 && items * type.bytes() % pack_bytes == 0 &&
           (type.width != 3 || has_shuffles(entry.machine));
}

Value plus(const Value& first, const Value& item) {
    return item->as<ir::Literal>() ? first : first + item;
}

Value x_of(const Run& run, const Value& x, const Value& item) {
    return x + (run.step->as<ir::Literal>() ? item : item * run.step);
}

void write_batch(const Entry& entry, Writer& out, const Row& row, const Run& run, const Value& x,
                 const ItemWork& work) {
    const Places places = [&](const Value& item) { return row.place(x_of(run, x, item), true); };
    const HeldOutputs outputs(entry, out, run.items);
    each_item(entry, out, run.items,
              [&](Writer& body, const Value& item) { work(body, places(item), outputs.at(item)); });
    outputs.store(out, places);
}

void singly(Writer& out, const Row& row, const Run& run, const ItemWork& work) {
    stride(out, "x", run.first.axis(0), run.stop, run.step,
           [&](Writer& body, const Value& x) { work(body, row.place(x, false), {}); });
}

} // namespace

ItemWork just_compute(const Entry& entry) {
    return [&entry](Writer& out, const Entry::Place& place, const Entry::Diversions& diversions) {
        entry.compute(out, place, diversions);
    };
}

HeldOutputs::HeldOutputs(const Entry& entry, Writer& out, int items)
    : entry_(&entry), items_(items) {
    for (const int binding : entry.swept_bindings()) {
        if (entry.nest.bindings[binding].role() == Role::output)
            arrays_.emplace(binding, declare_items(entry, out, binding, items));
    }
}

Entry::Diversions HeldOutputs::at(const Value& item) const {
    Entry::Diversions diversions;
    for (const auto& [binding, array] : arrays_) diversions[binding] = array[item];
    return diversions;
}

void HeldOutputs::store(Writer& out, const Places& places) const {
    if (arrays_.empty()) return;
    each_item(*entry_, out, items_, [&](Writer& body, const Value& item) {
        for (const auto& [binding, array] : arrays_)
            body.assign(entry_->stream(binding)[places(item).offset(binding)], array[item]);
    });
}

void HeldOutputs::store_packs(Writer& out, const Value& first) const {
    for (const auto& each : arrays_) {
        const Value stream = entry_->stream(each.first);
        if (fills_packs(*entry_, each.first, items_)) {
            out.evaluate(ir::make(ir::Intrinsic{"store_items"}, {}, {stream, first, each.second}));
            continue;
        }
        each_item(*entry_, out, items_, [&](Writer& body, const Value& item) {
            body.assign(stream[first + item], each.second[item]);
        });
    }
}

void in_pack(const Entry& entry, Writer& out, const Value& first, int items, const ItemWork& work) {
    if (items == 1 || !entry.job.weight.is_light) {
        return each_item(entry, out, items, [&](Writer& body, const Value& item) {
            work(body, Entry::dense(plus(first, item)), {});
        });
    }
    std::map<int, Value> inputs;
    for (const int binding : entry.swept_bindings()) {
        if (entry.nest.bindings[binding].role() != Role::input ||
            !fills_packs(entry, binding, items))
            continue;
        const Value array =
            inputs.emplace(binding, declare_items(entry, out, binding, items)).first->second;
        out.evaluate(
            ir::make(ir::Intrinsic{"load_items"}, {}, {array, entry.stream(binding), first}));
    }
    const HeldOutputs outputs(entry, out, items);
    each_item(entry, out, items, [&](Writer& body, const Value& item) {
        Entry::Place place = Entry::dense(first + item);
        place.input = [&](int binding, const Value& element) {
            return inputs.contains(binding) ? inputs.at(binding)[item] : element;
        };
        work(body, place, outputs.at(item));
    });
    outputs.store_packs(out, first);
}

void along_row(const Entry& entry, Writer& out, const Run& run, const ItemWork& work) {
    const Row row(entry, out, run.first);
    if (run.items == 1) return singly(out, row, run, work);
    const InnerPart inner(entry, out, run.first, run.stop);
    ir::Block start;
    const Value x = Writer(start).declare("x", run.first.axis(0));
    ir::Block body;
    Writer(body).when(
        inner.holds(x, x_of(run, x, run.items - 1)),
        [&](Writer& then) {
            write_batch(entry, then, row, run, x, work);
            then.assign(x, x_of(run, x, run.items));
        },
        [&](Writer& otherwise) {
            work(otherwise, row.place(x, false), {});
            otherwise.update(x, Operator::add, run.step);
        });
    out.add({ir::Loop{std::move(start), less(x, run.stop), {}, std::move(body)}});
}

void in_one_batch(const Entry& entry, Writer& out, const Run& run, const ItemWork& work) {
    const Row row(entry, out, run.first);
    const Value x = run.first.axis(0);
    out.when(
        InnerPart(entry, out, run.first, run.stop).holds(x, x_of(run, x, run.items - 1)),
        [&](Writer& then) { write_batch(entry, then, row, run, x, work); },
        [&](Writer& otherwise) { singly(otherwise, row, run, work); });
}

} // namespace freshet::schedule
