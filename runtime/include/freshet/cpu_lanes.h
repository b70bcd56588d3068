// What CPU kernels do with several elements at once, in the widest registers that the target has.
// It uses compilers' built-ins, because <immintrin.h> takes longer to compile than most kernels.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#if defined(__GNUC__) && !defined(FRESHET_PORTABLE)
#define FRESHET_INLINE inline __attribute__((always_inline))
#define FRESHET_UNROLL _Pragma("GCC unroll 16")
#else
#define FRESHET_INLINE inline
#define FRESHET_UNROLL
#endif

// Both stand before a loop whose iterations are independent. OpenMP would keep a loop's own structs
// in memory.
#if defined(FRESHET_PORTABLE) || defined(__clang__) || !defined(__GNUC__)
#define FRESHET_SIMD_STRUCTS
#else
#define FRESHET_SIMD_STRUCTS _Pragma("GCC ivdep")
#endif
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__) && !defined(FRESHET_PORTABLE)
#define FRESHET_SIMD _Pragma("omp simd")
#else
#define FRESHET_SIMD FRESHET_SIMD_STRUCTS
#endif

#if !defined(FRESHET_PORTABLE) && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12))
#define FRESHET_REGISTERS
#ifdef __SSE2__
#define FRESHET_STREAMING_STORES
#endif
#endif

namespace freshet::cpu {

template <typename Bits, typename T>
FRESHET_INLINE Bits bits_of(T value) {
    Bits bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

#ifdef FRESHET_REGISTERS
#if defined(__AVX512F__)
constexpr std::size_t register_bytes = 64;
constexpr int not_equal = 4; ///< as its comparisons number it
#elif defined(__AVX__)
constexpr std::size_t register_bytes = 32;
#else
constexpr std::size_t register_bytes = 16;
#endif

/// g++ does a memcpy in small pieces, and a whole register loaded from those has to wait for them.
template <typename T>
struct Register {
    static constexpr std::size_t lanes = register_bytes / sizeof(T);
    using Value [[gnu::vector_size(register_bytes)]] = T;
    struct [[gnu::packed, gnu::may_alias]] Anywhere {
        Value value;
    };

    FRESHET_INLINE static Value load(const void* from) {
        return static_cast<const Anywhere*>(from)->value;
    }
    FRESHET_INLINE static void store(void* to, Value value) {
        static_cast<Anywhere*>(to)->value = value;
    }
};
#endif

#ifdef FRESHET_STREAMING_STORES
FRESHET_INLINE void store_past_cache(void* to, Register<float>::Value value) {
#if defined(__clang__)
    __builtin_nontemporal_store(value, static_cast<Register<float>::Value*>(to));
#elif defined(__AVX512F__)
    __builtin_ia32_movntps512(static_cast<float*>(to), value);
#elif defined(__AVX__)
    __builtin_ia32_movntps256(static_cast<float*>(to), value);
#else
    __builtin_ia32_movntps(static_cast<float*>(to), value);
#endif
}
#endif

/// A streaming store is of whole, aligned cache lines, and does not read them first.
template <typename T, std::size_t Lanes>
FRESHET_INLINE void store_lanes(T* to, const T (&lanes)[Lanes], [[maybe_unused]] bool streaming) {
#ifdef FRESHET_STREAMING_STORES
    // A caller's own array may start anywhere.
    streaming = streaming && reinterpret_cast<std::size_t>(to) % 64 == 0;
    FRESHET_UNROLL
    for (std::size_t at = 0; at < sizeof lanes; at += register_bytes) {
        const auto value = Register<float>::load(reinterpret_cast<const char*>(lanes) + at);
        void* const place = reinterpret_cast<char*>(to) + at;
        streaming ? store_past_cache(place, value) : Register<float>::store(place, value);
    }
#else
    for (std::size_t lane = 0; lane < Lanes; ++lane) to[lane] = lanes[lane];
#endif
}

/// Starts to bring memory into the cache.
FRESHET_INLINE void fetch_lanes([[maybe_unused]] const void* from, [[maybe_unused]] int bytes) {
#ifdef FRESHET_REGISTERS
    for (int at = 0; at < bytes; at += 64)
        __builtin_prefetch(static_cast<const char*>(from) + at, 0, 2);
#endif
}

/// Orders this thread's streaming stores before whatever it does next.
FRESHET_INLINE void finish_stores() {
#ifdef FRESHET_STREAMING_STORES
    __builtin_ia32_sfence();
#endif
}

/// Whether any lane of a mask is active.
template <std::size_t Lanes>
FRESHET_INLINE bool any_lane(const int (&mask)[Lanes]) {
#ifdef FRESHET_REGISTERS
    using Words = Register<int>;
    Words::Value any = Words::load(mask);
    FRESHET_UNROLL
    for (std::size_t at = Words::lanes; at < Lanes; at += Words::lanes)
        any |= Words::load(mask + at);
#if defined(__AVX512F__)
    return __builtin_ia32_cmpd512_mask(any, Words::Value{}, not_equal, 0xffff) != 0;
#elif defined(__AVX__)
    const auto bits = reinterpret_cast<Register<long long>::Value>(any);
    return __builtin_ia32_ptestz256(bits, bits) == 0;
#else
    const auto halves = reinterpret_cast<Register<long long>::Value>(any);
    return (halves[0] | halves[1]) != 0;
#endif
#else
    int any = 0;
    for (const int lane : mask) any |= lane;
    return any != 0;
#endif
}

/// Sixteen running sums, which are grouped in the same way whatever the width of a register.
template <typename T>
class Prefixes {
public:
    FRESHET_INLINE explicit Prefixes(const T* lanes) {
        FRESHET_UNROLL
        for (std::size_t at = 0; at < parts; ++at) sums_[at] = summed(load(lanes + (at * width)));
        FRESHET_UNROLL
        for (std::size_t gap = 1; gap < parts; gap *= 2) {
            FRESHET_UNROLL
            for (std::size_t at = 0; at < parts; ++at) {
                if ((at & gap) != 0) sums_[at] += last_of(sums_[(at / gap * gap) - 1]);
            }
        }
    }

    /// Stores each sum after `carry`, and gives the last. An exclusive one leaves its own lane out.
    template <bool IsExclusive>
    FRESHET_INLINE T store_after(T carry, T* lanes) const {
        const auto before = static_cast<Number>(carry);
        FRESHET_UNROLL
        for (std::size_t at = 0; at < parts; ++at) {
            const Part earlier = at == 0 ? -Part{} : sums_[at - 1];
            store(lanes + (at * width),
                  before + (IsExclusive ? shifted(earlier, sums_[at], each_lane) : sums_[at]));
        }
        return static_cast<T>(before + last_of(sums_[parts - 1]));
    }

private:
    // Unsigned, because a partial sum may overflow where no running sum does.
    using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                               std::common_type<T>>::type;
#ifdef FRESHET_REGISTERS
    using Part = typename Register<Number>::Value;
    static constexpr std::size_t width = Register<Number>::lanes;
    static constexpr auto each_lane = std::make_index_sequence<width>();

    FRESHET_INLINE static Part load(const T* from) { return Register<Number>::load(from); }
    FRESHET_INLINE static void store(T* to, Part part) { Register<Number>::store(to, part); }
    FRESHET_INLINE static Number last_of(Part part) { return part[width - 1]; }

    template <std::size_t... Lane>
    FRESHET_INLINE static Part shifted(Part earlier, Part own,
                                       std::index_sequence<Lane...> /*all*/) {
        return __builtin_shufflevector(earlier, own, (Lane + width - 1)...);
    }

    /// Adding -0 changes no real, not even -0.
    template <std::size_t Gap, std::size_t... Lane>
    FRESHET_INLINE static Part lower_halves(Part sums, std::index_sequence<Lane...> /*all*/) {
        return __builtin_shufflevector(
            sums, -Part{}, ((Lane & Gap) != 0 ? (Lane / Gap * Gap) - 1 : width + Lane)...);
    }

    template <std::size_t Gap = 1>
    FRESHET_INLINE static Part summed(Part sums) {
        if constexpr (Gap < width) {
            return summed<2 * Gap>(sums + lower_halves<Gap>(sums, each_lane));
        } else {
            return sums;
        }
    }
#else
    using Part = Number;
    static constexpr std::size_t width = 1;
    static constexpr int each_lane = 0;

    static Part load(const T* from) { return static_cast<Part>(*from); }
    static void store(T* to, Part part) { *to = static_cast<T>(part); }
    static Number last_of(Part part) { return part; }
    static Part shifted(Part earlier, Part /*own*/, int /*all*/) { return earlier; }
    static Part summed(Part sums) { return sums; }
#endif
    static constexpr std::size_t parts = 16 / width;

    Part sums_[parts];
};

/// Replaces sixteen values by their running sums after `carry`, and gives the total.
template <typename T>
FRESHET_INLINE T prefix_sums(T* lanes, T carry, bool is_exclusive) {
    const Prefixes<T> sums(lanes);
    return is_exclusive ? sums.template store_after<true>(carry, lanes)
                        : sums.template store_after<false>(carry, lanes);
}

/// For each mask of eight lanes, the numbers of those that it keeps, in four bits each.
struct KeptLanes {
    constexpr KeptLanes() {
        for (unsigned mask = 0; mask < 256; ++mask) {
            for (unsigned lane = 8; lane-- > 0;) {
                if ((mask >> lane & 1U) != 0) of[mask] = of[mask] << 4U | lane;
            }
        }
    }
    unsigned of[256]{};
};

/// Moves the values whose `keeps` are 1 to the front, without a branch, and gives their number.
template <typename T>
FRESHET_INLINE int pack_words(T* values, const int* keeps, int count) {
    static_assert(sizeof(T) == sizeof(int));
    int packed = 0;
    int at = 0;
#if defined(FRESHET_REGISTERS) && defined(__AVX512F__)
    using Words = Register<int>;
    for (; at + 16 <= count; at += 16) {
        const unsigned short kept =
            __builtin_ia32_cmpd512_mask(Words::load(keeps + at), Words::Value{}, not_equal, 0xffff);
        const Words::Value all = Words::load(values + at);
        // Compressing straight to memory is far slower on some CPUs.
        Words::store(values + packed, __builtin_ia32_compresssi512_mask(all, all, kept));
        packed += __builtin_popcount(kept);
    }
#elif defined(FRESHET_REGISTERS) && defined(__AVX2__)
    using Words = Register<int>;
    static constexpr KeptLanes kept_lanes;
    for (; at + 8 <= count; at += 8) {
        const auto signs = reinterpret_cast<Register<float>::Value>(Words::load(keeps + at) != 0);
        const int kept = __builtin_ia32_movmskps256(signs);
        const Words::Value order =
            static_cast<int>(kept_lanes.of[kept]) >> Words::Value{0, 4, 8, 12, 16, 20, 24, 28};
        Words::store(values + packed, __builtin_ia32_permvarsi256(Words::load(values + at), order));
        packed += __builtin_popcount(kept);
    }
#endif
    for (; at < count; ++at) {
        values[packed] = values[at];
        packed += keeps[at];
    }
    return packed;
}

} // namespace freshet::cpu
