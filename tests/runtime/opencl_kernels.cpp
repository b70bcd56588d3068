#include "kernels.h"

namespace freshet::test {
namespace {

constexpr const char* prelude = R"(
typedef long Index;
typedef struct { Index x, y, z, w; } Point;
typedef struct { Point extent, stride; Index offset; } Layout;
typedef struct { Point origin, size, extent; } Box;
#define FUNCTION static
#define GLOBAL __global
#define ID ((Index)get_global_id(0))
)";

// OpenCL C 1.2 has no variadic macros, so the C++ preprocessor spells out each signature.
#define SPELL(...) #__VA_ARGS__
#define EXPAND_AND_SPELL(...) SPELL(__VA_ARGS__)
#define KERNELS(...) EXPAND_AND_SPELL(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated
#define FUNCTIONS(...) #__VA_ARGS__
#define MAP(name, ...) __kernel void name(__VA_ARGS__, Index count)
#define EACH_ELEMENT(i) for (Index i = ID; i < count; i = count)
#define GENERAL_MAP(name, ...) __kernel void name(__VA_ARGS__, int across, int down, int columns)
#define EACH_IN_BOX(i)                                                                             \
    for (Index i = element_in_grid(box->size, ID, across, down, columns); i >= 0; i = -1)
#define REDUCTION(name, ...)                                                                       \
    __kernel void name(__VA_ARGS__, GLOBAL int* partials, Index length, Index span, Index parts,   \
                       Index team)
#define EACH_PART(part)                                                                            \
    Index part = ID / team;                                                                        \
    if (part < parts && get_local_id(0) % team == team - 1)

constexpr const char* functions_and_gpu_schedule =
#include "kernels.inc"
    ;

#undef FUNCTIONS
#undef MAP
#undef EACH_ELEMENT
#undef GENERAL_MAP
#undef EACH_IN_BOX
#undef REDUCTION
#undef EACH_PART

#define FUNCTIONS(...)
#define MAP(name, ...) __kernel void name##_cpu(__VA_ARGS__, Index count, Index span)
#define EACH_ELEMENT(i) for (Index i = ID * span; i < (ID + 1) * span && i < count; ++i)
#define GENERAL_MAP MAP
#define EACH_IN_BOX EACH_ELEMENT
#define REDUCTION(name, ...)                                                                       \
    __kernel void name##_cpu(__VA_ARGS__, GLOBAL int* partials, Index length, Index span)
#define EACH_PART(part) Index part = ID;
// NOLINTEND(bugprone-macro-parentheses)

constexpr const char* cpu_schedule =
#include "kernels.inc" // NOLINT(readability-duplicate-include): once per schedule
    ;

} // namespace

const char* const* opencl_source() {
    static constexpr std::array<const char*, 4> pieces{prelude, functions_and_gpu_schedule,
                                                       cpu_schedule, nullptr};
    return pieces.data();
}

} // namespace freshet::test
