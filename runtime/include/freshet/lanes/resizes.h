// Loads from an input that is narrower or wider than the sweep. Its width is known only at run
// time, so the commonest cases are tested in place, and the others take a call.

namespace freshet::cpu::FRESHET_COPY {

/// Each element twice. Both halves of a block have the same order.
template <typename T, int N, int... Which>
FRESHET_INLINE Simd<T, N> load_halved(const T* from, const Simd<int, N>& order,
                                      Numbers<Which...> components) {
    if constexpr (N <= 2) {
        return pick(from, order);
    } else if constexpr (!permutes_at_once<T, N>) {
        return joined_each(load_halved(from, half<0>(order), components),
                           load_halved(from + (N / 4), half<0>(order), components), components);
    } else {
        return load_permuted(from, order, components);
    }
}

template <int K, typename T>
FRESHET_APART Lanes<T, K> load_stretched(const T* row, Index x, Index own, Index swept, int count) {
    // The lanes past the last element repeat it.
    const Lanes<int, K> lanes = simd_min(ramp<int, K>(0), count - 1);
    constexpr Index most = 1 << 24;
    for (int shift = 1; shift <= 3 && own <= most; ++shift) {
        if (own << shift != swept) continue;
        return load_repeats(row, own, (lanes + static_cast<int>(x)) >> shift);
    }
    if (own > most || swept > most) {
        Lanes<Index, K> offsets = 0;
        for (int lane = 0; lane < lanes.count; ++lane)
            offsets[lane] = (x + lanes[lane]) * own / swept;
        return pick(row, offsets);
    }
    // The half keeps each quotient further from a whole number than rounding can move it.
    const double share = 1.0 / static_cast<double>(swept);
    const Lanes<double, K> quotients =
        (convert<double>(lanes + static_cast<int>(x)) * (static_cast<double>(own) * share)) +
        (0.5 * share);
    if (own < swept) return load_repeats(row, own, convert<int>(quotients));
    return pick_near(row, static_cast<int>(own), convert<int>(quotients),
                     NumbersBelow<width_of<T>>());
}

/// From a row of `own` elements, for the positions from `x` in a row of `swept`.
template <int K = 1, typename T>
FRESHET_INLINE Lanes<T, K> load_resized(const T* row, Index x, Index own, Index swept,
                                        int count = K * floats_in_register) {
    if (own == swept) return load<K>(row + x, count);
    if (own == 1) return *row;
    if (2 * own == swept && fits_run<lane_count<K>()>(x / 2, own)) {
        return load_halved(row + (x / 2), ramp<int, K>(static_cast<int>(x & 1)) >> 1,
                           NumbersBelow<width_of<T>>());
    }
    return in_registers(load_stretched<K>(row, x, own, swept, count));
}

} // namespace freshet::cpu::FRESHET_COPY
