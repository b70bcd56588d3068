// What must hold for a guess about a subscript to be right. It speaks only of x and of a kernel's
// constants, so it can be tested once for a row, and holds for one stretch of that row.
#pragma once

#include "ir/function.h"
#include "ir/terms.h"

namespace freshet::ir {

/// `scale * x + constant + terms` is at least 0.
struct Bound {
    std::int64_t scale;
    std::int64_t constant;
    Terms terms;
};

struct Assumptions {
    void add(const Bound& bound);
    void add(const Assumptions& more);
    void add_test(const Expr& test);
    void add_term(const Expr& term);
    void limit_to(std::int64_t size);
    [[nodiscard]] std::size_t count() const { return bounds.size() + tests.size() + terms.size(); }

    std::vector<Bound> bounds = {};
    std::vector<Expr> tests = {};
    std::vector<Expr> terms = {}; ///< each of which is a whole number
    /// Those and x are all smaller, so that nothing wraps or is rounded.
    std::optional<std::int64_t> most = {};
};

/// Functions that give the first x where assumptions hold, and the first past those. They take what
/// they need of the kernel's constants, and its gathers' extents in the role of layouts. A name is
/// empty if there is no such limit.
struct Stretch {
    std::string begin;
    std::string end;
};

/// Adds the functions to the module. `copy` is the one that relies on the assumptions. Bounds
/// without terms are left to the caller.
Stretch stretch_of(Module& module, const Function& kernel, const std::string& copy,
                   const Assumptions& assumed);

} // namespace freshet::ir
