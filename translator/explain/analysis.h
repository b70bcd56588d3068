#pragma once

#include "explain/formats.h"
#include "explain/symbols.h"

namespace freshet::explain {

/// As much as could be found out, even if there are errors.
struct Analysis : Explained {
    std::vector<Diagnostics::Message> messages;
    std::vector<Symbol> symbols;
    bool has_kernels_parsed = false;
};

} // namespace freshet::explain
