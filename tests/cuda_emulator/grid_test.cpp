// What blocks see of each other: their order, and atomics.
#include "test_support.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <set>

namespace {

constexpr unsigned blocks = 24;
using Order = std::vector<unsigned>;

__global__ void sign_in(unsigned* tickets, unsigned* arrivals) {
    const unsigned block = (((blockIdx.z * gridDim.y) + blockIdx.y) * gridDim.x) + blockIdx.x;
    arrivals[atomicAdd(tickets, 1U)] = block;
}

/// Each block waits for the total of those with earlier tickets, and adds its warp's to it.
__global__ void chain_totals(unsigned* tickets, unsigned* totals) {
    unsigned ticket = threadIdx.x == 0 ? atomicAdd(tickets, 1U) : 0;
    ticket = __shfl_sync(~0U, ticket, 0);
    unsigned sum = ticket + 1;
    for (unsigned step = 1; step < 32; step *= 2) {
        const unsigned before = __shfl_up_sync(~0U, sum, step);
        if (threadIdx.x >= step) sum += before;
    }
    if (threadIdx.x != 31) return;
    volatile unsigned* const published = totals;
    while (ticket > 0 && published[ticket - 1] == 0) __threadfence();
    published[ticket] = sum + (ticket > 0 ? published[ticket - 1] : 0);
}

unsigned* zeros(std::size_t count) {
    auto* const memory = allocate<unsigned>(count);
    REQUIRE(cudaMemset(memory, 0, count * sizeof(unsigned)) == cudaSuccess);
    return memory;
}

Order order_of_a_launch() {
    unsigned* const arrivals = zeros(blocks);
    REQUIRE(launch(sign_in, dim3(2, 3, 4), 1, zeros(1), arrivals) == cudaSuccess);
    return download(arrivals, blocks);
}

struct Orders : FreshDevice {
    Order ascending = Order(blocks);
    Order descending = Order(blocks);

    Orders() {
        std::iota(ascending.begin(), ascending.end(), 0U);
        std::iota(descending.rbegin(), descending.rend(), 0U);
        fix("");
    }
    ~Orders() { fix(""); }

    static void fix(const char* order) { setenv("FRESHET_BLOCK_ORDER", order, 1); }
};

/// Whether `atomic` returns `old` and leaves `result`.
template <typename T>
bool gives(T (*atomic)(T*, T), T old, T operand, T result) {
    T word = old;
    return atomic(&word, operand) == old && word == result;
}

} // namespace

TEST_CASE_FIXTURE(Orders, "launches take turns at the orders of blocks") {
    std::multiset<Order> seen;
    for (int turn = 0; turn < 6; ++turn) {
        const Order order = order_of_a_launch();
        CHECK(std::is_permutation(order.begin(), order.end(), ascending.begin()));
        seen.insert(order);
    }
    CHECK(seen.count(ascending) == 2);
    CHECK(seen.count(descending) == 2);
    CHECK(std::set(seen.begin(), seen.end()).size() == 4);
}

TEST_CASE_FIXTURE(Orders, "the environment fixes the order of blocks") {
    fix("7");
    const Order shuffled = order_of_a_launch();
    CHECK(shuffled != ascending);
    CHECK(shuffled != descending);
    for (const auto& [name, order] :
         {std::pair("ascending", ascending), {"descending", descending}, {"7", shuffled}}) {
        fix(name);
        for (int turn = 0; turn < 3; ++turn) CHECK(order_of_a_launch() == order);
    }
    fix("8");
    CHECK(order_of_a_launch() != shuffled);
}

TEST_CASE_FIXTURE(Orders, "an unknown order of blocks fails the launch") {
    fix("7up");
    const cudaError_t status = launch(sign_in, 1, 1, zeros(1), zeros(1));
    CHECK(status == cudaErrorInvalidValue);
    CHECK(text_of(status).find("FRESHET_BLOCK_ORDER is '7up'") != std::string::npos);
}

TEST_CASE_FIXTURE(Orders, "a block can wait for one with an earlier ticket, in any order") {
    for (int turn = 0; turn < 3; ++turn) {
        unsigned* const totals = zeros(4);
        REQUIRE(launch(chain_totals, 4, 32, zeros(1), totals) == cudaSuccess);
        CHECK(download(totals, 4) == std::vector<unsigned>{32, 96, 192, 320});
    }
}

TEST_CASE_TEMPLATE("atomics combine, and return the old value", T, int, unsigned, long long,
                   unsigned long long) {
    constexpr T unit = T{1} << (8 * sizeof(T) - 8);
    CHECK(gives<T>(atomicAnd, 12 * unit, 10 * unit, 8 * unit));
    CHECK(gives<T>(atomicOr, 12 * unit, 10 * unit, 14 * unit));
    CHECK(gives<T>(atomicXor, 12 * unit, 10 * unit, 6 * unit));
    const auto ones = static_cast<T>(-1);
    const T least = std::is_signed_v<T> ? ones : unit;
    const T most = std::is_signed_v<T> ? unit : ones;
    CHECK(gives<T>(atomicMin, least, most, least));
    CHECK(gives<T>(atomicMin, most, least, least));
    CHECK(gives<T>(atomicMax, least, most, most));
    CHECK(gives<T>(atomicMax, most, least, most));
}

TEST_CASE("atomics add floats, and integers with wrapping") {
    CHECK(gives<int>(atomicAdd, INT_MAX, 2, INT_MIN + 1));
    CHECK(gives<unsigned>(atomicAdd, UINT_MAX, 2, 1));
    CHECK(gives<unsigned long long>(atomicAdd, UINT_MAX, 1, 1ULL << 32U));
    CHECK(gives<float>(atomicAdd, 1.5F, 2, 3.5F));
    CHECK(gives<double>(atomicAdd, 1, 0x1p-40, 1 + 0x1p-40));
}
