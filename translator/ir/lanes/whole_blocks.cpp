#include "ir/lanes/whole_blocks.h"

#include "ir/fold.h"
#include "ir/lanes/words.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

Expr unconverted(const Expr& e) { return e->as<Convert>() ? e->operands[0] : e; }

bool is_row_of_numbers(const Var& array) {
    return array->kind == Variable::Kind::value && array->dimensions.size() == 1 &&
           !array->type.record && !array->type.is_vector();
}

/// Where the counter is one itself.
bool is_multiple(const Expr& index, const Var& counter, int block) {
    const Expr e = unconverted(index);
    const auto is_one = [&](const Expr& each) { return is_multiple(each, counter, block); };
    if (const auto known = whole_value(e)) return *known % block == 0;
    if (e->is(Operator::multiply)) return std::ranges::any_of(e->operands, is_one);
    if (e->is(Operator::add)) return std::ranges::all_of(e->operands, is_one);
    return e->variable() == counter;
}

} // namespace

void overrun_into_slack(Block& body) {
    rewrite(body, [](const Expr& e) {
        if (!e->is(Word::load) && !e->is(Word::store)) return e;
        const LaneWord& access = *e->as<LaneWord>();
        const Expr& place = e->operands[0];
        const Var array = place->as<Subscript>() ? place->operands[0]->variable() : nullptr;
        if (!array || !array->has_slack || access.step < 1 ||
            access.step * access.lanes * widest_register > slack)
            return e;
        std::vector<Expr> operands = e->operands;
        operands[e->is(Word::load) ? 1 : 2] = size(access.lanes);
        return make(e->form, e->type, std::move(operands));
    });
}

FilledArrays::FilledArrays(const Function& function) {
    for_each_statement(function.body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        if (declare && !declare->values.empty() && is_row_of_numbers(declare->variable))
            arrays_.insert(declare->variable);
        const auto* loop = statement.as<Loop>();
        if (!loop || loop->kind != Loop::Kind::simd) return;
        const Declare& start = *loop->start[0].as<Declare>();
        const auto end = whole_value(loop->test->operands[1]);
        if (!end || whole_value(start.values[0]) != 0) return;
        for (const Statement& each : loop->body) {
            const auto* assign = each.as<Assign>();
            const Expr place = assign ? assign->place : nullptr;
            const Var array =
                place && place->as<Subscript>() ? place->operands[0]->variable() : nullptr;
            if (array && is_row_of_numbers(array) && array->dimensions[0] == *end &&
                unconverted(place->operands[1])->variable() == start.variable)
                arrays_.insert(array);
        }
    });
}

bool FilledArrays::starts_block(const Expr& place, const Var& counter, int lanes) const {
    const int block = lanes * widest_register;
    const Var array = place->as<Subscript>() ? place->operands[0]->variable() : nullptr;
    return arrays_.contains(array) && array->dimensions[0] % block == 0 &&
           is_multiple(place->operands[1], counter, block);
}

void FilledArrays::take_whole_blocks(Block& body, const Var& counter, int lanes) const {
    if (arrays_.empty()) return;
    rewrite(body, [&](const Expr& e) {
        const bool is_load = e->is(Word::load) && e->as<LaneWord>()->step == 1;
        if ((!is_load && !e->is(Word::store)) || !starts_block(e->operands[0], counter, lanes))
            return e;
        return is_load ? word(Word::load, lanes, e->type, {e->operands[0], size(lanes)})
                       : word(Word::store_over, lanes, {}, e->operands);
    });
}

} // namespace freshet::ir::lanes
