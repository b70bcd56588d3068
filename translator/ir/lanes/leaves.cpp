#include "ir/lanes/leaves.h"

#include "ir/fold.h"
#include "ir/lanes/wide.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

constexpr int most_leaves = 64;

std::int64_t count_leaves(const Type& type) {
    if (!type.record) return type.width;
    std::int64_t count = 0;
    for (const Field& field : type.record->fields)
        count += count_leaves(field.type) * elements_in(field.dimensions);
    return count;
}

bool is_known_to_be(const Expr& test, bool holds) {
    const Expr& value = test->is(Word::spread) ? test->operands[0] : test;
    return value->as<Literal>() && (value->as<Literal>()->whole != 0) == holds;
}

Expr blend_truths(const Value& test, const Expr& a, const Expr& b) {
    if (is_known_to_be(a, true)) return either(test, b);
    if (is_known_to_be(a, false)) return both(negation(test), b);
    if (is_known_to_be(b, false)) return both(test, a);
    if (a->is(Operator::logical_not) && same(a->operands[0], b))
        return binary(Operator::not_equal, b, test);
    return either(both(test, a), both(negation(test), b));
}

} // namespace

Expr from_leaves(const Expr& whole, const Leaf& each) {
    const Type& type = whole->type;
    if (!type.record)
        return per_component(type.width, [&](int at) { return each(component(whole, at)); });
    if (count_leaves(type) > most_leaves) throw Unsuitable{"it has a large struct or block"};
    std::vector<Expr> fields;
    for (const Field& field : type.record->fields) {
        std::vector<Expr> elements;
        elements.reserve(elements_in(field.dimensions));
        for (int at = 0; at < elements_in(field.dimensions); ++at)
            elements.push_back(from_leaves(nth_element(member(whole, field.name), at), each));
        fields.push_back(field.dimensions.empty()
                             ? elements[0]
                             : make(List{field.dimensions}, field.type, std::move(elements)));
    }
    return make(Construct{}, type.of_one_lane(), std::move(fields));
}

std::vector<Expr> leaves_of(const Expr& whole) {
    std::vector<Expr> leaves;
    from_leaves(whole, [&](const Expr& leaf) { return leaves.emplace_back(leaf); });
    return leaves;
}

bool is_even_struct(const Expr& whole) {
    const Type& type = whole->type;
    if (!type.record || type.alignment() < 4) return false;
    const std::vector<Expr> leaves = leaves_of(whole);
    return leaves.size() > 1 && std::ranges::all_of(leaves, [&](const Expr& leaf) {
               return leaf->type.bytes() == type.alignment();
           });
}

Type stored_type(const Expr& leaf, int lanes) {
    return (leaf->type.scalar == Scalar::boolean ? Type{Scalar::u8} : leaf->type).with_lanes(lanes);
}

Expr as_stored(const Expr& value) {
    return value->type.scalar == Scalar::boolean ? convert(value, Scalar::u8) : value;
}

Expr as_loaded(const Expr& stored, const Expr& leaf) { return convert(stored, leaf->type.scalar); }

Expr spread_struct(Module& module, const Expr& value, int lanes) {
    const auto spread_leaves = [&](const Expr& whole) {
        return from_leaves(whole, [&](const Expr& leaf) { return spread(leaf, lanes); });
    };
    if (!value->as<Construct>() && !value->as<List>()) {
        return call_helper(
            module, "spread " + std::to_string(lanes), {"value"}, {value},
            [&](Writer& out, const std::vector<Value>& p) { out.give(spread_leaves(p[0])); });
    }
    std::vector<Expr> parts = value->operands;
    for (Expr& part : parts) {
        if (part->type.record || part->as<List>()) part = spread_struct(module, part, lanes);
    }
    return make(value->form, value->type.with_lanes(lanes), std::move(parts));
}

Expr blend(Module& module, const Expr& test, const Expr& a, const Expr& b) {
    if (test->is(Operator::logical_not)) return blend(module, test->operands[0], b, a);
    if (a->type.scalar == Scalar::boolean) return blend_truths(test, a, b);
    if (!a->type.record) return select(test, a, b);
    return call_helper(module, "choose", {"test", "a", "b"}, {test, a, b},
                       [&](Writer& out, const std::vector<Value>& p) {
                           const std::vector<Expr> others = leaves_of(p[2]);
                           auto other = others.begin();
                           out.give(from_leaves(p[1], [&](const Expr& leaf) {
                               return blend(module, p[0], leaf, *other++);
                           }));
                       });
}

} // namespace freshet::ir::lanes
