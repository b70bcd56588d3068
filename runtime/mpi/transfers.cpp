#include "mpi/transfers.h"

#include <algorithm>
#include <array>

namespace freshet::mpi {

void read_from_host(const UntypedStream& stream, const void* from, bool is_local) {
    if (!is_local && !is_spread(*stream.storage())) return upload(current_device(), from, stream);
    const Division blocks = blocks_of(stream);
    const Index skipped = is_local ? 0 : blocks.ordinals(world().rank()).first;
    store_part(stream, blocks,
               static_cast<const std::byte*>(from) + (skipped * stream.element_size()));
}

void write_to_host(const UntypedStream& stream, void* to, bool is_local) {
    Storage& storage = *stream.storage();
    const int self = world().rank();
    const Division blocks = is_local || is_spread(storage)
                                ? blocks_of(stream)
                                : Division::everywhere(all_of(stream.shape()));
    const auto start = [&](int rank) {
        return static_cast<std::byte*>(to) +
               (is_local ? 0 : blocks.ordinals(rank).first * stream.element_size());
    };
    open_window(storage, {}, 0);
    const Elements elements(storage);
    elements.download(within({in_storage(stream, blocks.part(self))}, kept_by(storage, self)),
                      start(self));
    if (is_local || blocks.is_everywhere()) return;
    for (int other = 0; other < world().size(); ++other) {
        if (other == self) continue;
        world().receive(other, start(other), elements.bytes_in(blocks.ordinals(other).count));
        world().send(other, start(self), elements.bytes_in(blocks.ordinals(self).count));
    }
    world().wait();
}

std::string move_file_bytes(const char* path, bool writes, Index offset, Bytes& bytes,
                            Index length) {
    constexpr Index too_short = INT32_MAX;
    // Unlike MPI's calls on files, this one notices a rank that has left.
    const auto worst = [](Index status) { return world().combine({status}, MPI_MAX)[0]; };
    const auto kind_of = [](int status) {
        MPI_Error_class(status, &status);
        return Index{status};
    };
    worst(0);
    MPI_File file = MPI_FILE_NULL;
    Index status = worst(kind_of(MPI_File_open(
        world().communicator(), path, writes ? MPI_MODE_WRONLY | MPI_MODE_CREATE : MPI_MODE_RDONLY,
        MPI_INFO_NULL, &file)));
    if (status == MPI_SUCCESS) {
        if (writes) status = kind_of(MPI_File_set_size(file, length));
        for (std::size_t done = 0; status == MPI_SUCCESS && done < bytes.size();
             done += longest_message) {
            const auto count = static_cast<int>(std::min(bytes.size() - done, longest_message));
            const MPI_Offset at = offset + static_cast<Index>(done);
            MPI_Status outcome{};
            status = kind_of(
                writes ? MPI_File_write_at(file, at, &bytes[done], count, MPI_BYTE, &outcome)
                       : MPI_File_read_at(file, at, &bytes[done], count, MPI_BYTE, &outcome));
            int moved = 0;
            MPI_Get_count(&outcome, MPI_BYTE, &moved);
            if (status == MPI_SUCCESS && moved != count) status = writes ? MPI_ERR_IO : too_short;
        }
        status = worst(std::max(status, kind_of(MPI_File_close(&file))));
    }
    if (status == MPI_SUCCESS) return {};
    if (status == too_short) return "it ends before the stream does";
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int text_length = 0;
    MPI_Error_string(static_cast<int>(status), text.data(), &text_length);
    return text.data();
}

} // namespace freshet::mpi
