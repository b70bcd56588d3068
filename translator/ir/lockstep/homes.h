// The arrays that hold a varying value from one loop over lanes to the next.
#pragma once

#include "ir/build.h"
#include "ir/lockstep/lockstep.h"
#include "ir/variation.h"

namespace freshet::ir::lockstep {

/// Thrown when a kernel turns out not to suit lockstep.
struct Unsuitable {};

/// Writes loops over a block's lanes, in which each variable has its own name and type.
class Homes {
public:
    Homes(const LaneBlock& block, Expr rows) : block_(block), rows_(std::move(rows)) {}

    /// Gives the array that stands for a parameter.
    Var add_parameter(const Parameter& parameter, Axes axes);
    void add_position(const Var& position) { positions_.insert(position); }
    /// Declares an array for each scalar in the variable. Gives the first.
    Expr add_local(Writer& out, const Var& variable, Axes axes);

    /// Stands for the lane's number in `body`.
    [[nodiscard]] Value lane() const { return lane_; }
    /// Runs `body` for each element that differs along `axes`.
    void sweep(Writer& out, Axes axes, Block body, const Module& module) const;

private:
    struct Home {
        Axes axes;
        std::vector<Var> arrays;
        bool is_whole; ///< one array has whole elements
    };
    struct Counters {
        Expr row;
        Expr lane;
    };

    [[nodiscard]] int length(Axes axes) const;
    [[nodiscard]] std::vector<Expr> slots(const Home& home, const Counters& at) const;
    void fill(Writer& out, const Counters& at, Block body, const Module& module) const;
    [[nodiscard]] Expr at_position(const Expr& e, const Counters& at) const;

    LaneBlock block_;
    Expr rows_;
    Var lane_ = variable("lane", int_type);
    VarSet positions_;
    VarMap<Home> homes_;
};

} // namespace freshet::ir::lockstep
