#include "schedule/threads.h"

namespace freshet::schedule {

using ir::Operator;
using ir::Writer;

Value narrowed(const Value& value) { return ir::convert(value, ir::Scalar::i32); }
Value global_thread() { return ir::make(ir::Intrinsic{"global_thread"}, ir::index_type); }

Value local_thread(Writer& out) {
    return out.let("self", ir::make(ir::Intrinsic{"local_thread"}, ir::int_type));
}
void barrier(Writer& out) { out.evaluate(ir::make(ir::Intrinsic{"barrier"}, {})); }

// A launch has fewer than 2^32 groups, and a GPU is slow to divide wider numbers.
GroupPlace::GroupPlace(Writer& out, const Value& columns) {
    const ir::Type word{ir::Scalar::u32};
    const Value width = ir::convert(columns, word.scalar);
    const Value group = out.let("group", ir::make(ir::Intrinsic{"group"}, word));
    column = out.let("group_x", ir::convert(group % width, ir::Scalar::index));
    row = out.let("group_y", ir::convert(group / width, ir::Scalar::index));
}

Value shuffled(const std::string& shuffle, const Value& value, const Value& distance) {
    return ir::make(ir::Intrinsic{shuffle}, value->type, {value, distance});
}

void each_level(Writer& out, const Value& width, const CountedWork& level) {
    ir::Block start;
    const Value gap = Writer(start).declare("gap", 1);
    out.loop(std::move(start), less(gap, width), gap, Operator::multiply, 2,
             [&](Writer& body) { level(body, gap); });
}

Value group_number(Writer& out, std::string name) {
    return out.let(std::move(name), ir::make(ir::Intrinsic{"group"}, ir::index_type));
}

Value shared_array(Writer& out, std::string name, const ir::Type& type, int length) {
    return out.declare(ir::array(std::move(name), type, length, ir::Variable::Kind::shared));
}

void stride(Writer& out, std::string name, const Value& from, const Value& to, const Value& step,
            const CountedWork& work) {
    ir::Block start;
    const Value counter = Writer(start).declare(std::move(name), from);
    out.loop(std::move(start), less(counter, to), counter, Operator::add, step,
             [&](Writer& body) { work(body, counter); });
}

void each_stripe(Writer& out, const Tiling& tiling, const Value& self,
                 const std::function<void(Writer&, const Value&, const Value&)>& work) {
    out.count("item", 0, tiling.items, ir::Loop::Kind::test_first,
              [&](Writer& body, const Value& item) {
                  work(body, body.let("place", item * tiling.group + self), item);
              });
}

void scan_warp(Writer& out, const Value& value, const Combine& combine,
               const std::function<Value(const Value&)>& joins) {
    each_level(out, warp, [&](Writer& level, const Value& gap) {
        const Value earlier = level.let("earlier", shuffled("shuffle_up", value, gap));
        level.when(joins(gap), [&](Writer& then) { then.assign(value, combine(earlier, value)); });
    });
}

GroupScan GroupScan::of(Writer& out, Machine machine, const ir::Type& type, int group) {
    const bool by_warps = uses_warps(machine, group);
    return {by_warps,
            shared_array(out, by_warps ? "of_warps" : "of_threads", type,
                         by_warps ? group / warp : group),
            group};
}

void GroupScan::run(Writer& out, const Value& self, const Value& value, const Combine& combine,
                    const Reaches& reaches) const {
    const auto within = [&](const Value& exists, const Value& distance) {
        return reaches ? both(exists, reaches(distance)) : exists;
    };
    if (!by_warps) {
        out.assign(shared[self], value);
        each_level(out, group, [&](Writer& level, const Value& gap) {
            barrier(level);
            level.when(within(at_least(self, gap), gap), [&](Writer& then) {
                then.assign(value, combine(shared[self - gap], value));
            });
            barrier(level);
            level.assign(shared[self], value);
        });
        return;
    }
    const Value lane = self % warp;
    scan_warp(out, value, combine,
              [&](const Value& gap) { return within(at_least(lane, gap), gap); });
    out.when(equal(lane, warp - 1), [&](Writer& then) { then.assign(shared[self / warp], value); });
    barrier(out);
    ir::Block start;
    const Value distance = Writer(start).declare("distance", lane + 1);
    out.loop(std::move(start), within(at_most(distance, self), distance), distance, Operator::add,
             warp, [&](Writer& body) {
                 body.assign(value, combine(shared[(self - distance) / warp], value));
             });
}

Value GroupScan::sum_before(ir::Module& module, const Value& count) const {
    const auto body = [&](Writer& out, const Values& p) {
        const Value self = local_thread(out);
        const Value through = out.declare("through", p[0]);
        GroupScan{by_warps, p[1], p[2]}.run(out, self, through,
                                            [](const Value& a, const Value& b) { return a + b; });
        out.give(through - p[0]);
    };
    return call_library(module, named("sum_before"), {"count", "scratch", "group"},
                        {count, shared, group}, body,
                        "The sum of the counts of the threads before this one in its group.");
}

} // namespace freshet::schedule
