// With few bins, each task scatters a part of the elements into a table of its own, and the tables
// are merged in order. With many, each task goes through all elements, and owns a range of bins.
#include "schedule/algorithms.h"
#include "schedule/destinations.h"
#include "schedule/operators.h"
#include "schedule/sweeps.h"

namespace freshet::schedule {
namespace {

using ir::Handed;
using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

const ir::Type flag_type{ir::Scalar::u8};

Value is_within(const Value& at, const Value& count) {
    return less(ir::convert(at, ir::Scalar::u64), ir::convert(count, ir::Scalar::u64));
}

} // namespace

void scatter_on_cpu(Entry& entry) {
    const ir::Collective& scatter = entry.launch.collective.value();
    const Combine combine = combiner(entry.module, scatter.op);
    const Value destination = add_destination(entry, 0);
    const Value layout = add_layout(entry, "destination");
    const Value tables = entry.add_buffer("tables", scatter.element, false);
    const Value is_set = entry.add_buffer("is_set", flag_type, false);
    const Value elements = entry.add_index("elements");
    const Value span = entry.add_index("span");
    const Value own_bins = entry.add_index("own_bins");

    const Value task = entry.task();
    const Value has_table = entry.out.let("has_table", less(span, elements));
    const Value begin = entry.out.let("begin", choose(has_table, task * span, 0));
    const Value end = entry.out.let("end", minimum(begin + span, elements));
    const Value low = entry.out.let("low", task * own_bins);
    const int size = tile_length(scatter.element.bytes());
    each_tile(
        entry.out, {begin, end}, size, [&](Writer& out, const Range& range, const Value& filled) {
            const Value bins = out.declare(ir::array("tile_bins", ir::index_type, size));
            const Value values = out.declare(ir::array("tile_values", scatter.element, size));
            sweep(entry, out, range, Kind::simd,
                  [&](Writer& body, const Entry::Place& place, const Value& i) {
                      const auto handed = entry.hand_over(body, place);
                      body.assign(bins[i - range.begin],
                                  bin_of(entry, layout, handed.at(Handed::index)));
                      body.assign(values[i - range.begin], handed.at(Handed::value));
                  });
            const auto into_table = [&](Writer& then) {
                then.count("at", 0, filled, Kind::test_first, [&](Writer& body, const Value& at) {
                    body.when(less(bins[at], 0), [](Writer& skip) { skip.add({ir::Continue{}}); });
                    const Value bin = body.let("bin", low + bins[at]);
                    body.when(
                        ir::truth(is_set[bin]),
                        [&](Writer& later) {
                            later.assign(tables[bin], combine(tables[bin], values[at]));
                        },
                        [&](Writer& first) {
                            first.assign(tables[bin], values[at]);
                            first.assign(is_set[bin], 1);
                        });
                });
            };
            const auto into_destination = [&](Writer& then) {
                const Value packed = then.declare("packed", ir::zero(ir::index_type));
                then.count("at", 0, filled, Kind::test_first, [&](Writer& body, const Value& at) {
                    body.assign(bins[packed], bins[at]);
                    body.assign(values[packed], values[at]);
                    body.update(packed, Operator::add, is_within(bins[at] - low, own_bins));
                });
                then.count("at", 0, packed, Kind::test_first, [&](Writer& body, const Value& at) {
                    body.assign(destination[bins[at]], combine(destination[bins[at]], values[at]));
                });
            };
            out.when(has_table, into_table, into_destination);
        });
}

void merge_tables(Entry& entry, const ir::Collective& scatter) {
    const Combine combine = combiner(entry.module, scatter.op);
    const Value destination = entry.add_buffer("destination", scatter.element, false);
    const Value tables = entry.add_buffer("tables", scatter.element, true);
    const Value is_set = entry.add_buffer("is_set", flag_type, true);
    const Value parts = entry.add_index("parts");
    const Value own_bins = entry.add_index("own_bins");
    const Task task(entry);
    entry.out.count("part", 0, parts, Kind::test_first, [&](Writer& out, const Value& part) {
        out.count("bin", task.range.begin, task.range.end, Kind::test_first,
                  [&](Writer& body, const Value& bin) {
                      const Value at = body.let("at", part * own_bins + bin);
                      body.when(ir::truth(is_set[at]), [&](Writer& then) {
                          then.assign(destination[bin], combine(destination[bin], tables[at]));
                      });
                  });
    });
}

void gather_op_on_cpu(Entry& entry) {
    const std::string& op = entry.launch.collective.value().op;
    const Value destination = add_destination(entry, 0);
    const Value destination_layout = add_layout(entry, "destination");
    const Value source = add_destination(entry, 1);
    const Value source_layout = add_layout(entry, "source");
    const Task task(entry);
    sweep(entry, entry.out, task.range, Kind::test_first,
          [&](Writer& body, const Entry::Place& place, const Value& i) {
              const Value index = entry.hand_over(body, place).at(Handed::index);
              const Value bin = body.let("bin", bin_of(entry, source_layout, index));
              const Value fetched = body.let("fetched", source[bin]);
              body.assign(destination[nth_offset(entry.module, destination_layout, i)], fetched);
              if (!op.empty())
                  body.assign(source[bin], combiner(entry.module, op)(fetched, fetched));
          });
}

} // namespace freshet::schedule
