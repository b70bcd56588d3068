// Between streams, the host and files.
#pragma once

#include "mpi/exchange.h"

namespace freshet::mpi {

inline Division blocks_of(const UntypedStream& stream) {
    return Division::by_owner(all_of(stream.shape()), stream);
}

/// The host has all the elements, or with `is_local` those of this rank's block.
void read_from_host(const UntypedStream& stream, const void* from, bool is_local);
void write_to_host(const UntypedStream& stream, void* to, bool is_local);

/// Gives the cause of a failure on any rank, or nothing.
std::string move_file_bytes(const char* path, bool writes, Index offset, Bytes& bytes,
                            Index length);

} // namespace freshet::mpi
