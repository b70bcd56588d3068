// Loads and stores of elements that are evenly spaced. Each takes the number of lanes that hold an
// element, and touches no memory for the others, which load as zero.

namespace freshet::cpu::FRESHET_COPY {

/// The memory may have another type, and need not be aligned.
template <typename T>
FRESHET_INLINE T load_one(const T* from) {
    const void* const bytes = from;
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// For a bool in a struct.
FRESHET_INLINE const unsigned char* as_byte(const bool* field) {
    return reinterpret_cast<const unsigned char*>(field);
}
FRESHET_INLINE unsigned char* as_byte(bool* field) {
    return reinterpret_cast<unsigned char*>(field);
}

#if FRESHET_X86 >= 4
#ifdef __clang__
template <int Bytes>
using MaskedMemory = Raw<char, Bytes>;
#else
template <int Bytes>
using MaskedMemory = char;
#endif

FRESHET_INLINE unsigned long long first_bytes(int count) {
    return count >= 64 ? ~0ULL : (1ULL << (count > 0 ? count : 0)) - 1;
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> load_some(const T* from, int count) {
    constexpr int bytes = N * sizeof(T);
    const auto* const memory = reinterpret_cast<const MaskedMemory<bytes>*>(from);
    const unsigned long long mask = first_bytes(count * int{sizeof(T)});
    const Raw<char, bytes> zeros{};
    if constexpr (bytes == 64) {
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_loaddquqi512_mask(memory, zeros, mask)));
    } else if constexpr (bytes == 32) {
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_loaddquqi256_mask(memory, zeros, mask)));
    } else {
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_loaddquqi128_mask(memory, zeros, mask)));
    }
}

template <typename T, int N>
FRESHET_INLINE void store_some(T* to, const Simd<T, N>& values, int count) {
    constexpr int bytes = N * sizeof(T);
    auto* const memory = reinterpret_cast<MaskedMemory<bytes>*>(to);
    const unsigned long long mask = first_bytes(count * int{sizeof(T)});
    const auto raw = Raw<char, bytes>(values.raw);
    if constexpr (bytes == 64) {
        __builtin_ia32_storedquqi512_mask(memory, raw, mask);
    } else if constexpr (bytes == 32) {
        __builtin_ia32_storedquqi256_mask(memory, raw, mask);
    } else {
        __builtin_ia32_storedquqi128_mask(memory, raw, mask);
    }
}
#else
template <typename T, int N>
FRESHET_APART Simd<T, N> load_each(const T* from, int count) {
    Simd<T, N> values = T{};
    FRESHET_UNROLL
    for (int lane = 0; lane < N; ++lane) {
        if (lane < count) values[lane] = from[lane];
    }
    return values;
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> load_some(const T* from, int count) {
#if FRESHET_X86 == 3
    // AVX2 masks only words of 32 bits.
    if constexpr (sizeof(T) >= 4 && N * sizeof(T) == 32) {
        const Raw<int, 8> mask = lane_numbers<int, 8>().raw < count * (8 / N);
        const auto* const memory = reinterpret_cast<const Raw<int, 8>*>(from);
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_maskloadd256(memory, mask)));
    }
#endif
    return load_each<T, N>(from, count);
}

/// In pieces of a half, a quarter and so on. AVX2's masked store is slow on AMD's processors.
template <typename T, int N>
FRESHET_APART void store_some(T* to, Simd<T, N> values, int count) {
    int stored = 0;
    FRESHET_UNROLL
    for (int piece = N; piece > 0; piece /= 2) {
        if (stored + piece > count || stored == N) continue;
        std::memcpy(to + stored, &values[stored], piece * sizeof(T));
        stored += piece;
    }
}
#endif

template <typename T, int N>
FRESHET_INLINE Simd<T, N> load_all(const T* from) {
    if constexpr (is_one_register<T, N>) {
        return of_raw<T, N>(reinterpret_cast<const Anywhere<T, N>*>(from)->raw);
    } else {
        return joined(load_all<T, N / 2>(from), load_all<T, N / 2>(from + (N / 2)));
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> load_first(const T* from, int count) {
    if constexpr (is_one_register<T, N>) {
        return load_some<T, N>(from, count);
    } else {
        return joined(load_first<T, N / 2>(from, count),
                      load_first<T, N / 2>(from + (N / 2), count - (N / 2)));
    }
}

/// How a block is stored.
enum class Stored : std::uint8_t { whole, in_part, past_cache };

template <Stored How, typename T, int N>
FRESHET_INLINE void store_as(T* to, const Simd<T, N>& values, int count) {
    if constexpr (!is_one_register<T, N>) {
        store_as<How>(to, values.low, count);
        store_as<How>(to + (N / 2), values.high, count - (N / 2));
    } else if constexpr (How == Stored::in_part) {
        store_some(to, values, count);
#if FRESHET_X86 >= 1
    } else if constexpr (How == Stored::past_cache && sizeof values >= 16) {
        const auto raw = Raw<float, sizeof values / 4>(values.raw);
#ifdef __clang__
        __builtin_nontemporal_store(raw, reinterpret_cast<Raw<float, sizeof values / 4>*>(to));
#else
        auto* const memory = reinterpret_cast<float*>(to);
        if constexpr (sizeof values == 16) __builtin_ia32_movntps(memory, raw);
#if FRESHET_X86 >= 3
        if constexpr (sizeof values == 32) __builtin_ia32_movntps256(memory, raw);
#endif
#if FRESHET_X86 >= 4
        if constexpr (sizeof values == 64) __builtin_ia32_movntps512(memory, raw);
#endif
#endif
#endif
    } else {
        reinterpret_cast<Anywhere<T, N>*>(to)->raw = values.raw;
    }
}

template <bool IsWhole, typename T, int N, int... Which>
FRESHET_INLINE Simd<Vector<T, sizeof...(Which)>, N> load_vectors(const T* from, int count,
                                                                 Numbers<Which...> components) {
    constexpr int width = sizeof...(Which);
    if constexpr (shuffles_at_once<T, N>) {
        const Simd<T, N> registers[]{
            (IsWhole ? load_all<T, N>(from + (Which * N))
                     : load_some<T, N>(from + (Which * N), (count * width) - (Which * N)))...};
        if constexpr (width == 4 && N == 8 && prefers_blends<T, N>) {
            const auto& [a, b, c, d] = registers;
            return turned(Simd<Vector<T, 4>, N>(halves<0>(a, c), halves<1>(a, c), halves<0>(b, d),
                                                halves<1>(b, d)));
        } else {
            return {merged<Every<Which, width>>(registers)...};
        }
    } else {
        const auto low = load_vectors<IsWhole, T, N / 2>(from, count, components);
        const auto high =
            load_vectors<IsWhole, T, N / 2>(from + (N / 2 * width), count - (N / 2), components);
        return {joined(component<Which>(low), component<Which>(high))...};
    }
}

template <Stored How, typename T, int Width, int N, int... Which>
FRESHET_INLINE void store_vectors(T* to, const Simd<Vector<T, Width>, N>& values, int count,
                                  Numbers<Which...> components) {
    if constexpr (Width == 3 && prefers_blends<T, N>) {
        const Simd<T, N> registers[]{
            reordered<Triples<Which, N>>(component<Which>(values), NumbersBelow<N>())...};
        (store_as<How>(to + (Which * N),
                       merged<TriplesInLanes<Which, N>>(registers, registers[0], NumbersBelow<N>()),
                       (count * Width) - (Which * N)),
         ...);
    } else if constexpr (Width == 4 && N == 8 && prefers_blends<T, N>) {
        const auto [a, b, c, d] = turned(values);
        const Simd<T, N> registers[]{halves<0>(a, b), halves<0>(c, d), halves<1>(a, b),
                                     halves<1>(c, d)};
        (store_as<How>(to + (Which * N), registers[Which], (count * Width) - (Which * N)), ...);
    } else if constexpr (shuffles_at_once<T, N>) {
        const Simd<T, N> registers[]{component<Which>(values)...};
        (store_as<How>(to + (Which * N), merged<Interleaved<Which, Width, N>>(registers),
                       (count * Width) - (Which * N)),
         ...);
    } else {
        using Half = Simd<Vector<T, Width>, N / 2>;
        store_vectors<How>(to, Half(half<0>(component<Which>(values))...), count, components);
        store_vectors<How>(to + (N / 2 * Width), Half(half<1>(component<Which>(values))...),
                           count - (N / 2), components);
    }
}

template <Stored How, typename T, int Width, int N>
FRESHET_INLINE void store_as(Vector<T, Width>* to, const Simd<Vector<T, Width>, N>& values,
                             int count) {
    store_vectors<How>(reinterpret_cast<T*>(to), values, count, NumbersBelow<Width>());
}

template <int K = 1, typename T>
FRESHET_INLINE Lanes<T, K> load(const T* from, int count = K * floats_in_register) {
    constexpr int n = K * floats_in_register;
    if constexpr (std::is_arithmetic_v<T>) {
        return FRESHET_LIKELY(count == n) ? load_all<T, n>(from) : load_first<T, n>(from, count);
    } else {
        const auto* const first = reinterpret_cast<const Component<T>*>(from);
        const NumbersBelow<width_of<T>> components;
        return FRESHET_LIKELY(count == n)
                   ? load_vectors<true, Component<T>, n>(first, n, components)
                   : load_vectors<false, Component<T>, n>(first, count, components);
    }
}

/// Groups of `Size` neighbouring numbers, as the components of a vector.
template <int Size, int K, typename T>
FRESHET_INLINE auto load_groups(const T* from, int count = K * floats_in_register) {
    return load<K>(reinterpret_cast<const Vector<T, Size>*>(from), count);
}

template <int N, typename T>
FRESHET_INLINE bool is_aligned(const T* to) {
    constexpr std::size_t block = N * component_size<T>;
    constexpr std::size_t alignment = block < 64 ? block : 64;
    return reinterpret_cast<std::size_t>(to) % alignment == 0;
}

/// With `is_streaming`, a whole and aligned block goes past the cache, and is not read first.
template <typename T, int N>
FRESHET_INLINE void store(T* to, const Simd<T, N>& values, int count = N,
                          bool is_streaming = false) {
    if (!FRESHET_LIKELY(count == N)) {
        store_as<Stored::in_part>(to, values, count);
    } else if (is_streaming && is_aligned<N>(to)) {
        store_as<Stored::past_cache>(to, values, N);
    } else {
        store_as<Stored::whole>(to, values, N);
    }
}

/// Replaces the first `count` values of a whole block. A later load would wait for a partial store.
template <typename T, int N>
FRESHET_INLINE void store_over(T* block, const Simd<T, N>& values, int count) {
    store(block, select(lane_numbers<int, N>() < count, values, load_all<T, N>(block)));
}

/// How many lanes the next block fills, if the blocks after it are to be aligned at `to`.
template <int K = 1, typename T>
FRESHET_INLINE int lanes_for(Index elements, const T* to) {
    constexpr std::size_t n = Lanes<int, K>::count;
    constexpr std::size_t period = n * component_size<T> < 64 ? n : 64 / component_size<T>;
    // The number of a vector of three is three times too large, and 43 * 3 leaves 1.
    constexpr std::size_t size = width_of<T> == 3 ? component_size<T> : sizeof(T);
    const std::size_t past =
        reinterpret_cast<std::size_t>(to) / size * (width_of<T> == 3 ? 43 : 1) % period;
    return elements < Index{8 * n} ? lanes_for<K>(elements) : static_cast<int>(n - past);
}

/// Starts to bring a line into the cache.
FRESHET_INLINE void fetch_line([[maybe_unused]] const void* at) {
#ifdef FRESHET_REGISTERS
    __builtin_prefetch(at, 0, 2);
#endif
}

/// The same for a block.
template <int K = 1, typename T>
FRESHET_INLINE void fetch(const T* from) {
    constexpr std::size_t bytes = lane_count<K>() * sizeof(T);
    FRESHET_UNROLL
    for (std::size_t at = 0; at < bytes; at += 64)
        fetch_line(reinterpret_cast<const char*>(from) + at);
}

/// Keeps the compiler from assuming that a step from one field stays within that field.
template <typename T>
FRESHET_INLINE T* of_whole_stream(T* field) {
#ifdef FRESHET_REGISTERS
    __asm__("" : "+r"(field));
#endif
    return field;
}

/// Orders this thread's streaming stores before whatever it does next.
FRESHET_INLINE void finish_stores() {
#if FRESHET_X86 >= 1
    __builtin_ia32_sfence();
#endif
}

template <typename T, int... Lane>
FRESHET_INLINE Simd<T, sizeof...(Lane)> load_singly(const T* from, Index step,
                                                    Numbers<Lane...> /*all*/) {
    constexpr int n = sizeof...(Lane);
    if constexpr (is_one_register<T, n> && n * sizeof(T) <= 16) {
        return of_raw<T, n>(Raw<T, n>{load_one(from + (Lane * step))...});
    } else {
        // g++ would otherwise keep an address for each lane on the stack.
        return joined(
            load_singly(from, step, NumbersBelow<n / 2>()),
            load_singly(of_whole_stream(from + (n / 2 * step)), step, NumbersBelow<n / 2>()));
    }
}

template <typename T, int N>
FRESHET_APART Simd<T, N> load_some_apart(const T* from, Index step, int count) {
    Simd<T, N> values = T{};
    for (int lane = 0; lane < count && lane < N; ++lane)
        values[lane] = load_one(from + (lane * step));
    return values;
}

template <int Step, int N, typename T, int... Which>
FRESHET_INLINE Simd<T, N> load_some_shuffled(const T* from, int count, Numbers<Which...> parts) {
    if constexpr (!shuffles_at_once<T, N>) {
        return joined(
            load_some_shuffled<Step, N / 2>(from, count, parts),
            load_some_shuffled<Step, N / 2>(from + (N / 2 * Step), count - (N / 2), parts));
    } else {
        const Simd<T, N> registers[]{
            load_some<T, N>(from + (Which * N), ((count - 1) * Step) + 1 - (Which * N))...};
        return merged<Every<0, Step>>(registers);
    }
}

template <int Step, int N, typename T, int... Which>
FRESHET_INLINE Simd<T, N> load_shuffled(const T* from, Numbers<Which...> parts) {
    if constexpr (!shuffles_at_once<T, N>) {
        return joined(load_shuffled<Step, N / 2>(from, parts),
                      load_shuffled<Step, N / 2>(from + (N / 2 * Step), parts));
    } else if constexpr (Step < 0) {
        const Simd<T, N> registers[]{load_all<T, N>(from - (N - 1))};
        return merged<Every<N - 1, -1>>(registers);
    } else {
        const Simd<T, N> registers[]{
            load_all<T, N>(from + (Which * N) - (Which == Step - 1 ? Step - 1 : 0))...};
        return merged<EveryButLast<Step, N>>(registers);
    }
}

template <int Step, int K, typename T, int... Which>
FRESHET_INLINE Lanes<T, K> load_every_vector(const T* from, int count, Numbers<Which...> all);

/// Elements that are `Step` apart.
template <int Step, int K = 1, typename T>
FRESHET_INLINE Lanes<T, K> load_every(const T* from, int count = K * floats_in_register) {
    constexpr int n = K * floats_in_register;
    if constexpr (Step != 1) from = of_whole_stream(from);
    if constexpr (Step == 1) {
        return load<K>(from, count);
    } else if constexpr (!std::is_arithmetic_v<T>) {
        return load_every_vector<Step, K>(from, count, NumbersBelow<width_of<T>>());
    } else if (!FRESHET_LIKELY(count == n)) {
        if constexpr (FRESHET_X86 >= 4 && Step > 1 && Step <= 4) {
            return load_some_shuffled<Step, n>(from, count, NumbersBelow<Step>());
        } else {
            return in_registers(load_some_apart<T, n>(from, Step, count));
        }
    } else if constexpr (Step == -1 || (Step > 1 && Step <= 8 &&
                                        Step * sizeof(T) < register_bytes && Step <= n)) {
        return load_shuffled<Step, n>(from, NumbersBelow<(Step < 0 ? 1 : Step)>());
    } else {
        return load_singly(from, Step, NumbersBelow<n>());
    }
}

template <int Step, int K, typename T, int... Which>
FRESHET_INLINE Lanes<T, K> load_every_vector(const T* from, int count, Numbers<Which...> all) {
    if constexpr (is_one_word<T>) {
        return from_words<T>(load_every<Step, K>(reinterpret_cast<const Signed<T>*>(from), count),
                             all);
    } else {
        const auto* const first = reinterpret_cast<const Component<T>*>(from);
        return {load_every<Step* int{width_of<T>}, K>(first + Which, count)...};
    }
}

/// The same for single numbers, and a step that is known only now.
template <int K = 1, typename T>
FRESHET_INLINE Lanes<T, K> load_apart(const T* from, Index step,
                                      int count = K * floats_in_register) {
    constexpr int n = K * floats_in_register;
    from = of_whole_stream(from);
    if (!FRESHET_LIKELY(count == n)) return in_registers(load_some_apart<T, n>(from, step, count));
    switch (step) {
    case 1: return load<K>(from);
    case 2: return load_every<2, K>(from);
    case 3: return load_every<3, K>(from);
    case 4: return load_every<4, K>(from);
    default: return load_singly(from, step, NumbersBelow<n>());
    }
}

template <typename T, int N>
FRESHET_INLINE void store_apart(T* to, Index step, const Simd<T, N>& values, int count = N) {
    to = of_whole_stream(to);
    for (int lane = 0; lane < count && lane < N; ++lane) to[lane * step] = values[lane];
}

} // namespace freshet::cpu::FRESHET_COPY
