#include "frontend/check/checker.h"
#include "ir/fold.h"

#include <algorithm>
#include <utility>

namespace freshet::checking {
namespace {

using StatementKind = syntax::Statement::Kind;

bool fits_in_header(const ir::Block& block) {
    return std::ranges::all_of(block, [](const ir::Statement& statement) {
        // A write to a scatter will become several statements.
        const auto* assign = statement.as<ir::Assign>();
        return assign ? !ir::root_of(assign->place)->is_indexed_stream()
                      : statement.as<ir::Evaluate>() != nullptr;
    });
}

bool is_one_declaration(const ir::Block& block) {
    const auto* declare = block.size() == 1 ? block[0].as<ir::Declare>() : nullptr;
    return declare && declare->variable->dimensions.empty() && !declare->values.empty();
}

void prepend(ir::Block front, ir::Block& block) {
    std::ranges::move(block, std::back_inserter(front));
    block = std::move(front);
}

/// Declares the variable in `hoisted`, and gives the assignments that take the declaration's place.
ir::Block hoist(const ir::Declare& declare, ir::Block& hoisted) {
    const ir::Var& variable = declare.variable;
    const auto is_constant = [](const ir::Expr& e) { return ir::fold(e) != nullptr; };
    if (!variable->dimensions.empty() && std::ranges::all_of(declare.values, is_constant)) {
        hoisted.push_back({declare});
        return {};
    }
    hoisted.push_back({ir::Declare{variable}});
    ir::Block assignments;
    for (const ir::Expr& initial : declare.values) {
        assignments.push_back(
            {ir::Assign{ir::nth_element(ir::use(variable), std::ssize(assignments)), initial}});
    }
    return assignments;
}

/// Those that have a place have given it to their parts.
void locate(std::span<ir::Statement> statements, Location at) {
    for (ir::Statement& each : statements) {
        if (each.at.file >= 0) continue;
        each.at = at;
        for (ir::Block* inner : blocks_of(each)) locate(*inner, at);
    }
}

} // namespace

ir::Block Checker::capture(const std::function<void()>& check) {
    ir::Block block;
    ir::Block* const outer = std::exchange(out_, &block);
    check();
    out_ = outer;
    return block;
}

ir::Block Checker::scoped(const std::function<void()>& check) {
    scopes_.emplace_back();
    ir::Block block = capture(check);
    for (const std::string& name : scopes_.back()) symbols_[name].pop_back();
    scopes_.pop_back();
    return block;
}

ir::Block Checker::body(const Statement& text) {
    return scoped([&] {
        if (text.kind != StatementKind::block) return statement(text);
        for (const Statement& inner : text.children) statement(inner);
    });
}

void Checker::statement(const Statement& text) {
    const auto before = std::ssize(*out_);
    attempt([&] { sound_statement(text); });
    locate(std::span(*out_).subspan(before), text.at);
}

/// An error in it does not hide those in the statements that it governs.
ir::Expr Checker::test(const Expression& text) {
    Expr holds = ir::zero(ir::bool_type);
    attempt([&] { holds = full_value([&] { return ir::truth(value(text)); }); });
    return holds;
}

void Checker::sound_statement(const Statement& text) {
    switch (text.kind) {
    case StatementKind::block: return write({ir::Scope{body(text)}});
    case StatementKind::declaration: return declare(*text.declaration);
    case StatementKind::expression:
        if (!text.expressions.empty()) full_expression([&] { discard(text.expressions[0]); });
        return;
    case StatementKind::if_chain: return if_chain(text, 0);
    case StatementKind::for_loop:
    case StatementKind::while_loop:
    case StatementKind::do_loop: return write({ir::Scope{scoped([&] { loop(text); })}});
    case StatementKind::switch_on: return switch_on(text);
    case StatementKind::case_label:
        fail(text.at, "misplaced-statement", "a case must stand directly inside its switch");
    case StatementKind::break_out:
        if (loops_ + switches_ == 0)
            fail(text.at, "misplaced-statement", "this break is in no loop or switch");
        return write({ir::Break{}});
    case StatementKind::continue_loop:
        if (loops_ == 0) fail(text.at, "misplaced-statement", "this continue is in no loop");
        return write({ir::Continue{}});
    case StatementKind::return_from: return return_from(text);
    case StatementKind::comment:
    case StatementKind::trailing_comment:
        return write({ir::Comment{text.text, text.kind == StatementKind::trailing_comment}});
    }
}

void Checker::if_chain(const Statement& text, std::size_t branch) {
    ir::If fork{test(text.expressions[branch]), body(text.children[branch]), {}};
    if (branch + 1 < text.expressions.size()) {
        fork.otherwise = capture([&] { if_chain(text, branch + 1); });
    } else if (branch + 1 < text.children.size()) {
        fork.otherwise = body(text.children.back());
    }
    write({std::move(fork)});
    locate({&out_->back(), 1}, text.expressions[branch].at);
}

void Checker::loop(const Statement& text) {
    const bool tests_last = text.kind == StatementKind::do_loop;
    ir::Loop made;
    ir::Block step;
    if (text.kind == StatementKind::for_loop) {
        ir::Block start = capture([&] { statement(text.children[0]); });
        ir::Block& home = fits_in_header(start) || is_one_declaration(start) ? made.start : *out_;
        std::ranges::move(start, std::back_inserter(home));
        step = capture([&] { statement(text.children[1]); });
    }
    ir::Block testing = capture([&] {
        if (!text.expressions.empty()) made.test = test(text.expressions[0]);
    });
    if (made.test && ir::whole_value(made.test) == 1) made.test = nullptr;
    ++loops_;
    made.body = body(text.children.back());
    --loops_;

    // What does not fit in the header goes at the top of the body, where `continue` reaches it.
    const bool test_fits = testing.empty();
    if (test_fits && fits_in_header(step)) {
        made.step = std::move(step);
        if (tests_last && made.test) made.kind = ir::Loop::Kind::test_last;
        return write({std::move(made)});
    }
    if (made.test) testing.push_back({ir::If{ir::negation(made.test), {{ir::Break{}}}, {}}});
    made.test = nullptr;
    if (tests_last) std::swap(step, testing);
    prepend(std::move(testing), made.body);
    if (fits_in_header(step)) {
        made.step = std::move(step);
    } else {
        const ir::Expr repeats = ir::Writer(*out_).declare("repeats", ir::zero(ir::bool_type));
        made.step = {{ir::Assign{repeats, ir::number(1, ir::bool_type)}}};
        prepend({{ir::If{repeats, std::move(step), {}}}}, made.body);
    }
    write({std::move(made)});
}

void Checker::switch_on(const Statement& text) {
    Expr chosen = ir::zero(ir::int_type);
    attempt([&] {
        const Expr given = full_value([&] { return value(text.expressions[0]); });
        if (!given->type.is_whole() || given->type.is_vector()) {
            fail(text.expressions[0].at, "needs-integer", "a switch needs an integer, not {}",
                 name_of(given->type));
        }
        chosen = given;
    });
    const ir::Type type{ir::common_scalar(chosen->type.scalar, ir::Scalar::i32)};
    ir::Block hoisted;
    std::set<std::optional<std::int64_t>> seen;

    // No case may jump past a declaration, so variables go before the switch or into braces.
    const auto add = [&](const Statement& inner) {
        ir::Block made = capture([&] { statement(inner); });
        if (inner.kind == StatementKind::comment || inner.kind == StatementKind::trailing_comment) {
            return write(std::move(made[0]));
        }
        for (ir::Statement& each : made) {
            auto* declare = each.as<ir::Declare>();
            if (declare && inner.kind == StatementKind::declaration)
                each = {ir::Scope{hoist(*declare, hoisted)}};
        }
        if (!seen.empty()) write({ir::Scope{std::move(made)}});
    };
    ++switches_;
    ir::Block cases = scoped([&] {
        for (const Statement& inner : text.children[0].children) {
            if (inner.kind != StatementKind::case_label) {
                add(inner);
                continue;
            }
            attempt([&] {
                const Expr label = inner.expressions.empty()
                                       ? nullptr
                                       : ir::number(whole_constant(inner.expressions[0]), type);
                if (!seen.insert(label ? ir::whole_value(label) : std::nullopt).second) {
                    fail(inner.at, "duplicate-case", "the switch already has this case");
                }
                write({ir::Case{label}});
            });
        }
    });
    --switches_;
    if (ir::falls_through(cases)) cases.push_back({ir::Break{}});
    if (seen.empty()) return;
    append(std::move(hoisted));
    write({ir::Switch{ir::convert(chosen, type.scalar), std::move(cases)}});
}

void Checker::return_from(const Statement& text) {
    const ir::Type& result = function_.result;
    if (text.expressions.empty() && !result.is_void()) {
        fail(text.at, "return-mismatch", "'{}' must return a {}", function_.name, name_of(result));
    }
    if (!text.expressions.empty() && result.is_void()) {
        fail(text.at, "return-mismatch",
             "'{}' is void and cannot return a value; assign an out parameter", function_.name);
    }
    write({ir::Return{result.is_void() ? nullptr : value_as(text.expressions[0], result)}});
}

} // namespace freshet::checking
