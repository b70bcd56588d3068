// Finds the subscripts that lie a bounded distance from the position being visited, and which of a
// kernel's streams they are for. The access summary, the interior and a GPU's tiles share this
// walk.
#pragma once

#include "ir/offset.h"
#include "ir/walk.h"

#include <array>

namespace freshet::ir {

/// Of a loop that is not counted.
constexpr double guessed_turns = 32;

class OffsetWalker {
public:
    OffsetWalker(const Function& kernel, const Module& module);
    /// For the function that `call` calls, or a copy of it, where `caller` now is. Exact values are
    /// written in that function's variables, unless they are `for_caller`.
    OffsetWalker(const OffsetWalker& caller, const Expr& call, const Function& callee,
                 bool for_caller = false);

    /// Lets it guess, with terms that are made of the parameters of the kernel's `original`.
    void guess_from(const Function& kernel, const Function& original);

    /// Further parameters that exact values use, with the caller's argument for each. An
    /// int or a real that is passed would no longer be known to go up evenly.
    [[nodiscard]] const std::vector<std::pair<Var, Expr>>& twins() const { return twins_; }

    using Components = std::vector<Known>;

    /// What becomes of one coordinate of a Point that is clamped, wrapped or resized.
    using Border = std::function<Known(const Expr& indexing, int axis, const Offset& before)>;
    void cross_borders_by(Border border) { border_ = std::move(border); }

    /// Rewrites the function's body, or a copy of it, in the order that it runs.
    void walk(Block& body, const Rewriter& change);

    // While walking:
    /// Of an integer, one component of a vector, or one coordinate of a Point.
    [[nodiscard]] Known of(const Expr& e, int component = 0) const;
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
    void bind(const Var& variable, Components components);
    void note_assignment(const Statement& statement);
    void forget(const VarSet& variables);
    [[nodiscard]] Known of_parts(const Expr& e, int component) const;
    [[nodiscard]] Known of_indexing(const Expr& e, int axis) const;
    [[nodiscard]] Known of_operation(const Expr& e, int component) const;
    [[nodiscard]] Known of_limit(const Expr& e, int component) const;

    // offset_guesses.cpp
    /// In the kernel's constants, or null if it is not made of them alone.
    [[nodiscard]] Expr as_fixed(const Expr& root) const;
    void note_if_fixed(const Var& variable, const Expr& value);
    [[nodiscard]] Known as_term(const Expr& e, int component) const;
    [[nodiscard]] Known guess(const Expr& e, int component) const;
    [[nodiscard]] Known guess_by_form(const Expr& e, int component) const;
    [[nodiscard]] Known guess_result(const Expr& call, int component) const;
    Known guess_returned(std::span<const Statement> rest, int component);
    void guess_through(If& branch, const Rewriter& change);
    [[nodiscard]] Known guess_counter(const Loop& loop, const Var& counter, std::int64_t step,
                                      const Known& first) const;
    /// For the test to hold, or to fail.
    [[nodiscard]] std::optional<Assumptions> needs_for(const Expr& test, bool holds,
                                                       int component = 0) const;

    const Module* module_;
    Border border_;
    VarSet changing_;
    VarMap<Components> known_;
    VarMap<int> streams_;
    double repeats_ = 1;
    Location at_;

    std::shared_ptr<int> steps_left_; ///< null unless it guesses. Giving up keeps the time linear
    int depth_ = 0;                   ///< of the calls whose results it is guessing
    VarMap<Expr> fixed_;
    std::vector<std::pair<Var, Expr>> twins_;
    VarMap<std::array<std::optional<Assumptions>, 2>> needs_; ///< for a bool to be false, or true
};

} // namespace freshet::ir
