// What is known of a subscript that follows the position being visited, and its arithmetic. Each
// operation gives nothing if an operand is nothing, or if its result has no such form.
#pragma once

#include "ir/assumptions.h"

namespace freshet::ir {

/// `scale` times a coordinate of `base`, plus something from `low` to `high`.
struct Offset {
    Var base; ///< a position parameter; null if the scale is 0
    std::int64_t scale = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;
    Expr exact = nullptr;   ///< the value, as an Index
    bool is_narrow = false; ///< it went through 32 bits, so it holds only for an x that fits them
    int axis = 0;           ///< of that coordinate

    // Only a guess has these. Its terms are made of the kernel's constants.
    Terms low_terms = {};
    Terms high_terms = {};
    Assumptions assumed = {};

    [[nodiscard]] bool follows_x() const { return base && axis == 0; }
    [[nodiscard]] bool has_terms() const { return !low_terms.empty() || !high_terms.empty(); }
    /// Whether it has one value for a whole launch.
    [[nodiscard]] bool is_fixed() const { return !base && low == high && low_terms == high_terms; }
    [[nodiscard]] bool is_constant() const { return is_fixed() && !has_terms(); }
};

using Known = std::optional<Offset>;

/// Nothing if it lies too far away for its sums to be safe.
Known checked(Offset offset);
Known constant_offset(std::int64_t value);
Known sum(const Known& a, const Known& b, Operator op);
Known times(Known a, Known factor);

/// What must hold for `larger >= smaller + gap` to be true always.
std::optional<Assumptions> ordering(const Known& larger, const Known& smaller, int gap = 0);
Known assuming(Known offset, const std::optional<Assumptions>& more);

/// One component of a value that is known to be whole, as an Index.
Expr as_coordinate(const Expr& value, int component);

} // namespace freshet::ir
