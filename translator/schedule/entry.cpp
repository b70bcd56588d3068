#include "schedule/entry.h"

#include "ir/clean/hoist_uniforms.h"
#include "ir/lanes/words.h"
#include "ir/passes.h"
#include "ir/walk.h"
#include "schedule/facts.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Role;
using nest::Binding;

/// Fewer take about as long as their launch.
constexpr int many_elements = 4096;

/// Its outputs by binding, if all it does is give them copies of its arguments.
std::optional<std::map<int, Value>> copies_made(const ir::Function& kernel,
                                                const std::vector<ir::Expr>& arguments) {
    const auto position_of = [&](const ir::Expr& e) {
        return std::ranges::find(kernel.parameters, e->variable(), &ir::Parameter::variable) -
               kernel.parameters.begin();
    };
    std::map<int, Value> copies;
    for (const ir::Statement& statement : kernel.body) {
        if (statement.as<ir::Comment>()) continue;
        const std::vector<ir::Expr> parts = expressions_of(statement);
        const auto is_parameter = [&](const ir::Expr& e) {
            return position_of(e) < std::ssize(arguments);
        };
        if ((!statement.as<ir::Assign>() && !statement.as<ir::Return>()) || parts.empty() ||
            !std::ranges::all_of(parts, is_parameter) || !arguments[position_of(parts.back())])
            return {};
        const auto binding = statement.as<ir::Return>()
                                 ? kernel.returned_binding
                                 : kernel.parameters[position_of(parts[0])].binding;
        copies.emplace(binding.value(), arguments[position_of(parts.back())]);
    }
    return copies;
}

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

Values Entry::declare(ir::Writer& writer, const std::string& name, int length,
                      ir::Variable::Kind kind) const {
    Values all;
    for (const auto& reduction : reductions) {
        const std::string own = name_for(nest, all.size(), name);
        const ir::Type& type = module[reduction.combiner].result;
        all.push_back(length == 0 ? writer.declare(own, ir::zero(type))
                                  : writer.declare(ir::array(own, type, length, kind)));
    }
    return all;
}

Values Entry::declare_results(ir::Writer& writer, const std::string& name,
                              const std::optional<Values>& first) const {
    if (!first) return declare(writer, name);
    Values all;
    for (const Value& each : *first)
        all.push_back(writer.declare(name_for(nest, all.size(), name), each));
    return all;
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

Entry::Place Entry::place_of(ir::Writer& writer, const Value& i) const {
    return is_general ? general(writer, position_in_box(module, i, box())) : dense(i);
}

Entry::Place Entry::dense(const Value& i) {
    return {[i](int /*binding*/) { return i; }};
}

Entry::Place Entry::general(ir::Writer& writer, const Value& position) const {
    return place_at(writer, position, extent(), false);
}

Entry::Place Entry::place_at(ir::Writer& writer, const Value& position, const Value& extent,
                             bool on_results) const {
    const Value at = writer.let("at", position);
    std::map<int, Value> offsets;
    for (const int binding : swept_bindings(on_results)) {
        if (is_aligned(binding)) {
            offsets.emplace(binding,
                            offsets.empty()
                                ? writer.let("offset", lowered(module, ir::ordinal(at, extent)))
                                : offsets.begin()->second);
            continue;
        }
        offsets.emplace(binding, writer.let(variables_[binding]->name + "_offset",
                                            offset_of(module, layouts_[binding], at, extent)));
    }
    return {[offsets](int binding) { return offsets.at(binding); }, at, extent};
}

ir::Expr Entry::fixed_argument(const ir::Parameter& parameter, int binding) const {
    if (parameter.role == Role::layout) return layouts_[binding];
    return ir::convert(stream(binding), parameter.variable->type.scalar);
}

Value Entry::load(int binding, const Place& place) const {
    const Value element = stream(binding)[place.offset(binding)];
    return place.input ? place.input(binding, element) : element;
}

ir::Expr Entry::argument(const ir::Parameter& parameter, const Place& place) const {
    if (ir::Expr own = place.argument ? place.argument(parameter) : nullptr) return own;
    if (parameter.is_visited_position()) return place.at;
    const int binding = parameter.bound();
    if (parameter.role == Role::input) return load(binding, place);
    if (parameter.role != Role::position) return fixed_argument(parameter, binding);
    if (is_aligned(binding)) return place.at;
    if (place.position) return place.position(binding);
    return lowered(module, ir::resized(place.at, extent(binding), place.extent));
}

void Entry::apply(ir::Writer& writer, const std::string& name, const Place& place,
                  std::map<int, Value>& values, const Diversions& diversions) const {
    const auto element = [&](int binding) { return stream(binding)[place.offset(binding)]; };
    const ir::Function& kernel = module[name];
    std::vector<ir::Expr> arguments;
    for (const ir::Parameter& parameter : kernel.parameters) {
        const bool is_known = parameter.role == Role::input && values.contains(parameter.bound());
        if (parameter.role == Role::output) {
            arguments.emplace_back();
        } else {
            arguments.push_back(is_known ? ir::Expr(values.at(parameter.bound()))
                                         : argument(parameter, place));
        }
    }
    // A stream operator that has fused with nothing needs no function.
    const bool is_bare =
        nest.calls.size() == 1 && (nest.collect() || (nest.reduces() && reductions[0].is_for_scan));
    auto results = is_bare ? copies_made(kernel, arguments) : std::nullopt;
    if (!results) results = call(writer, kernel, std::move(arguments), place);
    for (const auto& [binding, value] : *results) {
        if (!nest.bindings[binding].is_argument() || !stores_) continue;
        if (is_streaming) {
            const ir::Expr stored = ir::convert(value, stream(binding)->type.scalar);
            writer.evaluate(ir::make(ir::Intrinsic{"stream_out"}, {},
                                     {element(binding), stored, is_streaming}));
            continue;
        }
        writer.assign(
            diversions.contains(binding) ? Value(diversions.at(binding)) : element(binding), value);
    }
    values.merge(*results);
}

std::map<int, Value> Entry::call(ir::Writer& writer, const ir::Function& kernel,
                                 std::vector<ir::Expr> arguments, const Place& place) const {
    std::map<int, Value> results;
    if (place.result) {
        for (const ir::Parameter& each : kernel.parameters) {
            if (each.role == Role::output)
                results.emplace(each.bound(), place.result(each.bound()));
        }
        if (const auto binding = kernel.returned_binding)
            results.emplace(*binding, place.result(*binding));
        return results;
    }
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (arguments[at]) continue;
        const ir::Parameter& output = kernel.parameters[at];
        const int binding = output.bound();
        const bool is_handed =
            output.handed != ir::Handed::nothing && !nest.bindings[binding].is_argument();
        const std::string own = variables_[binding]->name + (is_handed ? "" : "_value");
        arguments[at] = output.keeps_old
                            ? writer.declare(own, stream(binding)[place.offset(binding)])
                            : writer.declare(ir::variable(own, output.variable->type));
        results.emplace(binding, arguments[at]);
    }
    const ir::Expr call = ir::call(kernel, std::move(arguments));
    if (const auto binding = kernel.returned_binding) {
        const auto uses = std::ranges::count(reductions, *binding, &nest::Reduce::source) +
                          (nest.bindings[*binding].is_argument() ? 1 : 0);
        results.emplace(*binding, uses > 1 ? writer.let("value", call) : Value(call));
    } else {
        writer.evaluate(call);
    }
    return results;
}

const std::string& Entry::element_for(bool is_interior) const {
    return is_interior && interior ? interior->function : nest.element();
}

std::map<ir::Handed, Value> Entry::hand_over(ir::Writer& writer, const Place& place) const {
    std::map<int, Value> values;
    apply(writer, element_for(place.is_interior), place, values, {});
    std::map<ir::Handed, Value> handed;
    for (const auto& [what, binding] : nest.collect()->handed) {
        if (values.contains(binding)) handed.emplace(what, values.at(binding));
    }
    return handed;
}

void Entry::consume(ir::Writer& writer, const Place& place, const Value& scanned) const {
    std::map<int, Value> values{{nest.collect()->handed.at(ir::Handed::scanned), scanned}};
    apply(writer, nest.consumer(), place, values, {});
}

Values Entry::compute(ir::Writer& writer, const Place& place, const Diversions& diversions) const {
    if (!earlier_partials_.empty()) return subscripts(earlier_partials_, place.offset(0));
    // An output may be the same memory as what is reduced, so that is loaded first.
    std::map<int, Value> values;
    for (const auto& reduction : reductions) {
        const int binding = reduction.source;
        if (nest.bindings[binding].use != Binding::Use::input || values.contains(binding)) continue;
        const Value loaded = load(binding, place);
        values.emplace(binding, nest.is_fused()
                                    ? writer.let(variables_[binding]->name + "_value", loaded)
                                    : loaded);
    }
    const std::string& element =
        place.element.empty() ? element_for(place.is_interior) : place.element;
    if (!element.empty()) apply(writer, element, place, values, diversions);
    Values reduced;
    for (const auto& reduction : reductions) {
        Value value = values.at(reduction.source);
        if (!reduction.operand.empty()) {
            const Value operand = reduce_call(reduced.size(), reduction.operand, value, value);
            value =
                nest.has_keep()
                    ? Value(ir::select(ir::truth(values.at(reductions[1].source)), operand, value))
                    : operand;
        }
        reduced.push_back(value);
    }
    return reduced;
}

void Entry::deliver(ir::Writer& writer, const Values& results, const Values& partials,
                    const Value& part, const Value& is_whole) const {
    const auto store = [&](ir::Writer& to) {
        assign_each(to, subscripts(partials, part), results);
    };
    if (nest.epilogue().empty()) return store(writer);
    const auto finish = [&](ir::Writer& then) {
        std::map<int, Value> values;
        for (std::size_t at = 0; at < reductions.size(); ++at) {
            if (const auto result = reductions[at].result) values.emplace(*result, results[at]);
        }
        const Place place =
            module.is_for_mpi
                ? place_at(then, position_in_box(module, part, results_extent_),
                           Value(results_extent_).field("extent"), true)
                : place_at(then, position(module, part, results_extent_), results_extent_, true);
        apply(then, nest.epilogue(), place, values, {});
    };
    // A rank may have only a piece of each result's elements.
    writer.when(module.is_for_mpi
                    ? both(is_whole, greater(Value(results_extent_).field("size").axis(0), 0))
                    : is_whole,
                finish, store);
}

Value Entry::combine(std::size_t reduction, const Value& earlier, const Value& later) const {
    return reduce_call(reduction, reductions[reduction].combiner, earlier, later);
}

Value Entry::reduce_call(std::size_t reduction, const std::string& function, const Value& earlier,
                         const Value& later) const {
    const ir::Function& kernel = module[function];
    std::vector<ir::Expr> arguments;
    for (const ir::Parameter& parameter : kernel.parameters) {
        if (parameter.role == Role::input) {
            arguments.push_back(parameter.binding == kernel.returned_binding ? earlier : later);
            continue;
        }
        arguments.push_back(
            fixed_argument(parameter, reductions[reduction].arguments.at(parameter.bound())));
    }
    return ir::call(kernel, std::move(arguments));
}

bool Entry::commutes() const {
    return std::ranges::all_of(
        reductions, [&](const auto& each) { return is_commutative(module[each.combiner]); });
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

std::string name_for(const nest::Nest& nest, std::size_t reduction, const std::string& word) {
    const std::vector<nest::Reduce> all = nest.reductions();
    return all.size() == 1 ? word : ir::word_of(all[reduction].combiner) + "_" + word;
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

Values continued(const Entry& entry, ir::Writer& writer, const Value& is_first,
                 const Values& earlier, Values later) {
    for (Value& each : later) {
        if (!ir::is_cheap(each)) each = writer.let("next", each);
    }
    Values results = combined(entry, earlier, later);
    for (std::size_t at = 0; at < results.size(); ++at)
        results[at] = ir::select(is_first, later[at], results[at]);
    return results;
}

void assign_each(ir::Writer& writer, const Values& places, const Values& values) {
    for (std::size_t at = 0; at < places.size(); ++at) writer.assign(places[at], values[at]);
}

Values subscripts(const Values& arrays, const Value& index) {
    Values elements;
    for (const Value& array : arrays) elements.push_back(array[index]);
    return elements;
}

Values combined(const Entry& entry, const Values& earlier, const Values& later) {
    Values results;
    for (std::size_t at = 0; at < earlier.size(); ++at)
        results.push_back(entry.combine(at, earlier[at], later[at]));
    if (entry.nest.has_keep()) {
        results[0] =
            ir::select(ir::truth(later[1]), ir::select(ir::truth(earlier[1]), results[0], later[0]),
                       earlier[0]);
    }
    return results;
}

} // namespace freshet::schedule
