// Support for a generated CUDA file: the library that its kernels call, and the table at its end.
#pragma once

#ifdef FRESHET_NO_RUNTIME
#error "translate with --manifest to do without the runtime"
#endif

#include "freshet/entry.h"
#include "freshet/library/cuda.h"

#include <cuda_runtime.h>

namespace freshet::cuda {

/// Adapts a kernel to CudaEntry::launch.
template <auto Kernel>
int launch(unsigned blocks, unsigned threads, void** arguments, void* stream) {
    return cudaLaunchKernel(Kernel, dim3(blocks), dim3(threads), arguments, 0,
                            static_cast<cudaStream_t>(stream));
}

} // namespace freshet::cuda

#define FRESHET_CUDA_ENTRY(name) {#name, freshet::cuda::launch<cuda_kernels::name>}
