#include "ir/lockstep/variation.h"

#include "ir/lockstep/loops.h"

#include <climits>
#include <utility>

namespace freshet::ir::lockstep {

Variation::Variation(const Function& kernel, const Module& module, Axes all)
    : module_(&module), all_(all) {
    number(kernel.body, nullptr);
    for (const Parameter& each : kernel.parameters) {
        if (each.role == Role::position) positions_.insert(each.variable);
        if (each.role == Role::position || each.role == Role::input || each.role == Role::output)
            axes_[each.variable] = all;
        lives_[each.variable] = {0, INT_MAX};
    }
    while (std::exchange(has_changed_, false)) spread(kernel.body);
}

void Variation::mention(const Statement& statement) {
    for (const Expr& root : expressions_of(statement)) {
        for_each_expression(root, [&](const Expr& e) {
            if (e->variable()) lives_[e->variable()].last = statements_;
        });
    }
}

void Variation::number(const Block& block, const Statement* loop) {
    const int first = statements_ + 1;
    for (const Statement& statement : block) {
        ++statements_;
        if (const auto* declare = statement.as<Declare>())
            lives_[declare->variable] = {statements_, statements_, loop};
        if (const auto* inner = statement.as<Loop>()) {
            number(inner->start, loop);
            const int body = ++statements_;
            number(inner->body, &statement);
            number(inner->step, &statement);
            mention(statement);
            spans_[&inner->body] = {body, statements_, loop};
        } else {
            mention(statement);
            for (const Block* part : blocks_of(statement)) number(*part, loop);
        }
    }
    spans_[&block] = {first, statements_, loop};
}

bool Variation::outlives(const Var& variable, const Block& region) const {
    const Span& life = lives_.at(variable);
    const Span& span = spans_.at(&region);
    return life.first < span.first && (life.last > span.last || life.loop != span.loop);
}

Axes Variation::of(const Var& variable) const {
    const auto found = axes_.find(variable);
    return found == axes_.end() ? 0 : found->second;
}

Axes Variation::of(const Expr& e) const {
    if (e->variable()) return of(e->variable());
    if (const auto* field = e->as<Member>();
        field && positions_.contains(e->operands[0]->variable()))
        return field->name == "x" ? across : all_ & (field->name == "y" ? down : 0);
    Axes axes = 0;
    for (const Expr& operand : e->operands) axes |= of(operand);
    return axes;
}

Axes Variation::of(const Statement& statement) const {
    Axes axes = statement.as<Declare>() ? of(statement.as<Declare>()->variable) : 0;
    for (const Expr& root : expressions_of(statement)) axes |= of(root);
    for (const Block* inner : blocks_of(statement)) {
        for (const Statement& each : *inner) axes |= of(each);
    }
    return axes;
}

bool Variation::is_opened(const Statement& statement) const {
    const auto* branch = statement.as<If>();
    return statement.as<Scope>() || (branch && of(branch->test) == 0) ||
           has_long_loop(statement, *module_);
}

Axes Variation::of_exits(const Block& block) const {
    Axes axes = 0;
    for (const Statement& statement : block) {
        if (!breaks(statement)) continue;
        if (const auto* branch = statement.as<If>()) axes |= of(branch->test);
        for (const Block* inner : blocks_of(statement)) axes |= of_exits(*inner);
    }
    return axes;
}

bool Variation::diverges(const Statement& loop) const {
    const Expr& test = loop.as<Loop>()->test;
    return (test && of(test) != 0) || of_exits(loop.as<Loop>()->body) != 0;
}

void Variation::raise(const Var& variable, Axes axes) {
    for (const Region& region : regions_) {
        if (outlives(variable, *region.block)) axes |= region.axes;
    }
    Axes& known = axes_[variable];
    has_changed_ |= (known | axes) != known;
    known |= axes;
}

void Variation::spread_in_loop(const Statement& statement) {
    const Loop& loop = *statement.as<Loop>();
    spread(loop.start);
    regions_.push_back({&loop.body, diverges(statement) ? all_ : 0});
    spread(loop.body);
    spread(loop.step);
    regions_.pop_back();
}

void Variation::spread(const Block& block) {
    for (const Statement& statement : block) {
        if (!is_opened(statement)) {
            const Axes axes = of(statement);
            if (const auto* declare = statement.as<Declare>()) raise(declare->variable, axes);
            for (const Var& each : variables_written({statement}, *module_)) raise(each, axes);
        } else if (statement.as<Loop>()) {
            spread_in_loop(statement);
        } else {
            const auto* branch = statement.as<If>();
            for (const Block* inner : blocks_of(statement)) {
                regions_.push_back({inner, branch && of(branch->test) != 0 ? all_ : 0});
                spread(*inner);
                regions_.pop_back();
            }
        }
    }
}

} // namespace freshet::ir::lockstep
