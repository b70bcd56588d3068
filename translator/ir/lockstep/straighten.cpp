#include "ir/lockstep/straighten.h"

#include "ir/build.h"
#include "ir/lockstep/loops.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lockstep {
namespace {

using Predicate = bool (*)(const Statement&);

struct Refusal {};

bool is_continue(const Statement& statement) { return statement.as<Continue>() != nullptr; }

/// Moves what follows the statement at `at` under a test. Gives that block, or null if it is empty.
Block* guard_rest(Block& block, std::size_t at, const Expr& test) {
    const auto next = block.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    Block rest(std::make_move_iterator(next), std::make_move_iterator(block.end()));
    block.erase(next, block.end());
    if (!last_statement(rest)) return nullptr;
    block.push_back({If{test, std::move(rest), {}}});
    return &block.back().as<If>()->then;
}

bool replace_in(Block& block, Predicate is_jump, const Block& instead, const Expr& goes_on) {
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (is_jump(block[at])) {
            block.resize(at);
            block.insert(block.end(), instead.begin(), instead.end());
            return true;
        }
        if (block[at].as<Loop>()) continue;
        bool jumps = false;
        for (Block* inner : blocks_of(block[at]))
            jumps = replace_in(*inner, is_jump, instead, goes_on) || jumps;
        if (!jumps) continue;
        if (Block* rest = guard_rest(block, at, goes_on))
            replace_in(*rest, is_jump, instead, goes_on);
        return true;
    }
    return false;
}

void remove_continues(Block& body) {
    for_each_block(body, [](Block& block) {
        for (Statement& statement : block) {
            auto* loop = statement.as<Loop>();
            if (!loop) continue;
            const Var skips = variable("skips", bool_type);
            if (replace_in(loop->body, is_continue, {{Assign{use(skips), number(1, bool_type)}}},
                           negation(use(skips))))
                loop->body.insert(loop->body.begin(), {Declare{skips, {zero(bool_type)}}});
        }
    });
}

struct Exit {
    Expr result; ///< null if there is none
    Expr has_returned;
};

void remove_returns(Block& block, const Exit& exit, bool is_in_loop) {
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (!may_return(block[at])) continue;
        if (const auto* leaves = block[at].as<Return>()) {
            const Expr value = leaves->value;
            block.resize(at);
            if (value) block.push_back({Assign{exit.result, value}});
            block.push_back({Assign{exit.has_returned, number(1, bool_type)}});
            if (is_in_loop) block.push_back({Break{}});
            return;
        }
        const bool is_loop = block[at].as<Loop>() != nullptr;
        for (Block* inner : blocks_of(block[at]))
            remove_returns(*inner, exit, is_in_loop || is_loop);
        if (!is_in_loop) {
            if (Block* rest = guard_rest(block, at, negation(exit.has_returned)))
                remove_returns(*rest, exit, false);
            return;
        }
        if (!is_loop) continue;
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                     {If{exit.has_returned, {{Break{}}}, {}}});
    }
}

void remove_jumps(Block& body, const Expr& result) {
    for_each_statement(body, [](const Statement& statement) {
        if (statement.as<Switch>()) throw Refusal{};
    });
    const Var has_returned = variable("has_returned", bool_type);
    remove_returns(body, {result, use(has_returned)}, false);
    body.insert(body.begin(), {Declare{has_returned, {zero(bool_type)}}});
    remove_continues(body);
}

class Inliner {
public:
    Inliner(const Module& module, bool inlines_vectors)
        : module_(&module), inlines_vectors_(inlines_vectors) {}

    void run(Block& block) const {
        Block result;
        for (Statement& statement : block) {
            for (Block* inner : blocks_of(statement)) run(*inner);
            const auto* loop = statement.as<Loop>();
            if (loop) {
                for (const Block* header : {&loop->start, &loop->step}) require_no_scope(*header);
            }
            for (Expr* root : expressions_of(statement))
                *root = replace_calls(*root, result, loop ? Place::repeated : Place::certain);
            const auto* evaluate = statement.as<Evaluate>();
            if (!evaluate || (evaluate->call && !evaluate->call->variable()))
                result.push_back(std::move(statement));
        }
        block = std::move(result);
    }

private:
    enum class Place : std::uint8_t { certain, conditional, repeated };

    static void require_no_scope(const Block& header) {
        for (const Statement& statement : header) {
            if (statement.as<Scope>()) throw Refusal{};
        }
    }

    [[nodiscard]] bool uses_vectors(const Function& callee) const {
        bool found = callee.result.is_vector();
        for (const Parameter& each : callee.parameters) found |= each.variable->type.is_vector();
        for_each_expression(callee.body, [&](const Expr& e) {
            found = found || e->type.is_vector() ||
                    (e->as<Call>() && uses_vectors((*module_)[e->as<Call>()->function]));
        });
        return found;
    }

    Expr replace_calls(const Expr& e, Block& before, Place place) const {
        const bool may_skip =
            e->as<Select>() || e->is(Operator::logical_and) || e->is(Operator::logical_or);
        std::vector<Expr> operands;
        for (const Expr& operand : e->operands) {
            const bool is_skipped = may_skip && !operands.empty() && place == Place::certain;
            operands.push_back(
                replace_calls(operand, before, is_skipped ? Place::conditional : place));
        }
        Expr same = operands == e->operands ? e : make(e->form, e->type, std::move(operands));
        if (!e->as<Call>()) return same;
        const Function& callee = (*module_)[e->as<Call>()->function];
        // Anything but a loop may run when it need not.
        const bool loops = has_long_loop(callee.body, *module_);
        if (!loops && !(inlines_vectors_ && uses_vectors(callee))) return same;
        if (place == Place::repeated || (loops && place != Place::certain)) throw Refusal{};
        return expand(callee, same, before);
    }

    /// Gives the call's value, if it has one.
    Expr expand(const Function& callee, const Expr& call, Block& before) const {
        Expr result =
            callee.result.is_void() ? nullptr : use(variable(word_of(callee.name), callee.result));
        if (result) before.push_back({Declare{result->variable(), {zero(result->type)}}});
        const VarSet written = variables_written(callee.body, *module_);
        const bool writes_callers = !places_written({Evaluate{call}}, *module_).empty();
        VarMap<Var> arguments;
        Block body;
        for (std::size_t at = 0; at < callee.parameters.size(); ++at) {
            const Var& parameter = callee.parameters[at].variable;
            const Expr& argument = call->operands[at];
            const bool is_value =
                parameter->kind == Variable::Kind::value && parameter->dimensions.empty();
            if (!is_value && !argument->variable()) throw Refusal{};
            if (!is_value ||
                (argument->variable() && !writes_callers && !written.contains(parameter))) {
                arguments[parameter] = argument->variable();
                continue;
            }
            arguments[parameter] = variable(parameter->name, parameter->type);
            body.push_back(
                {Declare{arguments[parameter], {argument}, !written.contains(parameter)}});
        }
        Block own = inlined(callee.body, std::move(arguments));
        remove_jumps(own, result);
        run(own);
        std::ranges::move(own, std::back_inserter(body));
        before.push_back({Scope{std::move(body)}});
        return result;
    }

    const Module* module_;
    bool inlines_vectors_;
};

/// Lanes keep a vector's components apart, so the kernel works on a copy of such an argument.
void copy_parameters(Function& kernel, const Module& module) {
    const VarSet written = variables_written(kernel.body, module);
    VarMap<int> mentions = mentions_in(kernel.body);
    VarMap<Var> copies;
    Block first;
    Block last;
    for (const Parameter& parameter : kernel.parameters) {
        const Var& own = parameter.variable;
        const bool is_output = parameter.role == Role::output;
        const bool is_stream = is_output || parameter.role == Role::input;
        const bool has_parts = own->type.is_vector() || own->type.record;
        if (!(is_stream && has_parts) && (is_output || !written.contains(own))) continue;
        if (!own->dimensions.empty()) throw Refusal{};
        if (is_output && mentions[own] == 1) continue;
        const Var copy = copies[own] = variable(own->name, own->type);
        const bool starts_empty = is_output && !parameter.keeps_old;
        first.push_back({Declare{copy, {starts_empty ? zero(own->type) : use(own)}}});
        if (is_output) last.push_back({Assign{use(own), use(copy)}});
    }
    replace_variables(kernel.body, copies);
    kernel.body.insert(kernel.body.begin(), first.begin(), first.end());
    kernel.body.insert(kernel.body.end(), last.begin(), last.end());
}

} // namespace

void replace_jumps(Block& block, Predicate is_jump, const Block& instead, const Expr& goes_on) {
    replace_in(block, is_jump, instead, goes_on);
}

bool straighten(Function& kernel, const Module& module, bool inlines_vectors) try {
    Expr result;
    if (kernel.returned_binding) {
        result = use(variable("result", kernel.result, Variable::Kind::reference));
        kernel.parameters.push_back({result->variable(), Role::output, kernel.returned_binding});
        kernel.result = {};
        kernel.returned_binding.reset();
    }
    remove_jumps(kernel.body, result);
    Inliner(module, inlines_vectors).run(kernel.body);
    copy_parameters(kernel, module);
    return true;
} catch (const Refusal&) {
    return false;
}

} // namespace freshet::ir::lockstep
