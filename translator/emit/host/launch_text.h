// The pieces of a launcher's body.
#pragma once

#include "graph/launch.h"

namespace freshet::emit {

using SlotNames = std::vector<std::string>;

std::string shape_text(const graph::Launch& launch, const SlotNames& names, int slot);

/// The statements that work out shapes.
std::string shape_statements(const graph::Launch& launch, const SlotNames& names);

/// True if one of the launch's tests fails.
std::string failure_test(const graph::Launch& launch, const SlotNames& names);

/// In braces: the arguments that every pass of a reduction takes, or else the others.
std::string argument_list(const graph::Launch& launch, const SlotNames& names, bool of_every_pass);

/// Each port's place among the launcher's arguments, or -1.
std::vector<int> argument_numbers(const graph::Launch& launch);

} // namespace freshet::emit
