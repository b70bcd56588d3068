#include "explain/reduction_passes.h"

#include "schedule/facts.h"

#include <algorithm>

namespace freshet::explain {
namespace {

using Sizes = nest::Forecast::Sizes;

/// Plays a device that allows everything, and notes the values that each pass leaves.
class PassCounter : public ir::Evaluator {
public:
    PassCounter(const ir::Module& drivers, ir::Datum facts)
        : Evaluator(drivers), facts_(std::move(facts)) {}

    std::vector<std::int64_t> run(const ir::Function& driver) {
        set(schedule::sweep_variable(), facts_);
        values_ = {value_of(schedule::fact("elements")).number};
        call(driver, {facts_});
        return values_;
    }

private:
    ir::Datum answer(const ir::Expr& request) override {
        const std::string& name = request->as<ir::Request>()->name;
        if (name == "group_size") return value_of(request->operands[0]);
        if (name == "layout") return {0, {value_of(schedule::fact("box").field("extent"))}};
        return {};
    }
    void allocate(std::int64_t count) override { allocated_ = count; }
    void launch(const ir::Launch& /*launch*/) override { values_.push_back(allocated_); }

    ir::Datum facts_;
    std::int64_t allocated_ = 0;
    std::vector<std::int64_t> values_;
};

} // namespace

Reduction passes_of(const graph::Sweep& sweep, const Decisions& all) {
    constexpr Sizes single{1, 1, 1, 1};
    constexpr Sizes example{std::int64_t{1} << 20U, 1, 1, 1};
    const graph::Node& node =
        all.graph.nodes[*std::ranges::find_if(sweep.group.nodes, [&](int each) {
            return all.graph.nodes[each].kind == graph::Node::Kind::reduce;
        })];
    const graph::Extent& target = node.first(ir::Role::accumulator).extent;
    const bool is_known =
        node.extent.count() && target.count() && *node.extent.count() < 0x1p60 &&
        std::ranges::equal(*node.extent.sizes, *target.sizes, std::greater_equal());
    const Sizes swept = is_known ? *node.extent.sizes : example;
    const Sizes results = is_known ? *target.sizes : single;

    const auto passes = [&](schedule::Machine machine) {
        const schedule::Job& job = all.jobs[sweep.launcher];
        ir::Module drivers;
        schedule::Scheduling scheduling{all.module, drivers, machine, {machine}, 0, false};
        add_job(scheduling, job);
        return PassCounter(drivers, schedule::facts_of(swept, results, true))
            .run(drivers[driver_of(job, machine)]);
    };
    return {node.name, !is_known, passes(schedule::Machine::cpu_threads),
            passes(schedule::Machine::gpu_groups)};
}

} // namespace freshet::explain
