// For programs whose streams may be spread over MPI's ranks. Without --mpi there is one rank, which
// owns everything. See docs/cluster.md.
#pragma once

#include "freshet/stream.h"

namespace freshet {

int cluster_rank();
int cluster_size();

/// Consecutive elements, in row-major order.
struct Stretch {
    Index first = 0;
    Index count = 0;

    [[nodiscard]] Index end() const { return first + count; }
    bool operator==(const Stretch& other) const {
        return first == other.first && count == other.count;
    }
};

/// The elements that this rank owns.
Stretch local_block(const UntypedStream& stream);

// Every rank makes these calls. In the first two, host memory holds just the local block.

void read_local(const UntypedStream& stream, const void* from);
void write_local(const UntypedStream& stream, void* to);
template <typename T, typename Host>
void read_local(const Stream<T>& stream, Host* from) {
    const UntypedStream& untyped = stream;
    read_local(untyped, memory_of<T, false>(from).start);
}
template <typename T, typename Host>
void write_local(const Stream<T>& stream, Host* to) {
    const UntypedStream& untyped = stream;
    write_local(untyped, memory_of<T, true>(to).start);
}
/// The file has the elements' bytes, in row-major order, from `offset` on.
void read_file(const UntypedStream& stream, const char* path, Index offset = 0);
/// Keeps what the file has before `offset`, and ends it after the elements.
void write_file(const UntypedStream& stream, const char* path, Index offset = 0);

/// Code that was translated with --mpi has one.
struct Cluster {
    Cluster() noexcept;
};

} // namespace freshet
