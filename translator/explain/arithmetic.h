// Counts the arithmetic that a kernel does on its data, as a roofline needs it. What only finds an
// element or turns a loop is left out, so the count does not depend on how the kernel is spelled.
#pragma once

#include "ir/function.h"

namespace freshet::explain {

struct Arithmetic {
    double operations = 0;      ///< for one element, along the longer way of each branch
    bool has_open_loop = false; ///< whose turns are not known, and which counts once
};

/// By kernel. The module must be as the user wrote it, before any fusion.
std::map<std::string, Arithmetic> count_arithmetic(const ir::Module& module);

} // namespace freshet::explain
