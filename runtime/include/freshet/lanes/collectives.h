// The steps of scans and filters that move values between lanes.

namespace freshet::cpu::FRESHET_COPY {

enum class Running : std::uint8_t { sum, maximum, minimum };

/// Sixteen running results, which are grouped in the same way whatever the width of a register.
template <Running What, typename T>
class Prefixes {
public:
    /// Replaces the values by their prefixes after `carry`, and gives the last. An exclusive one
    /// leaves its own value out.
    FRESHET_INLINE static T scan(T* values, T carry, bool is_exclusive) {
        auto* const numbers = reinterpret_cast<Number*>(values);
        Part own[parts];
        FRESHET_UNROLL
        for (int at = 0; at < parts; ++at)
            own[at] = scanned(load_all<Number, width>(numbers + (at * width)));
        FRESHET_UNROLL
        for (int gap = 1; gap < parts; gap *= 2) {
            FRESHET_UNROLL
            for (int at = 0; at < parts; ++at) {
                if ((at & gap) != 0) own[at] = join(own[at], last_of(own[(at / gap * gap) - 1]));
            }
        }
        const Part before = static_cast<Number>(carry);
        FRESHET_UNROLL
        for (int at = 0; at < parts; ++at) {
            const Part earlier = at == 0 ? neutral_for(before) : own[at - 1];
            const Part prefixes = is_exclusive ? shifted(earlier, own[at], each_lane) : own[at];
            store_as<Stored::whole>(numbers + (at * width), join(before, prefixes), width);
        }
        return static_cast<T>(one_lane(join(before, last_of(own[parts - 1]))));
    }

private:
    // Unsigned, because a partial sum may overflow where no running sum does.
    using Number = typename std::conditional_t<What == Running::sum && std::is_integral_v<T>,
                                               std::make_unsigned<T>, std::common_type<T>>::type;
    static constexpr int width = register_bytes > 0 ? register_bytes / int{sizeof(T)} : 1;
    static constexpr bool is_larger = What == Running::maximum;
    static constexpr int parts = 16 / width;
    static constexpr NumbersBelow<width> each_lane{};
    using Part = Simd<Number, width>;

    FRESHET_INLINE static Part join(const Part& a, const Part& b) {
        if constexpr (What == Running::sum) {
            return a + b;
        } else if constexpr (std::is_integral_v<T>) {
            return extreme<is_larger>(a, b);
        } else {
            return real_extreme<is_larger>(a, b);
        }
    }

    /// What leaves `values` as they are. Adding -0 changes no real, not even -0.
    FRESHET_INLINE static Part neutral_for(const Part& values) {
        return What == Running::sum ? Part(static_cast<Number>(-Number{})) : values;
    }

    FRESHET_INLINE static Part last_of(const Part& part) { return one_lane<width - 1>(part); }

    template <int... Lane>
    FRESHET_INLINE static Part shifted(const Part& earlier, [[maybe_unused]] const Part& own,
                                       Numbers<Lane...> /*all*/) {
        if constexpr (width == 1) {
            return earlier;
        } else {
            return of_raw<Number, width>(
                FRESHET_SHUFFLE(earlier.raw, own.raw, (Lane + width - 1)...));
        }
    }

    template <int Gap, int... Lane>
    FRESHET_INLINE static Part lower_halves(const Part& part, Numbers<Lane...> /*all*/) {
        return of_raw<Number, width>(
            FRESHET_SHUFFLE(part.raw, neutral_for(part).raw,
                            ((Lane & Gap) != 0 ? (Lane / Gap * Gap) - 1 : width + Lane)...));
    }

    template <int Gap = 1>
    FRESHET_INLINE static Part scanned(const Part& part) {
        if constexpr (Gap < width) {
            return scanned<2 * Gap>(join(part, lower_halves<Gap>(part, each_lane)));
        } else {
            return part;
        }
    }
};

template <typename T>
FRESHET_INLINE T prefix_sums(T* values, T carry, bool is_exclusive) {
    return Prefixes<Running::sum, T>::scan(values, carry, is_exclusive);
}

template <typename T>
FRESHET_INLINE T prefix_maxima(T* values, T carry, bool is_exclusive) {
    return Prefixes<Running::maximum, T>::scan(values, carry, is_exclusive);
}

template <typename T>
FRESHET_INLINE T prefix_minima(T* values, T carry, bool is_exclusive) {
    return Prefixes<Running::minimum, T>::scan(values, carry, is_exclusive);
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
#if FRESHET_X86 >= 3
    auto* const words = reinterpret_cast<int*>(values);
    for (; at + floats_in_register <= count; at += floats_in_register) {
        const auto all = load(words + at).raw;
#if FRESHET_X86 >= 4
        constexpr int not_equal = 4;
        const unsigned short kept =
            __builtin_ia32_cmpd512_mask(load(keeps + at).raw, Raw<int, 16>{}, not_equal, 0xffff);
        // Compressing straight to memory is far slower on some CPUs.
        store(words + packed, of_raw<int, 16>(__builtin_ia32_compresssi512_mask(all, all, kept)));
#else
        static constexpr KeptLanes kept_lanes;
        const int kept =
            __builtin_ia32_movmskps256(Raw<float, 8>((load(keeps + at) != 0).bits.raw));
        const Lanes<int> order = static_cast<int>(kept_lanes.of[kept]) >> ramp<int>(0, 4);
        store(words + packed, of_raw<int, 8>(__builtin_ia32_permvarsi256(all, order.raw)));
#endif
        packed += __builtin_popcount(kept);
    }
#endif
    for (; at < count; ++at) {
        values[packed] = values[at];
        packed += keeps[at];
    }
    return packed;
}

} // namespace freshet::cpu::FRESHET_COPY
