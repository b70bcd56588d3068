// Locals that outlive a phase become arrays. Where a barrier stands in a branch or a loop, each
// thread has a state: running, or waiting for the place that has that number.
#include "schedule/phases.h"

#include "ir/build.h"
#include "ir/walk.h"
#include "schedule/threads.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace freshet::schedule {
namespace {

using ir::Block;
using ir::Expr;
using ir::Statement;
using ir::Value;
using ir::Writer;

constexpr int running = 0;
constexpr int returned = -1;

/// Element by element, if they are arrays.
void copy(Writer& out, const Value& to, const Value& from, std::span<const int> dimensions) {
    if (dimensions.empty()) return out.assign(to, from);
    out.count("element", 0, dimensions[0], ir::Loop::Kind::test_first,
              [&](Writer& body, const Value& at) {
                  copy(body, to[at], from[at], dimensions.subspan(1));
              });
}

/// The states in which threads wait after a break and after a continue.
struct Exits {
    int broken = running;
    int continued = running;
};

bool is_barrier(const Statement& statement) {
    const auto* evaluate = statement.as<ir::Evaluate>();
    const auto* intrinsic = evaluate ? evaluate->call->as<ir::Intrinsic>() : nullptr;
    return intrinsic && intrinsic->name == "sync_group";
}

bool holds(const Statement& outer, const std::function<bool(const Statement&)>& is_wanted) {
    return is_wanted(outer) || std::ranges::any_of(blocks_of(outer), [&](const Block* block) {
               return std::ranges::any_of(
                   *block, [&](const Statement& inner) { return holds(inner, is_wanted); });
           });
}

bool is_return(const Statement& statement) { return statement.as<ir::Return>() != nullptr; }

bool may_diverge(const Block& body) {
    return std::ranges::any_of(body, [](const Statement& statement) {
        return ir::may_return(statement) ||
               (!is_barrier(statement) && holds(statement, is_barrier));
    });
}

class Splitter {
public:
    Splitter(const Block& body, ir::Var member, int size)
        : member_(std::move(member)), size_(size), uses_(ir::mentions_in(body)) {
        if (may_diverge(body))
            state_ = ir::subscript(for_each_thread({"state", ir::int_type}), ir::use(member_));
    }

    void split(Block block, const Exits& exits, Writer& out) {
        Block waiting;
        for (Statement& statement : block) {
            const auto* declare = statement.as<ir::Declare>();
            if (declare && declare->variable->kind == ir::Variable::Kind::shared) {
                ir::Variable common = *declare->variable;
                common.kind = ir::Variable::Kind::value;
                homes_[declare->variable] = declare_first(std::move(common));
            } else if (holds(statement, is_barrier)) {
                phase(std::exchange(waiting, {}), exits, out);
                split(statement, exits, out);
            } else {
                waiting.push_back(std::move(statement));
            }
        }
        phase(std::move(waiting), exits, out);
    }

    Block arrays;

private:
    Expr declare_first(ir::Variable variable) {
        const ir::Var made = std::make_shared<ir::Variable>(std::move(variable));
        arrays.push_back({ir::Declare{made, {ir::zero(made->type)}}});
        return ir::use(made);
    }

    Expr for_each_thread(ir::Variable variable) {
        variable.dimensions.insert(variable.dimensions.begin(), size_);
        return declare_first(std::move(variable));
    }

    void each_thread(Block body, Writer& out) const {
        out.count(member_->name, 0, size_, ir::Loop::Kind::test_first,
                  [&](Writer& inner, const Value& member) {
                      ir::rewrite(body, [&](const Expr& e) {
                          const auto home = homes_.find(e->variable());
                          return home == homes_.end() ? e : home->second;
                      });
                      ir::replace_variables(body, {{member_, member->variable()}});
                      for (Statement& statement : body) inner.add(std::move(statement));
                  });
    }

    [[nodiscard]] Statement becomes(int state) const {
        return {ir::Assign{state_, ir::number(state, ir::int_type)}};
    }

    void change_state(int from, int to, Writer& out) const {
        each_thread({{ir::If{equal(state_, from), {becomes(to)}, {}}}}, out);
    }

    [[nodiscard]] Statement unless_running(Statement leave) const {
        return {
            ir::If{ir::binary(ir::Operator::not_equal, state_, ir::number(running, ir::int_type)),
                   {std::move(leave)},
                   {}}};
    }

    /// Turns jumps out of the phase into a change of state, and a move to the next thread.
    void redirect_jumps(Block& block, const Exits& exits, bool is_in_loop) const {
        const Statement leave = is_in_loop ? Statement{ir::Break{}} : Statement{ir::Continue{}};
        Block result;
        for (Statement& statement : block) {
            int state = is_return(statement) ? returned : running;
            if (statement.as<ir::Break>()) state = exits.broken;
            if (statement.as<ir::Continue>()) state = exits.continued;
            if (state != running) {
                result.insert(result.end(), {becomes(state), leave});
                continue;
            }
            const bool is_loop = statement.as<ir::Loop>() != nullptr;
            const bool catches_break = is_loop || statement.as<ir::Switch>();
            const bool must_pass_on = catches_break && ir::may_return(statement);
            const Exits inner{catches_break ? running : exits.broken,
                              is_loop ? running : exits.continued};
            for (Block* part : blocks_of(statement))
                redirect_jumps(*part, inner, is_in_loop || is_loop);
            result.push_back(std::move(statement));
            if (must_pass_on) result.push_back(unless_running(leave));
        }
        block = std::move(result);
    }

    void keep_for_later(const ir::Declare& declare, Writer& out) {
        const ir::Variable& variable = *declare.variable;
        const Expr home = ir::subscript(for_each_thread(variable), ir::use(member_));
        homes_[declare.variable] = home;
        if (declare.values.empty()) return;
        if (variable.dimensions.empty()) return out.assign(home, declare.values[0]);
        const ir::Var initial = std::make_shared<ir::Variable>(variable);
        out.add({ir::Declare{initial, declare.values, true}});
        copy(out, home, initial, variable.dimensions);
    }

    void phase(Block block, const Exits& exits, Writer& out) {
        if (!ir::last_statement(block)) {
            for (Statement& comment : block) out.add(std::move(comment));
            return;
        }
        ir::VarMap<int> uses = ir::mentions_in(block);
        if (state_) redirect_jumps(block, exits, false);
        Block body;
        Writer inner(body);
        if (state_) inner.add(unless_running({ir::Continue{}}));
        for (Statement& statement : block) {
            const auto* declare = statement.as<ir::Declare>();
            if (declare && uses[declare->variable] < uses_[declare->variable]) {
                keep_for_later(*declare, inner);
            } else {
                inner.add(std::move(statement));
            }
        }
        each_thread(std::move(body), out);
    }

    void wait_unless(const Expr& test, int state, Writer& out) {
        if (test) phase({{ir::If{ir::negation(test), {becomes(state)}, {}}}}, {}, out);
    }

    void split(ir::If& fork, const Exits& exits, Writer& out) {
        const int skipped = ++states_;
        wait_unless(fork.test, skipped, out);
        split(std::move(fork.then), exits, out);
        if (fork.otherwise.empty()) return change_state(skipped, running, out);
        const int done = ++states_;
        change_state(running, done, out);
        change_state(skipped, running, out);
        split(std::move(fork.otherwise), exits, out);
        change_state(done, running, out);
    }

    void split(ir::Loop& loop, Writer& out) {
        const Exits exits{states_ + 1, states_ + 2};
        states_ += 2;
        const bool tests_last = loop.kind == ir::Loop::Kind::test_last;
        split(std::move(loop.start), {}, out);
        Block body;
        Writer round(body);
        if (!tests_last) wait_unless(loop.test, exits.broken, round);
        const Value goes_on = round.declare("goes_on", ir::zero(ir::bool_type));
        phase({{ir::Assign{goes_on, ir::number(1, ir::bool_type)}}}, {}, round);
        round.when(ir::negation(goes_on), [](Writer& then) { then.add({ir::Break{}}); });
        split(std::move(loop.body), exits, round);
        change_state(exits.continued, running, round);
        split(std::move(loop.step), {}, round);
        if (tests_last) wait_unless(loop.test, exits.broken, round);
        out.add({ir::Loop{{}, nullptr, {}, std::move(body)}});
        change_state(exits.broken, running, out);
    }

    void split(Statement& statement, const Exits& exits, Writer& out) {
        if (auto* fork = statement.as<ir::If>()) split(*fork, exits, out);
        if (auto* loop = statement.as<ir::Loop>()) split(*loop, out);
        if (auto* scope = statement.as<ir::Scope>()) split(std::move(scope->body), exits, out);
    }

    ir::Var member_;
    int size_;
    ir::VarMap<int> uses_;
    ir::VarMap<Expr> homes_;
    Expr state_; ///< null if all threads always run
    int states_ = running;
};

} // namespace

void meet_at_end(Block& body) {
    if (!may_diverge(body)) return;
    for (const Statement& statement : std::views::reverse(body)) {
        if (ir::may_return(statement)) return;
        if (!holds(statement, is_barrier)) continue;
        Writer out(body);
        out.comment("Without this, PoCL takes a last branch to go one way in the whole group.");
        return barrier(out);
    }
}

Block in_phases(Block body, const ir::Var& member, int size) {
    Splitter splitter(body, member, size);
    Block phases;
    Writer out(phases);
    splitter.split(std::move(body), {}, out);
    std::ranges::move(phases, std::back_inserter(splitter.arrays));
    return std::move(splitter.arrays);
}

} // namespace freshet::schedule
