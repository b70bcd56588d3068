#include "host_array.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <random>

#include <sys/mman.h>

namespace benchmark {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

void* allocate_zeros(std::size_t bytes) {
    const std::size_t whole_pages = (bytes + huge_page - 1) / huge_page * huge_page;
    void* const memory = std::aligned_alloc(huge_page, whole_pages);
    if (!memory) throw std::bad_alloc();
    madvise(memory, whole_pages, MADV_HUGEPAGE);
    return std::memset(memory, 0, bytes);
}

HostArray random_array(unsigned seed) {
    HostArray array;
    std::mt19937 bits(seed);
    std::generate_n(array.data(), elements,
                    [&] { return static_cast<float>(bits() >> 8U) * 0x1p-24F; });
    return array;
}

} // namespace benchmark
