// Rewrites of the kernel IR that hold for every target.
#pragma once

#include "ir/function.h"

#include <optional>

namespace freshet::ir {

/// Declares each local where it gets its first value, const if it gets no other, and as zero if it
/// may be read before it gets any.
void tidy_declarations(Module& module);
void tidy_declarations(Function& function, const Module& module);

/// Computes in integers those subscripts that come from indexof. It tidies up before and after.
void simplify(Function& function, Module& module);

/// Moves to file scope the local arrays of known values that a kernel only looks things up in.
void hoist_tables(Module& module);

/// Removes locals that nothing needs, with their assignments, after remove_dead_branches.
void remove_dead_locals(Module& module);
void remove_dead_locals(Function& function, const Module& module);

/// Folds the tests that can have only one outcome, and removes statements that cannot run.
/// Compilers warn of both.
void remove_dead_branches(Function& function, const Module& module);

/// Makes each function that has one output return it.
void return_outputs(Module& module);

/// Gives each gather and scatter parameter a Layout. Reads become clamped subscripts, and writes
/// guarded ones.
void lower_gathers(Module& module);
/// What that makes of one vector, or of a scalar for each dimension. Out of range, a checked one
/// is -1 and any other is clamped.
Expr indexed_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices,
                    bool is_checked);

/// Whether the first two are what it makes of a write: an offset, and an assignment if that is
/// valid.
bool starts_scatter(std::span<const Statement> statements);

/// Whether it is the helper that does that for one subscript, from a Layout and an Index.
bool clamps_one_subscript(const Function& helper);

/// For a call that clamps a Layout's subscripts, each an Index: 0 if they begin with x, or 1 with
/// y.
std::optional<int> first_clamped_axis(const Expr& offset);

/// The same as indexed_offset, where x needs no clamp.
Expr interior_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices);

/// What an offset that lower_gathers has made was made of.
struct Address {
    Expr layout;
    std::vector<Expr> subscripts; ///< x first, of any type, to be rounded and clamped
    bool is_clamped;              ///< or else its reader has seen to it that they lie inside
    bool is_x_inside = false;

    /// Of the first element of the row that it lies in, or with 2 of its plane, and so on.
    [[nodiscard]] Expr start(Module& module, std::size_t axes) const;
};
std::optional<Address> address_in(const Expr& offset);

/// Makes an ordinary loop of each simd loop whose turns may share a local array.
void withdraw_unproved_lanes(Module& module);

/// Takes from each kernel the Points and Layouts that it has no use for, and from its calls.
void remove_unused_geometry(Module& module);

/// Throws std::logic_error if a launch's arguments do not fit its entry point.
void validate_launches(const Module& drivers, const Module& kernels);
/// Throws std::logic_error, naming `pass`, if the module is ill-formed.
void validate(const Module& module, std::string_view pass);
void validate(const Function& function, const Module& module, std::string_view pass);

} // namespace freshet::ir
