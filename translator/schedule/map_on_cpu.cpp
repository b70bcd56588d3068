// A task computes a range of elements, in SIMD lanes wherever it can.
#include "schedule/algorithms.h"
#include "schedule/bands.h"
#include "schedule/streaming.h"
#include "schedule/sweeps.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;
using Kind = ir::Loop::Kind;

void map_range(Entry& entry) {
    const Task task(entry);
    const Streaming streaming(entry, task.elements);
    if (map_in_bands(entry, task.range)) return streaming.finish();
    if (entry.job.guessed_interior) entry.interior = &*entry.job.guessed_interior;
    // Two elements may scatter to one place, which only Freshet's own lanes allow for.
    const bool may_collide =
        (entry.module.is_checked || entry.module.is_for_mpi) &&
        std::ranges::any_of(entry.nest.bindings, [](const nest::Binding& binding) {
            return binding.role() == ir::Role::scatter && binding.use != nest::Binding::Use::spread;
        });
    sweep(entry, entry.out, task.range, may_collide ? Kind::test_first : Kind::simd,
          [&](Writer& body, const Entry::Place& place, const Value& /*i*/) {
              fetch_ahead(entry, body, place);
              entry.compute(body, place);
          });
    streaming.finish();
}

void launch_ranges(Driver& driver, Writer& out) {
    const Value count = fact("elements");
    const Value wanted = span_for(driver.module, driver.job, count, fact("cores") * tasks_per_core);
    const int rows = rows_for_bands(driver.job, driver.module);
    const bool has_bands = rows > 0;
    const Value span = has_bands ? out.declare("span", wanted) : out.let("span", wanted);
    if (has_bands) {
        const Value whole = out.let("band", rows * fact("box").field("size").axis(0));
        out.when(at_least(count, whole * fact("cores")),
                 [&](Writer& then) { then.assign(span, driver.divide_up(span, whole) * whole); });
    }
    driver.in_each_form(out, "", {"", map_range}, [&](Writer& to, const EntryPoint& entry_point) {
        driver.launch(to, entry_point, driver.divide_up(count, span),
                      is_worth_threads(driver.job, count), {{"span", span}});
    });
}

} // namespace

void map_on_cpu(Driver& driver) {
    const auto launch = [&](Writer& out) { launch_ranges(driver, out); };
    driver.job.tallies ? map_into_tallies(driver, launch) : launch(driver.out);
}

} // namespace freshet::schedule
