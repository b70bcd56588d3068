// What the MPI layer is told about a kernel, so that it can share its elements out among ranks.
#pragma once

#include "freshet/geometry.h"

#include <array>
#include <cstddef>

namespace freshet {

struct Kernel;

/// A subscript: `scale` times the position's coordinate along `axis`, plus `low` to `high`.
struct Subscript {
    int axis = 0;
    Index scale = 0;
    Index low = 0;
    Index high = 0;

    [[nodiscard]] bool is_any() const { return high == INT64_MAX; }
};

/// Where one element gathers from an argument, or scatters to it.
struct Footprint {
    enum class Kind : std::uint8_t {
        end,
        clamped,
        wrapped, ///< or clamped
        alike,   ///< the others hold only if this argument has the shape of the sweep
    };

    Kind kind = Kind::end;
    std::size_t argument = 0;
    std::array<Subscript, 4> subscripts = {}; ///< x first
    std::size_t grain = 0;                    ///< the bytes of a scatter's smallest part
};

namespace footprints {

constexpr Subscript any{0, 0, 0, INT64_MAX};
constexpr Subscript between(Index low, Index high) { return {0, 0, low, high}; }
constexpr Subscript x(Index low = 0, Index high = 0, Index scale = 1) {
    return {0, scale, low, high};
}
constexpr Subscript y(Index low = 0, Index high = 0, Index scale = 1) {
    return {1, scale, low, high};
}
constexpr Subscript z(Index low = 0, Index high = 0, Index scale = 1) {
    return {2, scale, low, high};
}
constexpr Subscript w(Index low = 0, Index high = 0, Index scale = 1) {
    return {3, scale, low, high};
}

constexpr Footprint clamped(std::size_t argument, std::array<Subscript, 4> at,
                            std::size_t grain = 0) {
    return {Footprint::Kind::clamped, argument, at, grain};
}
constexpr Footprint wrapped(std::size_t argument, std::array<Subscript, 4> at) {
    return {Footprint::Kind::wrapped, argument, at};
}
constexpr Footprint alike(std::size_t argument) { return {Footprint::Kind::alike, argument}; }

} // namespace footprints

/// The type of a sort's keys, or of a scatter's index.
struct Numbers {
    char kind = 0; ///< i, u or f
    std::size_t bytes = 0;
    std::size_t width = 0;
};

struct Sharing {
    /// They end with an empty one. A gather that has none may be read anywhere.
    const Footprint* footprints = nullptr;
    /// A map that marks the pages which the kernel needs. It takes the kernel's arguments to read,
    /// the logarithm of a page's length, and then the marks of each gather and scatter.
    const Kernel* scout = nullptr;
    bool counts_in_ints = false; ///< so its footprints hold only for positions that fit one
    Numbers numbers = {};
    bool adds_to_scatters = false;
};

} // namespace freshet
