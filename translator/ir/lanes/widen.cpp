#include "ir/lanes/widen.h"

#include "ir/fold.h"
#include "ir/lanes/columns.h"
#include "ir/lanes/flat.h"
#include "ir/lanes/loop_bounds.h"
#include "ir/lanes/whole_blocks.h"
#include "ir/lanes/widener.h"

#include <algorithm>

namespace freshet::ir {
namespace lanes {
namespace {

/// Larger code takes a compiler too long in lanes.
constexpr int largest_in_lanes = 6000;
/// For one element. A block of lanes keeps its arrays on the stack.
constexpr int most_local_bytes = 2048;
/// Beside more operations, what a loop itself costs does not matter.
constexpr int largest_light = 100;
/// A load that asks how many lanes hold an element costs about this many operations more.
constexpr int cost_of_counting = 10;
constexpr int largest_with_whole_blocks = 1200;

/// Only whole blocks go past the cache, or are fetched into it.
void without_streaming(Block& block) {
    const auto is = [](const Statement& statement, std::string_view name) {
        return statement.as<Evaluate>() && is_intrinsic(statement.as<Evaluate>()->call, name);
    };
    std::erase_if(block, [&](const Statement& each) { return is(each, "fetch"); });
    for (Statement& statement : block) {
        if (!is(statement, "stream_out")) continue;
        const std::vector<Expr> operands = statement.as<Evaluate>()->call->operands;
        statement.form = Assign{operands[0], operands[1]};
    }
}

/// A processor can hold back only a few cache lines that are half written. So with many outputs, a
/// block goes past the cache only where it fills a line.
void stream_whole_lines(Block& body) {
    constexpr int most_half_written = 2;
    const auto streams = [](const Expr& e) { return e->is(Word::store) && e->operands.size() > 3; };
    int outputs = 0;
    for_each_expression(body, [&](const Expr& e) { outputs += streams(e) ? 1 : 0; });
    if (outputs <= most_half_written) return;
    rewrite(body, [&](const Expr& e) {
        if (!streams(e)) return e;
        std::vector<Expr> operands = e->operands;
        const int per_line = cache_line / operands[0]->type.bytes();
        operands[3] = both(operands[3], at_least(size(operands[1]->type.lanes), per_line));
        return make(e->form, e->type, std::move(operands));
    });
}

/// Of the first store that the widened body makes to a stream, or null.
Expr first_stored_place(const Block& body) {
    for (const Statement& statement : body) {
        const auto* evaluate = statement.as<Evaluate>();
        const Expr place =
            evaluate && evaluate->call->is(Word::store) ? evaluate->call->operands[0] : nullptr;
        if (place && root_of(place)->kind == Variable::Kind::buffer) return place;
    }
    return nullptr;
}

/// Adds the functions that a block calls, directly or not.
void find_callees(const Block& block, const Module& module, std::set<std::string>& found) {
    for_each_expression(block, [&](const Expr& e) {
        const auto* called = e->as<Call>();
        if (called && module[called->function].kind != Function::Kind::helper &&
            found.insert(called->function).second)
            find_callees(module[called->function].body, module, found);
    });
}

class LoopWidener {
public:
    LoopWidener(Copies& copies, Flattener& flattener, const Function& owner)
        : copies_(&copies), flattener_(&flattener), owner_(&owner), filled_(owner) {
        // One number serves all its loops, so that they share the copies of what they call.
        Profile largest;
        int most_lanes = 4;
        for_each_statement(owner.body, [&](const Statement& statement) {
            const auto* loop = statement.as<Loop>();
            if (!loop || loop->kind != Loop::Kind::simd) return;
            const Profile own = copies.profiler.of(loop->body);
            if (own.size >= largest.size) largest = own;
            if (const auto turns = turns_of(*loop))
                most_lanes =
                    std::clamp<int>(static_cast<int>(*turns / widest_register), 1, most_lanes);
        });
        lanes_ = std::min(owner.lanes > 0 ? owner.lanes : largest.lanes(), most_lanes);
    }

    /// If the loop must stay scalar, what it calls is added to `left_scalar`.
    void widen(Loop& loop, LaneReport& report, std::set<std::string>& left_scalar) {
        const Profile profile = copies_->profiler.of(loop.body);
        try {
            if (profile.size > largest_in_lanes) throw Unsuitable{"it is very large"};
            if (profile.local_bytes > most_local_bytes) throw Unsuitable{"it has large arrays"};
            Tally tally;
            loop = replacement(loop, profile, tally);
            flattener_->flatten(loop.body);
            report.add({lanes_, tally.gathered, tally.tiled});
        } catch (const Unsuitable& refusal) {
            report.add({.why_scalar = refusal.why});
            if (profile.size <= largest_in_lanes)
                find_callees(loop.body, copies_->module, left_scalar);
            if (profile.scatters) loop.kind = Loop::Kind::test_first;
        }
    }

private:
    static const Expr& first_of(const Loop& loop) { return loop.start[0].as<Declare>()->values[0]; }

    static std::optional<std::int64_t> turns_of(const Loop& loop) {
        const auto from = whole_value(first_of(loop));
        const auto to = whole_value(loop.test->operands[1]);
        return from && to ? std::optional(*to - *from) : std::nullopt;
    }

    Block widened(const Loop& loop, const Expr& count, Tally& tally) const {
        const Var counter = loop.test->operands[0]->variable();
        Function scalar{owner_->name, Function::Kind::entry};
        scalar.parameters = {{counter}};
        scalar.body = loop.body;
        const Variation variation(scalar, copies_->module, across,
                                  {{counter, in_all_components({across, {1}})}});
        const Attempt no_changing_ramps{.allows_ramps = false};
        Widener widener(*copies_, scalar, variation, no_changing_ramps, lanes_, count);
        Block body = widener.loop_body();
        if (copies_->facts.follow_registers) stream_whole_lines(body);
        tally = widener.tally;
        if (tally.operations < tally.single_stores)
            throw Unsuitable{"it does little but store the fields of structs"};
        tally.require_work_for_scatters();
        return body;
    }

    Loop replacement(const Loop& loop, const Profile& profile, Tally& tally) const {
        const Value counter = loop.test->operands[0];
        const auto turns = turns_of(loop);
        if (turns && *turns % (std::int64_t{lanes_} * widest_register) == 0) {
            Loop made{loop.start, loop.test, {}, widened(loop, size(lanes_), tally)};
            Writer(made.step).update(counter, Operator::add, size(lanes_, counter->type));
            // An accumulator stays in registers only if the loop over its lanes is unrolled.
            if (profile.size <= largest_light && !profile.has_long_loop &&
                *turns <= std::int64_t{4} * widest_register)
                made.kind = Loop::Kind::unrolled;
            return made;
        }
        const Var count = variable("count", int_type);
        Block counted = widened(loop, use(count), tally);
        overrun_into_slack(counted);
        if (whole_value(first_of(loop)) == 0)
            filled_.take_whole_blocks(counted, counter->variable(), lanes_);
        const bool is_long = owner_->sweeps_many && !whole_value(first_of(loop));
        const Expr aligned = is_long ? first_stored_place(counted) : nullptr;
        const std::int64_t largest = largest_light + (cost_of_counting * profile.accesses);
        if (!is_long || profile.has_long_loop ||
            profile.size > std::min<std::int64_t>(largest, largest_with_whole_blocks))
            return in_blocks(loop, count, aligned, std::move(counted), {});
        std::erase_if(counted, [&](const Statement& each) {
            return each.as<Evaluate>() && each.as<Evaluate>()->call->is(Word::fetch);
        });
        return in_blocks(loop, count, aligned, std::move(counted),
                         widened(loop, size(lanes_), tally));
    }

    /// With a body for `whole` blocks, only the first and the last count their lanes.
    [[nodiscard]] Loop in_blocks(const Loop& loop, const Var& count, const Expr& aligned,
                                 Block counted, Block whole) const {
        const Value counter = loop.test->operands[0];
        const Value end = loop.test->operands[1];
        const Value all = size(lanes_, counter->type);
        Loop made{loop.start, loop.test, {}, {}};
        std::vector<Expr> operands{end - counter};
        if (aligned) operands.push_back(aligned);
        made.body = {{Declare{count, {word(Word::lanes_for, lanes_, int_type, operands)}, true}}};
        if (aligned || !whole.empty()) {
            Writer(counted).update(counter, Operator::add, count);
        } else {
            Writer(made.step).update(counter, Operator::add, all);
        }
        // The test lets a compiler drop each load's way for a whole block.
        constexpr int most_unguarded_accesses = 4;
        if (!whole.empty() && copies_->profiler.of(loop.body).accesses > most_unguarded_accesses)
            counted = {{If{less(count, size(lanes_)), std::move(counted), {}}}};
        std::ranges::move(counted, std::back_inserter(made.body));
        if (whole.empty()) return made;
        Loop inner{{}, at_most(counter + all, end), {}, std::move(whole)};
        Writer(inner.step).update(counter, Operator::add, all);
        made.body.push_back({std::move(inner)});
        return made;
    }

    Copies* copies_;
    Flattener* flattener_;
    const Function* owner_;
    FilledArrays filled_;
    int lanes_;
};

} // namespace
} // namespace lanes

void LaneReport::add(const LaneReport& more) {
    lanes = std::max(lanes, more.lanes);
    gathered.insert(more.gathered.begin(), more.gathered.end());
    tiled.insert(more.tiled.begin(), more.tiled.end());
    if (why_scalar.empty()) why_scalar = more.why_scalar;
}

std::map<std::string, LaneReport> widen_loops(Module& module, LaneFacts facts) {
    std::map<std::string, LaneReport> reports;
    lanes::Copies copies(module, facts);
    lanes::Flattener flattener(module, facts);
    std::set<std::string> left_scalar;
    module.for_each_function([&](Function& function) {
        if (function.kind == Function::Kind::entry && !module.is_checked)
            lanes::split_into_columns(function, module);
        std::optional<lanes::LoopWidener> widener;
        for_each_block(function.body, [&](Block& block) {
            for (Statement& statement : block) {
                auto* loop = statement.as<Loop>();
                if (!loop || loop->kind != Loop::Kind::simd || function.instance) continue;
                if (!widener) widener.emplace(copies, flattener, function);
                if (!module.is_checked) widener->widen(*loop, reports[function.name], left_scalar);
            }
        });
        for_each_block(function.body, lanes::without_streaming);
        if (widener) remove_dead_locals(function, module);
    });
    module.for_each_function([&](Function& function) {
        if (left_scalar.contains(function.name)) lanes::test_bounds_once(function, module);
    });
    return reports;
}

} // namespace freshet::ir
