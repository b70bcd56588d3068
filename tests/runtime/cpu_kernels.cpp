#include "kernels.h"

#include "freshet/cpu_kernel.h"

namespace freshet::test {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define FUNCTIONS(...) __VA_ARGS__
#define KERNELS(...) __VA_ARGS__
#define FUNCTION [[maybe_unused]]
#define GLOBAL
#define MAP(name, ...) void name(Index task, __VA_ARGS__, Index count, Index span)
#define EACH_ELEMENT(i) for (Index i = task * span; i < (task + 1) * span && i < count; ++i)
#define GENERAL_MAP MAP
#define EACH_IN_BOX EACH_ELEMENT
#define REDUCTION(name, ...)                                                                       \
    void name(Index task, __VA_ARGS__, int* partials, Index length, Index span)
#define EACH_PART(part) const Index part = task;
// NOLINTEND(bugprone-macro-parentheses)

namespace entry {
#include "kernels.inc"
} // namespace entry

} // namespace

const CpuEntry* cpu_entries() {
    static constexpr std::array<CpuEntry, 6> table{{
        {"weigh", cpu::run<entry::weigh>},
        {"weigh_general", cpu::run<entry::weigh_general>},
        {"add_reversed", cpu::run<entry::add_reversed>},
        {"fold", cpu::run<entry::fold>},
        {"fold_general", cpu::run<entry::fold_general>},
        {},
    }};
    return table.data();
}

} // namespace freshet::test
