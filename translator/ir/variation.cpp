#include "ir/variation.h"

#include "ir/changes.h"

#include <climits>
#include <utility>

namespace freshet::ir {
namespace {

Changes anything_along(Axes axes) { return in_all_components(Change::unevenly(axes, true)); }

Changes position_along(Axes axes) {
    Changes changes{};
    for (unsigned axis = 0; axis < changes.size(); ++axis) {
        if ((axes >> axis & 1U) == 0) continue;
        changes.at(axis).axes = 1U << axis;
        changes.at(axis).steps.at(axis) = 1;
    }
    return changes;
}

} // namespace

Variation::Variation(const Function& function, const Module& module, Axes axes,
                     const VarMap<Changes>& given)
    : function_(&function), module_(&module), all_(axes) {
    start(given);
}

Variation::Variation(const Function& function, const Module& module, Axes axes, IsOpened is_opened)
    : function_(&function), module_(&module), all_(axes), is_opened_(std::move(is_opened)) {
    start({});
}

void Variation::start(const VarMap<Changes>& given) {
    number(function_->body, nullptr);
    for (const Parameter& each : function_->parameters) {
        const Var& variable = each.variable;
        lives_[variable] = {0, INT_MAX};
        if (each.role == Role::position) positions_.insert(variable);
        if (each.is_written() && !each.keeps_old && !is_opened_) continue;
        const bool is_own =
            each.role == Role::input || each.is_written() || each.role == Role::scatter;
        const auto passed = given.find(variable);
        raise(variable, passed != given.end()         ? passed->second
                        : each.role == Role::position ? position_along(all_)
                                                      : anything_along(is_own ? all_ : 0));
    }
    settle();
}

void Variation::assume_varying(const VarSet& variables) {
    for (const Var& each : variables) raise(each, anything_along(all_));
    settle();
}

void Variation::settle() {
    // Each round carries values once more round the loops. Giving up keeps the time linear.
    constexpr int most_rounds = 24;
    for (int round = 0; std::exchange(has_changed_, false); ++round) {
        if (round == most_rounds) {
            for (const Var& each : variables_written(function_->body, *module_))
                raise(each, anything_along(all_));
        }
        spread(function_->body);
    }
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

Changes Variation::changes_of(const Expr& e) const {
    if (!e->variable()) {
        std::vector<Changes> operands;
        operands.reserve(e->operands.size());
        for (const Expr& each : e->operands) operands.push_back(changes_of(each));
        return changes_from(e, operands);
    }
    Changes changes{};
    const auto found = known_.find(e->variable());
    if (found == known_.end()) return changes;
    for (std::size_t at = 0; at < changes.size(); ++at)
        changes.at(at) = found->second.at(at).value_or(Change{});
    return e->type.is_vector() || e->type == point_type() ? changes : in_all_components(changes[0]);
}

VarMap<Changes> Variation::passed_in(const Expr& call) const {
    const Function& callee = (*module_)[call->as<Call>()->function];
    VarMap<Changes> given;
    for (std::size_t at = 0; at < call->operands.size(); ++at)
        given[callee.parameters[at].variable] = changes_of(call->operands[at]);
    return given;
}

Axes Variation::of(const Var& variable) const {
    const auto found = known_.find(variable);
    Axes axes = 0;
    if (found == known_.end()) return axes;
    for (const std::optional<Change>& each : found->second) axes |= each ? each->axes : 0;
    return axes;
}

Axes Variation::of(const Expr& e) const {
    if (e->variable()) return of(e->variable());
    Axes axes = 0;
    if (!is_opened_ || (e->as<Member>() && positions_.contains(e->operands[0]->variable()))) {
        for (const Change& each : changes_of(e)) axes |= each.axes;
        return axes;
    }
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

std::optional<Axes> Variation::of_jumps(const Block& block, Jumps jumps) const {
    std::optional<Axes> all;
    for (const Statement& statement : block) {
        if ((jumps.breaks && statement.as<Break>()) ||
            (jumps.continues && statement.as<Continue>()) ||
            (jumps.returns && statement.as<Return>()))
            all = all.value_or(0);
        const bool is_loop = statement.as<Loop>() != nullptr;
        const Jumps passing{jumps.breaks && !is_loop && !statement.as<Switch>(),
                            jumps.continues && !is_loop, jumps.returns};
        for (const Block* inner : blocks_of(statement)) {
            std::optional<Axes> own = of_jumps(*inner, passing);
            if (!own) continue;
            // An element that leaves the switch or the loop first never comes to the jump.
            if (is_loop || statement.as<Switch>())
                *own |= of_jumps(*inner, {true, is_loop, false}).value_or(0);
            for (const Expr& test : expressions_of(statement)) *own |= of(test);
            all = all.value_or(0) | *own;
        }
    }
    return all;
}

Axes Variation::of_exits(const Loop& loop) const {
    const std::optional<Axes> leaves = of_jumps(loop.body, {true, false, true});
    // An element that skips the rest of a turn also skips its chance to leave.
    const Axes skips = leaves ? of_jumps(loop.body, {false, true, false}).value_or(0) : 0;
    return (loop.test ? of(loop.test) : 0) | leaves.value_or(0) | skips;
}

bool Variation::diverges(const Statement& loop) const { return of_exits(*loop.as<Loop>()) != 0; }

void Variation::raise(const Var& variable, const Changes& changes, const Swizzle* part) {
    Axes parted = 0;
    for (const Region& region : regions_) {
        if (region.axes == 0) continue;
        const bool is_seen = region.is_run_in_part
                                 ? lives_.at(variable).first < spans_.at(region.block).first
                                 : outlives(variable, *region.block);
        if (is_seen) parted |= is_opened_ ? all_ : region.axes;
    }
    std::array<std::optional<Change>, 4>& known = known_[variable];
    for (std::size_t at = 0; at < (part ? part->components.size() : known.size()); ++at) {
        Change change = changes.at(at);
        if (parted != 0) change = Change::unevenly(change.axes | parted, true);
        std::optional<Change>& own = known.at(part ? part->components[at] : at);
        if (own) change = own->joined(change);
        has_changed_ |= own != change;
        own = change;
    }
}

void Variation::spread_in(const Region& region) {
    regions_.push_back(region);
    spread(*region.block);
    regions_.pop_back();
}

void Variation::spread_in_loop(const Statement& statement) {
    const Loop& loop = *statement.as<Loop>();
    spread(loop.start);
    regions_.push_back({&loop.body, of_exits(loop)});
    spread_from(statement);
    spread_in({&loop.body, of_jumps(loop.body, {false, true, false}).value_or(0), true});
    spread(loop.step);
    regions_.pop_back();
}

/// Not from the statements inside it.
void Variation::spread_from(const Statement& statement) {
    const std::vector<Expr> places = places_written(statement, *module_);
    const auto* assign = statement.as<Assign>();
    const auto* declare = statement.as<Declare>();
    if (!is_opened_ && assign && places.size() == 1) {
        const auto* part = assign->place->as<Swizzle>();
        if (const Var whole = (part ? assign->place->operands[0] : assign->place)->variable())
            return raise(whole, changes_of(assign->value), part);
    }
    if (!is_opened_ && declare && places.empty() && declare->variable->dimensions.empty()) {
        if (!declare->values.empty()) raise(declare->variable, changes_of(declare->values[0]));
        return;
    }
    if (!declare && places.empty()) return;
    Axes axes = 0;
    for (const Expr& root : expressions_of(statement)) axes |= of(root);
    if (declare) raise(declare->variable, anything_along(axes));
    for (const Expr& place : places) raise(root_of(place), anything_along(axes));
}

void Variation::spread(const Block& block) {
    for (const Statement& statement : block) {
        if (is_opened_ && !is_opened_(*this, statement)) {
            const Changes changes = anything_along(of(statement));
            if (const auto* declare = statement.as<Declare>()) raise(declare->variable, changes);
            for (const Var& each : variables_written({statement}, *module_)) raise(each, changes);
            continue;
        }
        if (statement.as<Loop>()) {
            spread_in_loop(statement);
            continue;
        }
        spread_from(statement);
        if (const auto* choice = statement.as<Switch>()) {
            const Axes leaves = of_jumps(choice->body, {true, false, false}).value_or(0);
            spread_in({&choice->body, of(choice->value) | leaves, true});
            continue;
        }
        const auto* branch = statement.as<If>();
        for (const Block* inner : blocks_of(statement))
            spread_in({inner, branch ? of(branch->test) : 0});
    }
}

std::string variation_text(const Module& module) {
    std::string text;
    for (const Function& kernel : module.functions()) {
        if (!kernel.is_launchable()) continue;
        const Variation variation(kernel, module, all_axes);
        for_each_statement(kernel.body, [&](const Statement& statement) {
            const auto* declare = statement.as<Declare>();
            if (!declare) return;
            const Axes axes = variation.of(declare->variable);
            text += word_of(kernel.name) + ": " + declare->variable->name +
                    (axes == 0 ? " is shared" : " varies along ");
            for (unsigned axis = 0; axis < 4; ++axis) {
                if ((axes >> axis & 1U) != 0) text += std::string_view("xyzw")[axis];
            }
            text += '\n';
        });
    }
    return text;
}

} // namespace freshet::ir
