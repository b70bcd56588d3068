#include "ir/build.h"

#include "ir/fold.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace freshet::ir {
namespace {

bool is_identity(const std::vector<int>& components, int width) {
    int expected = 0;
    return std::ssize(components) == width &&
           std::ranges::all_of(components, [&](int which) { return which == expected++; });
}

bool is_made_of_scalars(const Expr& value) {
    return value->as<Construct>() && std::ssize(value->operands) == value->type.width;
}

bool works_in_each_lane(const Expression::Form& form) {
    return !std::holds_alternative<Call>(form) && !std::holds_alternative<Native>(form) &&
           !std::holds_alternative<LaneWord>(form);
}

Block written_by(const Writer::Body& body) {
    Block block;
    Writer writer(block);
    if (body) body(writer);
    return block;
}

Var parameter_for(const std::string& wish, const Expr& argument) {
    using Kind = Variable::Kind;
    if (wish.starts_with('&')) return variable(wish.substr(1), argument->type, Kind::reference);
    if (argument->is(LaneWord::Kind::address)) {
        Variable pointer{wish, argument->type, Kind::buffer, {}, wish != "to"};
        pointer.memory = memory_of(argument->operands[0]);
        return std::make_shared<Variable>(std::move(pointer));
    }
    const Var given = argument->variable();
    const bool is_shared_array = given && given->kind == Kind::shared && !given->dimensions.empty();
    if (is_shared_array || (given && given->kind == Kind::buffer))
        return buffer(wish, given->type, given->is_read_only, given->is_tile || is_shared_array);
    if (given && given->dimensions.size() == 1)
        return array(wish, given->type, given->dimensions[0], Kind::reference);
    return variable(wish, argument->type);
}

} // namespace

Var variable(std::string name, Type type, Variable::Kind kind) {
    return std::make_shared<Variable>(Variable{std::move(name), std::move(type), kind});
}

Var array(std::string name, Type type, int length, Variable::Kind kind) {
    return std::make_shared<Variable>(Variable{std::move(name), std::move(type), kind, {length}});
}

Var value_before(Type type) {
    Variable made{"before", std::move(type)};
    made.is_replaced_value = true;
    return std::make_shared<Variable>(std::move(made));
}

Var buffer(std::string name, Type type, bool is_read_only, bool is_tile) {
    return std::make_shared<Variable>(Variable{
        std::move(name), std::move(type), Variable::Kind::buffer, {}, is_read_only, {}, is_tile});
}

Expr make(Expression::Form form, Type type, std::vector<Expr> operands) {
    if (works_in_each_lane(form)) {
        for (const Expr& each : operands) type.lanes = std::max(type.lanes, each->type.lanes);
        const bool chooses = std::holds_alternative<Select>(form);
        if (type.lanes > 0 && (chooses || std::holds_alternative<Construct>(form) ||
                               std::holds_alternative<List>(form))) {
            for (Expr& each : std::span(operands).subspan(chooses ? 1 : 0))
                each = spread(each, type.lanes);
        }
    }
    return std::make_shared<Expression>(
        Expression{std::move(form), std::move(type), std::move(operands)});
}

Expr use(const Var& variable) { return make(Use{variable}, variable->type); }

Expr spread(const Expr& value, int lanes) {
    if (lanes == 0 || value->type.lanes > 0) return value;
    const Type type = value->type.with_lanes(lanes);
    if (value->as<List>() || (value->as<Construct>() && type.record))
        return make(value->form, type, value->operands);
    return make(LaneWord{LaneWord::Kind::spread, lanes}, type, {value});
}

Expr number(std::int64_t value, const Type& type) {
    if (type.is_real()) return real(static_cast<double>(value), type);
    return splat(make(Literal{wrapped(value, type)}, {type.scalar}), type.width);
}

Expr real(double value, const Type& type) {
    const double rounded = type.scalar == Scalar::f32 ? static_cast<float>(value) : value;
    return splat(make(Literal{0, rounded}, {type.scalar}), type.width);
}

Expr zero(const Type& type) {
    if (!type.record) return number(0, type);
    std::vector<Expr> fields;
    for (const Field& field : type.record->fields) {
        const Expr first = zero(field.type);
        fields.push_back(
            field.dimensions.empty() ? first : make(List{field.dimensions}, field.type, {first}));
    }
    return construct(type.of_one_lane(), std::move(fields));
}

Expr unary(Operator op, const Expr& operand) {
    const Expr result = make(Operation{op}, operand->type, {operand});
    const auto* literal = operand->as<Literal>();
    return op == Operator::negate && literal && literal->name.empty() ? fold(result) : result;
}

Expr binary(Operator op, const Expr& left, const Expr& right) {
    const Type type = left->type.with_width(std::max(left->type.width, right->type.width));
    const bool gives_truth = is_comparison(op) && !type.is_vector();
    return make(Operation{op}, gives_truth ? bool_type : type, {left, right});
}

Expr select(const Expr& test, const Expr& if_true, const Expr& if_false) {
    return make(Select{}, if_true->type, {test, if_true, if_false});
}

Expr convert(const Expr& value, Scalar to) {
    if (value->type.scalar == to) return value;
    if (to == Scalar::boolean) return truth(value);
    if (value->as<Construct>() && value->operands.size() == 1) {
        return splat(convert(value->operands[0], to), value->type.width);
    }
    const Expr result = make(Convert{}, value->type.with_scalar(to), {value});
    const auto* literal = value->as<Literal>();
    return literal && literal->name.empty() ? fold(result) : result;
}

Expr construct(const Type& type, std::vector<Expr> parts) {
    if (parts.size() == 1 && parts[0]->type == type) return parts[0];
    return make(Construct{}, type, std::move(parts));
}

Expr splat(const Expr& value, int width) {
    return construct(value->type.with_width(width), {value});
}

Expr swizzle(const Expr& value, std::vector<int> components) {
    const int width = static_cast<int>(components.size());
    if (!value->type.is_vector()) return splat(value, width);
    if (is_identity(components, value->type.width)) return value;
    if (value->is(LaneWord::Kind::spread))
        return spread(swizzle(value->operands[0], std::move(components)), value->type.lanes);
    if (const auto* inner = value->as<Swizzle>()) {
        for (int& which : components) which = inner->components.at(which);
        return swizzle(value->operands[0], std::move(components));
    }
    if (value->as<Construct>() && value->operands.size() == 1) {
        return splat(value->operands[0], width);
    }
    if (is_made_of_scalars(value) && (width == 1 || is_cheap(value))) {
        return per_component(width, [&](int at) { return value->operands[components[at]]; });
    }
    return make(Swizzle{std::move(components)}, value->type.with_width(width), {value});
}

Expr component(const Expr& value, int which) { return swizzle(value, {which}); }

Expr per_component(int width, const std::function<Expr(int)>& each) {
    std::vector<Expr> parts;
    parts.reserve(width);
    for (int which = 0; which < width; ++which) parts.push_back(each(which));
    const Type type = parts[0]->type.with_width(width);
    return construct(type, std::move(parts));
}

Expr member(const Expr& value, std::string_view name) {
    const Field* field = value->type.record->find(name);
    if (!field) throw std::logic_error("no field is named " + std::string(name));
    return make(Member{field->name}, field->type, {value});
}

Expr subscript(const Expr& array, const Expr& index) {
    return make(Subscript{}, array->type, {array, index});
}

Expr nth_element(const Expr& array, std::int64_t number_in_order) {
    std::vector<Expr> operands{array};
    for (const int extent : std::views::reverse(dimensions_of(array))) {
        operands.insert(operands.begin() + 1, number(number_in_order % extent, int_type));
        number_in_order /= extent;
    }
    return operands.size() == 1 ? array : make(Subscript{}, array->type, std::move(operands));
}

Expr call(const Function& function, std::vector<Expr> arguments) {
    return make(Call{function.name}, function.result, std::move(arguments));
}

Expr intrinsic(std::string name, std::vector<Expr> arguments) {
    Type type = std::ranges::max(arguments, {}, [](const Expr& e) { return e->type.width; })->type;
    return make(Intrinsic{std::move(name)}, std::move(type), std::move(arguments));
}

Expr truth(const Expr& value) {
    if (value->type.scalar == Scalar::boolean) return value;
    if (value->type.is_vector()) return make(Intrinsic{"any"}, bool_type, {value});
    const Expr test = binary(Operator::not_equal, value, zero(value->type));
    return value->as<Literal>() ? fold(test) : test;
}

Expr negation(const Expr& test) {
    return test->is(Operator::logical_not) ? test->operands[0] : unary(Operator::logical_not, test);
}

Expr bits_of(const Expr& scalar) {
    if (!scalar->type.is_real()) return scalar;
    return scalar->type.bits() == 32 ? make(Intrinsic{"float_bits"}, {Scalar::u32}, {scalar})
                                     : make(Intrinsic{"double_bits"}, {Scalar::u64}, {scalar});
}

bool is_cheap(const Expr& value) {
    const bool only_moves = value->as<Swizzle>() || value->as<Member>() || value->as<Construct>() ||
                            value->is(LaneWord::Kind::spread) ||
                            (value->as<Convert>() && value->operands[0]->as<Member>());
    if (!only_moves) return value->as<Literal>() || value->as<Use>();
    // A Construct inside another could repeat its parts at every level.
    return std::ranges::all_of(value->operands, [](const Expr& operand) {
        return !operand->as<Construct>() && is_cheap(operand);
    });
}

Value Value::axis(int which) const { return field(std::string_view("xyzw").substr(which, 1)); }

Value arithmetic(Operator op, const Value& left, const Value& right) {
    const Scalar scalar = common_scalar(left->type.scalar, right->type.scalar);
    return binary(op, convert(left, scalar), convert(right, scalar));
}

Value choose(const Value& test, const Value& if_true, const Value& if_false) {
    const Scalar scalar = std::max(if_true->type.scalar, if_false->type.scalar);
    return select(test, convert(if_true, scalar), convert(if_false, scalar));
}

Value maximum(const Value& left, const Value& right) {
    const Scalar scalar = common_scalar(left->type.scalar, right->type.scalar);
    return intrinsic("max", {convert(left, scalar), convert(right, scalar)});
}

Value minimum(const Value& left, const Value& right) {
    const Scalar scalar = common_scalar(left->type.scalar, right->type.scalar);
    return intrinsic("min", {convert(left, scalar), convert(right, scalar)});
}

Value Writer::let(std::string name, const Value& value) {
    const Var result = variable(std::move(name), value->type);
    add({Declare{result, {value}, true}});
    return result;
}

Value Writer::declare(const Var& variable) {
    add({Declare{variable}});
    return variable;
}

Value Writer::declare(std::string name, const Value& value) {
    const Var result = variable(std::move(name), value->type);
    add({Declare{result, {value}}});
    return result;
}

void Writer::assign(const Value& place, const Value& value) {
    add({Assign{place, spread(convert(value, place->type.scalar), place->type.lanes)}});
}

void Writer::update(const Value& place, Operator op, const Value& operand) {
    const bool by_one = op == Operator::add && whole_value(operand) == 1;
    add({Assign{place, arithmetic(op, place, operand),
                by_one ? Assign::Style::increment : Assign::Style::compound}});
}

void Writer::when(const Value& test, const Body& then, const Body& otherwise) {
    add({If{test, written_by(then), written_by(otherwise)}});
}

void Writer::loop(Block start, const Value& test, const Value& counter, Operator op,
                  const Value& step, const Body& body) {
    Block steps = written_by([&](Writer& out) { out.update(counter, op, step); });
    add({Loop{std::move(start), test, std::move(steps), written_by(body)}});
}

void Writer::count(std::string name, const Value& from, const Value& to, Loop::Kind kind,
                   const std::function<void(Writer&, const Value&)>& body) {
    Block start;
    const Value counter = Writer(start).declare(std::move(name), convert(from, to->type.scalar));
    loop(std::move(start), less(counter, to), counter, Operator::add, 1,
         [&](Writer& out) { body(out, counter); });
    block_->back().as<Loop>()->kind = kind;
}

void for_each_element(Writer& out, const Expr& whole, const ElementWork& work) {
    const Expr array = whole->type.is_block() ? member(whole, "at") : whole;
    const std::span<const int> dimensions = dimensions_of(array);
    if (dimensions.empty()) return work(out, whole, {});
    std::vector<Expr> operands{array};
    const std::function<void(Writer&)> descend = [&](Writer& outer) {
        const std::size_t depth = operands.size() - 1;
        if (depth == dimensions.size()) {
            return work(outer, make(Subscript{}, array->type, operands),
                        {operands.begin() + 1, operands.end()});
        }
        outer.count(std::string(1, static_cast<char>('i' + (depth % 4))), 0, dimensions[depth],
                    Loop::Kind::test_first, [&](Writer& inner, const Value& counter) {
                        operands.push_back(counter);
                        descend(inner);
                    });
    };
    descend(out);
}

Expr call_helper(Module& module, const std::string& name,
                 const std::vector<std::string>& parameter_names, std::vector<Expr> arguments,
                 const std::function<void(Writer&, const std::vector<Value>&)>& body,
                 std::string comment) {
    // Helpers of one name may differ in their parameters' types.
    std::string key = "." + name;
    for (const Expr& argument : arguments) key += " " + name_of(argument->type);
    if (const Function* known = module.find(key)) return call(*known, std::move(arguments));

    Function helper{key, Function::Kind::helper};
    helper.comment = std::move(comment);
    std::vector<Value> parameters;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        helper.parameters.push_back({parameter_for(parameter_names.at(at), arguments[at])});
        parameters.emplace_back(helper.parameters.back().variable);
    }
    Writer writer(helper.body);
    body(writer, parameters);
    if (const auto* last = helper.body.back().as<Return>()) helper.result = last->value->type;
    return call(module.add(std::move(helper)), std::move(arguments));
}

} // namespace freshet::ir
