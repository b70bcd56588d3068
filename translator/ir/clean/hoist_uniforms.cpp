#include "ir/clean/hoist_uniforms.h"

#include "ir/clean/expressions.h"
#include "ir/clean/halves.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using namespace cleaning;

/// The first statement that calls the function, and its calls there and later.
std::pair<std::size_t, std::vector<Expr>> find_calls(const Block& body, const std::string& name) {
    std::size_t first = 0;
    std::vector<Expr> calls;
    for (const Statement& statement : body) {
        for_each_expression(Block{statement}, [&](const Expr& e) {
            if (e->as<Call>() && e->as<Call>()->function == name) calls.push_back(e);
        });
        if (calls.empty()) ++first;
    }
    return {first, calls};
}

/// Whether every call passes the same constants, and they are known before statement `first`.
bool constants_are_fixed(const Function& entry, std::size_t first, const Function& element,
                         const std::vector<Expr>& calls, const Module& module) {
    VarSet known;
    for (const Parameter& parameter : entry.parameters) known.insert(parameter.variable);
    for (std::size_t at = 0; at < first; ++at) {
        if (const auto* declare = entry.body[at].as<Declare>()) known.insert(declare->variable);
    }
    for (const Var& variable : variables_written(entry.body, module)) known.erase(variable);
    for (std::size_t at = 0; at < element.parameters.size(); ++at) {
        if (element.parameters[at].role != Role::constant) continue;
        const Expr& argument = calls[0]->operands[at];
        const auto agrees = [&](const Expr& each) { return same(each->operands[at], argument); };
        if (!depends_only_on(argument, [&](const Var& each) { return known.contains(each); }) ||
            !std::ranges::all_of(calls, agrees))
            return false;
    }
    return true;
}

void hoist(Function& entry, const std::string& element, Module& module, bool needs_tables) {
    const Function& whole = module[element];
    const auto [first, calls] = find_calls(entry.body, element);
    if (calls.empty() || !constants_are_fixed(entry, first, whole, calls, module)) return;
    const std::optional<Halves> halves = split(whole, module);
    if (halves && (!needs_tables || halves->has_tables()))
        call_halves(entry.body, first, whole, calls[0], *halves, module);
}

} // namespace

void hoist_uniforms(Function& entry, const std::string& element, Module& module) {
    hoist(entry, element, module, false);
}

void hoist_into_tables(Function& entry, const std::string& element, Module& module) {
    bool has_loop = false;
    for_each_statement(module[element].body,
                       [&](const Statement& each) { has_loop = has_loop || each.as<Loop>(); });
    if (has_loop) hoist(entry, element, module, true);
}

} // namespace freshet::ir
