// How the runtime starts a CPU kernel. A build for any x86-64 would leave most of each register
// idle, so it gets two more copies of each entry point, and takes the widest that the processor can
// run. An entry point is inlined into each copy, so one source file and one compiler call make them
// all.
#pragma once

#include "freshet/cpu_lanes.h"
#include "freshet/entry.h"

#include <utility>

// Windows does not align the stack for wider registers. Under -ffast-math, Clang would contract.
#if defined(FRESHET_REGISTERS) && defined(__x86_64__) && defined(__OPTIMIZE__) &&                  \
    !defined(__AVX2__) && !defined(_WIN32) && !(defined(__clang__) && defined(__FAST_MATH__)) &&   \
    !defined(FRESHET_ONE_INSTRUCTION_SET)
#define FRESHET_WIDER_COPIES
#endif

namespace freshet::cpu {

template <auto Kernel, typename Type = decltype(Kernel)>
struct Caller;

template <auto Kernel, typename... Parameters>
struct Caller<Kernel, void (*)(Index, Parameters...)> {
    FRESHET_INLINE static void call(Index task, void* const* arguments) {
        call(task, arguments, std::index_sequence_for<Parameters...>());
    }

    template <std::size_t... Positions>
    FRESHET_INLINE static void call(Index task, void* const* arguments,
                                    std::index_sequence<Positions...> /*positions*/) {
        Kernel(task, unpack<Parameters>(arguments[Positions])...);
    }
};

#ifdef FRESHET_WIDER_COPIES
template <auto Kernel>
[[gnu::target("avx2,fma")]] void run_with_avx2(Index task, void* const* arguments) {
    Caller<Kernel>::call(task, arguments);
}

template <auto Kernel>
[[gnu::target("avx512vl,avx512bw,avx512dq,fma")]] void run_with_avx512(Index task,
                                                                       void* const* arguments) {
    Caller<Kernel>::call(task, arguments);
}

/// Apart, or its variables would take up the stack under the other copies too.
template <auto Kernel>
[[gnu::noinline]] void run_on_any(Index task, void* const* arguments) {
    Caller<Kernel>::call(task, arguments);
}
#endif

/// Adapts a kernel to CpuEntry::run.
template <auto Kernel>
void run(Index task, void* const* arguments) {
#ifdef FRESHET_WIDER_COPIES
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq")) {
        run_with_avx512<Kernel>(task, arguments);
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        run_with_avx2<Kernel>(task, arguments);
    } else {
        run_on_any<Kernel>(task, arguments);
    }
#else
    Caller<Kernel>::call(task, arguments);
#endif
}

} // namespace freshet::cpu

#define FRESHET_CPU_ENTRY(name) {#name, freshet::cpu::run<name>}
