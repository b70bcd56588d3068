// Moves the neighbouring numbers of each lane's element together, where elements lie far apart.
//
// A register is filled with 16 bytes from each of several elements, and a few such registers are
// turned as squares. That takes a quarter of the loads or stores that single numbers would.

namespace freshet::cpu::FRESHET_COPY {

template <typename T>
constexpr bool moves_in_squares = register_bytes > 0 && sizeof(T) >= 4;

template <typename T>
constexpr int side_of = 16 / sizeof(T);

template <typename T, int N>
using Square = Simd<Vector<T, side_of<T>>, N>;

template <typename T, int N, int Count>
struct Fields {
    Simd<T, N> of[Count];
};

/// Where a lane's element starts is given by a step, or by a list.
FRESHET_INLINE Index start_of(int lane, Index step) { return lane * step; }
template <typename I>
FRESHET_INLINE Index start_of(int lane, const I* starts) {
    return load_one(starts + lane);
}

/// Only `Count` numbers may be read.
template <int Count, typename T>
FRESHET_INLINE Simd<T, side_of<T>> load_piece(const T* from) {
    if constexpr (Count >= side_of<T>) {
        return load_all<T, side_of<T>>(from);
    } else {
        static_assert(Count == 3);
        using Pairs = Raw<std::int64_t, side_of<T> / 2>;
        auto piece = Raw<T, 4>(Pairs{load_one(reinterpret_cast<const std::int64_t*>(from))});
        piece[2] = load_one(from + 2);
        return of_raw<T, 4>(piece);
    }
}

/// A piece for `lane`, and for the same row of each later square.
template <int Count, typename T, typename Starts, int... Which>
FRESHET_INLINE auto load_row(const T* from, Starts starts, int lane, Numbers<Which...> /*all*/) {
    return from_pieces(load_piece<Count>(from + start_of(lane + (Which * side_of<T>), starts))...);
}

template <int Count, int N, typename T, typename Starts, int... Row>
FRESHET_INLINE Square<T, N> load_squares(const T* from, Starts starts, int lane,
                                         Numbers<Row...> rows) {
    if constexpr (is_one_register<T, N>) {
        return turned(Square<T, N>(
            load_row<Count>(from, starts, lane + Row, NumbersBelow<N / side_of<T>>())...));
    } else {
        return joined_each(load_squares<Count, N / 2>(from, starts, lane, rows),
                           load_squares<Count, N / 2>(from, starts, lane + (N / 2), rows), rows);
    }
}

/// The field at which a square starts. The last overlaps the one before it.
template <typename T, int Count>
constexpr int corner_of(int square) {
    const int last = Count > side_of<T> ? Count - side_of<T> : 0;
    return square * side_of<T> < last ? square * side_of<T> : last;
}

template <typename T, int Count>
using SquaresOf = NumbersBelow<(Count + side_of<T> - 1) / side_of<T>>;

template <int N, typename T, typename Starts, int... Which, int... Field>
FRESHET_INLINE Fields<T, N, sizeof...(Field)> load_fields(const T* from, Starts starts,
                                                          Numbers<Which...> /*squares*/,
                                                          Numbers<Field...> /*all*/) {
    constexpr int count = sizeof...(Field);
    constexpr int side = side_of<T>;
    const Square<T, N> squares[]{load_squares<count, N>(from + corner_of<T, count>(Which), starts,
                                                        0, NumbersBelow<side>())...};
    return {{in_registers(
        component<Field - corner_of<T, count>(Field / side)>(squares[Field / side]))...}};
}

/// The `Count` numbers from each of `starts` on.
template <int Count, typename T, typename I, int N>
FRESHET_INLINE Fields<T, N, Count> pick_fields(const T* from, const Simd<I, N>& starts) {
    // Taking them from memory costs less than taking them out of a register.
    const I* const list = of_whole_stream(reinterpret_cast<const I*>(&starts));
    return load_fields<N>(from, list, SquaresOf<T, Count>(), NumbersBelow<Count>());
}

template <int Step, typename T, int N>
FRESHET_INLINE void store_row(T* to, const Simd<T, N>& pieces) {
    if constexpr (N > side_of<T>) {
        store_row<Step>(to, half<0>(pieces));
        store_row<Step>(to + (N / 2 * Step), half<1>(pieces));
    } else {
        store_as<Stored::whole>(to, pieces, N);
    }
}

template <int Step, typename T, int Side, int N, int... Row>
FRESHET_INLINE void store_squares(T* to, const Simd<Vector<T, Side>, N>& columns,
                                  Numbers<Row...> rows) {
    if constexpr (is_one_register<T, N>) {
        const Square<T, N> pieces = turned(columns);
        (store_row<Step>(to + (Row * Step), component<Row>(pieces)), ...);
    } else {
        store_squares<Step>(to, Square<T, N / 2>(half<0>(component<Row>(columns))...), rows);
        store_squares<Step>(to + (N / 2 * Step),
                            Square<T, N / 2>(half<1>(component<Row>(columns))...), rows);
    }
}

/// For elements that follow one another, and have at least a square's fields.
template <int Corner = 0, typename T, int N, int Count, int... Row>
FRESHET_INLINE void store_fields(T* to, const Fields<T, N, Count>& fields, Numbers<Row...> rows) {
    store_squares<Count>(to + Corner, Square<T, N>(fields.of[Corner + Row]...), rows);
    if constexpr (Corner + side_of<T> < Count)
        store_fields<corner_of<T, Count>((Corner / side_of<T>)+1)>(to, fields, rows);
}

} // namespace freshet::cpu::FRESHET_COPY
