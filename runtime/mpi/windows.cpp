#include "mpi/windows.h"

#include "core/failure.h"

#include <sys/mman.h>

namespace freshet::mpi {
namespace {

/// With room for usual halos, since a window that grows is in memory twice for a moment.
Stretch usual_window(const Storage& storage) {
    constexpr Index layers_for_each_spare = 64;
    const Stretch own = kept_by(storage, world().rank());
    if (!is_spread(storage) || own.count == 0) return own;
    const Shape& shape = storage.shape();
    const Index layer = shape.count() / shape.extent().*split_axis(shape.extent());
    const Index spare = drivers::divide_up(own.count / layer, layers_for_each_spare) * layer;
    return common({own.first - spare, own.count + (2 * spare)}, {0, shape.count()});
}

/// Addresses for all of a window, and memory only for the pages that get touched.
BufferPtr sparse_buffer(Device& device, std::size_t bytes, std::ptrdiff_t touched) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        throw Failure("cannot reserve " + std::to_string(bytes) + " bytes of addresses");
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    count_buffer_bytes(touched);
    return {new Buffer(device, memory, Buffer::Owner::caller), [=](const Buffer* buffer) {
                munmap(memory, bytes);
                count_buffer_bytes(-touched);
                delete buffer;
            }};
}

void move_window(Storage& storage, const Stretch& window, Index used, const Stretches& kept) {
    Device& device = current_device();
    const std::size_t size = storage.element_size();
    const bool is_sparse = device.shares_host_memory() && window.count > used + (used / 4);
    const Elements fresh(
        is_sparse
            ? sparse_buffer(device, window.count * size, static_cast<std::ptrdiff_t>(used * size))
            : make_buffer(device, Shape(window.count), size, "this rank's part of a stream"),
        window.first, size);
    if (count_of(kept) > 0) Elements(storage).copy_to(fresh, kept);
    storage.hold(window, fresh.buffer);
}

} // namespace

Elements::Elements(Storage& storage)
    : Elements(storage.contents(current_device()), storage.held().first, storage.element_size()) {}

Bytes Elements::download(const Stretches& which) const {
    Bytes bytes(bytes_in(count_of(which)));
    download(which, bytes.data());
    return bytes;
}

void Elements::download(const Stretches& which, void* to) const {
    auto* next = static_cast<std::byte*>(to);
    for (const Stretch& each : which) {
        if (each.count > 0)
            buffer->device().download(buffer->handle(), offset_of(each.first), bytes_in(each.count),
                                      next);
        next += bytes_in(each.count);
    }
}

void Elements::upload(const Stretches& which, const void* from) const {
    const auto* next = static_cast<const std::byte*>(from);
    for (const Stretch& each : which) {
        if (each.count > 0)
            buffer->device().upload(next, buffer->handle(), offset_of(each.first),
                                    bytes_in(each.count));
        next += bytes_in(each.count);
    }
}

void Elements::copy_to(const Elements& other, const Stretches& which) const {
    for (const Stretch& each : which) {
        if (each.count == 0) continue;
        buffer->device().copy({buffer->handle(), offset_of(each.first)},
                              {other.buffer->handle(), other.offset_of(each.first)},
                              bytes_in(each.count));
    }
}

UntypedStream local_stream(const Bytes& bytes, std::size_t element_size) {
    UntypedStream stream(Shape(bytes.size() / element_size), element_size);
    upload(current_device(), bytes.data(), stream);
    return stream;
}

Copies& copies_of(Storage& storage) {
    if (!storage.notes().has_value()) storage.notes() = Copies();
    return std::any_cast<Copies&>(storage.notes());
}

void open_window(Storage& storage, const Stretch& elements, Index used, bool is_replaced) {
    if (!is_spread(storage)) return;
    const Stretch usual = usual_window(storage);
    if (storage.is_unwritten() && is_replaced)
        return move_window(storage, hull_of(usual, elements), usual.count + used, {});
    if (storage.is_unwritten()) storage.hold(usual, nullptr);
    storage.contents(current_device());
    const Stretch window = hull_of(storage.held(), elements);
    if (window == storage.held()) return;
    const Stretches kept = united({kept_by(storage, world().rank())}, copies_of(storage).present);
    move_window(storage, window, std::min(count_of(kept) + used, window.count), kept);
}

void renew_window(Storage& storage, const Stretches& kept) {
    move_window(storage, storage.held(),
                usual_window(storage).count + count_of(copies_of(storage).present), kept);
}

void narrow_window(Storage& storage) {
    open_window(storage, {}, 0);
    const Stretch usual = usual_window(storage);
    copies_of(storage) = {};
    if (storage.held().count > usual.count)
        move_window(storage, usual, usual.count, {kept_by(storage, world().rank())});
}

void note_written(Storage& storage) {
    Copies& copies = copies_of(storage);
    // Moving a block costs little beside fetching that much again.
    if (copies.are_scattered || count_of(copies.present) > usual_window(storage).count / 4)
        narrow_window(storage);
    copies = {};
}

} // namespace freshet::mpi
