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

enum class Bounds : std::uint8_t { clamp, periodic, zero, halo };

/// Ways to write the same loop or branch.
enum class Style : std::uint8_t { plain, other_keyword, with_goto, in_lambda, with_throw };

struct Statement {
    enum class Kind : std::uint8_t {
        nothing,
        declare_scalar,   ///< variable = arguments[0]
        declare_stream,   ///< variable<extents>, which is shapeless if there are none
        declare_handle,   ///< variable<> = arguments[0]
        declare_iterator, ///< variable<extents> = iter(arguments[0], arguments[1])
        assign,           ///< variable = arguments[0], a scalar or a stream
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
    int id = none;
};

inline bool declares(const Statement& statement) {
    return statement.kind >= Statement::Kind::declare_scalar &&
           statement.kind <= Statement::Kind::declare_iterator;
}

struct Function {
    std::vector<int> parameters;
    std::vector<Statement> setup; ///< comes before the body
    std::vector<Statement> body;
};

struct HostVariable {
    Element element;
    bool is_stream = false;
    bool is_global = false;
    bool has_alias = false;
};

struct Program {
    std::vector<HostVariable> variables;
    std::vector<Statement> globals;
    std::deque<Function> functions; ///< it starts with the first
};

} // namespace random_programs
