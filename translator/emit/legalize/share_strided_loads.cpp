// A load of every other element must stop at the last one that it wants, which takes extra loads
// and shuffles. Where a statement reads both ends of each group of elements, all that lies between
// can be read. Each load then takes the whole groups, and the compiler merges them.
#include "emit/legalize/legalize.h"
#include "ir/fold.h"
#include "ir/lanes/words.h"
#include "ir/terms.h"
#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::emit {
namespace {

using ir::Expr;

constexpr int largest_group = 4;
/// Each is compared with all the others.
constexpr std::size_t most_loads = 32;

int step_of(const Expr& load) { return load->as<ir::LaneWord>()->step; }

/// Finds the loads of single numbers that are made whenever `e` is worked out.
void find_loads(const Expr& e, std::vector<Expr>& loads) {
    if (e->is(ir::lanes::Word::load)) {
        const Expr& place = e->operands[0];
        if (step_of(e) > 1 && step_of(e) <= largest_group && !place->type.is_vector() &&
            place->as<ir::Subscript>() && place->operands.size() == 2)
            loads.push_back(e);
        return;
    }
    const bool chooses =
        e->as<ir::Select>() || e->is(ir::Operator::logical_and) || e->is(ir::Operator::logical_or);
    if (chooses) return find_loads(e->operands[0], loads);
    for (const Expr& each : e->operands) find_loads(each, loads);
}

/// How many elements further on the second starts, if they are otherwise alike. Or else -1.
std::int64_t distance(const Expr& first, const Expr& second) {
    const std::vector<Expr>& from = first->operands[0]->operands;
    const std::vector<Expr>& to = second->operands[0]->operands;
    if (first->form != second->form || !same(first->operands[1], second->operands[1]) ||
        !same(from[0], to[0]))
        return -1;
    return ir::whole_value(ir::without_cancelling(ir::Value(to[1]) - from[1])).value_or(-1);
}

Expr with_shared_loads(const Expr& root) {
    std::vector<Expr> loads;
    find_loads(root, loads);
    if (loads.size() > most_loads) return root;
    std::map<Expr, Expr> replacements;
    for (const Expr& first : loads) {
        const int group = step_of(first);
        const auto is_last = [&](const Expr& each) { return distance(first, each) == group - 1; };
        if (replacements.contains(first) || std::ranges::none_of(loads, is_last)) continue;
        for (const Expr& each : loads) {
            const std::int64_t part = distance(first, each);
            if (part < 0 || part >= group) continue;
            const std::string pattern = fmt::format("load_groups<{}, {}>(&{{0}}, {{1}}).{}", group,
                                                    first->type.lanes, "xyzw"[part]);
            replacements.emplace(each, spelled(pattern, first));
        }
    }
    if (replacements.empty()) return root;
    return ir::rewrite(
        root, [&](const Expr& e) { return replacements.contains(e) ? replacements.at(e) : e; });
}

} // namespace

void share_strided_loads(ir::Function& function, const Legalizing& /*to*/) {
    ir::for_each_block(function.body, [](ir::Block& block) {
        for (ir::Statement& statement : block) {
            for (Expr* root : expressions_of(statement)) *root = with_shared_loads(*root);
        }
    });
}

} // namespace freshet::emit
