// Ends one copy of a file's CPU kernels, and starts the next narrower one. See cpu_kernel.h.

#ifdef FRESHET_IN_COPY
FRESHET_END_COPY
#undef FRESHET_COPY
#endif

#if FRESHET_IN_COPY == 2
#undef FRESHET_IN_COPY
#define FRESHET_IN_COPY 1
#define FRESHET_COPY freshet_avx2
FRESHET_BEGIN_AVX2
#else
#undef FRESHET_IN_COPY
#define FRESHET_COPY freshet_plain
#endif
