// The steps of scans and filters that move values between lanes.

namespace freshet::cpu::FRESHET_COPY {

/// Sixteen running sums, which are grouped in the same way whatever the width of a register.
template <typename T>
class Prefixes {
public:
    FRESHET_INLINE explicit Prefixes(const T* lanes) {
        FRESHET_UNROLL
        for (std::size_t at = 0; at < parts; ++at) sums_[at] = summed(load(lanes + (at * width)));
        FRESHET_UNROLL
        for (std::size_t gap = 1; gap < parts; gap *= 2) {
            FRESHET_UNROLL
            for (std::size_t at = 0; at < parts; ++at) {
                if ((at & gap) != 0) sums_[at] += last_of(sums_[(at / gap * gap) - 1]);
            }
        }
    }

    /// Stores each sum after `carry`, and gives the last. An exclusive one leaves its own lane out.
    template <bool IsExclusive>
    FRESHET_INLINE T store_after(T carry, T* lanes) const {
        const auto before = static_cast<Number>(carry);
        FRESHET_UNROLL
        for (std::size_t at = 0; at < parts; ++at) {
            const Part earlier = at == 0 ? -Part{} : sums_[at - 1];
            store(lanes + (at * width),
                  before + (IsExclusive ? shifted(earlier, sums_[at], each_lane) : sums_[at]));
        }
        return static_cast<T>(before + last_of(sums_[parts - 1]));
    }

private:
    // Unsigned, because a partial sum may overflow where no running sum does.
    using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                               std::common_type<T>>::type;
#ifdef FRESHET_REGISTERS
    static constexpr std::size_t width = register_bytes / sizeof(T);
    using Part = Raw<Number, width>;
    static constexpr auto each_lane = std::make_index_sequence<width>();

    FRESHET_INLINE static Part load(const T* from) { return Part(load_all<T, width>(from).raw); }
    FRESHET_INLINE static void store(T* to, Part part) {
        store_as<Stored::whole>(to, of_raw<T, width>(Raw<T, width>(part)), width);
    }
    FRESHET_INLINE static Number last_of(Part part) { return part[width - 1]; }

    template <std::size_t... Lane>
    FRESHET_INLINE static Part shifted(Part earlier, Part own,
                                       std::index_sequence<Lane...> /*all*/) {
        return __builtin_shufflevector(earlier, own, (Lane + width - 1)...);
    }

    /// Adding -0 changes no real, not even -0.
    template <std::size_t Gap, std::size_t... Lane>
    FRESHET_INLINE static Part lower_halves(Part sums, std::index_sequence<Lane...> /*all*/) {
        return __builtin_shufflevector(
            sums, -Part{}, ((Lane & Gap) != 0 ? (Lane / Gap * Gap) - 1 : width + Lane)...);
    }

    template <std::size_t Gap = 1>
    FRESHET_INLINE static Part summed(Part sums) {
        if constexpr (Gap < width) {
            return summed<2 * Gap>(sums + lower_halves<Gap>(sums, each_lane));
        } else {
            return sums;
        }
    }
#else
    using Part = Number;
    static constexpr std::size_t width = 1;
    static constexpr int each_lane = 0;

    static Part load(const T* from) { return static_cast<Part>(*from); }
    static void store(T* to, Part part) { *to = static_cast<T>(part); }
    static Number last_of(Part part) { return part; }
    static Part shifted(Part earlier, Part /*own*/, int /*all*/) { return earlier; }
    static Part summed(Part sums) { return sums; }
#endif
    static constexpr std::size_t parts = 16 / width;

    Part sums_[parts];
};

/// Replaces sixteen values by their running sums after `carry`, and gives the total.
template <typename T>
FRESHET_INLINE T prefix_sums(T* lanes, T carry, bool is_exclusive) {
    const Prefixes<T> sums(lanes);
    return is_exclusive ? sums.template store_after<true>(carry, lanes)
                        : sums.template store_after<false>(carry, lanes);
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
