// Rows that go through a kernel's loops together share what they load, as in a matrix product.
#pragma once

#include "ir/function.h"

namespace freshet::ir {

/// Adds a copy of the kernel for several rows, if it is new. It takes each input, output and
/// position once for each row in turn, and a result as a last output. Null if the rows would share
/// no load in a loop, or would part ways. Needs gathers lowered.
const Function* with_rows_together(Module& module, const std::string& kernel, int rows);

} // namespace freshet::ir
