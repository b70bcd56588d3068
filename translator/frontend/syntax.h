// The syntax tree of kernels, and of the file-scope constants that they use.
#pragma once

#include "frontend/names.h"
#include "support/diagnostics.h"

#include <cstdint>
#include <map>
#include <optional>

namespace freshet::syntax {

struct TypeName {
    std::string spelling;
    Location at;
    bool is_const = false;
};

struct Expression {
    enum class Kind : std::uint8_t {
        number,
        character,
        string,
        name,
        call,
        construction,
        index_of,
        size_of,
        subscript,
        member,
        postfix,
        prefix,
        cast,
        binary,
        conditional,
        assignment,
        sequence,
        list,       ///< in braces
        designated, ///< in a list: members and subscripts with no object, and then the value
    };

    Kind kind;
    std::string text; ///< the literal, name, type or operator
    Location at;
    std::vector<Expression> operands = {};
    std::string macro = {}; ///< whose whole body this is
};

struct Declarator {
    std::string name;
    Location at;
    bool is_stream = false;
    std::vector<std::optional<Expression>> dimensions = {};
    std::optional<Expression> initializer = {};
};

struct Declaration {
    std::string storage; ///< static, shared, typedef, enum or nothing
    TypeName type;       ///< or an enum's tag
    std::vector<Declarator> declarators;
};

struct Statement {
    enum class Kind : std::uint8_t {
        block,
        declaration,
        expression,
        if_chain, ///< a test for each child, but for a final else
        for_loop, ///< children: the start, the step and the body
        while_loop,
        do_loop,
        switch_on,
        case_label,
        break_out,
        continue_loop,
        return_from,
        comment,
        trailing_comment,
    };

    Kind kind;
    Location at;
    std::vector<Expression> expressions = {};
    std::vector<Statement> children = {};
    std::optional<Declaration> declaration = {};
    std::string text = {}; ///< of a comment; empty for a blank line
};

struct Parameter {
    std::string direction; ///< out, iter, reduce, vout or nothing
    TypeName type;
    Declarator declarator;
    std::optional<Expression> most_pushes = {};
};

struct Function {
    std::string name;
    Location at;
    bool is_reduction = false;
    TypeName result;
    std::vector<Parameter> parameters = {};
    std::optional<Statement> body = {};
    std::string comment = {};
    /// If statements were left out for their errors: the words in them, which they may declare.
    std::optional<std::set<std::string>> lost_words = {};
    std::optional<Expression> attribute = {}; ///< a call
    bool is_static = false;
    Names names = {};
    std::string space = {}; ///< its namespace, as in a::b::
};

struct Constant {
    std::optional<Declaration> declaration = {};
    // An enumerator is some steps past the last one that was given a value.
    std::optional<Expression> base = {};
    int steps = 0;
    /// Why a kernel cannot use it. Host code may hold any C++, so that is no error until one does.
    std::optional<InputError> obstacle = {};
};

struct Struct {
    std::vector<Declaration> members;
    std::optional<InputError> obstacle; ///< as for a constant
};

struct Unit {
    std::vector<Function> functions;
    std::map<std::string, Constant> constants; ///< by the keys of Names, as the structs are
    std::map<std::string, Struct> structs;
    std::set<std::string> lost_functions; ///< left out for an error before the body
};

std::string to_text(const Unit& unit);

} // namespace freshet::syntax
