#include "kernels.h"

#include "freshet/cpu_kernel.h"

namespace freshet::test {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define FUNCTIONS(...) __VA_ARGS__
#define KERNELS(...) __VA_ARGS__
#define FUNCTION [[maybe_unused]]
#define GLOBAL
#define KERNEL(name, ...) void name(Index task, __VA_ARGS__, Index parts)
#define ID task
// NOLINTEND(bugprone-macro-parentheses)

namespace entry {
#include "kernels.inc"
} // namespace entry

} // namespace

const CpuEntry* cpu_entries() {
    static constexpr std::array<CpuEntry, 5> table{{
        {"weigh_dense", cpu::run<entry::weigh_dense>},
        {"weigh_general", cpu::run<entry::weigh_general>},
        {"add_reversed", cpu::run<entry::add_reversed>},
        {"fold", cpu::run<entry::fold>},
        {},
    }};
    return table.data();
}

} // namespace freshet::test
