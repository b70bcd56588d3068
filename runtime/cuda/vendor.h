// HIP's runtime is CUDA's under other names, so one back end is built for either.
#pragma once

#ifdef FRESHET_HIP
#include <hip/hip_runtime_api.h>
#define FRESHET_GPU(name) hip##name
#define FRESHET_GPU_NAMED(before, after) before##hip##after
#else
#include <cuda_runtime.h>
#define FRESHET_GPU(name) cuda##name
#define FRESHET_GPU_NAMED(before, after) before##cuda##after
#endif

// Each build has a namespace of its own, so that a program can link both.
#define FRESHET_VENDOR FRESHET_GPU(_vendor)
namespace freshet::FRESHET_VENDOR {

#ifdef FRESHET_HIP
constexpr const char* kind = "hip";
constexpr const char* title = "HIP";
// AMD promises nothing of lanes that wait for another group.
constexpr bool lets_groups_wait = false;
using Properties = hipDeviceProp_t;
using PointerAttributes = hipPointerAttribute_t;
inline bool is_device_memory(const PointerAttributes& /*known*/) { return true; }
#else
constexpr const char* kind = "cuda";
constexpr const char* title = "CUDA";
constexpr bool lets_groups_wait = true;
using Properties = cudaDeviceProp;
using PointerAttributes = cudaPointerAttributes;
inline bool is_device_memory(const PointerAttributes& attributes) {
    return attributes.type != cudaMemoryTypeUnregistered;
}
#endif

} // namespace freshet::FRESHET_VENDOR
