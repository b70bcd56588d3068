#include "ir/lanes/copies.h"

#include "ir/lanes/counters.h"
#include "ir/lanes/invariants.h"
#include "ir/lanes/jumps.h"
#include "ir/lanes/loop_bounds.h"
#include "ir/lanes/runs.h"
#include "ir/lanes/turns.h"
#include "ir/lanes/widener.h"
#include "ir/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace freshet::ir::lanes {
namespace {

/// An argument as the copy sees it. What cannot matter is left out, so that calls share copies.
Wide as_passed(Wide argument, const Parameter& parameter, bool may_load) {
    if (!argument.is_in_lanes()) return argument;
    if (parameter.variable->kind == Variable::Kind::reference) return {argument.value, anything()};
    if (!may_load && parameter.variable->type != point_type()) argument.changes = anything(false);
    return argument;
}

std::string signature_of(const Wide& argument) {
    std::string text = argument.is_in_lanes() ? " in lanes" : " once";
    for (const Change& each :
         std::span(argument.changes).first(components_of(argument.value->type)))
        text += fmt::format(" {}", each.axes == 0   ? "-"
                                   : each.is_loaded ? "?"
                                                    : fmt::format("{}", each.steps[0]));
    return text;
}

bool uses_lanes(const Function& function) {
    bool found = std::ranges::any_of(
        function.parameters, [](const Parameter& each) { return each.variable->type.lanes > 0; });
    for_each_expression(function.body, [&](const Expr& e) { found |= e->type.lanes > 0; });
    return found;
}

Copies::Copy widened(Copies& copies, const Function& original, const std::vector<Wide>& arguments,
                     int lanes, bool is_masked, const std::string& key) {
    Function scalar = renewed(original);
    VarMap<Changes> given;
    for (Parameter& each : scalar.parameters) {
        given.emplace(each.variable, arguments[given.size()].changes);
        each.keeps_old = true; // in the lanes that are not active
    }
    const Profile& profile = copies.profiler.of(original.name);
    if (profile.has_loop) declare_counters_in_loops(scalar, copies.module);
    if (profile.has_long_loop) {
        branch_around(scalar.body,
                      [&](const Expr& e) { return copies.profiler.of(e).has_long_loop; });
        count_turns_together(scalar, copies.module, given);
        share_counters(scalar, copies.module, given);
        load_invariants_once(scalar, copies.module, given);
    }
    if (copies.facts.load_runs && profile.has_loop) load_runs_ahead(scalar, copies.module, given);
    Attempt attempt;
    for (;;) {
        try {
            const Variation variation(scalar, copies.module, across, given);
            const Var active = variable("active", bool_type.with_lanes(lanes));
            const Var count = variable("count", int_type);
            Widener widener(copies, scalar, variation, attempt, lanes, use(count));
            Function made = widener.function(arguments, is_masked ? active : nullptr);
            remove_dead_locals(made, copies.module);
            enclose_arms(made.body);
            Copies::Copy copy{&original, widener.result(), false, false, widener.tally};
            if (!uses_lanes(made) && !made.scatters()) return copy;
            test_bounds_once(made, copies.module);
            const VarMap<int> used = mentions_in(made.body);
            copy.takes_mask = used.contains(active);
            copy.takes_count = used.contains(count);
            if (copy.takes_mask) made.parameters.push_back({active});
            if (copy.takes_count) made.parameters.push_back({count});
            const bool is_named_so = word_of(original.name).ends_with("_interior") ||
                                     word_of(original.name).ends_with("_turned");
            made.name = fmt::format(
                ".{}{} {}", word_of(original.name),
                is_named_so || original.kind == Function::Kind::helper ? "" : "_lanes", key);
            copy.function = &copies.module.add(std::move(made));
            return copy;
        } catch (const JumpsApart&) {
            if (std::exchange(attempt.is_straight, true)) throw std::logic_error("a jump is left");
            straighten(scalar);
        } catch (const NoRamp& failure) {
            attempt.demote(failure.variable);
        }
    }
}

} // namespace

void Tally::add(const Tally& more) {
    constexpr int most = 1 << 24;
    operations = std::min(operations + more.operations, most);
    single_accesses = std::min(single_accesses + more.single_accesses, most);
    single_stores = std::min(single_stores + more.single_stores, most);
    scatters = std::min(scatters + more.scatters, most);
    gathered.insert(more.gathered.begin(), more.gathered.end());
    tiled.insert(more.tiled.begin(), more.tiled.end());
    has_long_loop |= more.has_long_loop;
}

void Tally::require_work_for_scatters() const {
    constexpr int least_for_each = 8;
    if (!has_long_loop && operations < least_for_each * scatters)
        throw Unsuitable{"it does little but scatter"};
}

const Copies::Copy& Copies::of(const Function& original, const std::vector<Wide>& arguments,
                               int lanes, bool is_masked) {
    const auto has = [&](Variable::Kind kind) {
        return std::ranges::any_of(original.parameters, [&](const Parameter& each) {
            return each.variable->kind == kind;
        });
    };
    const bool may_load = has(Variable::Kind::buffer);
    const Profile& profile = profiler.of(original.name);
    is_masked &= has(Variable::Kind::reference) || profile.has_loop || profile.needs_mask(module);
    std::string key = fmt::format("{} {} {}", original.name, lanes, is_masked);
    std::vector<Wide> passed;
    for (const Parameter& each : original.parameters)
        key +=
            signature_of(passed.emplace_back(as_passed(arguments[passed.size()], each, may_load)));
    if (!known_.contains(key)) {
        try {
            known_.emplace(key, widened(*this, original, passed, lanes, is_masked, key));
        } catch (const Unsuitable& refusal) {
            known_.emplace(key, refusal);
        }
    }
    const auto& known = known_.at(key);
    if (const auto* refusal = std::get_if<Unsuitable>(&known)) throw Unsuitable(*refusal);
    return std::get<Copy>(known);
}

} // namespace freshet::ir::lanes
