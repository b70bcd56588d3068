#include "ir/clean/halves.h"

#include "ir/build.h"
#include "ir/clean/passes.h"
#include "ir/clean/statements.h"
#include "ir/clean/uniforms.h"
#include "ir/passes.h"

#include <algorithm>

namespace freshet::ir::cleaning {
namespace {

Var copy_of(const Var& model, Variable::Kind kind) {
    Variable copy = *model;
    copy.kind = kind;
    copy.is_read_only = false;
    return std::make_shared<Variable>(std::move(copy));
}

/// Or else the prologue has an output for each.
bool is_one_result(const std::vector<Var>& values) {
    return values.size() == 1 && values[0]->dimensions.empty();
}

Function make_prologue(const Function& element, Block work, const std::vector<Var>& values) {
    Function prologue{"." + word_of(element.name) + "_prologue " + element.name};
    prologue.comment = "What " + word_of(element.name) + " computes alike for every element.";
    prologue.body = std::move(work);
    std::ranges::copy_if(element.parameters, std::back_inserter(prologue.parameters),
                         [](const Parameter& each) { return each.role == Role::constant; });
    if (is_one_result(values)) {
        prologue.result = values[0]->type;
        prologue.body.push_back({Return{use(values[0])}});
        return prologue;
    }
    VarMap<Var> outputs;
    for (const Var& value : values) {
        outputs[value] = copy_of(value, Variable::Kind::reference);
        prologue.parameters.push_back({outputs[value], Role::output});
    }
    std::erase_if(prologue.body, [&](const Statement& each) {
        const auto* declare = each.as<Declare>();
        return declare && !declare->variable->dimensions.empty() &&
               outputs.contains(declare->variable);
    });
    for (Statement& statement : prologue.body) {
        const auto* declare = statement.as<Declare>();
        if (!declare || !outputs.contains(declare->variable)) continue;
        const Expr place = use(declare->variable);
        statement = {
            Assign{place, declare->values.empty() ? zero(place->type) : declare->values[0]}};
    }
    replace_variables(prologue.body, outputs);
    return prologue;
}

} // namespace

bool Halves::has_tables() const {
    return std::ranges::any_of(values, [](const Var& each) { return !each->dimensions.empty(); });
}

void trim(Function& half, const Module& module) {
    remove_unneeded(half, module);
    const VarMap<int> used = mentions_in(half.body);
    std::erase_if(half.parameters, [&](const Parameter& parameter) {
        return parameter.role == Role::constant && !used.contains(parameter.variable);
    });
}

std::optional<Halves> split(const Function& element, const Module& module) {
    Function body = element;
    body.name = "." + word_of(element.name) + "_body " + element.name;
    UniformWork work = take_uniform_work(body, module);
    if (work.values.empty()) return {};
    for (const Var& value : work.values) body.parameters.push_back({value, Role::constant});
    trim(body, module);
    const VarMap<int> used = mentions_in(body.body);
    std::erase_if(work.values, [&](const Var& value) { return !used.contains(value); });
    if (work.values.empty()) return {};

    Function prologue = make_prologue(element, std::move(work.statements), work.values);
    share_expressions(prologue, module);
    remove_overwritten(prologue, module);
    trim(prologue, module);
    tidy_declarations(prologue, module);
    return Halves{std::move(prologue), std::move(body), std::move(work.values)};
}

void call_halves(Block& block, std::size_t first, const Function& whole, const Expr& first_call,
                 const Halves& halves, Module& module) {
    VarMap<Expr> bound;
    const auto call_half = [&](const Function& half, const Expr& original) {
        for (std::size_t at = 0; at < whole.parameters.size(); ++at)
            bound[whole.parameters[at].variable] = original->operands[at];
        std::vector<Expr> arguments;
        arguments.reserve(half.parameters.size());
        for (const Parameter& each : half.parameters) arguments.push_back(bound.at(each.variable));
        return call(half, std::move(arguments));
    };
    Block start;
    Writer out(start);
    const std::vector<Var>& values = halves.values;
    if (is_one_result(values)) {
        bound[values[0]] = out.let(values[0]->name, call_half(halves.prologue, first_call));
    } else {
        auto output = halves.prologue.parameters.end() - std::ssize(values);
        for (const Var& value : values)
            bound[value] = bound[output++->variable] = out.declare(copy_of(value, value->kind));
        out.evaluate(call_half(halves.prologue, first_call));
    }
    rewrite(block, [&](const Expr& e) {
        const bool is_element = e->as<Call>() && e->as<Call>()->function == whole.name;
        return is_element ? call_half(halves.body, e) : e;
    });
    std::size_t place = first;
    while (has_leading_comment(block, place)) --place;
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(place), start.begin(), start.end());

    for (const Function* half : {&halves.prologue, &halves.body}) {
        if (!module.find(half->name)) module.add(renewed(*half));
    }
}

} // namespace freshet::ir::cleaning
