// Copies a kernel, and the functions that it hands its streams to, with reads rewritten by what is
// known of their offsets. Each call is followed afresh, and calls that come out alike share a copy.
#pragma once

#include "ir/offsets.h"

#include <set>

namespace freshet::ir {

struct ReadRewrite {
    std::string suffix; ///< of the copies' names
    std::string comment;
    /// Is given each Gather, and each Point that is tested, clamped, wrapped or resized.
    std::function<Expr(const Expr&, const OffsetWalker&)> change;
    /// The gathers that become a group's or a task's arrays, by their places.
    std::set<int> tiles = {};
    bool guesses = false; ///< at offsets, which `change` must then take their assumptions from
    /// Is given each call of an intrinsic. What it changes is no reason to make a copy.
    std::function<Expr(const Expr&, const OffsetWalker&)> simplify = {};
};

/// Adds the copies to the module. Gives the kernel's own name if nothing changes.
std::string with_reads_rewritten(Module& module, const std::string& kernel,
                                 const ReadRewrite& rewrite);

} // namespace freshet::ir
