// A task computes a range of elements, in SIMD lanes wherever it can.
#include "schedule/algorithms.h"
#include "schedule/lanes.h"
#include "schedule/streaming.h"
#include "schedule/sweeps.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;
using Interior = decltype(RowWork::interior);

// Two of the widest registers hide latency. More would wait longer for their slowest lane.
constexpr ir::LaneBlock one_row{32};
// Sixteen of them hold a matrix product's sums.
constexpr ir::LaneBlock band{64, 4};
constexpr int highest_band = 64;

void walk(const Entry& entry, Writer& out, const Value& first, const Value& stop,
          const Interior& interior) {
    const auto element = [&](Writer& writer, const Entry::Place& place, const Value& /*x*/) {
        entry.compute(writer, place);
    };
    walk_row(entry, out, first, stop, {interior, element});
}

void each_piece(Entry& entry, const Range& range, const Interior& interior) {
    if (!entry.is_general)
        return interior(entry.out, Entry::dense, entry.out.declare("i", range.begin), range.end);
    each_row(entry, entry.out, range,
             [&](Writer& row, const Value& i, const Value& first, const Value& stop) {
                 walk(entry, row, first, stop, interior);
                 row.update(i, Operator::add, stop - first.axis(0));
             });
}

void in_bands(Entry& entry, const Range& range, const Lockstep& lockstep) {
    each_row(
        entry, entry.out, range,
        [&](Writer& out, const Value& i, const Value& first, const Value& stop) {
            const Value width = out.let("width", stop - first.axis(0));
            const Value size = entry.box().field("size");
            const auto whole = [&](Writer& then) {
                const Value left =
                    entry.box().field("origin").axis(1) + size.axis(1) - first.axis(1);
                const Value most = minimum(minimum((range.end - i) / width, left), highest_band);
                const Value height =
                    then.let("height", choose(equal(width, size.axis(0)), most, 1));
                lockstep.map_band(then, first, stop, height);
                then.update(i, Operator::add, height * width);
            };
            const auto singly = [&](Writer& otherwise) {
                walk(entry, otherwise, first, stop, std::bind_front(one_by_one, std::cref(entry)));
                otherwise.update(i, Operator::add, width);
            };
            const Value is_wide = at_least(width, lockstep.lanes());
            const ir::Expr is_inside = is_all_inside(entry, first, stop);
            out.when(is_inside ? both(is_wide, is_inside) : is_wide, whole, singly);
        });
}

void stream(const Entry& entry, const Streaming& streaming, Writer& out, const Places& places,
            const Value& x, const Value& end) {
    const int lanes = streaming.lanes();
    const Value streams = streaming.holds_at(out, places(x));
    const auto blocks = [&](Writer& writer, const Value& past_cache) {
        writer.loop({}, at_most(x + lanes, end), x, Operator::add, lanes, [&](Writer& block) {
            streaming.run(block, places, x, lanes, past_cache,
                          [&](Writer& body, const Entry::Place& place, const Value& /*lane*/,
                              const Entry::Diversions& diversions) {
                              entry.compute(body, place, diversions);
                          });
        });
    };
    if (!entry.is_general) { // whose tasks start on a cache line
        blocks(out, streams);
        return one_by_one(entry, out, places, x, end);
    }
    ir::Block body;
    Writer piece(body);
    const Value to = piece.let(
        "to", choose(streams, minimum(x + lanes - streaming.misalignment(places(x)), end), end));
    piece.count("lane", x, to, Kind::simd,
                [&](Writer& each, const Value& lane) { entry.compute(each, places(lane)); });
    piece.assign(x, to);
    blocks(piece, ir::number(1, ir::bool_type));
    out.add({ir::Loop{{}, less(x, end), {}, std::move(body)}});
}

bool may_have_bands(const Job& job, const ir::Module& module) {
    // A stencil's rows all have ends, which a band has no room for.
    const auto& interior = job.interior;
    const bool has_ends = interior && std::ranges::any_of(interior->margins, [](const auto& each) {
                              return each.low != 0 || each.high != 0;
                          });
    const Value size = fact("box").field("size");
    const int lanes = job.sizes.lanes > 0 ? job.sizes.lanes : band.lanes;
    return job.positions.are_needed && job.sizes.knobs.contains(Knob::lanes) && !has_ends &&
           may_hold(job.forecast, at_least(size.axis(0), lanes), module);
}

void map_range(Entry& entry) {
    const Task task(entry);
    const auto tuned = [&](ir::LaneBlock block) {
        if (entry.job.sizes.lanes > 0) block.lanes = entry.job.sizes.lanes;
        return block;
    };
    if (const auto rows = may_have_bands(entry.job, entry.module) ? Lockstep::of(entry, tuned(band))
                                                                  : std::nullopt)
        return in_bands(entry, task.range, *rows);
    if (const auto lockstep = Lockstep::of(entry, tuned(one_row)))
        return each_piece(entry, task.range, std::bind_front(&Lockstep::map, *lockstep));

    const Streaming streaming(entry, task.elements);
    if (streaming.is_possible()) {
        each_piece(entry, task.range,
                   std::bind_front(stream, std::cref(entry), std::cref(streaming)));
        return streaming.finish();
    }
    // Two elements may scatter to one place.
    const bool may_collide =
        std::ranges::any_of(entry.nest.bindings, [](const nest::Binding& binding) {
            return binding.role() == ir::Role::scatter && binding.use != nest::Binding::Use::spread;
        });
    sweep(entry, entry.out, task.range, may_collide ? Kind::test_first : Kind::simd,
          [&](Writer& body, const Entry::Place& place, const Value& /*i*/) {
              entry.compute(body, place);
          });
}

} // namespace

void map_on_cpu(Driver& driver) {
    const Value count = fact("elements");
    const Value wanted = span_for(driver.module, driver.job, count, fact("cores") * tasks_per_core);
    const bool has_bands = may_have_bands(driver.job, driver.module);
    const Value span =
        has_bands ? driver.out.declare("span", wanted) : driver.out.let("span", wanted);
    if (has_bands) {
        const Value whole = driver.out.let("band", band.rows * fact("box").field("size").axis(0));
        driver.out.when(at_least(count, whole * fact("cores")), [&](Writer& then) {
            then.assign(span, driver.divide_up(span, whole) * whole);
        });
    }
    driver.in_each_form(driver.out, "", {"", map_range},
                        [&](Writer& out, const EntryPoint& entry_point) {
                            driver.launch(out, entry_point, driver.divide_up(count, span),
                                          is_worth_threads(driver.job, count), {{"span", span}});
                        });
}

} // namespace freshet::schedule
