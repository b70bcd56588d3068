// The integers of #if, which all have 64 bits. Where C leaves a result undefined it is GCC's:
// arithmetic wraps, and a negative count shifts the other way.
#pragma once

#include "frontend/preprocess/preprocess.h"

#include <optional>

namespace freshet::preprocessing {

struct Integer {
    std::uint64_t bits = 0;
    bool is_unsigned = false;

    static Integer from_truth(bool holds) { return {holds ? 1U : 0U}; }
    [[nodiscard]] bool is_true() const { return bits != 0; }
    [[nodiscard]] std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
};

/// Gives nothing unless the token is a valid integer or character literal.
std::optional<Integer> value_of_literal(const Token& token);

/// `operation` is one of C's binary operators. A division by zero gives 0.
Integer calculate(Integer left, std::string_view operation, Integer right);

} // namespace freshet::preprocessing
