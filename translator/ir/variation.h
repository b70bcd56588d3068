// What varies between the elements of a sweep. SIMD lanes, a GPU's shared tiles, the hoisting of
// uniform work, the access summary and explain all ask this one analysis.
//
// It gives each variable one answer for its whole life, so a pass can choose where the variable
// lives. A value that is assigned where elements have parted ways varies, whatever it was made of.
#pragma once

#include "ir/walk.h"

#include <array>
#include <limits>

namespace freshet::ir {

/// A bit for each axis, x first. With none, a value is the same for all elements.
using Axes = unsigned;
constexpr Axes across = 1;
constexpr Axes down = 2;
constexpr Axes all_axes = 15;

/// How one component of a value differs between neighbours. Only `axes` is certain: the steps
/// ignore rounding and clamping, and so may guide a choice but never justify a rewrite.
struct Change {
    static constexpr double uneven = std::numeric_limits<double>::infinity();

    Axes axes = 0;
    std::array<double, 4> steps = {}; ///< from one element to the next, along each axis
    bool wraps = false;               ///< so the steps hold only between the places where it does
    bool is_loaded = false;           ///< it depends on the elements of a stream

    static Change unevenly(Axes axes, bool is_loaded);
    /// For a value that is either this or the other.
    [[nodiscard]] Change joined(const Change& other) const;

    bool operator==(const Change&) const = default;
};

/// By component. A scalar, an array or a struct has the same in all four.
using Changes = std::array<Change, 4>;

/// Statements are known by their addresses, so the function must not change while this lives.
class Variation {
public:
    using IsOpened = std::function<bool(const Variation&, const Statement&)>;

    /// Tells components and statements apart, for elements that differ along `axes`. `given` has
    /// what a caller passes. Other parameters vary as their roles say.
    Variation(const Function& function, const Module& module, Axes axes,
              const VarMap<Changes>& given = {});
    /// For a pass that can only move whole variables, and runs whole the statements that it does
    /// not open. All that such a statement writes varies with all that it reads.
    Variation(const Function& function, const Module& module, Axes axes, IsOpened is_opened);

    [[nodiscard]] Axes of(const Var& variable) const;
    [[nodiscard]] Axes of(const Expr& e) const;
    /// Of all that it reads and writes.
    [[nodiscard]] Axes of(const Statement& statement) const;
    [[nodiscard]] Changes changes_of(const Expr& e) const;
    /// What a call gives to the parameters of its function.
    [[nodiscard]] VarMap<Changes> passed_in(const Expr& call) const;
    /// Whether elements may leave this loop at different turns.
    [[nodiscard]] bool diverges(const Statement& loop) const;
    /// Whether what a branch or a loop's body leaves in a variable may be read outside it.
    [[nodiscard]] bool outlives(const Var& variable, const Block& region) const;

    /// Makes these vary too, and all that follows from them.
    void assume_varying(const VarSet& variables);

private:
    /// Statements are numbered in the order of the text.
    struct Span {
        int first = 0;
        int last = 0;
        const Statement* loop = nullptr; ///< the innermost around it
    };
    /// A block that only some elements run.
    struct Region {
        const Block* block;
        Axes axes;
        bool is_run_in_part = false; ///< so that they differ even within it
    };
    struct Jumps {
        bool breaks;
        bool continues;
        bool returns;
    };

    void start(const VarMap<Changes>& given);
    void number(const Block& block, const Statement* loop);
    void mention(const Statement& statement);
    void settle();
    void spread(const Block& block);
    void spread_in(const Region& region);
    void spread_in_loop(const Statement& statement);
    void spread_from(const Statement& statement);
    void raise(const Var& variable, const Changes& changes, const Swizzle* part = nullptr);
    /// Of the tests that decide whether such a jump is made. Nothing if there is none.
    [[nodiscard]] std::optional<Axes> of_jumps(const Block& block, Jumps jumps) const;
    [[nodiscard]] Axes of_exits(const Loop& loop) const;

    const Function* function_;
    const Module* module_;
    Axes all_;
    IsOpened is_opened_;
    VarSet positions_;
    VarMap<std::array<std::optional<Change>, 4>> known_;
    VarMap<Span> lives_;
    std::unordered_map<const Block*, Span> spans_;
    std::vector<Region> regions_;
    int statements_ = 0;
    bool has_changed_ = true;
};

/// For every kernel that the host can launch, the axes that each of its locals varies along.
std::string variation_text(const Module& module);

} // namespace freshet::ir
