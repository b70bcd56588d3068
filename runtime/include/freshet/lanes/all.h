// The vocabulary of kernels in SIMD lanes, for one instruction set. It is included once for each,
// with these macros:
//
//   FRESHET_COPY  the namespace that it goes in
//   FRESHET_X86   1 for SSE2, 2 for SSE4.1, 3 for AVX2 with FMA, 4 for AVX-512, and 5 with its byte
//                 permutes. Otherwise 0

#if FRESHET_X86 >= 4
#define FRESHET_REGISTER_BYTES 64
#elif FRESHET_X86 == 3
#define FRESHET_REGISTER_BYTES 32
#elif defined(FRESHET_REGISTERS)
#define FRESHET_REGISTER_BYTES 16
#else
#define FRESHET_REGISTER_BYTES 0
#endif

// Each needs those before it.
// clang-format off
#include "freshet/lanes/values.h"
#include "freshet/lanes/vectors.h"
#include "freshet/lanes/conversions.h"
#include "freshet/lanes/masks.h"
#include "freshet/lanes/quotients.h"
#include "freshet/lanes/functions.h"
#include "freshet/lanes/math/exponentials.h"
#include "freshet/lanes/math/logarithms.h"
#include "freshet/lanes/math/angles.h"
#include "freshet/lanes/math/scalars.h"
#include "freshet/lanes/shuffles.h"
#include "freshet/lanes/memory.h"
#include "freshet/lanes/fields.h"
#include "freshet/lanes/structs.h"
#include "freshet/lanes/gathers.h"
#include "freshet/lanes/transposes.h"
#include "freshet/lanes/runs.h"
#include "freshet/lanes/resizes.h"
#include "freshet/lanes/flat.h"
#include "freshet/lanes/collectives.h"
#include "freshet/library/cpu.h"
// clang-format on

#undef FRESHET_REGISTER_BYTES
#undef FRESHET_X86
#undef FRESHET_COPY
