#pragma once

#include "ir/function.h"

namespace freshet::ir {

/// `call`, made to a copy of its kernel for the local or constant arrays that it passes as gathers
/// or scatters, if it passes any. Where it passes a scatter's array or stream twice, the copy has
/// one parameter for both, so no pass need ask whether two names mean the same elements.
Expr with_arrays_bound(Module& module, const Expr& call);

} // namespace freshet::ir
