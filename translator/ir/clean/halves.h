// Splits an element function into a prologue, which reads only its constants, and the rest.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::cleaning {

struct Halves {
    Function prologue;
    Function body;
    std::vector<Var> values; ///< that pass from one to the other

    [[nodiscard]] bool has_tables() const;
};

/// Gives nothing if compilers would hoist all of the prologue anyway.
std::optional<Halves> split(const Function& element, const Module& module);

/// Drops the statements and constants that a half has no use for.
void trim(Function& half, const Module& module);

/// Calls the prologue before statement `first`, and the body wherever `whole` was called. Adds both
/// to the module if they are new.
void call_halves(Block& block, std::size_t first, const Function& whole, const Expr& first_call,
                 const Halves& halves, Module& module);

} // namespace freshet::ir::cleaning
