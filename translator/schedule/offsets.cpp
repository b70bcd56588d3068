// Filters, sorts and kernels that push all turn counts into the places where things go. They share
// one driver for that.
#include "schedule/algorithms.h"

namespace freshet::schedule {
namespace {

void write_offsets(Driver& driver) {
    const Value counts = driver.take_buffer("counts", ir::index_type);
    const Value offsets = driver.take_buffer("offsets", ir::index_type);
    const Value count = driver.take_index("count");
    (driver.is_cpu() ? offsets_on_cpu : offsets_on_gpu)(driver, counts, offsets, count);
}

} // namespace

std::string sum_of_counts(ir::Module& kernels) {
    std::string name = ".add_counts";
    if (kernels.find(name)) return name;
    ir::Function add{name};
    const ir::Var later = ir::variable("later", ir::index_type);
    const ir::Var earlier = ir::variable("earlier", ir::index_type);
    add.parameters = {{later, ir::Role::input, 0}, {earlier, ir::Role::input, 1}};
    add.result = ir::index_type;
    add.returned_binding = 1;
    ir::Writer(add.body).give(Value(earlier) + later);
    return kernels.add(std::move(add)).name;
}

std::string offsets_driver(Machine machine) { return for_machine("sum_counts", machine); }

void scan_offsets(Driver& driver, ir::Writer& out, const Value& counts, const Value& offsets,
                  const Value& count) {
    driver.call(out, offsets_driver(driver.scheduling.machine), {counts, offsets, count},
                write_offsets);
}

void add_offsets_driver(Driver& driver) {
    driver.add_shared(offsets_driver(driver.scheduling.machine), write_offsets);
}

} // namespace freshet::schedule
