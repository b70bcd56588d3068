// Makes kernel IR. Operands must already have the types that the operation needs.
#pragma once

#include "ir/function.h"

#include <functional>

namespace freshet::ir {

Var variable(std::string name, Type type, Variable::Kind kind = Variable::Kind::value);
Var array(std::string name, Type type, int length, Variable::Kind kind = Variable::Kind::value);
/// For what an atomic assignment expects its place to hold.
Var value_before(Type type);
Var buffer(std::string name, Type type, bool is_read_only, bool is_tile = false);

/// What is worked out from values in SIMD lanes is in lanes too, whatever `type` says.
Expr make(Expression::Form form, Type type, std::vector<Expr> operands = {});
Expr use(const Var& variable);
/// The same value in each lane, unless it is in lanes already or `lanes` is 0.
Expr spread(const Expr& value, int lanes);
/// Wrapped or rounded to the type, in every component. Never in lanes.
Expr number(std::int64_t value, const Type& type);
Expr real(double value, const Type& type);
Expr zero(const Type& type);

Expr unary(Operator op, const Expr& operand);
Expr binary(Operator op, const Expr& left, const Expr& right);
Expr select(const Expr& test, const Expr& if_true, const Expr& if_false);
Expr convert(const Expr& value, Scalar to);
Expr construct(const Type& type, std::vector<Expr> parts);
Expr splat(const Expr& value, int width);
Expr swizzle(const Expr& value, std::vector<int> components);
/// A scalar is each of its own components.
Expr component(const Expr& value, int which);
/// The vector of each(0), each(1)...
Expr per_component(int width, const std::function<Expr(int)>& each);
Expr member(const Expr& value, std::string_view name);
Expr subscript(const Expr& array, const Expr& index);
/// Counting in row-major order. What is no array is its own only element.
Expr nth_element(const Expr& array, std::int64_t number_in_order);
Expr call(const Function& function, std::vector<Expr> arguments);
/// Of the type of its widest argument.
Expr intrinsic(std::string name, std::vector<Expr> arguments);
/// Whether a scalar, or any component of a vector, is not zero.
Expr truth(const Expr& value);
Expr negation(const Expr& test);
/// Those of a real, as an unsigned integer of its size. A whole number is its own.
Expr bits_of(const Expr& scalar);

/// Whether repeating it costs nothing.
bool is_cheap(const Expr& value);

/// An expression with C++'s operators, for code that writes kernel IR by the page.
class Value {
public:
    Value(Expr expression) : expression_(std::move(expression)) {}
    Value(const Var& variable) : expression_(use(variable)) {}
    /// Takes the type of what it meets.
    Value(int whole) : expression_(number(whole, int_type)) {}

    operator const Expr&() const { return expression_; }
    const Expression* operator->() const { return expression_.get(); }
    Value operator[](const Value& index) const { return subscript(expression_, index); }
    [[nodiscard]] Value field(std::string_view name) const { return member(expression_, name); }
    /// A Point's x, y, z or w.
    [[nodiscard]] Value axis(int which) const;

private:
    Expr expression_;
};

/// Converts both to their common scalar type first.
Value arithmetic(Operator op, const Value& left, const Value& right);
Value choose(const Value& test, const Value& if_true, const Value& if_false);
Value minimum(const Value& left, const Value& right);
Value maximum(const Value& left, const Value& right);

inline Value operator+(const Value& a, const Value& b) { return arithmetic(Operator::add, a, b); }
inline Value operator-(const Value& a, const Value& b) {
    return arithmetic(Operator::subtract, a, b);
}
inline Value operator*(const Value& a, const Value& b) {
    return arithmetic(Operator::multiply, a, b);
}
inline Value operator/(const Value& a, const Value& b) {
    return arithmetic(Operator::divide, a, b);
}
inline Value operator%(const Value& a, const Value& b) {
    return arithmetic(Operator::remainder, a, b);
}
inline Value less(const Value& a, const Value& b) { return arithmetic(Operator::less, a, b); }
inline Value greater(const Value& a, const Value& b) { return arithmetic(Operator::greater, a, b); }
inline Value at_most(const Value& a, const Value& b) {
    return arithmetic(Operator::less_equal, a, b);
}
inline Value at_least(const Value& a, const Value& b) {
    return arithmetic(Operator::greater_equal, a, b);
}
inline Value equal(const Value& a, const Value& b) { return arithmetic(Operator::equal, a, b); }
inline Value both(const Value& a, const Value& b) { return binary(Operator::logical_and, a, b); }
inline Value either(const Value& a, const Value& b) { return binary(Operator::logical_or, a, b); }

/// Appends to a block.
class Writer {
public:
    using Body = std::function<void(Writer&)>;

    explicit Writer(Block& block) : block_(&block) {}

    void add(Statement statement) { block_->push_back(std::move(statement)); }
    Value let(std::string name, const Value& value);
    Value declare(const Var& variable);
    Value declare(std::string name, const Value& value);
    void assign(const Value& place, const Value& value);
    void update(const Value& place, Operator op, const Value& operand);
    void evaluate(const Expr& call) { add({Evaluate{call}}); }
    void comment(std::string text) { add({Comment{std::move(text)}}); }
    void blank_line() { add({Comment{}}); }
    void give(const Value& result) { add({Return{result}}); }

    void when(const Value& test, const Body& then, const Body& otherwise = {});
    /// `for (start; test; counter op= step)`, where `start` may be empty.
    void loop(Block start, const Value& test, const Value& counter, Operator op, const Value& step,
              const Body& body);
    /// From `from` up to but not including `to`.
    void count(std::string name, const Value& from, const Value& to, Loop::Kind kind,
               const std::function<void(Writer&, const Value&)>& body);

private:
    Block* block_;
};

using ElementWork =
    std::function<void(Writer&, const Expr& element, const std::vector<Expr>& subscripts)>;
/// Loops over an array or a block. Anything else is its own only element.
void for_each_element(Writer& out, const Expr& whole, const ElementWork& work);

/// Calls a helper, adding it to the module first if it is new. A parameter whose name starts with &
/// is a reference, and so is one whose argument is a buffer or an array. One that takes an address
/// only reads there, unless it is named `to`.
Expr call_helper(Module& module, const std::string& name,
                 const std::vector<std::string>& parameter_names, std::vector<Expr> arguments,
                 const std::function<void(Writer&, const std::vector<Value>&)>& body,
                 std::string comment = {});

} // namespace freshet::ir
