// Loads and stores of vectors for a kernel that treats all their components alike. The scalars stay
// in the order of memory, so `x` holds the first of them, `y` the next, and so on.

namespace freshet::cpu::FRESHET_COPY {

template <int N, typename T, int... Which>
FRESHET_INLINE Simd<Vector<T, sizeof...(Which)>, N> load_scalars(const T* from, int count,
                                                                 Numbers<Which...> /*all*/) {
    constexpr int width = sizeof...(Which);
    if (FRESHET_LIKELY(count == N)) return {load_all<T, N>(from + (Which * N))...};
    return {load_first<T, N>(from + (Which * N), (count * width) - (Which * N))...};
}

template <int K = 1, typename T, int Width>
FRESHET_INLINE Lanes<Vector<T, Width>, K> load_flat(const Vector<T, Width>* from,
                                                    int count = lane_count<K>()) {
    return load_scalars<lane_count<K>()>(reinterpret_cast<const T*>(from), count,
                                         NumbersBelow<Width>());
}

template <int K = 1, typename T>
FRESHET_INLINE Lanes<T, K> load_resized_flat(const T* row, Index x, Index own, Index swept,
                                             int count = lane_count<K>()) {
    if (own == swept) return load_flat<K>(row + x, count);
    T resized[lane_count<K>()];
    store(resized, load_resized<K>(row, x, own, swept, count));
    return load_flat<K>(resized);
}

template <Stored How, typename T, int Width, int N, int... Which>
FRESHET_INLINE void store_scalars(Vector<T, Width>* to, const Simd<Vector<T, Width>, N>& values,
                                  int count, Numbers<Which...> /*all*/) {
    (store_as<How>(reinterpret_cast<T*>(to) + (Which * N), component<Which>(values),
                   (count * Width) - (Which * N)),
     ...);
}

template <typename T, int Width, int N>
FRESHET_INLINE void store_flat(Vector<T, Width>* to, const Simd<Vector<T, Width>, N>& values,
                               int count = N, bool is_streaming = false) {
    constexpr NumbersBelow<Width> components;
    if (!FRESHET_LIKELY(count == N)) {
        store_scalars<Stored::in_part>(to, values, count, components);
    } else if (is_streaming && is_aligned<N>(to)) {
        store_scalars<Stored::past_cache>(to, values, N, components);
    } else {
        store_scalars<Stored::whole>(to, values, N, components);
    }
}

} // namespace freshet::cpu::FRESHET_COPY
