// How the values of a straightened kernel differ between the elements of a block.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::lockstep {

/// A set of these bits. None means that a value is the same for the whole block.
using Axes = unsigned;
constexpr Axes across = 1;
constexpr Axes down = 2;

/// Statements are known by their addresses, so the kernel must not change while this lives.
class Variation {
public:
    Variation(const Function& kernel, const Module& module, Axes all);

    [[nodiscard]] Axes of(const Var& variable) const;
    [[nodiscard]] Axes of(const Expr& e) const;
    /// Of all that it reads and writes.
    [[nodiscard]] Axes of(const Statement& statement) const;
    /// Whether lanes may leave this loop at different turns.
    [[nodiscard]] bool diverges(const Statement& loop) const;

    /// Whether it has blocks that must be taken apart. Otherwise one lane at a time runs it whole.
    [[nodiscard]] bool is_opened(const Statement& statement) const;
    /// Whether what a branch or a loop's body leaves in a variable may be read outside it.
    [[nodiscard]] bool outlives(const Var& variable, const Block& region) const;

private:
    /// Statements are numbered in the order of the text.
    struct Span {
        int first = 0;
        int last = 0;
        const Statement* loop = nullptr; ///< the innermost around it
    };
    struct Region {
        const Block* block;
        Axes axes;
    };

    void number(const Block& block, const Statement* loop);
    void mention(const Statement& statement);
    void spread(const Block& block);
    void spread_in_loop(const Statement& statement);
    void raise(const Var& variable, Axes axes);
    [[nodiscard]] Axes of_exits(const Block& block) const;

    const Module* module_;
    Axes all_;
    VarSet positions_;
    VarMap<Axes> axes_;
    VarMap<Span> lives_;
    std::unordered_map<const Block*, Span> spans_;
    std::vector<Region> regions_;
    int statements_ = 0;
    bool has_changed_ = true;
};

} // namespace freshet::ir::lockstep
