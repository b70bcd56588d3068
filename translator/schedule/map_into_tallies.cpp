// Each task of a kernel that only adds to its scatters updates a table of its own for each, and
// then adds the tables to the streams. A table has a slot for each element of its stream's buffer,
// so the kernel finds its places in both alike.
#include "ir/tallies.h"
#include "schedule/algorithms.h"
#include "schedule/sweeps.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;
using Kind = ir::Loop::Kind;

// With fewer, clearing and adding the tables takes longer than the atomics that they save.
constexpr int least_elements_per_slot = 4;
constexpr int usual_elements_per_slot = 64;
// An element with several times this work counts as several, since it may make as many updates.
constexpr int work_of_light_element = 8;
constexpr int most_table_bytes = 1 << 20;

std::vector<int> scatters_of(const nest::Nest& nest) {
    std::vector<int> found;
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        if (nest.bindings[at].role() == ir::Role::scatter) found.push_back(at);
    }
    return found;
}

std::string table_name(const nest::Nest& nest, int binding) {
    return nest.bindings[binding].name + "_tallies";
}

std::string bins_name(const nest::Nest& nest, int binding) {
    return nest.bindings[binding].name + "_bins";
}

void update_atomically(Writer& out, const Value& place, ir::Operator op, const Value& operand) {
    const ir::Var before = ir::value_before(place->type);
    out.add({ir::Declare{before, {ir::zero(place->type)}}});
    out.add({ir::Assign{place, arithmetic(op, before, operand), ir::Assign::Style::atomic}});
}

class Table {
public:
    Table(Entry& entry, int binding)
        : stream_(entry.stream(binding)),
          all_(entry.add_buffer(table_name(entry.nest, binding), stream_->type, false)),
          bins_(entry.add_index(bins_name(entry.nest, binding))), layout_(entry.layout(binding)),
          op_(entry.job.tallies.value().op),
          neutral_(ir::neutral_operand(op_, stream_->type.component())) {}

    void clear(Writer& out, const Value& task) {
        const std::string& name = stream_->variable()->name;
        own_ = out.let(name + "_own", task * in_whole_lines(bins_));
        layout_ =
            out.let(name + "_own_layout",
                    made_of(ir::layout_type(), {layout_.field("extent"), layout_.field("stride"),
                                                layout_.field("offset") + own_}));
        out.count("bin", 0, bins_, Kind::test_first, [&](Writer& body, const Value& bin) {
            body.assign(all_[own_ + bin], ir::splat(neutral_, stream_->type.width));
        });
    }

    /// For the kernel's parameters that take the stream.
    [[nodiscard]] Value argument(const ir::Parameter& parameter) const {
        return parameter.role == ir::Role::layout ? layout_ : all_;
    }

    /// It leaves alone what lies outside a domain, which another thread may be using.
    void add_to_stream(Writer& out) const {
        out.count("bin", 0, bins_, Kind::test_first, [&](Writer& body, const Value& bin) {
            const Value tally = body.let("tally", all_[own_ + bin]);
            for (int at = 0; at < tally->type.width; ++at) {
                const Value part = ir::component(tally, at);
                // -0 equals 0, but only the first changes no sum.
                body.when(
                    arithmetic(ir::Operator::not_equal, ir::bits_of(part), ir::bits_of(neutral_)),
                    [&](Writer& then) {
                        update_atomically(then, ir::component(stream_[bin], at), op_, part);
                    });
            }
        });
    }

private:
    Value stream_;
    Value all_; ///< the tables of all tasks
    Value bins_;
    Value layout_;
    ir::Operator op_;
    Value neutral_;
    Value own_ = 0; ///< where this task's table starts
};

void tally_range(Entry& entry) {
    const Tallies& tallies = entry.job.tallies.value();
    std::map<int, Table> tables;
    for (const int binding : scatters_of(entry.nest)) tables.try_emplace(binding, entry, binding);
    const Task task(entry);
    for (auto& each : tables) each.second.clear(entry.out, task.number);
    sweep(entry, entry.out, task.range, Kind::simd,
          [&](Writer& body, Entry::Place place, const Value& /*i*/) {
              place.element = place.is_interior ? tallies.interior : tallies.element;
              place.argument = [&](const ir::Parameter& each) -> ir::Expr {
                  const auto table = each.binding ? tables.find(*each.binding) : tables.end();
                  if (table == tables.end() || each.role == ir::Role::position) return nullptr;
                  return table->second.argument(each);
              };
              entry.compute(body, place);
          });
    for (const auto& each : tables) each.second.add_to_stream(entry.out);
}

/// Each table takes two more arguments, which were not counted when kernels were split to fit.
bool has_room_for_tables(const Driver& driver) {
    constexpr int word = 8;
    constexpr int of_schedule = 4 * word;
    std::int64_t bytes = of_schedule;
    for (const nest::Binding& each : driver.nest.bindings) {
        if (each.role() == ir::Role::scatter) bytes += 2 * std::int64_t{word};
        // A vector may be padded, and aligned to its size.
        if (each.is_argument()) bytes += word + (each.is_stream() ? 0 : 3 * each.type.bytes());
    }
    return driver.scheduling.argument_bytes == 0 || bytes <= driver.scheduling.argument_bytes;
}

} // namespace

void map_into_tallies(Driver& driver, const Writer::Body& otherwise) {
    if (!has_room_for_tables(driver)) return otherwise(driver.out);
    const nest::Nest& nest = driver.nest;
    const Value count = fact("elements");
    Given given;
    std::map<int, Value> bins;
    ir::Expr slots;
    ir::Expr bytes;
    for (const int at : scatters_of(nest)) {
        const Value own = driver.out.let(bins_name(nest, at),
                                         request("capacity", ir::index_type, {driver.operand(at)}));
        given.emplace_back(bins_name(nest, at), bins.emplace(at, own).first->second);
        const Value own_bytes = own * nest.bindings[at].type.bytes();
        slots = slots ? Value(slots) + own : own;
        bytes = bytes ? Value(bytes) + own_bytes : own_bytes;
    }
    const int weight = std::max(driver.job.weight.work / work_of_light_element, 1);
    const auto in_tables = [&](Writer& out) {
        const Value usual =
            span_for(driver.module, driver.job, count, fact("cores") * tasks_per_core);
        const Value span = out.let(
            "span",
            minimum(maximum(usual, Value(slots) * std::max(usual_elements_per_slot / weight, 1)),
                    driver.divide_up(count, fact("cores"))));
        const Value tasks = out.let("tasks", driver.divide_up(count, span));
        given.emplace_back("span", span);
        for (const auto& [at, own] : bins) {
            const std::string name = table_name(nest, at);
            given.emplace_back(
                name, allocate(out, name, nest.bindings[at].type, tasks * in_whole_lines(own)));
        }
        driver.in_each_form(
            out, "_tallies", {"", tally_range}, [&](Writer& to, const EntryPoint& entry_point) {
                driver.launch(to, entry_point, tasks, is_worth_threads(driver.job, count), given);
            });
    };
    driver.out.when(both(at_most(bytes, most_table_bytes),
                         at_least(weight > 1 ? count * weight : count,
                                  Value(slots) * least_elements_per_slot * fact("cores"))),
                    in_tables, otherwise);
}

} // namespace freshet::schedule
