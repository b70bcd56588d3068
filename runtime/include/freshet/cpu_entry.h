// How the runtime starts a CPU kernel: in the widest of its copies that the processor can run.
#pragma once

#include "freshet/entry.h"
#include "freshet/lanes/raw.h"

#include <utility>

// Windows does not align the stack for wider registers. Under -ffast-math, Clang would contract.
#if defined(FRESHET_REGISTERS) && defined(__x86_64__) && defined(__OPTIMIZE__) &&                  \
    !defined(__AVX2__) && !defined(_WIN32) && !(defined(__clang__) && defined(__FAST_MATH__)) &&   \
    !defined(FRESHET_ONE_INSTRUCTION_SET)
#define FRESHET_WIDER_COPIES
#endif

#define FRESHET_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define FRESHET_BEGIN_COPY(features)                                                               \
    FRESHET_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define FRESHET_END_COPY _Pragma("clang attribute pop")
#else
#define FRESHET_BEGIN_COPY(features)                                                               \
    _Pragma("GCC push_options") FRESHET_PRAGMA(GCC target(features))
#define FRESHET_END_COPY _Pragma("GCC pop_options")
#endif
#define FRESHET_BEGIN_AVX2 FRESHET_BEGIN_COPY("avx2,fma")
#define FRESHET_BEGIN_AVX512 FRESHET_BEGIN_COPY("avx512vl,avx512bw,avx512dq,avx512vbmi,fma")

namespace freshet::cpu {

template <auto Kernel, typename... Parameters>
void run_tasks(Index first, Index end, const Parameters... arguments) {
    for (Index task = first; task < end; ++task) Kernel(task, arguments...);
}

template <auto Kernel, typename... Parameters, std::size_t... Positions>
void unpack_and_run(Index first, Index end, void* const* arguments,
                    std::index_sequence<Positions...> /*positions*/) {
    run_tasks<Kernel>(first, end, unpack<Parameters>(arguments[Positions])...);
}

template <auto Kernel, typename... Parameters>
void run_as(void (* /*kernel*/)(Index, Parameters...), Index first, Index end,
            void* const* arguments) {
    unpack_and_run<Kernel, Parameters...>(first, end, arguments,
                                          std::index_sequence_for<Parameters...>());
}

/// Adapts a kernel to CpuEntry::run.
template <auto Kernel>
void run(Index first, Index end, void* const* arguments) {
    run_as<Kernel>(Kernel, first, end, arguments);
}

#ifdef FRESHET_WIDER_COPIES
template <auto Plain, auto WithAvx2, auto WithAvx512>
void run_widest(Index first, Index end, void* const* arguments) {
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi")) {
        run<WithAvx512>(first, end, arguments);
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        run<WithAvx2>(first, end, arguments);
    } else {
        run<Plain>(first, end, arguments);
    }
}
#endif

} // namespace freshet::cpu

#ifdef FRESHET_WIDER_COPIES
#define FRESHET_CPU_ENTRY(name)                                                                    \
    {#name, freshet::cpu::run_widest<freshet_plain::name, freshet_avx2::name, freshet_avx512::name>}
#else
#define FRESHET_CPU_ENTRY(name) {#name, freshet::cpu::run<freshet_plain::name>}
#endif
