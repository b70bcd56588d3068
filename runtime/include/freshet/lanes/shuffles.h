// Moves values between lanes in orders that are known when compiling, as strided loads and vectors
// need. An order is a type whose `of` gives each lane's source.

namespace freshet::cpu::FRESHET_COPY {

/// Bytes shuffle quickly only within 16 of them, except on the latest processors.
template <typename T, int N>
constexpr bool shuffles_at_once =
    is_one_register<T, N> &&
    (N * sizeof(T) <= 16 || sizeof(T) >= 4 || FRESHET_X86 >= (sizeof(T) == 1 ? 5 : 4));

/// Lane i takes value `Source::of(i)` of the registers, as if those stood end to end.
template <typename Source, int Next = 1, typename T, int N, int Count, int... Lane>
FRESHET_INLINE Simd<T, N> merged(const Simd<T, N> (&registers)[Count], const Simd<T, N>& so_far,
                                 [[maybe_unused]] Numbers<Lane...> lanes) {
    if constexpr (N == 1) {
        return registers[Source::of(0)];
    } else if constexpr (Next > 1 && Next >= Count) {
        return so_far;
    } else {
        const auto more =
            of_raw<T, N>(FRESHET_SHUFFLE(so_far.raw, registers[Next % Count].raw,
                                         (Source::of(Lane) / N == Next ? N + (Source::of(Lane) % N)
                                          : Next == 1                  ? Source::of(Lane) % N
                                                                       : Lane)...));
        return merged<Source, Next + 1>(registers, more, lanes);
    }
}

/// The lane of the result that takes a value from this lane of any register, or -1.
template <typename Source, int N>
constexpr int taker_of(int from) {
    for (int lane = 0; lane < N; ++lane) {
        if (Source::of(lane) % N == from) return lane;
    }
    return -1;
}

template <typename Source, int N>
struct InOwnLanes {
    static constexpr int of(int lane) { return Source::of(taker_of<Source, N>(lane)); }
};

template <typename Source, typename T, int N, int... Lane>
FRESHET_INLINE Simd<T, N> reordered(const Simd<T, N>& all, Numbers<Lane...> /*all*/) {
    return of_raw<T, N>(FRESHET_SHUFFLE(all.raw, all.raw, (Source::of(Lane) % N)...));
}

/// Before AVX-512, a blend of two registers costs much less than a permute.
template <typename T, int N>
constexpr bool prefers_blends = FRESHET_X86 == 3 && sizeof(T) >= 4 && N * sizeof(T) == 32;

template <typename Source, typename T, int N, int Count, int... Lane>
FRESHET_INLINE Simd<T, N> merged(const Simd<T, N> (&registers)[Count], Numbers<Lane...> lanes) {
    if constexpr (prefers_blends<T, N> && Count > 1 && ((taker_of<Source, N>(Lane) >= 0) && ...)) {
        return reordered<Source>(merged<InOwnLanes<Source, N>>(registers, registers[0], lanes),
                                 lanes);
#if FRESHET_X86 == 3 && !defined(__clang__)
    } else if constexpr (prefers_blends<T, N> && N == 8 && Count == 2 &&
                         ((Source::of(Lane) / 2 == Lane) && ...) &&
                         ((Source::of(Lane) % 2 == Source::of(Lane & 4) % 2) && ...)) {
        // Every other value. g++ would permute each register across its halves.
        constexpr int order = 0x88 + (0x05 * (Source::of(0) % 2)) + (0x50 * (Source::of(4) % 2));
        const auto pairs = __builtin_ia32_shufps256(Raw<float, 8>(registers[0].raw),
                                                    Raw<float, 8>(registers[1].raw), order);
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_permdf256(Raw<double, 4>(pairs), 0xd8)));
#endif
    } else {
        return merged<Source>(registers, registers[0], lanes);
    }
}

template <typename Source, typename T, int N, int Count>
FRESHET_INLINE Simd<T, N> merged(const Simd<T, N> (&registers)[Count]) {
    return merged<Source>(registers, NumbersBelow<N>());
}

/// Pieces of 16 bytes, end to end. g++ would otherwise load each before it inserted it.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> from_pieces(const Simd<T, N>& only) {
    return only;
}

template <typename T, int N>
FRESHET_INLINE Simd<T, 2 * N> from_pieces(const Simd<T, N>& a, const Simd<T, N>& b) {
#if FRESHET_X86 >= 3 && !defined(__clang__)
    const auto low = __builtin_ia32_ps256_ps(Raw<float, 4>(a.raw));
    return of_raw<T, 2 * N>(
        Raw<T, 2 * N>(__builtin_ia32_vinsertf128_ps256(low, Raw<float, 4>(b.raw), 1)));
#else
    return joined(a, b);
#endif
}

template <typename T, int N>
FRESHET_INLINE Simd<T, 4 * N> from_pieces(const Simd<T, N>& a, const Simd<T, N>& b,
                                          const Simd<T, N>& c, const Simd<T, N>& d) {
#if FRESHET_X86 >= 4 && !defined(__clang__)
    auto all = __builtin_ia32_ps512_ps(Raw<float, 4>(a.raw));
    all = __builtin_ia32_insertf32x4_mask(all, Raw<float, 4>(b.raw), 1, all, -1);
    all = __builtin_ia32_insertf32x4_mask(all, Raw<float, 4>(c.raw), 2, all, -1);
    all = __builtin_ia32_insertf32x4_mask(all, Raw<float, 4>(d.raw), 3, all, -1);
    return of_raw<T, 4 * N>(Raw<T, 4 * N>(all));
#else
    return joined(joined(a, b), joined(c, d));
#endif
}

/// Takes in turn from the first or the second `Half` of each `Side` lanes of two registers.
template <int Half, int Side, typename T, int N, int... Lane>
FRESHET_INLINE Simd<T, N> zipped(const Simd<T, N>& a, const Simd<T, N>& b,
                                 Numbers<Lane...> /*all*/) {
    return of_raw<T, N>(FRESHET_SHUFFLE(
        a.raw, b.raw,
        ((Lane % 2 * N) + (Lane / Side * Side) + (Half * Side / 2) + (Lane % Side / 2))...));
}

/// Transposes each square of `Side` lanes.
template <typename T, int Side, int N>
FRESHET_INLINE Simd<Vector<T, Side>, N> turned(const Simd<Vector<T, Side>, N>& rows) {
    constexpr NumbersBelow<N> all;
    if constexpr (Side == 2) {
        return {zipped<0, 2>(rows.x, rows.y, all), zipped<1, 2>(rows.x, rows.y, all)};
    } else {
        const auto a = zipped<0, 4>(rows.x, rows.z, all), b = zipped<1, 4>(rows.x, rows.z, all);
        const auto c = zipped<0, 4>(rows.y, rows.w, all), d = zipped<1, 4>(rows.y, rows.w, all);
        return {zipped<0, 4>(a, c, all), zipped<1, 4>(a, c, all), zipped<0, 4>(b, d, all),
                zipped<1, 4>(b, d, all)};
    }
}

/// The first or the second halves of two registers of eight.
template <int Half, typename T>
FRESHET_INLINE Simd<T, 8> halves(const Simd<T, 8>& a, const Simd<T, 8>& b) {
    constexpr int at = 4 * Half;
    return of_raw<T, 8>(FRESHET_SHUFFLE(a.raw, b.raw, at, at + 1, at + 2, at + 3, at + 8, at + 9,
                                        at + 10, at + 11));
}

template <int First, int Step>
struct Every {
    static constexpr int of(int lane) { return First + (lane * Step); }
};

/// For registers of which the last was loaded early, so as to end at the last value wanted.
template <int Step, int N>
struct EveryButLast {
    static constexpr int of(int lane) {
        return (lane * Step) + (lane * Step >= (Step - 1) * N ? Step - 1 : 0);
    }
};

template <int Part, int Width, int N>
struct Interleaved {
    static constexpr int of(int lane) {
        return ((((Part * N) + lane) % Width) * N) + (((Part * N) + lane) / Width);
    }
};

/// Where vectors of three lie in memory, each lane holds each component in just one register.
template <int Which, int N>
struct Triples {
    static constexpr int part_with(int lane) {
        return lane % 3 == Which ? 0 : (N + lane) % 3 == Which ? 1 : 2;
    }
    static constexpr int of(int lane) { return ((part_with(lane) * N) + lane) / 3; }
};

template <int Part, int N>
struct TriplesInLanes {
    static constexpr int of(int lane) { return (((Part * N) + lane) % 3 * N) + lane; }
};

} // namespace freshet::cpu::FRESHET_COPY
