#include "kernels.h"

namespace freshet::test {
namespace {

constexpr const char* prelude = R"(
#endif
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
#define KERNEL(name, ...) __kernel void name(__VA_ARGS__, Index parts)
// NOLINTEND(bugprone-macro-parentheses)

constexpr const char* kernels =
#include "kernels.inc"
    ;

} // namespace

const char* const* opencl_source() {
    static constexpr std::array<const char*, 4> pieces{prelude, kernels, "\n#if 0\n", nullptr};
    return pieces.data();
}

} // namespace freshet::test
