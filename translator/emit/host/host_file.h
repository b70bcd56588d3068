#pragma once

#include "emit/host/rewrites.h"

namespace freshet::emit {

/// The launchers, the user's host code, the lines that give the OpenCL source, and the
/// table of line numbers. The launchers' header must come before it.
std::string host_file(const HostCode& code, const ir::Module& drivers, const std::string& opencl);

/// A .brh file as C++.
std::string host_header(const HostCode& code);

} // namespace freshet::emit
