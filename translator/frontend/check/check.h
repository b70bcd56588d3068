#pragma once

#include "frontend/host/outline.h"
#include "frontend/syntax.h"
#include "ir/function.h"

namespace freshet {

/// Something at file scope that has shaped a kernel.
struct Assumption {
    std::string key; ///< as in Names
    ir::Type type;
    ir::Expr value = nullptr; ///< unless it is a type
    /// The kernels that name it themselves, where C++ can see it, and the word that they use.
    std::map<std::string, std::string> words = {};
};

struct CheckedFile {
    ir::Module module;
    std::vector<Assumption> assumptions;
};

/// Types the kernels and turns them into kernel IR, callees first. Reports an error for each
/// kernel that has one.
CheckedFile check(const syntax::Unit& unit, const host::Outline& outline, Diagnostics& diagnostics,
                  bool is_checked);

} // namespace freshet
