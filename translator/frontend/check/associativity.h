// Looks for three operands whose grouping changes a reduce function's result.
//
// Many good operators are associative only on the values that they meet: sums modulo m, a pair of
// largest values that is kept sorted, flags of 0 and 1. Refusing one would leave its author no way
// out. So the samples are few and tame, and a function must fail on every kind of them.
#pragma once

#include "ir/function.h"

namespace freshet::checking {

bool is_evidently_not_associative(const ir::Function& reduction, const ir::Module& module);

} // namespace freshet::checking
