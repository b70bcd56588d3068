// How each target spells what they all have.
#pragma once

#include "emit/target.h"
#include "ir/expression.h"

namespace freshet::emit {

struct Dialect {
    Target target;
    /// For each ir::Scalar, in order and separated by commas.
    std::string_view scalars;
    std::string_view long_suffix;
    /// Patterns, given a type's name and the parts.
    std::string_view vector_literal;
    std::string_view record_literal;

    std::string_view function;
    std::string_view function_among_hints; ///< in a file whose loops have hints
    std::string_view large_function;
    std::string_view entry;
    /// A pattern to follow that, given the size of the groups. It makes the compiler ration
    /// registers to suit.
    std::string_view group_size;
    std::string_view buffer;
    std::string_view tile;
    std::string_view shared;
    std::string_view scalar_constant;
    std::string_view array_constant;
    /// Otherwise a reference is a pointer.
    bool has_references;
};

const Dialect& dialect_of(Target target);

std::string type_text(const ir::Type& type, const Dialect& dialect);
/// What stands before the type that a buffer points to.
std::string_view memory_text(ir::Variable::Memory memory, const Dialect& dialect);
/// What follows the name of an array.
std::string brackets(std::span<const int> dimensions);
/// By its value, even if it has a name.
std::string literal_text(const ir::Expr& literal, const Dialect& dialect);

} // namespace freshet::emit
