#include "schedule/bands.h"

#include "ir/lanes/rows.h"
#include "ir/lanes/words.h"
#include "schedule/facts.h"
#include "schedule/threads.h"
#include "schedule/transposes.h"

#include <algorithm>
#include <numeric>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;
using Kind = ir::Loop::Kind;

// One driver serves both.
constexpr int rows_of_any_cpu = std::lcm(facts_of(Machine::cpu_threads).rows_sharing_loads,
                                         facts_of(Machine::cpu_work_items).rows_sharing_loads);
constexpr int widest_strip = 64;
constexpr int highest_band = 64;
// A transpose reads as far along its source's rows as its band is high.
constexpr int transposed_band = 256;
constexpr int lowest_transposed_band = 32;
// Several copies of a heavier kernel would take long to compile, and would not wait for loads.
constexpr int most_work_in_band = 4000;

/// One call works out the places of all the rows, whose results are then stored.
void compute_together(const Entry& entry, Writer& out, const ir::Function& together,
                      std::vector<Entry::Place> places) {
    std::vector<std::map<int, Value>> results(places.size());
    std::vector<ir::Expr> arguments;
    std::size_t own = 0;
    for (const ir::Parameter& each : together.parameters) {
        const bool is_rows_own =
            each.role == Role::input || each.role == Role::output || each.role == Role::position;
        const std::size_t row = is_rows_own ? own++ % places.size() : 0;
        if (each.role != Role::output) {
            arguments.push_back(entry.argument(each, places[row]));
            continue;
        }
        const Value stream = entry.stream(each.bound());
        const std::string name = stream->variable()->name + "_value";
        arguments.push_back(each.keeps_old
                                ? out.declare(name, stream[places[row].offset(each.bound())])
                                : out.declare(ir::variable(name, each.variable->type)));
        results[row].emplace(each.bound(), arguments.back());
    }
    out.evaluate(ir::call(together, std::move(arguments)));
    for (std::size_t row = 0; row < places.size(); ++row) {
        places[row].result = [&](int binding) { return results[row].at(binding); };
        entry.compute(out, places[row]);
    }
}

void map_shared_band(const Entry& entry, Writer& out, const ir::Function& together,
                     const Value& first, const Value& stop, const Value& height) {
    const int rows = facts_of(entry.machine).rows_sharing_loads;
    const auto block = [&](Writer& body, const Value& left, const Value& right, const Value& down) {
        const Row own(entry, body, body.let("top", below(entry.module, first, down)), rows);
        body.count("x", left, right, Kind::simd, [&](Writer& lane, const Value& x) {
            std::vector<Entry::Place> places;
            places.reserve(rows);
            for (int row = 0; row < rows; ++row) places.push_back(own.place(x, true, Value(row)));
            compute_together(entry, lane, together, std::move(places));
        });
    };
    stride(out, "left", first.axis(0), stop, widest_strip, [&](Writer& columns, const Value& left) {
        const Value right = columns.let("right", minimum(left + widest_strip, stop));
        stride(columns, "down", ir::zero(ir::index_type), height, rows,
               [&](Writer& body, const Value& down) { block(body, left, right, down); });
    });
}

bool has_limits_along_x(const Entry& entry) {
    const ir::Interior* interior = entry.interior;
    return interior && (!interior->margins.empty() || interior->begin > 0 || interior->end ||
                        !interior->stretch.begin.empty() || !interior->stretch.end.empty());
}

void map_singly(const Entry& entry, Writer& out, const Value& i, const Value& first,
                const Value& stop) {
    const Row row(entry, out, first);
    out.count("x", first.axis(0), stop, Kind::test_first,
              [&](Writer& body, const Value& x) { entry.compute(body, row.place(x, false)); });
    out.update(i, Operator::add, stop - first.axis(0));
}

} // namespace

int rows_for_bands(const Job& job, const ir::Module& module) {
    // A stencil's rows all have ends, which a band has no room for.
    const auto& interior = job.interior;
    const bool has_ends = interior && std::ranges::any_of(interior->margins, [](const auto& each) {
                              return each.low != 0 || each.high != 0;
                          });
    const Value size = fact("box").field("size");
    if (!job.positions.are_needed || has_ends ||
        !may_hold(job.forecast,
                  both(at_least(size.axis(0), widest_strip), greater(size.axis(1), 1)), module))
        return 0;
    if (job.positions.are_transposed) return lowest_transposed_band;
    return job.sizes.knobs.contains(Knob::lanes) && job.weight.work <= most_work_in_band
               ? rows_of_any_cpu
               : 0;
}

bool map_in_bands(Entry& entry, const Range& range) {
    if (!entry.is_general || entry.module.is_checked ||
        rows_for_bands(entry.job, entry.module) == 0)
        return false;
    const int rows = facts_of(entry.machine).rows_sharing_loads;
    const ir::Function* together =
        ir::with_rows_together(entry.module, entry.element_for(true), rows);
    if (!together && !entry.job.positions.are_transposed) return false;
    if (together) entry.function.lanes = widest_strip / ir::lanes::widest_register;
    each_row(
        entry, entry.out, range,
        [&](Writer& out, const Value& i, const Value& first, const Value& stop) {
            const Value width = out.let("width", stop - first.axis(0));
            const Value size = entry.box().field("size");
            const Value left = entry.box().field("origin").axis(1) + size.axis(1) - first.axis(1);
            Value most = minimum(minimum((range.end - i) / width, left),
                                 together ? highest_band : transposed_band);
            if (together) most = most / rows * rows;
            const Value height =
                out.let("height", choose(equal(width, size.axis(0)), most, together ? 0 : 1));
            const auto band = [&](Writer& then) {
                then.comment("Going down before going on keeps what the rows share in the cache.");
                together ? map_shared_band(entry, then, *together, first, stop, height)
                         : map_transposed_band(entry, then, first, stop, height);
                then.update(i, Operator::add, height * width);
            };
            // Without limits along x, a row that is not all inside has no interior to put in lanes.
            const auto one_row = [&](Writer& otherwise) {
                if (!together && !has_limits_along_x(entry))
                    return map_singly(entry, otherwise, i, first, stop);
                sweep_row(entry, otherwise, i, first, stop, Kind::simd,
                          [&](Writer& body, const Entry::Place& place, const Value& /*i*/) {
                              entry.compute(body, place);
                          });
            };
            ir::Expr fits = is_all_inside(entry, first, stop);
            if (together) fits = fits ? both(greater(height, 0), fits) : greater(height, 0);
            fits ? out.when(fits, band, one_row) : band(out);
        });
    return true;
}

} // namespace freshet::schedule
