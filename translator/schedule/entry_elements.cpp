// How an entry point reaches one element of each stream, and calls the nest's functions there.
#include "ir/walk.h"
#include "schedule/entry.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Role;
using nest::Binding;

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

} // namespace freshet::schedule
