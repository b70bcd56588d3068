#include "graph/scan_halves.h"

#include "ir/build.h"
#include "ir/walk.h"

namespace freshet::graph {
namespace {

using ir::Handed;
using ir::Parameter;
using ir::Role;

/// An output that keeps its old value becomes an input instead.
void make_local(ir::Function& function, const std::function<bool(const Parameter&)>& is_chosen) {
    ir::VarMap<ir::Var> locals;
    ir::Block declarations;
    std::vector<Parameter> kept;
    for (const Parameter& parameter : function.parameters) {
        if (!is_chosen(parameter)) {
            kept.push_back(parameter);
            continue;
        }
        const ir::Var local = locals[parameter.variable] =
            ir::variable(parameter.variable->name, parameter.variable->type);
        if (parameter.keeps_old) {
            kept.push_back({local, Role::input, parameter.binding});
        } else {
            declarations.push_back({ir::Declare{local}});
        }
    }
    function.parameters = std::move(kept);
    ir::replace_variables(function.body, locals);
    function.body.insert(function.body.begin(), declarations.begin(), declarations.end());
}

} // namespace

ir::Function operand_of(ir::Function whole, std::size_t statements) {
    whole.body.resize(statements);
    make_local(whole, [](const Parameter& each) {
        return each.handed == Handed::scanned || (each.is_written() && each.is_declared());
    });
    return whole;
}

ir::Function consumer_of(const ir::Function& whole) {
    ir::Function consumer = ir::renewed(whole);
    make_local(consumer, [](const Parameter& each) { return each.handed == Handed::value; });
    return consumer;
}

void trim_scan_halves(const Plan& plan, ir::Module& module) {
    std::set<std::string> halves;
    for (const Launcher& launcher : plan.launchers) {
        const nest::Nest& nest = launcher.nest;
        if (!nest.consumer().empty()) halves.insert({nest.element(), nest.consumer()});
    }
    module.for_each_function([&](ir::Function& function) {
        if (!halves.contains(function.name)) return;
        ir::VarSet used;
        ir::for_each_expression(function.body,
                                [&](const ir::Expr& e) { used.insert(e->variable()); });
        std::erase_if(function.parameters, [&](const Parameter& each) {
            return !each.is_written() && !used.contains(each.variable);
        });
    });
}

} // namespace freshet::graph
