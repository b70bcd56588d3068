#include "schedule/algorithms.h"
#include "schedule/sweeps.h"

namespace freshet::schedule {

using ir::Writer;

void map_on_cpu(Entry& entry) {
    const Task task(entry);
    const OutputSweeps outputs(entry, task.elements);
    outputs.run(
        entry.out, task.range,
        [&](Writer& body, const Entry::Place& place, const Value& /*i*/,
            const Entry::Diversions& diversions) { entry.compute(body, place, diversions); });
    outputs.finish();
}

Value element_of_thread(Entry& entry) {
    Writer& out = entry.out;
    const Value count = entry.add_index("elements");
    const Value i = out.let("i", ir::make(ir::Intrinsic{"global_thread"}, ir::index_type));
    out.when(at_least(i, count), [](Writer& then) { then.add({ir::Return{}}); });
    return i;
}

void map_on_gpu(Entry& entry) {
    const Value i = element_of_thread(entry);
    entry.compute(entry.out, entry.place_of(entry.out, i));
}

} // namespace freshet::schedule
