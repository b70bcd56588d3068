#include "ir/counted_loop.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir {
namespace {

// FRESHET_UNROLL agrees.
constexpr std::int64_t most_turns = 16;
constexpr std::int64_t most_nested_turns = 64;

bool is_jump(const Statement& statement) {
    return statement.as<Break>() || statement.as<Continue>() || statement.as<Return>();
}

/// Of the deepest nest in it. Gives up past the limit.
std::int64_t turns_of(const Loop& loop, const Module& module) {
    constexpr std::int64_t too_many = most_nested_turns + 1;
    const auto count = counted(loop, module);
    if (!count || count->turns > most_turns) return too_many;
    std::int64_t inner = 1;
    const auto visit = [&](const auto& self, const Block& block) -> void {
        for (const Statement& statement : block) {
            if (is_jump(statement)) inner = too_many;
            if (const auto* nested = statement.as<Loop>()) {
                inner = std::max(inner, turns_of(*nested, module));
                continue;
            }
            for (const Block* part : blocks_of(statement)) self(self, *part);
        }
    };
    visit(visit, loop.body);
    return std::min(std::max<std::int64_t>(count->turns, 1) * inner, too_many);
}

} // namespace

bool is_short(const Loop& loop, const Module& module) {
    return turns_of(loop, module) <= most_nested_turns;
}

bool is_innermost(const Loop& loop) {
    bool holds_long_loop = false;
    for_each_statement(loop.body, [&](const Statement& each) {
        holds_long_loop |= each.as<Loop>() && each.as<Loop>()->kind != Loop::Kind::unrolled;
    });
    return !holds_long_loop;
}

void unroll_short_loops(Function& function, const Module& module) {
    // Unrolling more would only slow the compiler.
    constexpr int largest_body = 200;
    for_each_block(function.body, [&](Block& block) {
        for (Statement& statement : block) {
            auto* loop = statement.as<Loop>();
            if (!loop || !counted(*loop, module)) continue;
            int nodes = 0;
            for_each_expression(loop->body, [&](const Expr& /*e*/) { ++nodes; });
            if (nodes <= largest_body && is_short(*loop, module)) loop->kind = Loop::Kind::unrolled;
        }
    });
}

} // namespace freshet::ir
