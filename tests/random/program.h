// A program's host code as data, which can be printed as Brook or run by the reference.
#pragma once

#include "kernel.h"

#include <deque>

namespace random_programs {

/// x first, and as long as the rank.
using Extents = std::vector<Expression>;

struct Domain {
    Extents low;
    Extents high;
};

/// A stream variable and the domains taken of it, or else a scalar.
struct Argument {
    int stream = none;
    std::vector<Domain> domains = {};
    Expression scalar = {};
    bool is_disguised = false; ///< in an expression that Freshet cannot see through
};

/// A variable of a lambda or an object, and what it is made from.
struct Capture {
    int variable;
    Argument from;
};

enum class Bounds : std::uint8_t { clamp, periodic, zero, halo };

/// Ways to write the same loop or branch.
enum class Style : std::uint8_t { plain, other_keyword, with_goto, in_lambda, with_throw };

struct Statement {
    enum class Kind : std::uint8_t {
        nothing,
        declare_scalar,    ///< variable = arguments[0]
        declare_reference, ///< variable is another name for arguments[0]
        declare_object,
        declare_stream,   ///< variable<extents>, which is shapeless if there are none
        declare_handle,   ///< variable<> = arguments[0]
        declare_iterator, ///< variable<extents> = iter(arguments[0], arguments[1])
        assign,           ///< variable = arguments[0], a scalar or a stream
        evaluate,         ///< arguments[0], for its side effects
        digest,           ///< variable = a hash of the stream arguments[0]
        swap,
        read, ///< samples from `number` on
        show,
        show_extent, ///< of dimension `number`
        launch,
        call, ///< of function `number`
        stencil,
        group,
        flatten,
        reshape,
        transpose,
        scan,    ///< with `kernel`. A third argument makes it exclusive
        scatter, ///< with `kernel`, if there is one
        sort,
        loop,   ///< variable counts up to `number`
        branch, ///< on arguments[0]
        leave,  ///< its loop, if arguments[0] is 0
        lambda, ///< which is called where it stands
        try_,
        throw_, ///< unless arguments[0] is 0
        barrier,
    };

    Kind kind = Kind::nothing;
    std::vector<Argument> arguments = {};
    int variable = none;
    int number = 0;
    Extents extents = {};
    KernelPtr kernel = nullptr;
    Bounds bounds = Bounds::clamp;
    Point low = {}; ///< of a stencil, whose size is that of its destination's arrays
    std::vector<Statement> body = {};
    Style style = Style::plain;
    std::vector<Capture> captures = {};
    bool may_fail = false;      ///< if so, a freshet::Error from it is meant
    bool is_unfinished = false; ///< of a `try` that is being filled. Nothing in it throws yet
    int id = none;
};

inline bool has_effects(const Argument& argument) {
    return argument.scalar.op == Op::invoke || argument.scalar.op == Op::increment;
}

/// The stream or the scalar variable that it names.
inline int variable_in(const Argument& argument) {
    return argument.stream != none ? argument.stream : argument.scalar.variable;
}

inline bool is_operation(const Statement& statement) {
    using Kind = Statement::Kind;
    return statement.kind == Kind::launch ||
           (statement.kind >= Kind::stencil && statement.kind <= Kind::sort);
}

/// Whether it must run even if nothing uses what it declares.
inline bool has_effects(const Statement& statement) {
    return statement.may_fail || std::ranges::any_of(statement.arguments, [](const Argument& each) {
               return has_effects(each);
           });
}

inline bool declares(const Statement& statement) {
    return statement.kind >= Statement::Kind::declare_scalar &&
           statement.kind <= Statement::Kind::declare_iterator;
}

/// Ways to write an object.
enum class Form : std::uint8_t {
    lambda,
    lambda_in_place, ///< written where it is called, so it captures anew each time
    unseen_class,    ///< a lambda in unseen.h's wrapper
    own_class,
};

/// How an object is invoked.
struct Overload {
    std::string_view name = "operator()"; ///< empty for a conversion
    std::string_view use = "{0}({1})";    ///< of the object and its operand
};

/// A host function, or what an object does when it is invoked.
struct Function {
    std::vector<int> parameters;
    std::vector<Statement> setup; ///< comes before the body
    std::vector<Statement> body;
    // The rest is for objects.
    std::vector<Capture> members = {};
    Expression result = {};
    Form form = Form::lambda;
    Overload overload = {};
};

/// Ways to write the type of a reference. Parameters can have the first three.
enum class Spelling : std::uint8_t {
    ampersand,
    typedef_,
    using_,
    local_typedef,
    second_declarator,
    auto_,
    decltype_,
};

struct HostVariable {
    Element element;
    bool is_stream = false;
    bool is_global = false;
    bool is_reference = false;
    Spelling spelling = Spelling::ampersand;
    bool is_opaque = false; ///< a stream whose declaration Freshet cannot see
    int hides = none;       ///< the outer variable whose name it has
    int function = none;    ///< of an object, whose element is its result
};

struct Program {
    std::vector<HostVariable> variables;
    std::vector<Statement> globals;
    std::deque<Function> functions; ///< it starts with the first
};

} // namespace random_programs
