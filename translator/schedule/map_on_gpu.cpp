#include "schedule/algorithms.h"

namespace freshet::schedule {

using ir::Writer;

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
