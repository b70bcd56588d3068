// The pieces of a launcher's body.
#pragma once

#include "graph/launcher.h"
#include "support/options.h"

namespace freshet::emit {

using ValueNames = std::vector<std::string>;

std::string shape_text(const graph::Launcher& launcher, const ValueNames& names, int value);

/// Where one of the launcher's calls stands.
std::string site_text(const graph::Launcher& launcher, int part);

/// The statements that work out shapes and check them, in the order of the calls.
struct ShapeStatements {
    std::string first; ///< which may throw at once
    std::string tried; ///< for the calls that follow a result which must be there if they throw
    std::string last;  ///< the shapes of those calls again
};
ShapeStatements shape_statements(const graph::Launcher& launcher, const ValueNames& names, Api api);

/// True if one of the launcher's tests fails.
std::string failure_test(const graph::Launcher& launcher, const ValueNames& names);

/// In braces: the arguments that every pass of a reduction takes, or else the others.
std::string argument_list(const graph::Launcher& launcher, const ValueNames& names,
                          bool of_every_pass);

/// Each binding's place among the launcher's arguments, or -1.
std::vector<int> argument_numbers(const nest::Nest& nest);

} // namespace freshet::emit
