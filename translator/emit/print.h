// Prints kernel IR that has been legalized for the target.
#pragma once

#include "emit/listing.h"
#include "emit/names.h"
#include "emit/target.h"

namespace freshet::emit {

/// The constants and then the functions.
Listing print_contents(const Contents& contents, const ir::Module& module, Target target);

/// The definitions of Freshet's own structs.
std::string print_geometry(const std::vector<ir::Type>& records, Target target);

/// The functions of a library, each after `qualifiers`.
std::string print_library(const Contents& contents, const ir::Module& module, Target target,
                          const std::string& qualifiers);

/// The functions of a module of drivers, as C++.
std::string print_drivers(const Contents& contents, const ir::Module& module);

/// The IR's own text form, at any stage.
std::string to_text(const ir::Module& module);

} // namespace freshet::emit
