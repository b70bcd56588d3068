// The compiler and linker flags, for `freshet build` and `freshet flags` alike.
#pragma once

#include "cli/installation.h"
#include "cli/process.h"

namespace freshet::cli {

Words host_flags(const Installation& installation);
Words kernel_flags(const Installation& installation, bool fast_math);
Words nvcc_flags(bool fast_math, bool for_this_gpu);
/// For host code that calls MPI itself.
Words mpi_flags();
Words link_flags(const Installation& installation, Targets targets);

/// One line, with a backslash before whatever a shell would interpret, as pkg-config prints it.
std::string shell_line(const Words& words);

} // namespace freshet::cli
