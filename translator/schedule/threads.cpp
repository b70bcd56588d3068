#include "schedule/threads.h"

namespace freshet::schedule {

using ir::Operator;
using ir::Writer;

Value narrowed(const Value& value) { return ir::convert(value, ir::Scalar::i32); }
Value local_thread(Writer& out) {
    return out.let("self", ir::make(ir::Intrinsic{"local_thread"}, ir::int_type));
}
void barrier(Writer& out) { out.evaluate(ir::make(ir::Intrinsic{"barrier"}, {})); }

// A launch has fewer than 2^32 groups, and a GPU is slow to divide wider numbers.
GroupPlace::GroupPlace(Entry& entry) {
    const ir::Type word{ir::Scalar::u32};
    const Value columns = entry.add_parameter(ir::variable("columns", word));
    const Value group = entry.out.let("group", ir::make(ir::Intrinsic{"group"}, word));
    column = entry.out.let("group_x", ir::convert(group % columns, ir::Scalar::index));
    row = entry.out.let("group_y", ir::convert(group / columns, ir::Scalar::index));
}

Value shuffled(const std::string& shuffle, const Value& value, const Value& distance) {
    if (const auto& record = value->type.record) {
        std::vector<ir::Expr> fields;
        for (const ir::Field& field : record->fields) {
            std::vector<ir::Expr> elements(ir::elements_in(field.dimensions));
            for (std::int64_t at = 0; at < std::ssize(elements); ++at) {
                elements[at] =
                    shuffled(shuffle, ir::nth_element(value.field(field.name), at), distance);
            }
            fields.push_back(field.dimensions.empty()
                                 ? elements[0]
                                 : ir::make(ir::List{field.dimensions}, field.type, elements));
        }
        return ir::construct(value->type, std::move(fields));
    }
    const ir::Scalar scalar = value->type.scalar;
    return ir::per_component(value->type.width, [&](int at) {
        const ir::Expr word = ir::convert(ir::component(value, at), common_scalar(scalar, scalar));
        return ir::convert(ir::make(ir::Intrinsic{shuffle}, word->type, {word, distance}), scalar);
    });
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

GroupScan::GroupScan(Entry& entry, const ir::Type& type, int group, Value self)
    : group_(group), uses_warps_(has_shuffles(entry.machine) && group >= warp),
      self_(std::move(self)),
      shared_(shared_array(entry.out, uses_warps_ ? "of_warps" : "of_threads", type,
                           uses_warps_ ? group / warp : group)) {}

void GroupScan::run(Writer& out, const Value& value, const Combine& combine,
                    const Reaches& reaches) const {
    const auto within = [&](const Value& exists, const Value& distance) {
        return reaches ? both(exists, reaches(distance)) : exists;
    };
    if (!uses_warps_) {
        out.assign(shared_[self_], value);
        each_level(out, group_, [&](Writer& level, const Value& gap) {
            barrier(level);
            level.when(within(at_least(self_, gap), gap), [&](Writer& then) {
                then.assign(value, combine(shared_[self_ - gap], value));
            });
            barrier(level);
            level.assign(shared_[self_], value);
        });
        return;
    }
    const Value lane = self_ % warp;
    scan_warp(out, value, combine,
              [&](const Value& gap) { return within(at_least(lane, gap), gap); });
    out.when(equal(lane, warp - 1),
             [&](Writer& then) { then.assign(shared_[self_ / warp], value); });
    barrier(out);
    ir::Block start;
    const Value distance = Writer(start).declare("distance", lane + 1);
    out.loop(std::move(start), within(at_most(distance, self_), distance), distance, Operator::add,
             warp, [&](Writer& body) {
                 body.assign(value, combine(shared_[(self_ - distance) / warp], value));
             });
}

Value GroupScan::sum_before(Writer& out, const Value& count) const {
    const Value through = out.declare("through", count);
    run(out, through, [](const Value& a, const Value& b) { return a + b; });
    return through - count;
}

} // namespace freshet::schedule
