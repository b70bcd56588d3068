// Random kernels. The programs of one executable share them, because compiling is what costs time.
#pragma once

#include "dice.h"
#include "kernel.h"

#include <map>
#include <tuple>

namespace random_programs {

/// What the programs of one executable have in common.
struct Theme {
    std::vector<Type> types;
    std::vector<int> ranks;
    bool rounds_floats = false; ///< if so, a sum of floats would depend on its grouping
    int collectives = 0;        ///< the percentage of operations that scan, filter, scatter or sort
    bool defines_operators = false; ///< Freshet is warier of a file that has the word `operator`
};

enum class Family : std::uint8_t {
    map,      ///< of inputs
    stencil,  ///< gathers at fixed offsets from indexof
    pick,     ///< gathers anywhere
    generate, ///< reads no stream
    spread,   ///< writes arrays
    filter,   ///< pushes
    locate,   ///< writes a scatter's indices. Its first parameters limit them, x first
    reduce,
    combine, ///< a reduce function with no other parameters
};

class KernelPool {
public:
    KernelPool(Theme theme, Dice& dice) : theme_(std::move(theme)), dice_(&dice) {}

    [[nodiscard]] const Theme& theme() const { return theme_; }

    /// A kernel that reads a stream of this element and rank, or else writes one. For
    /// `locate`, the rank is that of the scatter's destination.
    KernelPtr kernel(Family family, const Element& element, int rank);

    /// One of a few shapes for the arrays of a stream of this rank.
    Shape window(int rank);

private:
    Theme theme_;
    Dice* dice_;
    std::map<std::tuple<Family, Element, int, int>, KernelPtr> kernels_;
    std::map<std::pair<int, int>, Shape> windows_;
};

/// A kernel of any family but `reduce` and `combine`.
Kernel make_kernel(Family family, const Element& first, int rank, KernelPool& pool, Dice& dice);

/// An associative reduce function, which need not commute.
Kernel make_reduction(Type type, bool may_have_parameters, const Theme& theme, Dice& dice);

} // namespace random_programs
