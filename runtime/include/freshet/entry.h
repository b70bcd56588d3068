// How a generated kernel file hands its entry points to the runtime.
#pragma once

#include "freshet/geometry.h"

#include <cstddef>
#include <cstring>

/// Changes with anything that generated code relies on, which compiles only with its own version.
#define FRESHET_RUNTIME 4
/// The first release's files test this as a number, so the compiler refuses them and shows the
/// text.
#define FRESHET_INTERFACE "this file is from an older Freshet; translate its Brook source again"

/// Keeps a shared library's calls from binding to another library's function of the same name.
#if defined(__ELF__) && defined(__GNUC__)
#define FRESHET_OWN __attribute__((visibility("protected")))
#define FRESHET_PRIVATE __attribute__((visibility("hidden")))
#else
#define FRESHET_OWN
#define FRESHET_PRIVATE
#endif

namespace freshet {

/// Runs the tasks from `first` up to `end`, if there are any. `arguments[n]` points to the value of
/// the kernel's nth parameter.
struct CpuEntry {
    const char* name;
    void (*run)(Index first, Index end, void* const* arguments);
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
