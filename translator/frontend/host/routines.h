// A routine is a host function that has only declarations, kernel calls, views and calls of other
// routines. Its statements may stand in place of a call, and so join the caller's run. These are
// its tokens, for the editor of the host file; stream::Routine has what the passes need.
#pragma once

#include "frontend/host/outline.h"

namespace freshet::host {

inline bool is_type(const std::optional<ir::Type>& found, const ir::Type& wanted) {
    return found && name_of(*found) == name_of(wanted);
}

struct Routine {
    struct Parameter {
        Span declaration;
        std::size_t name;
        ir::Type type; ///< of an element, if it is a stream
        bool is_stream;
        bool is_const;
    };
    /// The local that a last statement returns.
    struct Result {
        ir::Type type;
        std::size_t name = 0; ///< in that statement
        /// Nothing can fail once it has been assigned.
        bool is_assigned_last = false;
        Span declaration = {}; ///< up to its name, if it is declared alone and not const
    };

    std::string name;
    int function = none;
    Span definition = {};
    Span body = {}; ///< without the return
    std::vector<Parameter> parameters = {};
    std::map<std::string, std::size_t> locals = {}; ///< and the tokens that declare them
    std::optional<Result> result = {};

    // These count the routines that it calls too.
    /// Its other words, and the tokens that declare them, if any do.
    std::map<std::string, std::optional<std::size_t>> outer_words = {};
    std::size_t size = 0;     ///< in tokens
    std::size_t earliest = 0; ///< of those
    bool has_macros = false;
    bool assigns_others = false; ///< than its locals
    bool reads_through_pointers = false;
};

/// The source of a stream::Call.
struct RoutineCall {
    struct Value {
        Span tokens;
        bool is_substituted; ///< its name can stand for the parameter's
    };

    std::size_t routine;
    Span statement;
    std::vector<Value> arguments = {};
    Span receiver = {}; ///< `x =` or `float x =`
    /// Whether x can stand for the local that is returned.
    bool receives_in_place = false;
    bool has_effects = false; ///< in its arguments
};

struct Routines {
    std::vector<Routine> all;
    /// Just the heads, of any function that other files can call with streams and plain values.
    std::vector<Routine> callable;
    std::map<std::string, std::size_t> by_name;
    std::map<std::size_t, RoutineCall> calls; ///< by their first tokens
};

} // namespace freshet::host
