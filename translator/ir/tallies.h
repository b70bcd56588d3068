// A kernel that only adds to its scatters, as one that fills a histogram does, need not share them.
// Each task can keep tallies of its own, which takes no atomic instruction and moves no cache line
// between cores, and add those to the streams at its end.
#pragma once

#include "ir/build.h"

namespace freshet::ir {

/// `add`, `bit_and`, `bit_or` or `bit_xor`, if the kernel updates each of its scatters in that way,
/// and does nothing else with them or with the results. Gathers must not have been lowered.
std::optional<Operator> tallying_operator(const Function& kernel);

/// Adds a copy that updates its scatters without atomics, and gives its name.
std::string with_own_tallies(Module& module, const std::string& kernel);

/// The scalar operand with which an update by this operator changes nothing.
Expr neutral_operand(Operator op, const Type& type);

} // namespace freshet::ir
