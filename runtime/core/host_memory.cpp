#include "core/host_memory.h"

#include "core/failure.h"

#include <atomic>
#include <cstring>
#include <memory>
#include <new>

#if defined(__linux__) && !defined(FRESHET_PORTABLE)
#include <sys/mman.h>
#define FRESHET_HUGE_PAGES
#endif

namespace freshet {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t stagger = 17 * alignment;
constexpr std::size_t least_staggered = std::size_t{1} << 20U;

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
    // A CPU confuses a load with an earlier store to the same place in another huge page, which
    // nearly halves a stencil's speed. So large streams start at different places.
    static std::atomic<std::size_t> large_count{0};
    const std::size_t steps = bytes >= least_staggered ? ++large_count % 16 : 0;
    const std::size_t skipped = alignment + (steps * stagger);
    auto* const whole = static_cast<std::byte*>(
        ::operator new(skipped + bytes, std::align_val_t{alignment}, std::nothrow));
    if (!whole) throw Failure("out of memory");
    ask_for_huge_pages(whole, skipped + bytes);
    std::memcpy(whole + skipped - sizeof whole, &whole, sizeof whole);
    return whole + skipped;
}

void release_on_host(void* memory) noexcept {
    void* whole = nullptr;
    std::memcpy(&whole, static_cast<std::byte*>(memory) - sizeof whole, sizeof whole);
    ::operator delete(whole, std::align_val_t{alignment});
}

} // namespace freshet
