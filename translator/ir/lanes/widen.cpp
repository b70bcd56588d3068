#include "ir/lanes/widen.h"

#include "ir/fold.h"
#include "ir/lanes/widener.h"

#include <algorithm>

namespace freshet::ir {
namespace lanes {
namespace {

/// Larger code takes a compiler too long in lanes.
constexpr int largest_in_lanes = 6000;
/// For one element. A block of lanes keeps its arrays on the stack.
constexpr int most_local_bytes = 2048;
/// An accumulator stays in registers only if the loop over its lanes is unrolled.
constexpr int largest_unrolled = 100;

bool is_stream_out(const Statement& statement) {
    const auto* evaluate = statement.as<Evaluate>();
    const auto* named = evaluate ? evaluate->call->as<Intrinsic>() : nullptr;
    return named && named->name == "stream_out";
}

/// The first place that the widened body may store past the cache, or null.
Expr streamed_place(const Block& body) {
    for (const Statement& statement : body) {
        const auto* evaluate = statement.as<Evaluate>();
        if (evaluate && evaluate->call->is(Word::store) && evaluate->call->operands.size() == 4)
            return evaluate->call->operands[0];
    }
    return nullptr;
}

class LoopWidener {
public:
    LoopWidener(Copies& copies, const Function& owner, int most_lanes)
        : copies_(&copies), owner_(&owner) {
        // One number serves all its loops, so that they share the copies of what they call.
        Profile largest;
        for_each_statement(owner.body, [&](const Statement& statement) {
            const auto* loop = statement.as<Loop>();
            if (!loop || loop->kind != Loop::Kind::simd) return;
            const Profile own = copies.profiler.of(loop->body);
            if (own.size >= largest.size) largest = own;
            if (const auto turns = turns_of(*loop))
                most_lanes = std::clamp<int>(static_cast<int>(*turns / widest_register), 1, most_lanes);
        });
        lanes_ = std::min(owner.lanes > 0 ? owner.lanes : largest.lanes(), most_lanes);
    }

    void widen(Loop& loop, LaneReport& report) {
        try {
            const Profile profile = copies_->profiler.of(loop.body);
            if (profile.has_effects) throw Unsuitable{"it scatters"};
            if (profile.size > largest_in_lanes) throw Unsuitable{"it is very large"};
            if (profile.local_bytes > most_local_bytes) throw Unsuitable{"it has large arrays"};
            const Tally tally = replace(loop, profile);
            report.lanes = lanes_;
            report.gathered.insert(tally.gathered.begin(), tally.gathered.end());
        } catch (const Unsuitable& refusal) {
            report.why_scalar = refusal.why;
        }
    }

private:
    static std::optional<std::int64_t> turns_of(const Loop& loop) {
        const auto from = whole_value(loop.start[0].as<Declare>()->values[0]);
        const auto to = whole_value(loop.test->operands[1]);
        return from && to ? std::optional(*to - *from) : std::nullopt;
    }

    Tally replace(Loop& loop, const Profile& profile) const {
        const Value counter = loop.test->operands[0];
        const auto turns = turns_of(loop);
        const bool is_whole = turns && *turns % (std::int64_t{lanes_} * widest_register) == 0;
        const Var count = variable("count", int_type);

        Function scalar{owner_->name, Function::Kind::entry};
        scalar.parameters = {{counter->variable()}};
        scalar.body = loop.body;
        const Change step{across, {1}};
        const Variation variation(scalar, copies_->module, across,
                                  {{counter->variable(), in_all_components(step)}});
        const Attempt no_changing_ramps{.allows_ramps = false};
        Widener widener(*copies_, scalar, variation, no_changing_ramps, lanes_,
                        is_whole ? size(lanes_) : use(count));
        loop.body = widener.loop_body();
        loop.kind = is_whole && profile.size <= largest_unrolled && !profile.has_long_loop &&
                            *turns <= 4 * std::int64_t{widest_register}
                        ? Loop::Kind::unrolled
                        : Loop::Kind::test_first;
        loop.step.clear();
        const Expr aligned = is_whole ? nullptr : streamed_place(loop.body);
        Writer(aligned ? loop.body : loop.step)
            .update(counter, Operator::add, aligned ? use(count) : size(lanes_));
        if (is_whole) return widener.tally;
        std::vector<Expr> operands{Value(loop.test->operands[1]) - counter};
        if (aligned) operands.push_back(aligned);
        loop.body.insert(loop.body.begin(),
                         {Declare{count, {word(Word::lanes_for, lanes_, int_type, operands)}, true}});
        return widener.tally;
    }

    Copies* copies_;
    const Function* owner_;
    int lanes_;
};

} // namespace
} // namespace lanes

std::map<std::string, LaneReport> widen_loops(Module& module, int most_lanes) {
    std::map<std::string, LaneReport> reports;
    lanes::Copies copies(module);
    module.for_each_function([&](Function& function) {
        std::optional<lanes::LoopWidener> widener;
        for_each_block(function.body, [&](Block& block) {
            for (Statement& statement : block) {
                auto* loop = statement.as<Loop>();
                if (!loop || loop->kind != Loop::Kind::simd || function.instance) continue;
                if (!widener) widener.emplace(copies, function, most_lanes);
                if (!module.is_checked) widener->widen(*loop, reports[function.name]);
            }
        });
        // Only whole blocks go past the cache.
        for_each_block(function.body, [](Block& block) {
            for (Statement& statement : block) {
                if (!lanes::is_stream_out(statement)) continue;
                const std::vector<Expr> operands = statement.as<Evaluate>()->call->operands;
                statement.form = Assign{operands[0], operands[1]};
            }
        });
        if (widener) remove_dead_locals(function, module);
    });
    return reports;
}

} // namespace freshet::ir
