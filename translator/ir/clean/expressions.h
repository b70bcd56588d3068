// What the cleaning passes ask of expressions.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::cleaning {

/// Whether this node can give another value though no variable was assigned.
bool is_volatile(const Expr& e);

/// Whether a local could hold it, and computing it again would cost more than that.
bool is_worth_naming(const Expr& e);

/// Whether this node is an intrinsic that takes more than a few instructions.
bool is_library_call(const Expr& e);

/// Whether this node divides integers and must first test the divisor, which keeps it in a loop.
bool is_guarded_division(const Expr& e);

/// Whether this node is either of those, or calls a kernel.
bool is_slow(const Expr& e);

/// Whether `e` may be evaluated without that operand.
bool may_skip(const Expr& e, std::size_t operand);

/// A name for a local that holds it.
std::string name_for(const Expr& e);

using VariableTest = std::function<bool(const Var&)>;

/// Whether its value depends on nothing but variables that pass the test.
bool depends_only_on(const Expr& e, const VariableTest& is_fixed);

/// Offers `replace` the largest parts of `e` that are worth naming and depend only on fixed
/// variables, with whether `e` may be evaluated without them. It gives null to decline, and is then
/// offered their parts.
Expr replace_fixed_parts(const Expr& e, const VariableTest& is_fixed,
                         const std::function<Expr(const Expr&, bool may_be_skipped)>& replace);

} // namespace freshet::ir::cleaning
