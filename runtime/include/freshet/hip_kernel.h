// Support for a generated HIP file: the library that its kernels call, and the table at its end.
#pragma once

#ifdef FRESHET_NO_RUNTIME
#error "translate with --manifest to do without the runtime"
#endif

#include "freshet/entry.h"
#include "freshet/library/hip.h"

#include <hip/hip_runtime.h>

#include <utility>

namespace freshet::hip {

static_assert(sizeof(float3) == 3 * sizeof(float), "streams of vectors have no padding");

template <auto Kernel, typename... Parameters, std::size_t... Positions>
void start(void (* /*kernel*/)(Parameters...), unsigned blocks, unsigned threads, void** arguments,
           void* stream, std::index_sequence<Positions...> /*positions*/) {
    hipLaunchKernelGGL(Kernel, dim3(blocks), dim3(threads), 0, static_cast<hipStream_t>(stream),
                       unpack<Parameters>(arguments[Positions])...);
}

template <typename... Parameters>
constexpr auto positions_of(void (* /*kernel*/)(Parameters...)) {
    return std::index_sequence_for<Parameters...>();
}

/// Adapts a kernel to CudaEntry::launch.
template <auto Kernel>
int launch(unsigned blocks, unsigned threads, void** arguments, void* stream) {
    start<Kernel>(Kernel, blocks, threads, arguments, stream, positions_of(Kernel));
    return hipGetLastError();
}

} // namespace freshet::hip

#define FRESHET_HIP_ENTRY(name) {#name, freshet::hip::launch<hip_kernels::name>}
