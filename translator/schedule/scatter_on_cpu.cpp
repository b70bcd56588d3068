// With few bins, each task scatters a part of the elements into a table of its own, and the tables
// are merged in order. With many, each task goes through all elements, and owns a range of bins.
#include "ir/walk.h"
#include "schedule/algorithms.h"
#include "schedule/destinations.h"
#include "schedule/operators.h"
#include "schedule/sweeps.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Handed;
using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int most_tables = 64;
constexpr int most_table_bytes = 1 << 19;
constexpr int least_elements_per_bin = 8;
// Every task that owns a range of bins goes through all the elements.
constexpr int most_ranges = 8;

const ir::Type flag_type{ir::Scalar::u8};

Value is_within(const Value& at, const Value& count) {
    return less(ir::convert(at, ir::Scalar::u64), ir::convert(count, ir::Scalar::u64));
}

/// A table's first slot takes what is out of range. Tables are small, so 32 bits number the slots.
Value slot_of(const Entry& entry, const Value& layout, const Value& index) {
    const auto narrow = [](const Value& value) { return ir::convert(value, ir::Scalar::u32); };
    const ir::Type& type = index->type;
    if (type.is_vector() || type.is_real() || type.bits() > 32)
        return narrow(bin_of(entry, layout, index) + 1);
    const auto body = [&](Writer& out, const Values& p) {
        const Value is_inside = less(narrow(p[1]), narrow(p[0].field("extent").axis(0)));
        out.give(choose(is_inside, Value(narrow(p[0].field("offset"))) + narrow(p[1]) + 1, 0));
    };
    return call_helper(entry.module, "table_slot", {"layout", "bin"}, {layout, index}, body,
                       "Slot 0 takes whatever is out of range.");
}

/// What the producer hands over for every element, if that is a literal. Otherwise null.
ir::Expr fixed_value(const Entry& entry) {
    const ir::Function& producer = entry.module[entry.nest.element()];
    const auto handed =
        std::ranges::find(producer.parameters, Handed::value, &ir::Parameter::handed);
    if (handed == producer.parameters.end() || handed->keeps_old) return nullptr;
    int mentions = 0;
    ir::for_each_expression(producer.body, [&](const ir::Expr& e) {
        mentions += e->variable() == handed->variable ? 1 : 0;
    });
    for (const ir::Statement& statement : producer.body) {
        const auto* assign = statement.as<ir::Assign>();
        if (mentions == 1 && assign && assign->place->variable() == handed->variable &&
            assign->value->as<ir::Literal>())
            return assign->value;
    }
    return nullptr;
}

/// A tile of bins and values, computed in SIMD lanes.
class Pairs {
public:
    using Locate = std::function<Value(const Value& index)>;

    Pairs(const Entry& entry, Writer& out, const Range& range, const ir::Type& bin_type,
          const Locate& locate)
        : fixed_(fixed_value(entry)) {
        const ir::Type& type = entry.nest.collective().element;
        const int size = tile_length(type.bytes());
        bins_ = out.declare(ir::array("tile_bins", bin_type, size));
        if (!fixed_) values_ = out.declare(ir::array("tile_values", type, size));
        sweep(entry, out, range, Kind::simd,
              [&](Writer& body, const Entry::Place& place, const Value& i) {
                  const auto handed = entry.hand_over(body, place);
                  body.assign(bin(i - range.begin), locate(handed.at(Handed::index)));
                  if (!fixed_) body.assign(value(i - range.begin), handed.at(Handed::value));
              });
    }

    [[nodiscard]] Value bin(const Value& at) const { return Value(bins_)[at]; }
    [[nodiscard]] Value value(const Value& at) const {
        return fixed_ ? Value(fixed_) : Value(values_)[at];
    }
    void move(Writer& out, const Value& from, const Value& to) const {
        out.assign(bin(to), bin(from));
        if (!fixed_) out.assign(value(to), value(from));
    }

private:
    ir::Expr fixed_;
    ir::Expr bins_;
    ir::Expr values_;
};

/// Without one, a table needs flags that say which of its slots are set.
ir::Expr identity_for(const ir::Module& module, const ir::Collective& scatter) {
    return scatter.op.empty() ? nullptr : identity_of(module[scatter.op]);
}

void scatter_into_tables(Entry& entry) {
    const ir::Collective& scatter = entry.nest.collective();
    const Combine combine = combiner(entry.module, scatter.op);
    const ir::Expr identity = identity_for(entry.module, scatter);
    const Value layout = entry.add_layout(destination_of(entry.nest));
    const Value tables = entry.add_buffer("tables", scatter.element, false);
    const Value is_set = identity ? tables : entry.add_buffer("is_set", flag_type, false);
    const Value slots = entry.add_index("slots");
    const Task task(entry);
    const Value own = entry.out.let("own", task.number * slots);
    entry.out.count("slot", 0, slots, Kind::test_first, [&](Writer& body, const Value& slot) {
        identity ? body.assign(tables[own + slot], identity) : body.assign(is_set[own + slot], 0);
    });
    const auto add_tile = [&](Writer& out, const Range& range, const Value& filled) {
        const Pairs pairs(entry, out, range, {ir::Scalar::u32},
                          [&](const Value& index) { return slot_of(entry, layout, index); });
        out.count("at", 0, filled, Kind::unrolled, [&](Writer& body, const Value& at) {
            const Value slot = body.let("slot", own + pairs.bin(at));
            const Value joined = combine(tables[slot], pairs.value(at));
            if (identity) return body.assign(tables[slot], joined);
            body.assign(tables[slot],
                        scatter.op.empty()
                            ? joined
                            : Value(ir::select(ir::truth(is_set[slot]), joined, pairs.value(at))));
            body.assign(is_set[slot], 1);
        });
    };
    each_tile(entry.out, task.range, tile_length(scatter.element.bytes()), add_tile);
}

void scatter_into_ranges(Entry& entry) {
    const ir::Collective& scatter = entry.nest.collective();
    const Combine combine = combiner(entry.module, scatter.op);
    const Value destination = entry.add_stream(destination_of(entry.nest));
    const Value layout = entry.add_layout(destination_of(entry.nest));
    const Value elements = entry.add_index("elements");
    const Value own_bins = entry.add_index("own_bins");
    const Value low = entry.out.let("low", entry.task() * own_bins);
    const auto add_tile = [&](Writer& out, const Range& range, const Value& filled) {
        const Pairs pairs(entry, out, range, ir::index_type,
                          [&](const Value& index) { return bin_of(entry, layout, index); });
        const Value packed = out.declare("packed", ir::zero(ir::index_type));
        out.count("at", 0, filled, Kind::test_first, [&](Writer& body, const Value& at) {
            pairs.move(body, at, packed);
            body.update(packed, Operator::add, is_within(pairs.bin(at) - low, own_bins));
        });
        out.count("at", 0, packed, Kind::test_first, [&](Writer& body, const Value& at) {
            const Value bin = destination[pairs.bin(at)];
            body.assign(bin, combine(bin, pairs.value(at)));
        });
    };
    each_tile(entry.out, {ir::zero(ir::index_type), elements}, tile_length(scatter.element.bytes()),
              add_tile);
}

void merge_tables(Entry& entry, const ir::Collective& scatter) {
    const Combine combine = combiner(entry.module, scatter.op);
    const Value destination = entry.add_buffer("destination", scatter.element, false);
    const Value tables = entry.add_buffer("tables", scatter.element, true);
    const bool has_flags = !identity_for(entry.module, scatter);
    const Value is_set = has_flags ? entry.add_buffer("is_set", flag_type, true) : tables;
    const Value parts = entry.add_index("parts");
    const Value slots = entry.add_index("slots");
    const Task task(entry);
    entry.out.count("part", 0, parts, Kind::test_first, [&](Writer& out, const Value& part) {
        out.count("bin", task.range.begin, task.range.end, Kind::test_first,
                  [&](Writer& body, const Value& bin) {
                      const Value at = body.let("at", part * slots + bin + 1);
                      const auto join = [&](Writer& then) {
                          then.assign(destination[bin], combine(destination[bin], tables[at]));
                      };
                      has_flags ? body.when(ir::truth(is_set[at]), join) : join(body);
                  });
    });
}

void fetch_in_turn(Entry& entry) {
    const std::string& op = entry.nest.collective().op;
    const Value destination = entry.add_stream(destination_of(entry.nest));
    const Value destination_layout = entry.add_layout(destination_of(entry.nest));
    const Value source = entry.add_stream(destination_of(entry.nest, 1));
    const Value source_layout = entry.add_layout(destination_of(entry.nest, 1));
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

void through_tables(Driver& driver, Writer& out, const Value& bins, const Value& span) {
    const ir::Collective& scatter = driver.nest.collective();
    const Value tasks = out.let("tasks", driver.divide_up(fact("elements"), span));
    const Value slots = out.let("slots", in_whole_lines(bins + 1));
    Given given{{"tables", allocate(out, "tables", scatter.element, tasks * slots)},
                {"slots", slots}};
    if (!identity_for(driver.scheduling.kernels, scatter))
        given.emplace_back("is_set", allocate(out, "is_set", flag_type, tasks * slots));
    driver.in_each_form(out, "_tables", {"", scatter_into_tables},
                        [&](Writer& to, const EntryPoint& entry_point) {
                            driver.launch_tasks(to, entry_point, fact("elements"), span, given);
                        });
    given.insert(given.end(),
                 {{"destination", driver.operand(destination_of(driver.nest))}, {"parts", tasks}});
    out.when(greater(bins, 0), [&](Writer& then) {
        const Value each = then.let("each", driver.divide_up(smallest_task(driver.job), tasks));
        driver.launch_tasks(
            then, {driver.job.name + "_merge", [&](Entry& entry) { merge_tables(entry, scatter); }},
            bins, each, given);
    });
}

void through_ranges(Driver& driver, Writer& out, const Value& bins) {
    const bool stores = std::ranges::any_of(driver.nest.bindings, &nest::Binding::is_output);
    const Value ranges =
        stores ? index(1)
               : out.let("ranges", choose(greater(fact("elements"), smallest_task(driver.job)),
                                          minimum(fact("cores"), most_ranges), 1));
    const Value own_bins = out.let("own_bins", in_whole_lines(driver.divide_up(bins, ranges)));
    driver.in_each_form(
        out, "_ranges", {"", scatter_into_ranges}, [&](Writer& to, const EntryPoint& entry_point) {
            driver.launch(to, entry_point, ranges, flag(true), {{"own_bins", own_bins}});
        });
}

} // namespace

void scatter_on_cpu(Driver& driver) {
    Writer& out = driver.out;
    const Value count = fact("elements");
    const Value bins = out.let(
        "bins", request("capacity", ir::index_type, {driver.operand(destination_of(driver.nest))}));
    if (!driver.expects(greater(count, smallest_task(driver.job))))
        return through_ranges(driver, out, bins);
    const Value span =
        out.let("span", maximum(span_for(driver.module, driver.job, count, most_tables),
                                in_whole_lines(bins) * least_elements_per_bin));
    const int bytes = driver.nest.collective().element.bytes();
    out.when(
        both(less(span, count), at_most(bins, most_table_bytes / bytes)),
        [&](Writer& then) { through_tables(driver, then, bins, span); },
        [&](Writer& otherwise) { through_ranges(driver, otherwise, bins); });
}

void gather_op_on_cpu(Driver& driver) {
    driver.in_each_form(
        driver.out, "", {"", fetch_in_turn}, [&](Writer& out, const EntryPoint& entry_point) {
            driver.launch(out, entry_point, index(1), flag(false), {{"span", fact("elements")}});
        });
}

} // namespace freshet::schedule
