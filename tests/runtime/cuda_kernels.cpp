#include "kernels.h"

#include "freshet/cuda_kernel.h"

namespace freshet::test {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define FUNCTIONS(...) __VA_ARGS__
#define KERNELS(...) __VA_ARGS__
#define FUNCTION __device__
#define GLOBAL
#define MAP(name, ...) __global__ void name(__VA_ARGS__, Index count)
#define EACH_ELEMENT(i) if (const Index i = thread_number(); i < count)
#define GENERAL_MAP(name, ...) __global__ void name(__VA_ARGS__, int across, int down, int columns)
#define EACH_IN_BOX(i)                                                                             \
    if (const Index i = element_in_grid(box->size, thread_number(), across, down, columns); i >= 0)
#define REDUCTION(name, ...)                                                                       \
    __global__ void name(__VA_ARGS__, int* partials, Index length, Index span, Index parts,        \
                         Index team)
#define EACH_PART(part)                                                                            \
    if (const Index part = thread_number() / team; part < parts && threadIdx.x % team == team - 1)
// NOLINTEND(bugprone-macro-parentheses)

__device__ Index thread_number() { return (Index{blockIdx.x} * blockDim.x) + threadIdx.x; }

namespace entry {
#include "kernels.inc"
} // namespace entry

} // namespace

const CudaEntry* cuda_entries() {
    static constexpr std::array<CudaEntry, 6> table{{
        {"weigh", cuda::launch<entry::weigh>},
        {"weigh_general", cuda::launch<entry::weigh_general>},
        {"add_reversed", cuda::launch<entry::add_reversed>},
        {"fold", cuda::launch<entry::fold>},
        {"fold_general", cuda::launch<entry::fold_general>},
        {},
    }};
    return table.data();
}

} // namespace freshet::test
