#include "ir/array_arguments.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::ir {
namespace {

bool is_array(const Expr& e) {
    return !dimensions_of(e).empty() && !e->variable()->is_indexed_stream();
}

/// Rounds and clamps, as the gather would.
Expr subscript_for(const Expr& gather) {
    std::vector<Expr> indices; // x first
    for (const Expr& index : std::span(gather->operands).subspan(1)) {
        for (int at = 0; at < index->type.width; ++at) indices.push_back(component(index, at));
    }
    const std::span<const int> dimensions = dimensions_of(gather->operands[0]);
    indices.resize(dimensions.size(), zero(int_type));
    std::vector<Expr> operands{gather->operands[0]};
    for (const int extent : dimensions) {
        Expr index = indices[dimensions.size() - operands.size()];
        if (index->type.is_real()) index = intrinsic("round", {index});
        if (index->type.is_real() || index->type.scalar < Scalar::i32)
            index = convert(index, Scalar::i32);
        operands.push_back(
            intrinsic("clamp", {index, zero(index->type), number(extent - 1, index->type)}));
    }
    return make(Subscript{}, gather->type, std::move(operands));
}

bool is_constant_array(const Expr& e) {
    return is_array(e) && e->variable()->kind == Variable::Kind::constant;
}

/// No other thread sees a local array, and OpenCL has no atomics for one.
void update_arrays_plainly(Block& body) {
    VarMap<Var> plain;
    for_each_block(body, [&](Block& block) {
        for (Statement& statement : block) {
            auto* assign = statement.as<Assign>();
            if (!assign || assign->style != Assign::Style::atomic ||
                root_of(assign->place)->is_indexed_stream())
                continue;
            const Var before = replaced_value(*assign)->variable();
            plain.emplace(before, variable(before->name, before->type));
            assign->style = Assign::Style::plain;
        }
    });
    replace_variables(body, plain);
}

/// The first parameter that writes what this one is given, or else this one.
std::size_t writer_of(const Function& kernel, const std::vector<Expr>& arguments, std::size_t at) {
    if (!kernel.parameters[at].variable->is_indexed_stream()) return at;
    for (std::size_t other = 0; other < arguments.size(); ++other) {
        if (kernel.parameters[other].variable->kind == Variable::Kind::scatter &&
            arguments[other]->variable() == arguments[at]->variable())
            return other;
    }
    return at;
}

Function copy_for(Module& module, Function kernel, const std::vector<Expr>& arguments) {
    VarMap<Var> bound;
    std::vector<Parameter> parameters;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (writer_of(kernel, arguments, at) != at) continue;
        Parameter parameter = kernel.parameters[at];
        // OpenCL keeps constants in an address space of their own, so they are named, not passed.
        if (is_constant_array(arguments[at])) {
            bound[parameter.variable] = arguments[at]->variable();
            continue;
        }
        Variable own = *parameter.variable;
        if (is_array(arguments[at])) {
            own.kind =
                parameter.role == Role::scatter ? Variable::Kind::reference : Variable::Kind::value;
            own.dimensions = arguments[at]->variable()->dimensions;
            own.is_read_only = parameter.role == Role::gather;
        }
        parameter.variable = bound[kernel.parameters[at].variable] =
            std::make_shared<Variable>(std::move(own));
        parameters.push_back(std::move(parameter));
    }
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (const std::size_t writer = writer_of(kernel, arguments, at); writer != at)
            bound[kernel.parameters[at].variable] = bound.at(kernel.parameters[writer].variable);
    }
    kernel.parameters = std::move(parameters);
    kernel.body = inlined(std::move(kernel.body), std::move(bound));
    rewrite(kernel.body, [&](const Expr& e) {
        if (e->as<Gather>() && is_array(e->operands[0])) return subscript_for(e);
        return e->as<Call>() ? with_arrays_bound(module, e) : e;
    });
    update_arrays_plainly(kernel.body);
    return kernel;
}

} // namespace

Expr with_arrays_bound(Module& module, const Expr& call) {
    const Function& kernel = module[call->as<Call>()->function];
    // What follows the first space is no part of the printed name.
    std::string key;
    std::vector<Expr> passed;
    for (std::size_t at = 0; at < call->operands.size(); ++at) {
        if (const std::size_t writer = writer_of(kernel, call->operands, at); writer != at) {
            key += fmt::format(" {}={}", at, writer);
            continue;
        }
        const Expr& argument = call->operands[at];
        const bool binds =
            kernel.parameters[at].variable->is_indexed_stream() && is_array(argument);
        if (binds) key += fmt::format(" {}:{}", at, fmt::join(dimensions_of(argument), ","));
        if (binds && is_constant_array(argument)) {
            key += argument->variable()->name;
        } else {
            passed.push_back(argument);
        }
    }
    if (key.empty()) return call;
    // A copy of a copy numbers fewer parameters, so the name shows where each part ends.
    key = (kernel.name.starts_with('.') ? "" : ".") + kernel.name + key + ';';
    if (!module.find(key)) {
        Function copy = copy_for(module, kernel, call->operands);
        copy.name = key;
        module.add(std::move(copy));
    }
    return ir::call(module[key], std::move(passed));
}

} // namespace freshet::ir
