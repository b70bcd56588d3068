#include "schedule/entry.h"

#include "ir/clean/hoist_uniforms.h"
#include "ir/lanes/words.h"
#include "ir/passes.h"
#include "schedule/facts.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Role;
using nest::Binding;

/// Fewer take about as long as their launch.
constexpr int many_elements = 4096;

} // namespace

Entry::Entry(ir::Module& module, const Job& job, const nest::Nest& nest, Machine machine, Form form,
             bool stores)
    : module(module), job(job), nest(nest), reductions(nest.reductions()), machine(machine),
      is_general(form == Form::general), function{"", ir::Function::Kind::entry}, stores_(stores),
      layouts_(nest.bindings.size()) {
    if (facts_of(machine).calls_tasks)
        function.parameters.push_back({ir::variable("task", ir::index_type), Role::task});
    for (std::size_t at = 0; form == Form::combiner && at < reductions.size(); ++at) {
        const ir::Type& type = module[reductions[at].combiner].result;
        // A CPU's task joins them where they lie.
        earlier_partials_.push_back(
            add_parameter(ir::buffer(name_for(nest, at, "values"), type, !is_cpu()), "values"));
    }
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const Binding& binding = nest.bindings[at];
        variables_.push_back(variable_for(binding));
        if (!takes(binding)) continue;
        add_stream(at);
        if (binding.is_stream() &&
            (binding.is_indexed() || binding.is_on_results() || (is_general && !is_aligned(at))))
            add_layout(at);
    }
    if (!nest.epilogue().empty()) {
        results_extent_ =
            add_parameter(module.is_for_mpi ? ir::variable("finished", ir::box_type())
                                            : ir::variable("results_extent", ir::point_type()));
    }
    if (is_general) box_ = add_parameter(ir::variable("box", ir::box_type()));
}

bool Entry::takes(const Binding& binding) const {
    if (binding.role() == Role::destination || (binding.use == Binding::Use::output && !stores_))
        return false;
    return binding.is_argument() && (earlier_partials_.empty() || binding.is_in_every_pass());
}

bool Entry::is_aligned(int binding) const {
    const Binding& own = nest.bindings[binding];
    return job.takes != Takes::anything && own.is_stream() && !own.is_indexed() &&
           !own.is_on_results();
}

bool Entry::may_resize(int binding) const {
    // A lone reduction's input is what it sweeps.
    return nest.bindings[binding].use == Binding::Use::input && !is_aligned(binding) &&
           !nest.element().empty();
}

bool Entry::expects(const Value& test) const { return may_hold(job.forecast, test, module); }

void Entry::take(Need need) {
    function.parameters.push_back(
        {need.variable, need.is_layout ? Role::layout : Role::constant, need.binding});
    needs_.push_back(std::move(need));
}

Value Entry::add_parameter(const ir::Var& variable, const std::string& key) {
    take({.variable = variable, .key = key.empty() ? variable->name : key});
    return variable;
}

Value Entry::add_stream(int binding) {
    take({variables_[binding], binding});
    return variables_[binding];
}

Value Entry::add_layout(int binding) {
    const ir::Var layout = ir::variable(variables_[binding]->name + "_layout", ir::layout_type());
    take({layout, binding, true});
    return layouts_[binding] = ir::use(layout);
}

Value Entry::add_index(std::string name) {
    return add_parameter(ir::variable(std::move(name), ir::index_type));
}

Value Entry::add_buffer(std::string name, const ir::Type& type, bool is_read_only) {
    return add_parameter(ir::buffer(std::move(name), type, is_read_only));
}

Values Entry::add_partials() {
    Values buffers;
    for (const auto& reduction : reductions) {
        buffers.push_back(add_parameter(ir::buffer(name_for(nest, buffers.size(), "partials"),
                                                   module[reduction.combiner].result, false),
                                        "partials"));
    }
    return buffers;
}

Value Entry::task() {
    if (facts_of(machine).calls_tasks) return function.parameters[0].variable;
    return out.let("task", global_thread());
}

Value Entry::extent(int binding) const {
    if (is_aligned(binding)) return extent();
    return nest.bindings[binding].use == Binding::Use::extent ? stream(binding)
                                                              : layout(binding).field("extent");
}

std::vector<int> Entry::swept_bindings(bool on_results) const {
    std::vector<int> found;
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const Binding& binding = nest.bindings[at];
        if (binding.is_stream() && (on_results || takes(binding)) && !binding.is_indexed() &&
            binding.is_on_results() == on_results)
            found.push_back(at);
    }
    return found;
}

std::vector<int> Entry::positions() const {
    std::vector<int> bindings;
    for (const std::string& name : {nest.element(), stores_ ? nest.consumer() : ""}) {
        if (name.empty()) continue;
        for (const ir::Parameter& each : module[name].parameters) {
            if (each.role == Role::position && each.binding && !is_aligned(each.bound()) &&
                std::ranges::count(bindings, each.bound()) == 0)
                bindings.push_back(each.bound());
        }
    }
    return bindings;
}

void Entry::pack_geometry(const std::string& symbol) {
    const auto is_geometry = [&](const ir::Parameter& each) {
        const ir::Variable& variable = *each.variable;
        return variable.type.record && variable.kind == ir::Variable::Kind::value &&
               (each.role == Role::layout || !each.binding);
    };
    auto need = needs_.begin();
    for (const ir::Parameter& each : function.parameters) {
        if (each.role != Role::task) need++->is_packed = is_geometry(each);
    }
    if (std::erase_if(function.parameters, is_geometry) == 0) return;
    const ir::Var table = ir::buffer("geometry", packed_geometry(symbol, needs_), true);
    function.parameters.push_back({table});
    ir::Block start;
    for (const Need& each : needs_) {
        if (!each.is_packed) continue;
        const std::string& field = table->type.record->fields[start.size()].name;
        start.push_back({ir::Declare{each.variable, {Value(table)[0].field(field)}, true}});
    }
    function.body.insert(function.body.begin(), start.begin(), start.end());
}

std::vector<Need> Entry::finish(const std::string& symbol, std::int64_t argument_bytes) {
    // A vector may be padded, and aligned to its size, and a checked build adds its log.
    constexpr int pointer_bytes = 8;
    std::int64_t bytes = pointer_bytes;
    for (const Need& each : needs_) {
        const ir::Type& type = each.variable->type;
        const bool is_buffer = each.variable->kind == ir::Variable::Kind::buffer;
        const int padded = ((type.is_vector() ? 3 : 1) * type.bytes()) + pointer_bytes - 1;
        bytes += is_buffer ? pointer_bytes : padded - (padded % pointer_bytes);
    }
    if (argument_bytes > 0 && bytes > argument_bytes) pack_geometry(symbol);
    ir::remove_dead_locals(function, module);
    if (is_cpu() && nest.is_fused()) {
        for (const std::string& each :
             {nest.element(), interior ? interior->function : "", nest.consumer()}) {
            if (!each.empty()) ir::hoist_uniforms(function, each, module);
        }
    } else if (is_cpu() && !module.is_checked && !nest.element().empty()) {
        ir::hoist_into_tables(function, element_for(is_general), module);
    }
    if (is_cpu() && !module.is_checked) ir::hoist_row_work(function, module);
    function.lanes =
        job.sizes.lanes > 0 ? job.sizes.lanes / ir::lanes::widest_register : function.lanes;
    function.sweeps_many = is_cpu() && expects(at_least(fact("elements"), many_elements));
    function.name = "." + symbol;
    return std::move(needs_);
}

ir::Var variable_for(const Binding& binding) {
    // OpenCL kernels cannot take a bool.
    const ir::Type type = binding.type == ir::bool_type ? ir::Type{ir::Scalar::u8} : binding.type;
    const Role role = binding.role();
    if (role == Role::constant) return ir::variable(binding.name, type);
    return ir::buffer(binding.name, type, role == Role::input || role == Role::gather);
}

ir::Type packed_geometry(const std::string& symbol, const std::vector<Need>& needs) {
    ir::Record record{"Geometry_of_" + symbol, {}};
    for (const Need& each : needs) {
        if (each.is_packed)
            record.fields.push_back(
                {"part_" + std::to_string(record.fields.size()), each.variable->type});
    }
    return ir::record_type(std::move(record));
}

} // namespace freshet::schedule
