// Expressions of the kernel IR. They are typed, immutable and free of side effects, and every
// conversion in them is explicit, except that a scalar operand stands for each component, and an
// operand that is not in SIMD lanes stands for each lane.
#pragma once

#include "ir/type.h"

#include <variant>

namespace freshet::ir {

struct Variable {
    enum class Kind : std::uint8_t {
        value,
        reference, ///< a parameter that is the caller's variable
        gather,    ///< a stream that is read anywhere
        scatter,   ///< a stream that is read and written anywhere
        buffer,    ///< a pointer to device memory
        shared,    ///< common to a group of GPU threads
        constant,  ///< an array at file scope
        operand,   ///< a constant argument that a driver only passes on
    };

    /// Where a buffer points. Only OpenCL tells them apart.
    enum class Memory : std::uint8_t { device, own, constant };

    std::string name; ///< a wish, until names are assigned
    Type type;        ///< of an element, if it has several
    Kind kind = Kind::value;
    std::vector<int> dimensions = {}; ///< of an array; a gather has a 0 for each of its own
    bool is_read_only = false;        ///< of a buffer, or an array that is a parameter
    std::string suffix = {};          ///< tells it from another of the same name
    bool is_tile = false;             ///< a gather or a buffer that is a group's or a task's array
    bool is_replaced_value = false;   ///< what an atomic assignment expects its place to hold
    Memory memory = Memory::device;
    bool has_slack = false; ///< see lanes/whole_blocks.h
    bool is_run = false;    ///< see lanes/runs.h

    /// An array is passed by reference without saying so.
    [[nodiscard]] bool is_scalar_reference() const {
        return kind == Kind::reference && dimensions.empty();
    }
    [[nodiscard]] bool is_indexed_stream() const {
        return kind == Kind::gather || kind == Kind::scatter;
    }
};

/// Variables are told apart by address.
using Var = std::shared_ptr<const Variable>;

enum class Operator : std::uint8_t {
    negate,
    logical_not,
    complement,
    multiply,
    divide,
    remainder,
    add,
    subtract,
    shift_left,
    shift_right,
    less,
    greater,
    less_equal,
    greater_equal,
    equal,
    not_equal,
    bit_and,
    bit_xor,
    bit_or,
    logical_and,
    logical_or,
};

struct OperatorFacts {
    std::string_view symbol;
    std::string_view name;
    int precedence; ///< higher binds tighter
};

const OperatorFacts& facts(Operator op);
std::optional<Operator> binary_operator(std::string_view symbol);
inline bool is_comparison(Operator op) { return op >= Operator::less && op <= Operator::not_equal; }
inline bool is_logical(Operator op) {
    return op == Operator::logical_not || op >= Operator::logical_and;
}
inline bool is_shift(Operator op) {
    return op == Operator::shift_left || op == Operator::shift_right;
}

struct Literal {
    std::int64_t whole = 0;
    double real = 0;
    std::string name = {}; ///< of the user's macro or constant
    bool is_hexadecimal = false;
    bool operator==(const Literal&) const = default;
};
struct Use {
    Var variable;
    bool operator==(const Use&) const = default;
};
/// One operand or two.
struct Operation {
    Operator op;
    bool is_c = false; ///< C's operator gives Brook's result for these operands
    bool operator==(const Operation&) const = default;
};
/// A condition and two values. A vector condition chooses each component.
struct Select {
    bool operator==(const Select&) const = default;
};
/// To another scalar type of the same width.
struct Convert {
    bool is_c = false;
    bool operator==(const Convert&) const = default;
};
/// A struct from its fields, or a vector from its parts or from one scalar.
struct Construct {
    bool operator==(const Construct&) const = default;
};
/// The leading elements of an array, in row-major order, as a part of a struct's Construct.
struct List {
    std::vector<int> dimensions;
    bool operator==(const List&) const = default;
};
struct Swizzle {
    std::vector<int> components;
    bool operator==(const Swizzle&) const = default;
};
struct Member {
    std::string name;
    bool operator==(const Member&) const = default;
};
/// An array or a buffer, and an index within bounds for each dimension.
struct Subscript {
    bool operator==(const Subscript&) const = default;
};
/// A gather, and either one vector or a scalar for each dimension, x first. Rounds and clamps.
/// As a place in a scatter, it rounds, and is skipped if out of range.
/// Or a gather and a Point that lies within it.
struct Gather {
    bool is_x_inside = false; ///< so it needs no clamp
    bool operator==(const Gather&) const = default;
};
/// Arithmetic on Points that passes can see through, until gathers are lowered. See indexing.h.
struct Indexing {
    enum class Kind : std::uint8_t {
        extent,
        moved,
        clamped,
        wrapped,
        is_inside,
        resized,
        ordinal,
        position,
    };
    Kind kind;
    bool spares_x = false; ///< which is known to need nothing done
    bool spares_y = false; ///< and so is y
    bool operator==(const Indexing&) const = default;
};
/// A call that has reference arguments is the whole of its statement's value.
struct Call {
    std::string function;
    bool operator==(const Call&) const = default;
};
/// A row of the table in intrinsics.h.
struct Intrinsic {
    std::string name;
    bool operator==(const Intrinsic&) const = default;
};
/// A target's own spelling, in which {0}, {1}... stand for the operands. It binds as a call does.
struct Native {
    std::string pattern;
    bool operator==(const Native&) const = default;
};

/// Works across SIMD lanes, or moves them to and from memory. See lanes/words.h.
struct LaneWord {
    enum class Kind : std::uint8_t {
        spread,
        first,
        lane,
        ramp,
        size,
        lanes_for,
        first_lanes,
        any,
        // These take a place first.
        address,
        load,
        load_flat,
        load_groups,
        load_apart,
        load_struct,
        load_run,
        load_column,
        load_along,
        load_near,
        load_repeats,
        load_resized,
        load_resized_flat,
        gather_row,
        gather,
        pick,
        pick_struct,
        fetch,
        store,
        store_flat,
        store_over,
        store_apart,
        store_struct,
        own_element,
        set_own_element,
        load_runs,
    };
    Kind kind;
    int lanes = 0; ///< as a Type counts them
    int step = 1;
    bool operator==(const LaneWord&) const = default;
};

/// What a driver asks of the runtime: a function of the Sweep in freshet/driver.h. It may have
/// effects, so no pass cleans a driver.
struct Request {
    std::string name;
    std::string entry = {};  ///< the entry point that it is about, if any
    bool takes_list = false; ///< of any number of operands
    bool operator==(const Request&) const = default;
};

struct Expression;
using Expr = std::shared_ptr<const Expression>;

struct Expression {
    using Form =
        std::variant<Literal, Use, Operation, Select, Convert, Construct, List, Swizzle, Member,
                     Subscript, Gather, Indexing, Call, Intrinsic, Native, LaneWord, Request>;
    Form form;
    Type type;
    std::vector<Expr> operands;

    template <typename T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&form);
    }
    [[nodiscard]] bool is(Operator op) const {
        return as<Operation>() && as<Operation>()->op == op;
    }
    [[nodiscard]] bool is(LaneWord::Kind kind) const {
        return as<LaneWord>() && as<LaneWord>()->kind == kind;
    }
    [[nodiscard]] bool is_and_or() const {
        return is(Operator::logical_and) || is(Operator::logical_or);
    }
    /// Whether its first operand says which of the others matter.
    [[nodiscard]] bool chooses() const { return as<Select>() != nullptr || is_and_or(); }
    /// Null unless this is a Use.
    [[nodiscard]] Var variable() const { return as<Use>() ? as<Use>()->variable : nullptr; }
};

bool same(const Expr& a, const Expr& b);

/// The variable that an assignment to `place` changes, or null if it is no place.
Var root_of(const Expr& place);
/// Where a place lies.
Variable::Memory memory_of(const Expr& place);
/// Empty unless it names an array or a stream, which needs subscripts.
std::span<const int> dimensions_of(const Expr& e);

} // namespace freshet::ir
