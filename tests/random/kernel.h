// A kernel as data, which can be printed as Brook or evaluated. Host code has the same expressions.
#pragma once

#include "values.h"

#include <algorithm>
#include <memory>
#include <optional>

namespace random_programs {

constexpr int none = -1;

struct Kernel;
using KernelPtr = std::shared_ptr<const Kernel>;

enum class Op : std::uint8_t {
    literal,
    sample, ///< element `number` of a host array
    variable,
    increment, ///< `variable++`
    subscript, ///< of a gather or an array: an operand for each dimension, or one vector
    indexof,
    instance, ///< component `lanes[0]` of it
    swizzle,  ///< also a struct's field
    part,     ///< element `operands[1]` of the array in the Packet `operands[0]`
    construct,
    list, ///< in braces: the first lanes of a struct, or the first elements of an array
    convert,
    select,
    call,
    invoke, ///< the host's object `variable`, with at most one operand
    extent, ///< of the host's stream `variable`, in dimension `number`
    // The rest have two operands.
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    less,
    min,
    max,
};

struct Expression {
    Op op = Op::literal;
    Type type = Type::int_;
    std::vector<Expression> operands = {};
    int variable = none;
    double number = 0;
    std::vector<int> lanes = {};
    KernelPtr callee = nullptr;
};

inline Expression literal(double number, Type type = Type::int_) {
    return {.type = type, .number = number};
}
inline Expression variable(int number, Type type) {
    return {.op = Op::variable, .type = type, .variable = number};
}
inline Expression binary(Op op, const Expression& left, const Expression& right) {
    const bool is_whole = op == Op::less || is_integer(left.type);
    return {op, is_whole ? Type::int_ : std::max(left.type, right.type), {left, right}};
}
inline Expression lane_of(const Expression& whole, int lane) {
    if (lanes_of(whole.type) == 1) return whole;
    return {.op = Op::swizzle,
            .type = lane_type(whole.type, lane),
            .operands = {whole},
            .lanes = {lane}};
}

inline Expression cast(Type type, const Expression& operand) {
    return {Op::convert, type, {operand}};
}

struct Step {
    enum class Kind : std::uint8_t {
        nothing,
        declare,
        declare_array, ///< with the list `value`, unless that is empty
        assign,
        update, ///< `target op= value`
        call,
        branch,
        loop,     ///< `target` counts up to `value`
        while_,   ///< `while (value) body`
        do_while, ///< `do body while (value)`
        break_,
        continue_,
        leave,
        give, ///< `return value`
        push, ///< `push(value)`
    };

    Kind kind = Kind::nothing;
    Expression target = {};
    Expression value = {};
    std::vector<Step> body = {};
    std::vector<Step> otherwise = {};
    Op op = Op::add;
};

inline bool declares(const Step& step) {
    return step.kind == Step::Kind::declare || step.kind == Step::Kind::declare_array;
}

enum class Role : std::uint8_t { constant, input, gather, output, accumulator, pushed, local };

struct KernelVariable {
    Role role = Role::local;
    Element element;
    int rank = 0;        ///< of a gather
    int most_pushes = 0; ///< the `n` of `vout[n]`, if it has one
};

struct Kernel {
    std::string_view family;               ///< begins its name
    std::vector<KernelVariable> variables; ///< parameters first
    std::vector<Step> body;
    std::optional<Type> result = {};
    bool keeps_old_values = false;
    bool sums_floats = false;
};

inline std::vector<int> variables_with(const Kernel& kernel, Role role) {
    std::vector<int> found;
    for (int at = 0; at < std::ssize(kernel.variables); ++at) {
        if (kernel.variables[at].role == role) found.push_back(at);
    }
    return found;
}

} // namespace random_programs
