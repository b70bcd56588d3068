// Starts a file of CPU kernels. A build for any x86-64 would leave most of each register idle, so
// there the file is compiled three times over, and one compiler call still does it all:
//
//     #include <freshet/cpu_kernel.h>
//     #ifdef FRESHET_HAS_WIDER_COPY
//     #include __FILE_NAME__
//     #include <freshet/cpu_next_copy.h>
//     #endif
//
// The innermost copy is for AVX-512, the next for AVX2, and the file itself is for any processor.
// FRESHET_COPY is the namespace of the one being compiled, and FRESHET_IN_COPY is defined in the
// inner two.

#include "freshet/cpu_support.h"

#if !defined(FRESHET_WIDER_COPIES)
#define FRESHET_COPY freshet_plain
#elif !defined(FRESHET_HAS_WIDER_COPY)
#define FRESHET_HAS_WIDER_COPY
#elif !defined(FRESHET_IN_COPY)
#define FRESHET_IN_COPY 1
#else
#undef FRESHET_HAS_WIDER_COPY
#undef FRESHET_IN_COPY
#undef FRESHET_COPY
#define FRESHET_IN_COPY 2
#define FRESHET_COPY freshet_avx512
FRESHET_BEGIN_AVX512
#endif
