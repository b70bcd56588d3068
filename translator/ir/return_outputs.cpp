#include "ir/build.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir {
namespace {

struct Returned {
    std::ptrdiff_t position;
    bool keeps_parameter;
};

std::optional<Returned> return_output(Function& function) {
    auto& parameters = function.parameters;
    if (!function.result.is_void()) return {};
    if (std::ranges::count_if(parameters, &Parameter::is_written) != 1) return {};
    const auto output = std::ranges::find_if(parameters, &Parameter::is_written);
    const Returned change{output - parameters.begin(), output->keeps_old};

    Variable by_value = *output->variable;
    by_value.kind = Variable::Kind::value;
    const Var result = std::make_shared<Variable>(std::move(by_value));
    replace_variables(function.body, {{output->variable, result}});
    function.result = result->type;
    function.returned_binding = output->binding;
    if (change.keeps_parameter) {
        *output = {result, Role::input, output->binding};
    } else {
        parameters.erase(output);
        function.body.insert(function.body.begin(), {Declare{result}});
    }
    if (falls_through(function.body)) function.body.push_back({Return{}});
    for_each_block(function.body, [&](Block& block) {
        for (Statement& statement : block) {
            if (auto* exit = statement.as<Return>()) exit->value = use(result);
        }
    });
    return change;
}

void assign_result(Statement& statement, const std::map<std::string, Returned>& changes) {
    const auto* evaluate = statement.as<Evaluate>();
    const auto* called = evaluate ? evaluate->call->as<Call>() : nullptr;
    if (!called || !changes.contains(called->function)) return;
    const Returned& change = changes.at(called->function);
    std::vector<Expr> arguments = evaluate->call->operands;
    const Expr place = arguments[change.position];
    if (!change.keeps_parameter) arguments.erase(arguments.begin() + change.position);
    statement.form = Assign{place, make(*called, place->type, std::move(arguments))};
}

} // namespace

void return_outputs(Module& module) {
    std::map<std::string, Returned> changes;
    module.for_each_function([&](Function& function) {
        if (const auto change = return_output(function)) changes.emplace(function.name, *change);
    });
    module.for_each_function([&](Function& function) {
        for_each_block(function.body, [&](Block& block) {
            for (Statement& statement : block) assign_result(statement, changes);
        });
    });
}

} // namespace freshet::ir
