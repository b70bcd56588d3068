// Finds the subscripts that lie a bounded distance from the position being visited.
#pragma once

#include "ir/walk.h"

namespace freshet::ir {

/// `scale` times a coordinate of `base`, plus something from `low` to `high`.
struct Offset {
    Var base; ///< a position parameter; null if the scale is 0
    std::int64_t scale = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;
    Expr exact = nullptr;   ///< the value, as an Index
    bool is_narrow = false; ///< it went through 32 bits, so it holds only for an x that fits them
    int axis = 0;           ///< of that coordinate
};

class OffsetWalker {
public:
    /// With `ignores_borders`, a clamped or wrapped Point counts as the Point itself.
    OffsetWalker(const Function& function, const Module& module, bool ignores_borders);

    using Components = std::vector<std::optional<Offset>>;

    /// Positions count only along x, unless this comes before the walk.
    void follow_y() { follow_axes(2); }
    void follow_axes(int count);
    /// What becomes of one coordinate of a Point that is clamped, wrapped or resized.
    using Border =
        std::function<std::optional<Offset>(const Expr& indexing, int axis, const Offset& before)>;
    void cross_borders_by(Border border) { border_ = std::move(border); }
    /// So does this, which says what a caller passes.
    void assume(const Var& parameter, Components value);

    /// Rewrites the function's body, or a copy of it, in the order that it runs.
    void walk(Block& body, const Rewriter& change);

    // While walking:
    /// Of an integer, one component of a vector, or a Point's x or y.
    [[nodiscard]] std::optional<Offset> of(const Expr& e, int component = 0) const;
    [[nodiscard]] Components components_of(const Expr& e) const;
    /// How often this place runs, guessing at loops that are not counted.
    [[nodiscard]] double repeats() const { return repeats_; }

    /// Whether it met a loop that is not counted.
    [[nodiscard]] bool has_open_loop() const { return has_open_loop_; }

private:
    void walk_loop(Loop& loop, const Rewriter& change);
    void bind(const Var& variable, const Expr& value);
    void forget(const VarSet& variables);
    [[nodiscard]] std::optional<Offset> of_indexing(const Expr& e, int axis) const;
    [[nodiscard]] std::optional<Offset> of_operation(const Expr& e, int component) const;
    [[nodiscard]] std::optional<Offset> of_limit(const Expr& e, int component) const;

    const Module* module_;
    bool ignores_borders_;
    Border border_;
    int axes_ = 2;
    VarSet changing_;
    VarMap<Components> known_;
    double repeats_ = 1;
    bool has_open_loop_ = false;
};

} // namespace freshet::ir
