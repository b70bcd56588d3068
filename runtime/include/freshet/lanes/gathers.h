// Loads from a gather, whose subscripts are rounded and clamped. The translator picks a form by how
// a subscript is likely to change from lane to lane. Each form tests that, and is right in any
// case.
//
// Offsets have 32 bits wherever the stream is small enough.

namespace freshet::cpu::FRESHET_COPY {

constexpr Index most_for_32_bits = 1 << 30;

FRESHET_INLINE bool lies_within(Index x, Index extent) {
    if (FRESHET_LIKELY(static_cast<std::uint64_t>(x) < static_cast<std::uint64_t>(extent)))
        return true; // NOLINT(readability-simplify-boolean-expr)
#ifdef FRESHET_REGISTERS
    __asm__ volatile(""); // so that it stays a branch
#endif
    return false;
}

/// A subscript of any type, as a position from 0 to `last`. Halves round up.
template <typename I>
FRESHET_INLINE Index inside(I x, Index last) {
    if constexpr (std::is_floating_point_v<I>) {
        const I positive = x > 0 ? x : 0;
        const I bounded = positive < I(1e18) ? positive : I(1e18);
        const auto whole = static_cast<Index>(bounded);
        return inside(whole + (bounded - static_cast<I>(whole) >= I(0.5)), last);
    } else {
        const auto size = static_cast<std::uint64_t>(x > 0 ? x : 0);
        return size < static_cast<std::uint64_t>(last) ? static_cast<Index>(size) : last;
    }
}

template <typename I, int N>
FRESHET_INLINE Simd<int, N> inside(const Simd<I, N>& x, Index last) {
    if constexpr (std::is_floating_point_v<I>) {
        const Simd<I, N> bounded = simd_min(simd_max(x, I{}), I{most_for_32_bits});
        return simd_min(convert<int>(bounded + below_half<I>), static_cast<int>(last));
    } else if constexpr (sizeof(I) < sizeof(int)) {
        return inside(convert<int>(x), last);
    } else {
        return convert<int>(simd_min(simd_max(x, I{}), static_cast<I>(last)));
    }
}

template <typename I, int N, int... Lane, typename T>
FRESHET_INLINE Simd<T, N> picked_singly(const T* from, const Simd<I, N>& offsets,
                                        Numbers<Lane...> /*all*/) {
    return of_raw<T, N>(Raw<T, N>{load_one(from + one_lane<Lane>(offsets))...});
}

template <typename T, typename I, int N, int... Which>
FRESHET_INLINE Simd<T, N> picked_vectors(const T* from, const Simd<I, N>& offsets,
                                         Numbers<Which...> all);

/// Elements from anywhere. Nothing is clamped.
template <typename T, typename I, int N>
FRESHET_INLINE Simd<T, N> pick(const T* from, const Simd<I, N>& offsets) {
    if constexpr (!std::is_arithmetic_v<T>) {
        return picked_vectors(from, offsets, NumbersBelow<width_of<T>>());
    } else if constexpr (!is_one_register<T, N> || N > floats_in_register) {
        return joined(pick(from, half<0>(offsets)), pick(from, half<1>(offsets)));
#if FRESHET_X86 >= 4
    } else if constexpr (sizeof(T) == 4 && sizeof(I) == 4 && N == 16) {
        return of_raw<T, N>(Raw<T, N>(__builtin_ia32_gathersiv16si(
            Raw<int, N>{}, from, Raw<int, N>(offsets.raw), 0xffff, sizeof(T))));
#endif
    } else {
        return picked_singly(from, offsets, NumbersBelow<N>());
    }
}

template <typename T, typename I, int N, int... Which>
FRESHET_INLINE Simd<T, N> picked_vectors(const T* from, const Simd<I, N>& offsets,
                                         Numbers<Which...> all) {
    using Part = Component<T>;
    constexpr int width = sizeof...(Which);
    [[maybe_unused]] const auto* const first = reinterpret_cast<const Part*>(from);
    if constexpr (is_one_word<T>) {
        return from_words<T>(pick(reinterpret_cast<const Signed<T>*>(from), offsets), all);
    } else if constexpr (moves_in_squares<Part>) {
        const auto fields = pick_fields<width>(first, offsets * I{width});
        return {in_registers(fields.of[Which])...};
    } else {
        return {pick(first + Which, offsets * I{width})...};
    }
}

/// From an array in lanes, whose elements are `bytes` apart. Each lane has an index of its own.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> own_element(const Simd<T, N>* first, int bytes,
                                      const Simd<int, N>& index) {
    return pick(reinterpret_cast<const T*>(first),
                (index * (bytes / int{sizeof(T)})) + lane_numbers<int, N>());
}

template <typename T, typename Bits, int N>
FRESHET_INLINE void set_own_element(Simd<T, N>* first, int bytes, const Simd<int, N>& index,
                                    const Simd<T, N>& values, const Truths<Bits, N>& active) {
    T* const all = reinterpret_cast<T*>(first);
    for (int lane = 0; lane < N; ++lane) {
        T& own = all[(index[lane] * (bytes / int{sizeof(T)})) + lane];
        own = active.bits[lane] != 0 ? values[lane] : own;
    }
}

template <typename T>
constexpr bool is_small(Index elements) {
    return elements <= most_for_32_bits / Index{width_of<T>};
}

template <typename T, int N, typename... I>
FRESHET_APART Simd<T, N> gather_from_large(const T* from, Layout layout, Simd<I, N>... subscripts) {
    const Index lasts[]{layout.extent.x - 1, layout.extent.y - 1, layout.extent.z - 1,
                        layout.extent.w - 1};
    const Index strides[]{1, layout.stride.y, layout.stride.z, layout.stride.w};
    Simd<Index, N> offsets = 0;
    for (int lane = 0; lane < N; ++lane) {
        int axis = 0;
        ((offsets[lane] += inside(subscripts[lane], lasts[axis]) * strides[axis], ++axis), ...);
    }
    return pick(from, offsets);
}

/// From anywhere in a row.
template <typename T, typename I, int N>
FRESHET_INLINE Simd<T, N> gather(const T* row, Index width, const Simd<I, N>& x) {
    if (FRESHET_LIKELY(is_small<T>(width))) return pick(row, inside(x, width - 1));
    return in_registers(gather_from_large(row, Layout{{width, 1, 1, 1}, {}, 0}, x));
}

/// How far its elements reach along x and the next `Others` axes.
template <int Others>
FRESHET_INLINE Index span_of(const Layout& layout) {
    return layout.extent.x + (Others > 0 ? (layout.extent.y - 1) * layout.stride.y : 0) +
           (Others > 1 ? (layout.extent.z - 1) * layout.stride.z : 0) +
           (Others > 2 ? (layout.extent.w - 1) * layout.stride.w : 0);
}

/// In a small stream. The subscripts start with x, and all but that are clamped.
template <int N, typename... I>
FRESHET_INLINE Simd<int, N> offsets_in(const Layout& layout, Simd<int, N> x,
                                       const Simd<I, N>&... others) {
    [[maybe_unused]] const Index extents[]{layout.extent.y, layout.extent.z, layout.extent.w};
    [[maybe_unused]] const Index strides[]{layout.stride.y, layout.stride.z, layout.stride.w};
    [[maybe_unused]] int axis = 0;
    ((x += inside(others, extents[axis] - 1) * static_cast<int>(strides[axis]), ++axis), ...);
    return x;
}

/// From anywhere in a stream that starts at `from`. The subscripts start with x.
template <typename T, int N, typename X, typename... I>
FRESHET_INLINE Simd<T, N> gather(const T* from, const Layout& layout, const Simd<X, N>& x,
                                 const Simd<I, N>&... others) {
    if (!FRESHET_LIKELY(is_small<T>(span_of<sizeof...(I)>(layout))))
        return in_registers(gather_from_large(from, layout, x, others...));
    return pick(from, offsets_in(layout, inside(x, layout.extent.x - 1), others...));
}

/// From one column, so that reads of its neighbours can share their offsets.
template <typename T, int N, typename X, typename... I, IfScalar<X> = 0>
FRESHET_INLINE Simd<T, N> gather(const T* from, const Layout& layout, X x,
                                 const Simd<I, N>&... others) {
    return gather(from + inside(x, layout.extent.x - 1), layout, Simd<int, N>(0), others...);
}

template <typename T, int N>
FRESHET_APART Simd<T, N> pick_apart(const T* from, Simd<int, N> offsets) {
    return pick(from, offsets);
}

/// Lane i takes value `order[i]` of the two, as if they stood end to end.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> permuted(const Simd<T, N>& a, const Simd<T, N>& b,
                                   const Simd<int, N>& order) {
    [[maybe_unused]] constexpr bool are_words = sizeof(T) == 4 && N == floats_in_register;
#if FRESHET_X86 >= 4 && defined(__clang__)
    if constexpr (are_words) {
        return bits_as<T>(of_raw<int, N>(
            __builtin_ia32_vpermi2vard512(bits_as<int>(a).raw, order.raw, bits_as<int>(b).raw)));
    }
#elif FRESHET_X86 == 3
    if constexpr (are_words) {
        const auto first = __builtin_ia32_permvarsf256(bits_as<float>(a).raw, order.raw);
        const auto second = __builtin_ia32_permvarsf256(bits_as<float>(b).raw, order.raw);
        // The bit that tells the two apart becomes the sign.
        return bits_as<T>(of_raw<float, N>(
            __builtin_ia32_blendvps256(first, second, bits_as<float>(order << 28).raw)));
    }
#endif
#if defined(FRESHET_REGISTERS) && !defined(__clang__)
    return of_raw<T, N>(__builtin_shuffle(a.raw, b.raw, convert<Signed<T>>(order).raw));
#else
    const Simd<T, N> both[]{a, b};
    return pick(reinterpret_cast<const T*>(both), order);
#endif
}

/// The same from one register.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> permuted(const Simd<T, N>& a, const Simd<int, N>& order) {
#if defined(FRESHET_REGISTERS) && !defined(__clang__)
    return of_raw<T, N>(__builtin_shuffle(a.raw, convert<Signed<T>>(order).raw));
#else
    return permuted(a, a, order);
#endif
}

template <typename T, int N>
constexpr bool permutes_at_once = N <= floats_in_register && is_one_register<Component<T>, N>;

/// From an array. If it fits in two registers, a permute does the work.
template <typename T, std::size_t Size, int N>
FRESHET_INLINE Simd<T, N> look_up(const T (&table)[Size], const Simd<int, N>& index) {
    constexpr int size = Size;
    if constexpr (FRESHET_X86 < 3 || size > 2 * floats_in_register) {
        return pick(table, index);
    } else if constexpr (N > floats_in_register) {
        return joined(look_up(table, half<0>(index)), look_up(table, half<1>(index)));
    } else if constexpr (size <= N) {
        return permuted(load_some<T, N>(table, size), index);
    } else {
        return permuted(load_all<T, N>(table), load_some<T, N>(table + N, size - N), index);
    }
}

/// Elements whose offsets are likely to lie within two registers' length of one another.
template <typename T, int N, int... Which>
FRESHET_INLINE Simd<T, N> pick_near(const T* row, int width, const Simd<int, N>& x,
                                    Numbers<Which...> components) {
    using Part = Component<T>;
    if constexpr (!permutes_at_once<T, N>) {
        return joined_each(pick_near(row, width, half<0>(x), components),
                           pick_near(row, width, half<1>(x), components), components);
    } else {
        const int centred = ((one_lane(x) + one_lane<N - 1>(x) + 1) >> 1) - N;
        const int not_past = centred < width - (2 * N) ? centred : width - (2 * N);
        const int start = not_past > 0 ? not_past : 0;
        const Simd<int, N> order = x - start;
        if (!FRESHET_LIKELY(width >= 2 * N && !any_is_not_zero(order & -(2 * N))))
            return in_registers(pick_apart(row, x));
        if constexpr (std::is_arithmetic_v<T>) {
            return permuted(load_all<T, N>(row + start), load_all<T, N>(row + start + N), order);
        } else {
            const auto* const first = reinterpret_cast<const Part*>(row + start);
            const auto a = load_vectors<true, Part, N>(first, N, components);
            const auto b = load_vectors<true, Part, N>(first + (N * width_of<T>), N, components);
            return {permuted(component<Which>(a), component<Which>(b), order)...};
        }
    }
}

/// For subscripts that stay near one another, as halved or exchanged ones do.
template <typename T, typename I, int N>
FRESHET_INLINE Simd<T, N> load_near(const T* row, Index width, const Simd<I, N>& x) {
    if (!FRESHET_LIKELY(is_small<T>(width)))
        return in_registers(gather_from_large(row, Layout{{width, 1, 1, 1}, {}, 0}, x));
    return pick_near(row, static_cast<int>(width), inside(x, width - 1),
                     NumbersBelow<width_of<T>>());
}

template <typename T, typename I, int N>
FRESHET_APART Simd<T, N> load_at_edge(const T* row, Index width, Simd<I, N> x) {
    return load_near(row, width, x);
}

/// Whether `first`, and the subscript that is `Reach` further on, both lie inside.
template <Index Reach, typename I>
FRESHET_INLINE bool fits_run(I first, Index extent) {
    constexpr Index length = Reach < 0 ? -Reach : Reach;
    // Past this, a narrow subscript might wrap within the run.
    const Index end =
        sizeof(I) < sizeof(Index) && extent > most_for_32_bits ? most_for_32_bits : extent;
    const auto least = static_cast<std::uint64_t>(first) - (Reach < 0 ? length : 0);
    return least < static_cast<std::uint64_t>(end > length ? end - length : 0);
}

/// Lane i takes the element that is `order[i]` on, which must lie among the next N.
template <typename T, int N, int... Which>
FRESHET_INLINE Simd<T, N> load_permuted(const T* from, const Simd<int, N>& order,
                                        Numbers<Which...> components) {
    if constexpr (std::is_arithmetic_v<T>) {
        return permuted(load_all<T, N>(from), order);
    } else {
        const auto all = load_vectors<true, Component<T>, N>(
            reinterpret_cast<const Component<T>*>(from), N, components);
        return {permuted(component<Which>(all), order)...};
    }
}

/// The same as `inside` for subscripts that lie in a small row. Any other comes out past one end.
template <typename I, int N>
FRESHET_INLINE Simd<int, N> unclamped(const Simd<I, N>& x, Index width) {
    if constexpr (std::is_same_v<I, int>) {
        return x;
#if FRESHET_X86 >= 3 && !defined(__clang__)
    } else if constexpr (std::is_same_v<I, float> && N == floats_in_register) {
        // This instruction gives the least int for what does not fit.
        const Raw<float, N> shifted = (x + below_half<float>).raw;
#if FRESHET_X86 >= 4
        return of_raw<int, N>(
            __builtin_ia32_cvttps2dq512_mask(shifted, Raw<int, N>{}, -1, as_usual));
#else
        return of_raw<int, N>(__builtin_ia32_cvttps2dq256(shifted));
#endif
#endif
    } else {
        return inside(x, width - 1);
    }
}

/// Each subscript's distance from the first in its register, with all registers' bits joined.
template <typename T, typename I, int N>
FRESHET_INLINE auto distances(const Simd<I, N>& x, Index width) {
    if constexpr (permutes_at_once<T, N>) {
        const Simd<int, N> whole = unclamped(x, width);
        return whole - one_lane(whole);
    } else {
        return distances<T>(half<0>(x), width) | distances<T>(half<1>(x), width);
    }
}

template <typename T, typename I, int N>
FRESHET_INLINE bool registers_fit(const Simd<I, N>& x, Index width) {
    if constexpr (permutes_at_once<T, N>) {
        return fits_run<N - 1>(one_lane(unclamped(x, width)), width);
    } else {
        return registers_fit<T>(half<0>(x), width) && registers_fit<T>(half<1>(x), width);
    }
}

template <typename T, typename I, int N, int... Which>
FRESHET_INLINE Simd<T, N> pick_repeats(const T* row, Index width, const Simd<I, N>& x,
                                       Numbers<Which...> components) {
    if constexpr (permutes_at_once<T, N>) {
        const Simd<int, N> whole = unclamped(x, width);
        return load_permuted(row + one_lane(whole), whole - one_lane(whole), components);
    } else {
        return joined_each(pick_repeats(row, width, half<0>(x), components),
                           pick_repeats(row, width, half<1>(x), components), components);
    }
}

/// For subscripts that usually go up by less than one, as divided ones do.
template <typename T, typename I, int N>
FRESHET_INLINE Simd<T, N> load_repeats(const T* row, Index width, const Simd<I, N>& x) {
    const auto apart = bits_as<unsigned>(distances<T>(x, width));
    if (FRESHET_LIKELY((std::is_same_v<I, int> || is_small<T>(width)) &&
                       registers_fit<T>(x, width) &&
                       !any_is_not_zero(apart / unsigned{apart.count})))
        return pick_repeats(row, width, x, NumbersBelow<width_of<T>>());
    return in_registers(load_at_edge(row, width, x));
}

/// For subscripts that are known to go up from `first` by `Step`.
template <int K = 1, int Step = 1, typename T, typename I>
FRESHET_INLINE Lanes<T, K> load_run(const T* row, Index width, I first) {
    if (FRESHET_LIKELY(fits_run<Step*(lane_count<K>() - 1)>(first, width)))
        return load_every<Step, K>(row + first);
    return in_registers(load_at_edge(row, width, ramp<I, K>(first, static_cast<I>(Step))));
}

template <int K, typename T, int... Which>
FRESHET_INLINE Lanes<T, K> load_down(const T* from, Index stride, Numbers<Which...> /*all*/) {
    return {load_singly(reinterpret_cast<const Component<T>*>(from) + Which,
                        stride * Index{width_of<T>}, NumbersBelow<lane_count<K>()>())...};
}

template <int K, typename T, typename I>
FRESHET_APART Lanes<T, K> load_column_at_edge(const T* from, Index height, Index stride, I y) {
    const Lanes<I, K> rows = ramp<I, K>(y);
    Lanes<Index, K> offsets = 0;
    for (int lane = 0; lane < rows.count; ++lane)
        offsets[lane] = inside(rows[lane], height - 1) * stride;
    return pick(from, offsets);
}

/// From one column, in the rows from `y` on.
template <int K = 1, typename T, typename X, typename I>
FRESHET_INLINE Lanes<T, K> load_column(const T* start, const Layout& layout, X x, I y) {
    const T* const top = start + inside(x, layout.extent.x - 1);
    if (FRESHET_LIKELY(fits_run<lane_count<K>() - 1>(y, layout.extent.y)))
        return load_down<K>(top + (static_cast<Index>(y) * layout.stride.y), layout.stride.y,
                            NumbersBelow<width_of<T>>());
    return in_registers(load_column_at_edge<K>(top, layout.extent.y, layout.stride.y, y));
}

/// For subscripts that usually go up by one, as shifted or wrapped ones do.
template <typename T, typename I, int N>
FRESHET_INLINE Simd<T, N> load_along(const T* row, Index width, const Simd<I, N>& x) {
    constexpr int k = N / floats_in_register;
    // Past this, a float does not hold every whole number.
    constexpr Index most = std::is_same_v<I, float> ? 1 << 24 : most_for_32_bits;
    const Index starts = (width < most ? width : most) - (N - 1);
    const I lead = one_lane(x);
    using Whole = std::conditional_t<(sizeof(I) < sizeof(int)), int, I>;
    if (FRESHET_LIKELY(Whole{lead} >= 0 &&
                       Whole{lead} < static_cast<Whole>(starts > 0 ? starts : 0))) {
        const auto first = static_cast<int>(lead);
        const auto run = bits_as<Signed<Whole>>(convert<Whole>(ramp<int, k>(first)));
        if (FRESHET_LIKELY(!any_is_not_zero(bits_as<Signed<Whole>>(convert<Whole>(x)) ^ run)))
            return load<k>(row + first);
    }
    return in_registers(load_at_edge(row, width, x));
}

} // namespace freshet::cpu::FRESHET_COPY
