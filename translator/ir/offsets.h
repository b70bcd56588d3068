// Finds the subscripts that lie a bounded distance from the position being visited, and which of a
// kernel's streams they are for. The access summary, the interior and a GPU's tiles share this
// walk.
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

/// Of a loop that is not counted.
constexpr double guessed_turns = 32;

class OffsetWalker {
public:
    OffsetWalker(const Function& kernel, const Module& module);
    /// For the function that `call` calls, or a copy of it, where `caller` now is.
    OffsetWalker(const OffsetWalker& caller, const Expr& call, const Function& callee);

    using Components = std::vector<std::optional<Offset>>;

    /// What becomes of one coordinate of a Point that is clamped, wrapped or resized.
    using Border =
        std::function<std::optional<Offset>(const Expr& indexing, int axis, const Offset& before)>;
    void cross_borders_by(Border border) { border_ = std::move(border); }

    /// Rewrites the function's body, or a copy of it, in the order that it runs.
    void walk(Block& body, const Rewriter& change);

    // While walking:
    /// Of an integer, one component of a vector, or one coordinate of a Point.
    [[nodiscard]] std::optional<Offset> of(const Expr& e, int component = 0) const;
    [[nodiscard]] Components components_of(const Expr& e) const;
    /// The place among the kernel's parameters of this gather or extent, or of the gather whose
    /// extent this is.
    [[nodiscard]] std::optional<int> stream_of(const Expr& e) const;
    /// How often this place runs for one element.
    [[nodiscard]] double repeats() const { return repeats_; }
    /// Of the last of the user's statements that it has come to.
    [[nodiscard]] Location at() const { return at_; }

private:
    void note_extents(const Function& function);
    void walk_loop(Loop& loop, const Rewriter& change);
    void bind(const Var& variable, const Expr& value);
    void forget(const VarSet& variables);
    [[nodiscard]] std::optional<Offset> of_indexing(const Expr& e, int axis) const;
    [[nodiscard]] std::optional<Offset> of_operation(const Expr& e, int component) const;
    [[nodiscard]] std::optional<Offset> of_limit(const Expr& e, int component) const;

    const Module* module_;
    Border border_;
    VarSet changing_;
    VarMap<Components> known_;
    VarMap<int> streams_;
    double repeats_ = 1;
    Location at_;
};

} // namespace freshet::ir
