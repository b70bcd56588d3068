// What kernels see: positions, barriers, shuffles, vectors and arithmetic.
#include "test_support.h"

#include <numeric>

namespace {

constexpr unsigned all_lanes = ~0U;

__device__ __forceinline__ unsigned thread_in_block() {
    return (((threadIdx.z * blockDim.y) + threadIdx.y) * blockDim.x) + threadIdx.x;
}

__device__ __forceinline__ unsigned thread_in_grid() {
    const unsigned block = (((blockIdx.z * gridDim.y) + blockIdx.y) * gridDim.x) + blockIdx.x;
    return (block * blockDim.x * blockDim.y * blockDim.z) + thread_in_block();
}

__global__ void __launch_bounds__(256) number(unsigned* __restrict__ out) {
    out[thread_in_grid()] = thread_in_grid();
}

__global__ void sum_blocks(unsigned* out) {
    __shared__ std::array<unsigned, 32> warp_sums;
    unsigned sum = thread_in_grid();
    for (unsigned step = 16; step > 0; step /= 2) sum += __shfl_down_sync(all_lanes, sum, step);
    if (thread_in_block() % 32 == 0) warp_sums.at(thread_in_block() / 32) = sum;
    __syncthreads();
    if (thread_in_block() == 0) {
        out[blockIdx.x] = std::accumulate(warp_sums.begin(), warp_sums.end(), 0U);
    }
}

__global__ void broadcast(unsigned* out, bool with_barrier) {
    __shared__ unsigned value;
    if (threadIdx.x == 0) value = blockIdx.x + 1;
    if (with_barrier) __syncthreads();
    out[thread_in_grid()] = value;
}

template <typename T>
__global__ void shuffle(T* out, T base, unsigned mask, unsigned delta, int width) {
    const T value = base + static_cast<T>(threadIdx.x);
    out[threadIdx.x] = __shfl_down_sync(mask, value, delta, width);
}

template <typename T>
__global__ void shuffle_up(T* out, T base, unsigned delta, int width) {
    out[threadIdx.x] = __shfl_up_sync(all_lanes, base + static_cast<T>(threadIdx.x), delta, width);
}

/// Lane -1 is a section's last, so this reverses each section.
template <typename T>
__global__ void mirror(T* out, T base, int width) {
    const int source = -1 - static_cast<int>(threadIdx.x);
    out[threadIdx.x] = __shfl_sync(all_lanes, base + static_cast<T>(threadIdx.x), source, width);
}

__global__ void shuffle_in_pairs(int* out) {
    const unsigned pair = 3U << (threadIdx.x / 2 * 2);
    out[threadIdx.x] = __shfl_down_sync(pair, static_cast<int>(threadIdx.x), 1);
}

__global__ void return_before_barrier() {
    if (blockIdx.x == 1 && threadIdx.x >= 40) return;
    __syncthreads();
}

__global__ void wait_apart() {
    if (threadIdx.x == 0) __syncthreads();
    if (threadIdx.x != 0) __syncthreads();
}

__global__ void skip_shuffle(bool with_barrier) {
    if (threadIdx.x != 5) __shfl_down_sync(all_lanes, 1, 1);
    if (with_barrier) __syncthreads();
}

__global__ void disagree_on_mask() { __shfl_down_sync(threadIdx.x == 0 ? 3U : 7U, 1, 1); }

__global__ void disagree_on_direction() {
    if (threadIdx.x == 0) __shfl_up_sync(all_lanes, 1, 1);
    if (threadIdx.x != 0) __shfl_down_sync(all_lanes, 1, 1);
}

bool fails_with(cudaError_t status, const char* text) {
    return status == cudaErrorLaunchFailure && text_of(status).find(text) != std::string::npos;
}

template <typename Two, typename Three, typename Four>
constexpr bool aligned(std::size_t two, std::size_t three, std::size_t four) {
    return alignof(Two) == two && alignof(Three) == three && alignof(Four) == four &&
           sizeof(Three) == 3 * three;
}

static_assert(aligned<char2, char3, char4>(2, 1, 4) && aligned<uchar2, uchar3, uchar4>(2, 1, 4));
static_assert(aligned<short2, short3, short4>(4, 2, 8));
static_assert(aligned<ushort2, ushort3, ushort4>(4, 2, 8));
static_assert(aligned<int2, int3, int4>(8, 4, 16) && aligned<uint2, uint3, uint4>(8, 4, 16));
static_assert(aligned<longlong2, longlong3, longlong4>(16, 8, 16));
static_assert(aligned<ulonglong2, ulonglong3, ulonglong4>(16, 8, 16));
static_assert(aligned<float2, float3, float4>(8, 4, 16));
static_assert(aligned<double2, double3, double4>(16, 8, 16));

} // namespace

TEST_CASE_FIXTURE(FreshDevice, "every thread runs at its own position") {
    std::vector<unsigned> expected(std::size_t{24} * 30);
    std::iota(expected.begin(), expected.end(), 0U);
    auto* const out = allocate<unsigned>(expected.size());
    REQUIRE(launch(number, dim3(2, 3, 4), dim3(5, 3, 2), out) == cudaSuccess);
    CHECK(download(out, expected.size()) == expected);
}

TEST_CASE_FIXTURE(FreshDevice, "shuffles and a barrier sum the largest blocks") {
    auto* const out = allocate<unsigned>(3);
    REQUIRE(launch(sum_blocks, 3, dim3(16, 64), out) == cudaSuccess);
    constexpr unsigned first = 1023 * 512;
    constexpr unsigned step = 1024 * 1024;
    CHECK(download(out, 3) == std::vector{first, first + step, first + (2 * step)});
}

TEST_CASE_FIXTURE(FreshDevice, "a missing barrier shows in the results") {
    auto* const out = allocate<unsigned>(4);
    const std::vector<unsigned> expected{1, 1, 2, 2};
    REQUIRE(launch(broadcast, 2, 2, out, true) == cudaSuccess);
    CHECK(download(out, 4) == expected);
    REQUIRE(launch(broadcast, 2, 2, out, false) == cudaSuccess);
    CHECK(download(out, 4) != expected);
}

TEST_CASE_TEMPLATE("a shuffle stays within its width", T, int, unsigned, long long,
                   unsigned long long, float, double) {
    cudaDeviceReset();
    const auto base = static_cast<T>(sizeof(T) == 8 ? 1LL << 40U : 100);
    T* const out = allocate<T>(64);
    for (const unsigned width : {1U, 8U, 32U}) {
        std::vector<T> down;
        std::vector<T> up;
        std::vector<T> mirrored;
        for (unsigned lane = 0; lane < 64; ++lane) {
            const auto value_from = [&](unsigned source) {
                return base + static_cast<T>(source / width == lane / width ? source : lane);
            };
            down.push_back(value_from(lane + 3));
            up.push_back(value_from(lane - 3));
            mirrored.push_back(value_from(lane ^ (width - 1)));
        }
        REQUIRE(launch(shuffle<T>, 1, 64, out, base, all_lanes, 3U, width) == cudaSuccess);
        CHECK(download(out, 64) == down);
        REQUIRE(launch(shuffle_up<T>, 1, 64, out, base, 3U, width) == cudaSuccess);
        CHECK(download(out, 64) == up);
        REQUIRE(launch(mirror<T>, 1, 64, out, base, width) == cudaSuccess);
        CHECK(download(out, 64) == mirrored);
    }
}

TEST_CASE_FIXTURE(FreshDevice, "a lane that takes no part in a shuffle supplies poison") {
    int* const out = allocate<int>(4);
    REQUIRE(launch(shuffle_in_pairs, 1, 4, out) == cudaSuccess);
    CHECK(download(out, 4) == std::vector{1, -1, 3, -1});
    REQUIRE(launch(shuffle<int>, 1, 4, out, 10, all_lanes, 2U, 32) == cudaSuccess);
    CHECK(download(out, 4) == std::vector{12, 13, -1, -1});
}

TEST_CASE_FIXTURE(FreshDevice, "threads that cannot meet fail the launch") {
    int* out = allocate<int>(32);
    SUBCASE("some return before a barrier") {
        CHECK(fails_with(launch(return_before_barrier, 2, 64),
                         "in block (1, 0, 0), only 40 of 64 threads reach the __syncthreads"));
    }
    SUBCASE("they wait at different barriers") {
        CHECK(fails_with(launch(wait_apart, 1, 2), "different calls of __syncthreads"));
    }
    SUBCASE("one returns before a shuffle") {
        CHECK(fails_with(launch(skip_shuffle, 1, 32, false), "waits in the __shfl_down_sync"));
    }
    SUBCASE("one goes past a shuffle to a barrier") {
        CHECK(fails_with(launch(skip_shuffle, 1, 32, true), "waits in the __shfl_down_sync"));
    }
    SUBCASE("their masks differ") {
        CHECK(fails_with(launch(disagree_on_mask, 1, 3), "with the same mask"));
    }
    SUBCASE("they shuffle in different directions") {
        CHECK(fails_with(launch(disagree_on_direction, 1, 2), "waits in the __shfl_up_sync"));
    }
    SUBCASE("a mask omits its caller") {
        CHECK(fails_with(launch(shuffle<int>, 1, 3, out, 0, 3U, 1U, 32), "omits its caller"));
    }
    SUBCASE("a width is not a power of two") {
        CHECK(fails_with(launch(shuffle<int>, 1, 32, out, 0, all_lanes, 1U, 12), "width"));
    }
    cudaDeviceReset();
    out = allocate<int>(2);
    REQUIRE(launch(shuffle_in_pairs, 1, 2, out) == cudaSuccess);
    CHECK(download(out, 1).front() == 1);
}

TEST_CASE("arithmetic has CUDA's overloads") {
    CHECK(make_char3(-1, 2, 3).x == -1);
    CHECK(make_ulonglong4(1, 2, 3, 1ULL << 63U).w == 1ULL << 63U);
    CHECK(min(-1, 1) == -1);
    CHECK(max(1U, 1U << 31U) == 1U << 31U);
    CHECK(max(1LL << 40U, 1LL) == 1LL << 40U);
    CHECK(abs(-(1LL << 40U)) == llabs(1LL << 40U));
    CHECK(min(NAN, 2.0F) == 2.0F);
    CHECK(rsqrtf(4.0F) == 0.5F);
    CHECK(isinf(rsqrt(0.0)));
    // The exact square is 1 + 2^-12 + 2^-26, whose last term a float drops.
    CHECK(__fmul_rn(1 + 0x1p-13F, 1 + 0x1p-13F) - 1 == 0x1p-12F);
    CHECK(__dmul_rn(1 + 0x1p-30, 1 + 0x1p-30) - 1 == 0x1p-29);
}

TEST_CASE("a float's bits can be read as an integer, and back") {
    CHECK(__float_as_uint(-1.5F) == 0xBFC00000U);
    CHECK(__float_as_uint(-0.0F) == 0x80000000U);
    CHECK(__uint_as_float(0x40200000U) == 2.5F);
    CHECK(__double_as_longlong(1.5) == 0x3FF8000000000000LL);
    CHECK(__double_as_longlong(-0.0) < 0);
    CHECK(__longlong_as_double(0x4004000000000000LL) == 2.5);
}
