// Support for the table at the end of a generated CUDA file. Its kernels need none.
#pragma once

#include "freshet/entry.h"

#include <cuda_runtime.h>

namespace freshet::cuda {

/// Adapts a kernel to CudaEntry::launch.
template <auto Kernel>
int launch(unsigned blocks, unsigned threads, void** arguments, void* stream) {
    return cudaLaunchKernel(Kernel, dim3(blocks), dim3(threads), arguments, 0,
                            static_cast<cudaStream_t>(stream));
}

} // namespace freshet::cuda
