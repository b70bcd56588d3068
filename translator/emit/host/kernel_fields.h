#pragma once

#include "schedule/schedule.h"

namespace freshet::emit {

/// What initializes a freshet::Kernel. `passes` and `collective` name variables, if it has them.
std::string kernel_fields(const std::string& operation, const schedule::Entries& entries,
                          const std::string& passes = {}, const std::string& collective = {},
                          const std::string& sharing = {});

} // namespace freshet::emit
