// A rank's buffer for a stream is a window: its own block, and room for copies of what it reads
// from other ranks. Kernels address it as they would the whole stream, through their layout's
// offset.
#pragma once

#include "mpi/blocks.h"
#include "mpi/world.h"

namespace freshet::mpi {

/// A buffer, and the number of the element at its start.
struct Elements {
    Elements(BufferPtr buffer, Index first, std::size_t size)
        : buffer(std::move(buffer)), first(first), size(size) {}
    /// On this thread's device. The storage must have a window.
    explicit Elements(Storage& storage);

    [[nodiscard]] std::size_t offset_of(Index element) const {
        return static_cast<std::size_t>(element - first) * size;
    }
    [[nodiscard]] std::size_t bytes_in(Index count) const {
        return static_cast<std::size_t>(count) * size;
    }

    // The host's bytes have no gaps.
    [[nodiscard]] Bytes download(const Stretches& which) const;
    void download(const Stretches& which, void* to) const;
    void upload(const Stretches& which, const void* from) const;
    void copy_to(const Elements& other, const Stretches& which) const;

    BufferPtr buffer;
    Index first;
    std::size_t size;
};

/// A stream of one dimension that this rank has to itself.
UntypedStream local_stream(const Bytes& bytes, std::size_t element_size);

/// By rank.
using Regions = std::vector<Boxes>;

/// What has been fetched since the stream was last written.
struct Copies {
    Stretches present;            ///< on this rank
    bool are_scattered = false;   ///< so the next may lie elsewhere
    std::vector<Regions> fetched; ///< the same on all ranks
};

Copies& copies_of(Storage& storage);

/// Makes the window take in these elements, of which `used` will be touched. With `is_replaced`,
/// the caller will write all that this rank keeps.
void open_window(Storage& storage, const Stretch& elements, Index used, bool is_replaced = false);
/// Gives it a new buffer like the present one, with just these elements copied.
void renew_window(Storage& storage, const Stretches& kept);
/// Makes it no larger than this rank's block needs.
void narrow_window(Storage& storage);
/// Drops the copies, which are out of date.
void note_written(Storage& storage);

} // namespace freshet::mpi
