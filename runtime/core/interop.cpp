#include "core/interop.h"

#include "core/failure.h"
#include "core/layer.h"

#include <cstdint>

namespace freshet {

UntypedStream stream_in(const Borrowed& given, Home home) {
    require_valid(given.shape, given.element_size, "the stream");
    if (given.shape.rank() == 0 || given.element_size == 0)
        throw Failure("it needs a shape and an element size");
    UntypedStream stream(given.shape, given.element_size);
    if (given.shape.count() == 0) return stream;
    if (!given.memory) throw Failure("the memory is null");
    home.is_read_only = given.is_read_only;
    stream.storage()->settle_in(std::move(home));
    return stream;
}

BufferPtr borrow(Device& device, const Borrowed& given) {
    return std::make_shared<Buffer>(device, const_cast<void*>(given.memory), Buffer::Owner::caller);
}

UntypedStream wrap_host(const Borrowed& array) {
    UntypedStream stream;
    as_operation("wrap_host", {}, [&] {
        stream = stream_in(array, {borrow(open_device(cpu_backend(), 0), array)});
    });
    return stream;
}

void* native_handle(const UntypedStream& stream) {
    void* handle = nullptr;
    as_operation("native_handle", {}, [&] {
        Storage& storage = storage_of(stream, "the stream");
        if (!is_whole(stream)) throw Failure("a domain has no handle of its own");
        if (Layer* const layer = active_layer()) layer->replicate(storage, "native_handle", {});
        handle = storage.pin(current_device())->handle();
    });
    return handle;
}

void* native_queue() {
    void* queue = nullptr;
    as_operation("native_queue", {}, [&] { queue = current_device().native_queue(); });
    return queue;
}

} // namespace freshet
