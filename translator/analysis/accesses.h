// The access summary: where one element of a kernel reads each of its gathers, and writes each of
// its scatters. The cost model, a GPU's tiles, MPI's halos and explain's advice all read this one
// result, so they cannot disagree on what a stencil is.
#pragma once

#include "analysis/effort.h"
#include "ir/variation.h"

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
    /// x first. One that is empty has no known bounds.
    std::array<std::optional<Reach>, 4> subscripts;
    /// How each moves between neighbours. Without bounds it may still be shared by all elements, or
    /// be a position that is scaled, divided, wrapped, or shifted by a shared value.
    ir::Changes changes = {};
    int rank = 0; ///< the most subscripts that it is given. A Point counts for none
    bool wraps = false;
    // How often, for one element, by how x moves from that element to the next.
    double in_step = 0;
    double in_place = 0;
    double otherwise = 0;

    [[nodiscard]] double times() const { return in_step + in_place + otherwise; }
    [[nodiscard]] bool is_at_own_position() const;
};

/// A read at which the neighbours along x do not find their elements side by side.
struct Stray {
    std::string function;
    Location at;
    std::string stream; ///< as that function names it
    double step;        ///< of its first subscript
    bool changes_row;
};

/// Parameters are named by their places in the list.
struct Accesses {
    std::map<int, Access> by_parameter;
    std::map<int, double> of_blocks; ///< how many elements it reads of an input that is a block
    std::vector<Stray> strays;
    std::set<int> alike;         ///< they hold only if these parameters have the sweep's shape
    bool counts_in_ints = false; ///< and only for positions that fit an int
};

/// A view or a recomputed stream clamps or wraps a position before the kernel goes on from it.
enum class Borders : std::uint8_t {
    far,     ///< for the elements that no such border is near
    applied, ///< for all
};

/// The size of the largest kernel that is worth the time.
constexpr int largest_followed = 100'000;

/// It follows each call afresh, so it takes as long as the kernel is with its calls inlined.
Accesses find_accesses(const ir::Module& module, const ir::Function& kernel, Borders borders);

/// Of every kernel that the host can launch.
std::string accesses_text(const ir::Module& module);

} // namespace freshet::analysis
