#include "schedule/driver.h"

#include "schedule/sizes.h"

#include <algorithm>
#include <ranges>

namespace freshet::schedule {

using ir::Writer;

Driver::Driver(Scheduling& scheduling, const Job& job, std::string name)
    : scheduling(scheduling), module(scheduling.drivers), job(job), nest(job.nest),
      function{std::move(name), ir::Function::Kind::driver} {
    function.parameters.push_back({sweep_variable()});
    function.only_counts = true;
}

void Driver::finish() { module.add(std::move(function)); }

void Driver::take_arguments(bool of_every_pass) {
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const nest::Binding& binding = nest.bindings[at];
        if (!binding.is_argument() || (of_every_pass && !binding.is_in_every_pass())) continue;
        ir::Variable own = *variable_for(binding);
        if (own.kind == ir::Variable::Kind::value) own.kind = ir::Variable::Kind::operand;
        function.parameters.push_back({std::make_shared<ir::Variable>(own), binding.role(), at});
        operands_.emplace(at, function.parameters.back().variable);
    }
}

Value Driver::take_buffer(std::string name, const ir::Type& type) {
    function.parameters.push_back({ir::buffer(std::move(name), type, false)});
    return function.parameters.back().variable;
}

Value Driver::take_index(std::string name) {
    function.parameters.push_back({ir::variable(std::move(name), ir::index_type)});
    return function.parameters.back().variable;
}

Value Driver::layout(int binding) const {
    return request("layout", ir::layout_type(), {operand(binding)});
}

void Driver::add_shared(const std::string& name, const std::function<void(Driver&)>& write) {
    if (module.find(name)) return;
    Driver shared(scheduling, job, name);
    write(shared);
    shared.finish();
}

void Driver::call(Writer& writer, const std::string& name, const Values& arguments,
                  const std::function<void(Driver&)>& write) {
    add_shared(name, write);
    std::vector<ir::Expr> all{ir::use(sweep_variable())};
    all.insert(all.end(), arguments.begin(), arguments.end());
    writer.evaluate(ir::call(module[name], std::move(all)));
}

bool Driver::expects(const Value& test) const { return may_hold(job.forecast, test, module); }

void Driver::choose(Writer& writer, const std::vector<Variant>& variants) const {
    std::vector<std::pair<ir::Expr, const Variant*>> kept;
    Value is_left = flag(true);
    for (const Variant& each : std::span(variants).first(variants.size() - 1)) {
        if (!expects(both(is_left, each.test))) continue;
        const ir::Expr also = each.also ? each.also() : nullptr;
        kept.emplace_back(also ? ir::Expr(both(each.test, also)) : each.test, &each);
        if (!also) is_left = both(is_left, ir::negation(each.test));
    }
    if (kept.empty() || !kept.back().second->serves_all || expects(is_left))
        kept.emplace_back(nullptr, &variants.back());

    const std::function<void(Writer&, std::size_t)> write = [&](Writer& to, std::size_t at) {
        const auto& [test, variant] = kept[at];
        if (at + 1 == kept.size()) return variant->body(to);
        to.when(test, variant->body, [&](Writer& otherwise) { write(otherwise, at + 1); });
    };
    write(writer, 0);
}

std::vector<Variant>
Driver::forms(const std::string& suffix, EntryPoint entry_point,
              const std::function<void(Writer&, const EntryPoint&)>& work) const {
    const auto body = [&](const char* word, Entry::Form form) {
        entry_point.name = job.name + word + suffix;
        entry_point.form = form;
        return [entry_point, work](Writer& to) { work(to, entry_point); };
    };
    if (job.takes == Takes::dense) return {{nullptr, body("_dense", Entry::Form::dense)}};
    std::vector<Variant> all;
    if (!job.positions.are_needed)
        all.push_back({dense_test(nest, module), body("_dense", Entry::Form::dense)});
    all.push_back({nullptr, body("_general", Entry::Form::general)});
    return all;
}

void Driver::in_each_form(Writer& writer, const std::string& suffix, EntryPoint entry_point,
                          const std::function<void(Writer&, const EntryPoint&)>& work) const {
    choose(writer, forms(suffix, std::move(entry_point), work));
}

std::string Driver::symbol_of(const EntryPoint& entry_point) const {
    return entry_point.name + (is_cpu() ? "_cpu" : "");
}

Value Driver::group_size(const EntryPoint& entry_point, int wanted) const {
    if (wanted == 0) wanted = job.sizes.group > 0 ? job.sizes.group : largest_group;
    return ir::make(ir::Request{"group_size", symbol_of(entry_point)}, ir::index_type,
                    {index(wanted)});
}

const std::vector<Need>& Driver::needs_of(const EntryPoint& entry_point) {
    const auto [known, is_new] = scheduling.needs.try_emplace(symbol_of(entry_point));
    if (!is_new || !scheduling.writes_entries) return known->second;
    const Job nothing;
    const Job& own = entry_point.form == Entry::Form::scratch ? nothing : job;
    const Machine machine = entry_point.machine.value_or(scheduling.machine);
    Entry entry(scheduling.kernels, own, entry_point.nest ? *entry_point.nest : own.nest, machine,
                entry_point.form, !entry_point.is_survey);
    entry_point.algorithm(entry);
    known->second = entry.finish(known->first, scheduling.argument_bytes);
    // The driver needs the parameters even of what another kind of GPU runs.
    if (machine == scheduling.machine) scheduling.kernels.add(std::move(entry.function));
    return known->second;
}

bool Driver::passes_by_value(const EntryPoint& entry_point) {
    return std::ranges::none_of(needs_of(entry_point), &Need::is_packed);
}

ir::Expr Driver::argument_for(const Need& need, Given& given) const {
    if (need.binding) return need.is_layout ? layout(*need.binding) : operand(*need.binding);
    const auto found = std::ranges::find(given, need.key, &Given::value_type::first);
    if (found == given.end()) {
        if (sweep_variable()->type.record->find(need.key)) return fact(need.key);
        throw std::logic_error(function.name + " does not give its entry point " + need.key);
    }
    const Value value = found->second;
    given.erase(found); // several may have one name
    return need.variable->kind == ir::Variable::Kind::buffer
               ? ir::Expr(value)
               : ir::convert(value, need.variable->type.scalar);
}

void Driver::launch(Writer& writer, const EntryPoint& entry_point, const Value& groups,
                    const Value& threads, Given given) {
    ir::Launch launch{symbol_of(entry_point), groups, threads, {}, is_cpu(), entry_point.is_survey};
    std::vector<ir::Expr> packed;
    const std::vector<Need>& needs = needs_of(entry_point);
    for (const Need& need : needs)
        (need.is_packed ? packed : launch.arguments).push_back(argument_for(need, given));
    if (!packed.empty()) {
        launch.arguments.push_back(
            ir::make(ir::Request{"table", {}, true}, packed_geometry(launch.entry, needs), packed));
    }
    writer.add({std::move(launch)});
}

void Driver::launch_threads(Writer& writer, const EntryPoint& entry_point, const Value& count,
                            Given given) {
    const Value group = writer.let("group", group_size(entry_point));
    given.emplace_back("elements", count);
    launch(writer, entry_point, divide_up(count, group), group, std::move(given));
}

void Driver::launch_tasks(Writer& writer, const EntryPoint& entry_point, const Value& count,
                          const Value& span, Given given) {
    given.insert(given.end(), {{"elements", count}, {"span", span}});
    launch(writer, entry_point, divide_up(count, span), flag(true), std::move(given));
}

Value dense_test(const nest::Nest& nest, ir::Module& module) {
    return !nest.reduces() ? fact("is_dense")
                           : both(fact("is_dense"), are_contiguous(module, fact("box")));
}

ir::Expr request(std::string name, ir::Type type, const Values& operands) {
    return ir::make(ir::Request{std::move(name)}, std::move(type),
                    {operands.begin(), operands.end()});
}

void request_on_list(Writer& out, std::string name, const Values& operands) {
    out.evaluate(
        ir::make(ir::Request{std::move(name), {}, true}, {}, {operands.begin(), operands.end()}));
}

Value allocate(Writer& out, std::string name, const ir::Type& type, const Value& count,
               bool is_zeroed) {
    const ir::Var buffer = ir::buffer(std::move(name), type, false);
    out.add({ir::Allocate{buffer, count, is_zeroed}});
    return buffer;
}

Value hold(Writer& out, std::string name, const Value& buffer) {
    const ir::Var held = ir::buffer(std::move(name), buffer->type, false);
    out.add({ir::Declare{held, {buffer}}});
    return held;
}

Value flag(bool holds) { return ir::number(holds ? 1 : 0, ir::bool_type); }

std::string for_machine(const std::string& name, Machine machine) {
    return "." + name + (runs_tasks(machine) ? "_cpu" : "_gpu");
}

} // namespace freshet::schedule
