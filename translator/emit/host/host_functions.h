// Declares a file's host functions in its header, since C++ gets fusion only through them. The
// header cannot have the file's own types and includes, so it declares the functions whose types
// are C++'s, Brook's or the commonest of the standard library.
#pragma once

#include "emit/host/rewrites.h"

namespace freshet::emit {

std::string host_function_declarations(const HostCode& code);

/// The line that hides those from the file that defines the functions, and has its own say on how.
std::string without_host_functions(const HostCode& code);

} // namespace freshet::emit
