#include "core/host_memory.h"

#include "core/failure.h"

#include <memory>
#include <new>

#if defined(__linux__) && !defined(FRESHET_PORTABLE)
#include <sys/mman.h>
#define FRESHET_HUGE_PAGES
#endif

namespace freshet {
namespace {

constexpr std::align_val_t alignment{256};

/// Huge pages make the first touch of a large stream several times cheaper, and every sweep faster.
void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef FRESHET_HUGE_PAGES
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    if (std::align(huge_page, huge_page, memory, bytes)) {
        madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
#endif
}

} // namespace

void* allocate_on_host(std::size_t bytes) {
    void* memory = ::operator new(bytes, alignment, std::nothrow);
    if (!memory) throw Failure("out of memory");
    ask_for_huge_pages(memory, bytes);
    return memory;
}

void release_on_host(void* memory) noexcept { ::operator delete(memory, alignment); }

} // namespace freshet
