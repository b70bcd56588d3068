// Loads and stores of structs whose numbers all have one size, of 32 or 64 bits. In lanes, such a
// struct is laid out as an array of its fields' lanes. So one function serves all of them, and
// works on integers.

namespace freshet::cpu::FRESHET_COPY {

/// `Wide` is the `Struct` in lanes.
template <typename Wide, typename Struct>
struct StructInLanes {
    using Word = typename Integer<alignof(Struct)>::Type;
    static constexpr int fields = sizeof(Struct) / sizeof(Word);
    static constexpr int lanes = sizeof(Wide) / sizeof(Struct);
    using All = Fields<Word, lanes, fields>;
    static_assert(sizeof(All) == sizeof(Wide));

    template <int... Field>
    FRESHET_INLINE static Wide from_fields(const All& all, Numbers<Field...> /*all*/) {
        Wide wide;
        auto* const words = reinterpret_cast<Word*>(&wide);
        (store_as<Stored::whole>(words + (Field * lanes), all.of[Field], lanes), ...);
        return wide;
    }

    template <int... Field>
    FRESHET_INLINE static Wide load(const Struct* from, Numbers<Field...> all) {
        const auto* const words = reinterpret_cast<const Word*>(from);
        if constexpr (!moves_in_squares<Word>) {
            return pick(from, lane_numbers<Index, lanes>(), all);
        } else if constexpr (fields <= 4) {
            const auto vectors = load_vectors<true, Word, lanes>(words, lanes, all);
            return from_fields({{component<Field>(vectors)...}}, all);
        } else {
            return from_fields(
                load_fields<lanes>(words, Index{fields}, SquaresOf<Word, fields>(), all), all);
        }
    }

    template <typename I, int... Field>
    FRESHET_INLINE static Wide pick(const Struct* from, const Simd<I, lanes>& offsets,
                                    Numbers<Field...> all) {
        const auto* const words = reinterpret_cast<const Word*>(from);
        const Simd<Index, lanes> starts = convert<Index>(offsets) * Index{fields};
        if constexpr (moves_in_squares<Word> && sizeof(Struct) > 8) {
            return from_fields(pick_fields<fields>(words, starts), all);
        } else {
            Word columns[fields][lanes];
            for (int lane = 0; lane < lanes; ++lane)
                ((columns[Field][lane] = load_one(words + starts[lane] + Field)), ...);
            Wide wide;
            std::memcpy(static_cast<void*>(&wide), columns, sizeof wide);
            return wide;
        }
    }

    template <int... Field>
    FRESHET_INLINE static void store(Struct* to, const Wide& wide, Numbers<Field...> all) {
        [[maybe_unused]] auto* const words = reinterpret_cast<Word*>(to);
        const auto* const columns = reinterpret_cast<const Word*>(&wide);
        if constexpr (!moves_in_squares<Word>) {
            for (int lane = 0; lane < lanes; ++lane) {
                const Word element[]{load_one(columns + (Field * lanes) + lane)...};
                std::memcpy(static_cast<void*>(to + lane), element, sizeof element);
            }
        } else if constexpr (fields <= 4) {
            using Vectors = Simd<Vector<Word, fields>, lanes>;
            store_vectors<Stored::whole>(
                words, Vectors(load_all<Word, lanes>(columns + (Field * lanes))...), lanes, all);
        } else {
            store_fields(words, All{{load_all<Word, lanes>(columns + (Field * lanes))...}},
                         NumbersBelow<side_of<Word>>());
        }
    }
};

template <typename Wide, typename Struct, typename Own = StructInLanes<Wide, Struct>>
FRESHET_INLINE Wide load_struct(const Struct* from, int count = Own::lanes) {
    alignas(Struct) unsigned char block[sizeof(Wide)];
    if (!FRESHET_LIKELY(count == Own::lanes)) {
        std::memset(block, 0, sizeof block);
        std::memcpy(block, from, count * sizeof(Struct));
        from = reinterpret_cast<const Struct*>(block);
    }
    return Own::load(from, NumbersBelow<Own::fields>());
}

/// From anywhere. Nothing is clamped.
template <typename Wide, typename Struct, typename I, int N>
FRESHET_INLINE Wide pick_struct(const Struct* from, const Simd<I, N>& offsets) {
    using Own = StructInLanes<Wide, Struct>;
    return Own::pick(from, offsets, NumbersBelow<Own::fields>());
}

template <typename Wide, typename Struct, typename Own = StructInLanes<Wide, Struct>>
FRESHET_INLINE void store_struct(Struct* to, const Wide& wide, int count = Own::lanes) {
    alignas(Struct) unsigned char block[sizeof(Wide)];
    const bool is_whole = FRESHET_LIKELY(count == Own::lanes);
    Own::store(is_whole ? to : reinterpret_cast<Struct*>(block), wide, NumbersBelow<Own::fields>());
    if (!is_whole) std::memcpy(static_cast<void*>(to), block, count * sizeof(Struct));
}

} // namespace freshet::cpu::FRESHET_COPY
