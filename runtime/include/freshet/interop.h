// Sharing memory and queues with the caller's other code. See docs/interop.md.
#pragma once

#include "freshet/stream.h"

// NOLINTBEGIN(readability-identifier-naming): what the vendors' handles point to
struct CUstream_st;
struct ihipStream_t;
struct _cl_command_queue;
struct _cl_mem;
// NOLINTEND(readability-identifier-naming)

namespace freshet {

/// The caller's memory, and what it holds in row-major order.
struct Borrowed {
    const void* memory;
    Shape shape;
    std::size_t element_size;
    bool is_read_only = false;
};

template <typename T>
Borrowed borrowed(T* memory, const Shape& shape) {
    return {memory, shape, sizeof(T), std::is_const_v<T>};
}

UntypedStream wrap_host(const Borrowed& array);
UntypedStream wrap_cuda(const Borrowed& array);
UntypedStream wrap_hip(const Borrowed& array);
UntypedStream wrap_opencl(const Borrowed& buffer);

// Each gives a stream whose elements are the caller's memory, which must outlast its use.

template <typename T>
Stream<std::remove_const_t<T>> wrap_host(T* array, const Shape& shape) {
    return Stream<std::remove_const_t<T>>(wrap_host(borrowed(array, shape)));
}
template <typename T>
Stream<std::remove_const_t<T>> wrap_cuda(T* array, const Shape& shape) {
    return Stream<std::remove_const_t<T>>(wrap_cuda(borrowed(array, shape)));
}
template <typename T>
Stream<std::remove_const_t<T>> wrap_hip(T* array, const Shape& shape) {
    return Stream<std::remove_const_t<T>>(wrap_hip(borrowed(array, shape)));
}
/// The buffer must be in the context of this thread's device. The stream retains it.
template <typename T>
Stream<T> wrap_opencl(_cl_mem* buffer, const Shape& shape) {
    return Stream<T>(wrap_opencl(Borrowed{buffer, shape, sizeof(T)}));
}

/// A host pointer, a device pointer or a cl_mem, as this thread's device has it. From now on it
/// holds the stream's elements, for as long as the stream lives.
void* native_handle(const UntypedStream& stream);

// Each makes its device this thread's, and puts this thread's work on it.

/// On the CUDA device that is current. Null is the default stream.
void use_cuda_stream(CUstream_st* stream);
void use_hip_stream(ihipStream_t* stream);
/// It must be in order, and is retained.
void use_opencl_queue(_cl_command_queue* queue);

/// The cudaStream_t, hipStream_t or cl_command_queue that this thread's work goes to. Null on the
/// CPU.
void* native_queue();

} // namespace freshet
