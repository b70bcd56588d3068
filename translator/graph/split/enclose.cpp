#include "graph/split/enclose.h"

#include "ir/assignment.h"
#include "ir/build.h"

#include <algorithm>

namespace freshet::graph::split {
namespace {

/// Gives whether there were any.
bool break_for_returns(ir::Block& block, const ir::Var& result, const ir::Var& has_returned) {
    bool found = false;
    ir::Block changed;
    ir::Writer out(changed);
    for (ir::Statement& statement : block) {
        if (const auto* exit = statement.as<ir::Return>()) {
            if (exit->value) out.add({ir::Assign{ir::use(result), exit->value}});
            out.assign(has_returned, ir::number(1, ir::bool_type));
            out.add({ir::Break{}});
            found = true;
            continue;
        }
        bool returns = false;
        for (ir::Block* inner : ir::blocks_of(statement)) {
            returns = break_for_returns(*inner, result, has_returned) || returns;
        }
        const bool stops_breaks = statement.as<ir::Loop>() || statement.as<ir::Switch>();
        out.add(std::move(statement));
        if (returns && stops_breaks)
            out.when(has_returned, [](ir::Writer& then) { then.add({ir::Break{}}); });
        found = found || returns;
    }
    block = std::move(changed);
    return found;
}

} // namespace

ir::Block without_returns(ir::Statement statement, const ir::Var& result,
                          const ir::Var& has_returned) {
    for (ir::Block* inner : ir::blocks_of(statement))
        break_for_returns(*inner, result, has_returned);
    return {std::move(statement)};
}

ir::Function enclosed(ir::Block body, const ir::Module& module) {
    ir::Function function;
    function.body = std::move(body);
    ir::VarSet known;
    ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
        if (const auto* declare = statement.as<ir::Declare>()) known.insert(declare->variable);
    });
    const ir::VarSet written = ir::variables_written(function.body, module);
    ir::for_each_expression(function.body, [&](const ir::Expr& e) {
        const ir::Var variable = e->variable();
        if (!variable || variable->kind == ir::Variable::Kind::constant) return;
        if (!known.insert(variable).second) return;
        function.parameters.push_back(
            {variable, written.contains(variable) ? ir::Role::output : ir::Role::input});
    });
    const ir::Unassigned unassigned = ir::find_unassigned(function, module);
    for (ir::Parameter& parameter : function.parameters) {
        parameter.keeps_old = unassigned.contains(parameter.variable);
    }
    return function;
}

} // namespace freshet::graph::split
