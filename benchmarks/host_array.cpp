#include "host_array.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace benchmark {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

std::shared_ptr<void> allocate_zeros(std::size_t bytes) {
    // Hand-tuned code works in whole vectors, and so goes a little past the end.
    constexpr std::size_t spare = 256;
    // A CPU confuses a load with an earlier store to the same place in another huge page.
    static std::size_t arrays = 0;
    const std::size_t stagger = ++arrays % 16 * 4352;
    const std::size_t used = stagger + bytes + spare;
    const std::size_t whole_pages = (used + huge_page - 1) / huge_page * huge_page;
    std::shared_ptr<void> memory(std::aligned_alloc(huge_page, whole_pages), std::free);
    if (!memory) throw std::bad_alloc();
    madvise(memory.get(), whole_pages, MADV_HUGEPAGE);
    return {memory, static_cast<char*>(std::memset(memory.get(), 0, used)) + stagger};
}

} // namespace benchmark
