#include "freshet/cluster.h"

#include "core/failure.h"
#include "core/layer.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace freshet {
namespace {

void move_alone(const char* path, bool writes, Index offset, std::vector<std::byte>& bytes) {
    const auto size = static_cast<std::streamsize>(bytes.size());
    char* const data = reinterpret_cast<char*>(bytes.data());
    if (writes) std::ofstream(path, std::ios::app).close();
    std::fstream file(path,
                      std::ios::binary | std::ios::in | (writes ? std::ios::out : std::ios::in));
    if (!file) throw Failure(std::strerror(errno));
    file.seekg(offset);
    if (!writes && !file.read(data, size)) throw Failure("it ends before the stream does");
    if (!writes) return;
    if (!file.write(data, size).flush()) throw Failure(std::strerror(errno));
    std::error_code failed;
    std::filesystem::resize_file(path, offset + size, failed);
    if (failed) throw Failure(failed.message());
}

void move_file(const UntypedStream& stream, const char* path, bool writes, Index offset) {
    as_operation(writes ? "write_file" : "read_file", {}, [&] {
        if (!path || offset < 0) throw Failure("it needs a path, and an offset from 0 up");
        const Stretch block = local_block(stream);
        const auto size = static_cast<Index>(stream.element_size());
        std::vector<std::byte> bytes(block.count * size);
        if (writes) write_local(stream, bytes.data());
        try {
            Layer* const layer = active_layer();
            layer ? layer->move_bytes(path, writes, offset + (block.first * size), bytes,
                                      offset + (stream.shape().count() * size))
                  : move_alone(path, writes, offset, bytes);
        } catch (const Failure& failure) {
            throw Failure(std::string(writes ? "cannot write '" : "cannot read '") + path +
                          "': " + failure.what());
        }
        if (!writes) read_local(stream, bytes.data());
    });
}

} // namespace

int cluster_rank() { return installed_layer() ? installed_layer()->rank() : 0; }

int cluster_size() { return installed_layer() ? installed_layer()->size() : 1; }

Stretch local_block(const UntypedStream& stream) {
    as_operation("local_block", {}, [&] { storage_of(stream, "the stream"); });
    Layer* const layer = active_layer();
    return layer ? layer->block_of(stream) : Stretch{0, stream.shape().count()};
}

void read_local(const UntypedStream& stream, const void* from) {
    Layer* const layer = active_layer();
    if (!layer) return stream.read(from);
    as_operation("read_local", {}, [&] {
        storage_of(stream, "the stream");
        layer->read(stream, from, true, {});
    });
}

void write_local(const UntypedStream& stream, void* to) {
    Layer* const layer = active_layer();
    if (!layer) return stream.write(to);
    as_operation("write_local", {}, [&] {
        storage_of(stream, "the stream");
        layer->write(stream, to, true, {});
    });
}

void read_file(const UntypedStream& stream, const char* path, Index offset) {
    move_file(stream, path, false, offset);
}

void write_file(const UntypedStream& stream, const char* path, Index offset) {
    move_file(stream, path, true, offset);
}

} // namespace freshet
