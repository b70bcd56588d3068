// Freshet does not open system headers, so it must be told what they declare.
#pragma once

#include <string_view>

namespace freshet::host {

/// Whether C, C++ or POSIX has a function of this name that a statement might call.
bool is_library_function(std::string_view name);

} // namespace freshet::host
