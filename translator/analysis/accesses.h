// The access summary: where one element of a kernel reads each of its gathers, and writes each of
// its scatters. The cost model, a GPU's tiles, MPI's halos and explain's advice all read this one
// result, so they cannot disagree on what a stencil is.
#pragma once

#include "ir/function.h"

#include <array>
#include <set>

namespace freshet::analysis {

/// `scale` times the position's coordinate along `axis`, plus something from `low` to `high`. With
/// a scale of 0 it is the same for all elements.
struct Reach {
    int axis = 0;
    std::int64_t scale = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;

    bool operator==(const Reach&) const = default;
};

struct Access {
    /// x first. One that is empty may be anywhere.
    std::array<std::optional<Reach>, 4> subscripts;
    int rank = 0; ///< the most subscripts that it is given. A Point counts for none
    bool wraps = false;
    // How often, for one element, by how x moves from that element to the next.
    double in_step = 0;
    double in_place = 0;
    double otherwise = 0;

    [[nodiscard]] double times() const { return in_step + in_place + otherwise; }
    [[nodiscard]] bool is_at_own_position() const;
};

/// Parameters are named by their places in the list.
struct Accesses {
    std::map<int, Access> by_parameter;
    std::set<int> alike;         ///< they hold only if these parameters have the sweep's shape
    bool counts_in_ints = false; ///< and only for positions that fit an int
};

/// A view or a recomputed stream clamps or wraps a position before the kernel goes on from it.
enum class Borders : std::uint8_t {
    far,     ///< for the elements that no such border is near
    applied, ///< for all
};

/// It follows each call afresh, so it takes as long as the kernel is with its calls inlined.
Accesses find_accesses(const ir::Module& module, const ir::Function& kernel, Borders borders);

/// Of every kernel that the host can launch.
std::string accesses_text(const ir::Module& module);

} // namespace freshet::analysis
