// How a generated kernel file hands its entry points to the runtime.
#pragma once

#include "freshet/geometry.h"

#include <cstddef>
#include <cstring>

/// Grows when generated code comes to need more. A runtime serves all earlier versions too.
#define FRESHET_INTERFACE 1

namespace freshet {

/// `arguments[n]` points to the value of the kernel's nth parameter.
struct CpuEntry {
    const char* name;
    void (*run)(Index task, void* const* arguments);
};

/// For HIP too. `launch` takes a cudaStream_t last, and returns a cudaError_t.
struct CudaEntry {
    const char* name;
    int (*launch)(unsigned blocks, unsigned threads, void** arguments, void* stream);
};

template <typename T>
T unpack(const void* argument) {
    T value;
    std::memcpy(static_cast<void*>(&value), argument, sizeof(T));
    return value;
}

} // namespace freshet
