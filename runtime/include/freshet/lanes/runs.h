// Loads a run of neighbouring elements for each lane, and turns the runs as a transpose does.

namespace freshet::cpu::FRESHET_COPY {

/// Each row of `to` has `All` elements, of which a register holds N.
template <int N, int All, typename T, int... Row>
FRESHET_INLINE void turn_runs(T* to, int length, const T* from, const int* starts,
                              Numbers<Row...> all) {
    constexpr int side = sizeof...(Row);
    for (int lane = 0; lane < All; lane += N) {
        for (int at = 0; at < length; at += side) {
            const Simd<T, N> rows[]{
                load_row<side>(from + at, starts + lane, Row, NumbersBelow<N / side>())...};
            store_turned<side>(to + (at * All) + lane, All, rows, all);
        }
    }
}

template <typename T, int N, typename X, typename... I>
FRESHET_APART void gather_runs(Simd<T, N>* to, int length, const T* from, Layout layout,
                               Simd<X, N> x, Simd<I, N>... others) {
    for (int at = 0; at < length; ++at)
        to[at] = gather(from, layout, x + static_cast<X>(at), others...);
}

/// `to[i]` becomes what a gather gives at `x + i`. It must have room for a whole last square.
template <typename T, int N, typename X, typename... I>
FRESHET_INLINE void load_runs(Simd<T, N>* to, int length, const T* from, const Layout& layout,
                              const Simd<X, N>& x, const Simd<I, N>&... others) {
    constexpr int side = side_of<T>;
    if constexpr (register_bytes > 0 && N >= side) {
        using Bits = Signed<T>;
        const Index span = span_of<sizeof...(I)>(layout);
        if (FRESHET_LIKELY(is_small<T>(span))) {
            const Simd<int, N> first = bits_as<int>(x);
            const Simd<int, N> starts = offsets_in(layout, first, others...);
            const int last_first = static_cast<int>(layout.extent.x) - length;
            const int last_start = static_cast<int>(span) - ((length + side - 1) & -side);
            if (FRESHET_LIKELY(!any(first < 0 || first > last_first || starts > last_start))) {
                constexpr int most = register_bytes / sizeof(T);
                return turn_runs<(N < most ? N : most), N>(
                    reinterpret_cast<Bits*>(to), length, reinterpret_cast<const Bits*>(from),
                    of_whole_stream(reinterpret_cast<const int*>(&starts)), NumbersBelow<side>());
            }
        }
    }
    gather_runs(to, length, from, layout, x, others...);
}

} // namespace freshet::cpu::FRESHET_COPY
