#include "ir/lanes/counters.h"

#include "ir/build.h"
#include "ir/counted_loop.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

/// The variable that this statement steps, if nothing else in the loop writes it.
Var counter_in(const Loop& loop, const Statement& statement, const Module& module) {
    const auto* assign = statement.as<Assign>();
    Var counter = assign ? assign->place->variable() : nullptr;
    if (!counter || !step_of(statement, counter)) return nullptr;
    int writes = 0;
    for (const Block* part : {&loop.body, &loop.step}) {
        for_each_statement(*part, [&](const Statement& each) {
            for (const Expr& place : places_written(each, module))
                writes += root_of(place) == counter ? 1 : 0;
        });
    }
    return writes == 1 ? counter : nullptr;
}

/// Declares the twin at the end of `before`.
void add_twin(Loop& loop, const Var& counter, Block& before, const Module& module) {
    Block earlier = before;
    earlier.insert(earlier.end(), loop.start.begin(), loop.start.end());
    const Expr first = first_value(counter, earlier, module);
    if (!first || !first->as<Literal>()) return;
    const Var twin = Writer(before).declare(counter->name + "_of_all", first)->variable();
    if (loop.test)
        loop.test = rewrite(
            loop.test, [&](const Expr& e) { return e->variable() == counter ? use(twin) : e; });
    for (Block* part : {&loop.body, &loop.step}) {
        const auto step = std::ranges::find_if(
            *part, [&](const Statement& each) { return step_of(each, counter).has_value(); });
        const std::optional own = step == part->end() ? std::nullopt : std::optional(*step);
        const auto at = step - part->begin();
        replace_variables(*part, {{counter, twin}});
        if (own) part->insert(part->begin() + at, *own);
    }
}

} // namespace

void declare_counters_in_loops(Function& kernel, const Module& module) {
    const auto assigned_range = [&](const Statement& statement) -> std::optional<RisingLoop> {
        const auto* loop = statement.as<Loop>();
        auto range = loop ? rising(*loop, module) : std::nullopt;
        if (!range || !loop->start[0].as<Assign>() ||
            range->counter->kind != Variable::Kind::value ||
            mentions_in(loop->start).at(range->counter) > 1)
            return {};
        return range;
    };
    VarMap<int> elsewhere = mentions_in(kernel.body);
    for_each_statement(kernel.body, [&](const Statement& statement) {
        if (const auto range = assigned_range(statement))
            elsewhere[range->counter] -= mentions_in({statement}).at(range->counter);
    });
    for_each_block(kernel.body, [&](Block& block) {
        for (Statement& statement : block) {
            const auto range = assigned_range(statement);
            if (!range || elsewhere.at(range->counter) > 0) continue;
            statement.as<Loop>()->start[0].form = Declare{range->counter, {range->first}};
            Block loop{std::move(statement)};
            replace_variables(loop,
                              {{range->counter, std::make_shared<Variable>(*range->counter)}});
            statement = std::move(loop[0]);
        }
    });
}

void share_counters(Function& kernel, const Module& module, const VarMap<Changes>& given) {
    // The analysis knows statements by their addresses, so it comes before any change.
    const Variation variation(kernel, module, across, given);
    const auto counters_of = [&](const Loop& loop) {
        std::vector<Var> found;
        for (const Block* part : {&loop.body, &loop.step}) {
            for (const Statement& each : *part) {
                if (Var counter = counter_in(loop, each, module))
                    found.push_back(std::move(counter));
            }
        }
        return found;
    };
    VarSet wanted;
    for_each_statement(kernel.body, [&](const Statement& statement) {
        const auto* loop = statement.as<Loop>();
        if (!loop || !variation.diverges(statement)) return;
        for (const Var& each : counters_of(*loop)) {
            if (variation.outlives(each, loop->body)) wanted.insert(each);
        }
    });
    for_each_block(kernel.body, [&](Block& block) {
        Block result;
        for (Statement& statement : block) {
            auto* loop = statement.as<Loop>();
            for (const Var& each : loop ? counters_of(*loop) : std::vector<Var>{}) {
                if (wanted.contains(each)) add_twin(*loop, each, result, module);
            }
            result.push_back(std::move(statement));
        }
        block = std::move(result);
    });
}

} // namespace freshet::ir::lanes
