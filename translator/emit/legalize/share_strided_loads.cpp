// A load of every other element must stop at the last one that it wants, which takes extra loads
// and shuffles. Where neighbouring statements read both ends of each group of elements, all that
// lies between can be read. Each load then takes the whole groups, and the compiler merges them.
#include "emit/legalize/legalize.h"
#include "ir/fold.h"
#include "ir/lanes/words.h"
#include "ir/terms.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::lanes::Word;

constexpr int largest_group = 4;
/// Each is compared with all the others.
constexpr std::size_t most_loads = 32;

int step_of(const Expr& load) { return load->as<ir::LaneWord>()->step; }

/// Finds the loads of single numbers that are made whenever `e` is worked out.
void find_loads(const Expr& e, std::vector<Expr>& loads) {
    if (e->is(Word::load)) {
        const Expr& place = e->operands[0];
        if (step_of(e) > 1 && step_of(e) <= largest_group && !place->type.is_vector() &&
            place->as<ir::Subscript>() && place->operands.size() == 2)
            loads.push_back(e);
        return;
    }
    if (e->chooses()) return find_loads(e->operands[0], loads);
    for (const Expr& each : e->operands) find_loads(each, loads);
}

bool mentions(const Expr& root, const ir::Var& variable) {
    return holds_any(root, [&](const Expr& e) { return e->variable() == variable; });
}

/// How many elements further on the second starts, if they are otherwise alike. Or else -1.
std::int64_t distance(const Expr& first, const Expr& second) {
    const std::vector<Expr>& from = first->operands[0]->operands;
    const std::vector<Expr>& to = second->operands[0]->operands;
    if (first->form != second->form || !same(first->operands[1], second->operands[1]) ||
        !same(from[0], to[0]))
        return -1;
    // A variable that cancels out might not yet be declared where the other stands.
    if (holds_any(from[1],
                  [&](const Expr& e) { return e->variable() && !mentions(to[1], e->variable()); }))
        return -1;
    return ir::whole_value(ir::without_cancelling(ir::Value(to[1]) - from[1])).value_or(-1);
}

/// For statements that all run if one does.
void share_among(std::span<ir::Statement> statements, const std::vector<Expr>& loads) {
    std::map<Expr, Expr> replacements;
    for (const Expr& first : loads) {
        const int group = step_of(first);
        const auto is_last = [&](const Expr& each) { return distance(first, each) == group - 1; };
        if (replacements.contains(first) || std::ranges::none_of(loads, is_last)) continue;
        for (const Expr& each : loads) {
            const std::int64_t part = distance(first, each);
            if (part < 0 || part >= group) continue;
            replacements.emplace(
                each, ir::lanes::word(
                          Word::load_groups, first->type.lanes, first->type,
                          {first->operands[0], ir::number(part, ir::int_type), each->operands[1]},
                          group));
        }
    }
    if (replacements.empty()) return;
    for (ir::Statement& statement : statements) {
        for (Expr* root : expressions_of(statement)) {
            *root = ir::rewrite(*root, [&](const Expr& e) {
                return replacements.contains(e) ? replacements.at(e) : e;
            });
        }
    }
}

void share_in(ir::Block& block, const ir::Module& module) {
    std::vector<Expr> loads;
    auto first = block.begin();
    for (auto at = block.begin(); at != block.end(); ++at) {
        const bool is_loop = at->as<ir::Loop>() != nullptr;
        if (!is_loop) {
            for (const Expr* root : expressions_of(*at)) find_loads(*root, loads);
        }
        const auto moves_a_load = [&](const Expr& place) {
            return std::ranges::any_of(
                loads, [&](const Expr& load) { return mentions(load, root_of(place)); });
        };
        const bool goes_on = (at->as<ir::Declare>() || at->as<ir::Assign>() ||
                              at->as<ir::Evaluate>() || at->as<ir::Comment>()) &&
                             at + 1 != block.end();
        if (goes_on && !loads.empty() && loads.size() < most_loads / 2 &&
            std::ranges::none_of(places_written(*at, module), moves_a_load))
            continue;
        if (loads.size() <= most_loads) share_among({first, is_loop ? at : at + 1}, loads);
        loads.clear();
        first = at + 1;
    }
}

} // namespace

void share_strided_loads(ir::Function& function, const Legalizing& to) {
    ir::for_each_block(function.body, [&](ir::Block& block) { share_in(block, to.module); });
}

} // namespace freshet::emit
