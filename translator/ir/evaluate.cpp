#include "ir/evaluate.h"

#include "ir/build.h"
#include "ir/fold.h"

#include <algorithm>

namespace freshet::ir {
namespace {

std::size_t field_number(const Expr& member) {
    const Record& record = *member->operands[0]->type.record;
    return record.find(member->as<Member>()->name) - record.fields.data();
}

} // namespace

const Datum* Evaluator::find(const Expr& e) {
    if (const auto* use = e->as<Use>()) return &variables_[use->variable];
    const Datum* whole = e->as<Member>() ? find(e->operands[0]) : nullptr;
    return whole ? &whole->fields.at(field_number(e)) : nullptr;
}

std::int64_t Evaluator::operate(const Expr& e) {
    const auto operand = [&](std::size_t at) { return value_of(e->operands[at]).number; };
    if (e->is(Operator::logical_and)) return operand(0) != 0 ? operand(1) : 0;
    if (e->is(Operator::logical_or)) return operand(0) != 0 ? 1 : operand(1);
    if (const auto* named = e->as<Intrinsic>())
        return named->name == "min" ? std::min(operand(0), operand(1))
                                    : std::max(operand(0), operand(1));
    std::vector<Expr> literals;
    for (const Expr& each : e->operands)
        literals.push_back(number(value_of(each).number, each->type));
    return whole_value(make(e->form, e->type, std::move(literals))).value();
}

Datum Evaluator::value_of(const Expr& e) {
    if (const auto* literal = e->as<Literal>()) return {literal->whole};
    if (const Datum* stored = find(e)) return *stored;
    if (e->as<Member>()) return value_of(e->operands[0]).fields.at(field_number(e));
    if (e->as<Select>()) return value_of(e->operands[value_of(e->operands[0]).number != 0 ? 1 : 2]);
    if (e->as<Request>()) return answer(e);
    if (!e->as<Construct>() && !e->as<Call>()) return {operate(e)};
    std::vector<Datum> parts;
    parts.reserve(e->operands.size());
    for (const Expr& operand : e->operands) parts.push_back(value_of(operand));
    if (e->as<Construct>()) return {0, std::move(parts)};
    return call((*module_)[e->as<Call>()->function], std::move(parts));
}

Datum Evaluator::call(const Function& function, std::vector<Datum> arguments) {
    for (std::size_t at = 0; at < arguments.size(); ++at)
        set(function.parameters[at].variable, std::move(arguments[at]));
    return run(function.body).value_or(Datum{});
}

std::optional<Datum> Evaluator::run(const Block& block) {
    for (const Statement& statement : block) {
        if (auto result = run(statement)) return result;
    }
    return {};
}

std::optional<Datum> Evaluator::run(const Loop& loop) {
    run(loop.start);
    for (bool is_due = loop.kind == Loop::Kind::test_last;
         is_due || value_of(loop.test).number != 0; is_due = false) {
        if (auto result = run(loop.body)) return result;
        run(loop.step);
    }
    return {};
}

std::optional<Datum> Evaluator::run(const Statement& statement) {
    if (const auto* fork = statement.as<If>())
        return run(value_of(fork->test).number != 0 ? fork->then : fork->otherwise);
    if (const auto* loop = statement.as<Loop>()) return run(*loop);
    if (const auto* exit = statement.as<Return>())
        return exit->value ? value_of(exit->value) : Datum{};
    if (const auto* declare = statement.as<Declare>())
        set(declare->variable, value_of(declare->values.at(0)));
    if (const auto* assign = statement.as<Assign>())
        set(assign->place->variable(), value_of(assign->value));
    if (const auto* evaluate = statement.as<Evaluate>()) value_of(evaluate->call);
    if (const auto* memory = statement.as<Allocate>()) allocate(value_of(memory->count).number);
    if (const auto* started = statement.as<Launch>()) launch(*started);
    return {};
}

} // namespace freshet::ir
