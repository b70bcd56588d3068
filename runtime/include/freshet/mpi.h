// For a program that calls MPI_Init itself. See docs/cluster.md.
#pragma once

#include <mpi.h>

namespace freshet {

/// Spreads streams over these ranks, and not over MPI_COMM_WORLD. All of them call it, before any
/// stream call.
void use_communicator(MPI_Comm ranks);

} // namespace freshet
