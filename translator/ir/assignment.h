// Definite assignment.
#pragma once

#include "ir/walk.h"

namespace freshet::ir {

/// The outputs and uninitialised locals whose value on entry may be seen.
struct Unassigned {
    VarSet read_first; ///< before it is assigned
    VarSet left;       ///< outputs that may stay as they were

    [[nodiscard]] bool contains(const Var& variable) const {
        return read_first.contains(variable) || left.contains(variable);
    }
};

Unassigned find_unassigned(const Function& function, const Module& module);

/// The element of a scatter that `place` is, or is a part of. Null if there is none.
Expr scattered_element(Expr place);

} // namespace freshet::ir
