#include "kernels.h"

#include "freshet/cuda_kernel.h"

namespace freshet::test {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define FUNCTIONS(...) __VA_ARGS__
#define KERNELS(...) __VA_ARGS__
#define FUNCTION __device__
#define GLOBAL
#define KERNEL(name, ...) __global__ void name(__VA_ARGS__, Index parts)
#define ID thread_number()
// NOLINTEND(bugprone-macro-parentheses)

__device__ Index thread_number() { return (Index{blockIdx.x} * blockDim.x) + threadIdx.x; }

namespace entry {
#include "kernels.inc"
} // namespace entry

} // namespace

const CudaEntry* cuda_entries() {
    static constexpr std::array<CudaEntry, 5> table{{
        {"weigh_dense", cuda::launch<entry::weigh_dense>},
        {"weigh_general", cuda::launch<entry::weigh_general>},
        {"add_reversed", cuda::launch<entry::add_reversed>},
        {"fold", cuda::launch<entry::fold>},
        {},
    }};
    return table.data();
}

} // namespace freshet::test
