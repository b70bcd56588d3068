// Transposes a part of a stream into a tile, from which a kernel then loads whole registers.
//
// Processors interleave two registers quickly only within each 16 bytes. So a register is loaded
// with 16 bytes from each of several rows, and those squares are turned side by side.

namespace freshet::cpu::FRESHET_COPY {

/// `Side` elements from every `Side`th row.
template <int Side, typename T, int... Which>
FRESHET_INLINE auto load_pieces(const T* from, Index stride, Numbers<Which...> /*all*/) {
    return from_pieces(load_all<T, Side>(from + (Index{Which} * Side * stride))...);
}

/// A square is turned by as many perfect shuffles as its side has factors of two.
template <int Rounds, typename T, int N, int Side, int... Row>
FRESHET_INLINE void store_turned(T* to, Index pitch, const Simd<T, N> (&rows)[Side],
                                 Numbers<Row...> all) {
    if constexpr (Rounds == 1) {
        (store_as<Stored::whole>(to + (Row * pitch), rows[Row], N), ...);
    } else {
        const Simd<T, N> next[]{
            zipped<Row % 2, Side>(rows[Row / 2], rows[(Row + Side) / 2], NumbersBelow<N>())...};
        store_turned<Rounds / 2>(to, pitch, next, all);
    }
}

/// Starts to bring into the cache as many elements again, which the next tile will want.
template <typename T>
FRESHET_INLINE void fetch_after(const T* row, Index width) {
    constexpr Index in_line = sizeof(T) < 64 ? 64 / sizeof(T) : 1;
    for (Index x = (2 * width) - 1; x >= width; x -= in_line) fetch_line(row + x);
}

/// Needs at least one block's width and height. The last blocks overlap those before them.
template <int N, typename T, int... Row>
FRESHET_INLINE void turn_blocks(T* to, Index pitch, const T* from, Index stride, Index width,
                                Index height, bool fetches, Numbers<Row...> all) {
    constexpr int side = sizeof...(Row);
    for (Index down = 0; down < height; down += N) {
        const Index y = down + N <= height ? down : height - N;
        for (int row = 0; fetches && row < N; ++row)
            fetch_after(from + ((y + row) * stride), width);
        for (Index along = 0; along < width; along += side) {
            const Index x = along + side <= width ? along : width - side;
            const T* const corner = of_whole_stream(from + (y * stride) + x);
            const Simd<T, N> rows[]{
                load_pieces<side>(corner + (Row * stride), stride, NumbersBelow<N / side>())...};
            store_turned<side>(to + (x * pitch) + y, pitch, rows, all);
        }
    }
}

/// Row x of the tile becomes column x of the rectangle at `corner`, whose subscripts are clamped.
template <typename T>
FRESHET_APART void turn_into_tile(T* tile, Index pitch, const T* stream, const Layout& layout,
                                  Point corner, Index width, Index height) {
    const Point& extent = layout.extent;
    const Index stride = layout.stride.y;
    const T* const plane = stream + layout.offset +
                           (inside(corner.z, extent.z - 1) * layout.stride.z) +
                           (inside(corner.w, extent.w - 1) * layout.stride.w);
    const bool is_x_inside = corner.x >= 0 && corner.x + width <= extent.x;
    // A smaller plane is likely to be in the cache.
    constexpr Index large = (8 << 20) / sizeof(T);
    const bool fetches =
        is_x_inside && corner.x + (2 * width) <= extent.x && extent.y * stride >= large;
    if constexpr (register_bytes > 0 && 8 % sizeof(T) == 0) {
        using Bits = Signed<T>;
        constexpr int side = 16 / sizeof(T);
        constexpr int n = register_bytes / sizeof(T);
        if (is_x_inside && corner.y >= 0 && corner.y + height <= extent.y && width >= side &&
            height >= n) {
            return turn_blocks<n>(
                reinterpret_cast<Bits*>(tile), pitch,
                reinterpret_cast<const Bits*>(plane + (corner.y * stride) + corner.x), stride,
                width, height, fetches, NumbersBelow<side>());
        }
    }
    for (Index y = 0; y < height; ++y) {
        const T* const row = plane + (inside(corner.y + y, extent.y - 1) * stride);
        if (fetches) fetch_after(row + corner.x, width);
        for (Index x = 0; x < width; ++x) {
            const Index column = is_x_inside ? corner.x + x : inside(corner.x + x, extent.x - 1);
            tile[(x * pitch) + y] = row[column];
        }
    }
}

} // namespace freshet::cpu::FRESHET_COPY
