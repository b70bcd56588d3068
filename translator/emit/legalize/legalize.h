// Leaves only what one target's language has. A target is a record of what it can do, and a list of
// the rewrites that it needs; targets.cpp has them all. A rewrite asks the record, and never which
// target it is.
#pragma once

#include "emit/target.h"
#include "ir/function.h"
#include "ir/intrinsics.h"

#include <span>

namespace freshet::emit {

ir::Module legalized(ir::Module module, Target target, bool fast_math);

struct Capabilities;

struct Legalizing {
    ir::Module& module;
    const Capabilities& target;
    bool fast_math;
};

using Rewrite = void (*)(ir::Function&, const Legalizing&);

struct Capabilities {
    enum class AtomicSteps : std::uint8_t {
        integer_sums, ///< of any width
        words,        ///< sums and bitwise operations on 32-bit integers
        words_and_float_sums,
    };

    std::span<const Rewrite> rewrites;
    /// Follows them, unless the arithmetic need not be exact.
    void (*keep_exact)(ir::Module&) = nullptr;

    bool has_vector_arithmetic = false;
    bool lanes_wrap = false;        ///< signed integers in SIMD lanes do, as Brook's must
    bool has_lane_extremes = false; ///< Brook's min and max, for lanes
    bool can_point_to_components = true;
    bool has_atomic_loads = true;
    AtomicSteps atomic_steps = AtomicSteps::words;
    /// The function that replaces a value of this type, unless another thread has changed it.
    std::string (*atomic_replace)(const ir::Type&) = nullptr;

    /// Its own for an intrinsic, or nothing.
    std::string_view (*spelling)(const ir::IntrinsicFacts&) = nullptr;
    std::string_view float_suffix = {}; ///< of such a function of floats

    std::string_view unroll_hint = "#pragma unroll";
    bool hints_at_structs = false; ///< a simd loop that has stayed scalar says if it makes any
};

const Capabilities& capabilities_of(Target target);

/// Gives the vectors in structs the host's layout, which OpenCL's and CUDA's own do not have.
void pack_fields(ir::Function& function, const Legalizing& to);
/// The same in the module's constants.
void pack_constants(ir::Module& module);

/// Gives each atomic assignment the target's instruction, or a loop.
void lower_atomics(ir::Function& function, const Legalizing& to);

/// Gives a minimum or a maximum a plainer form, or a narrower type, where the result is the same.
void simplify_extremes(ir::Function& function, const Legalizing& to);

/// Of a call that that has made, which gives its bound for NaN. Nothing for anything else.
std::optional<bool> is_lower_bound(const ir::Expr& e);

/// Spells out Brook's rules where C leaves scalar arithmetic undefined, unless the operands' ranges
/// show that it cannot happen. It comes while it can still see, and drop, needless clamps.
void define_integers(ir::Function& function, const Legalizing& to);

/// Makes loads with a step, such as of the even and the odd elements, share what they read.
void share_strided_loads(ir::Function& function, const Legalizing& to);

/// Does arithmetic on lanes of bytes and shorts in 8 or 16 bits, where the result is the same.
void narrow_lanes(ir::Function& function, const Legalizing& to);

/// Replaces each intrinsic with the target's own or with a helper.
void expand_intrinsics(ir::Function& function, const Legalizing& to);

/// Replaces the vector operations that the target lacks with helpers.
void split_vectors(ir::Function& function, const Legalizing& to);

/// Spells what is in SIMD lanes with the vocabulary of freshet/lanes.
void spell_cpp_lanes(ir::Function& function, const Legalizing& to);
/// The same with OpenCL's vectors.
void spell_opencl_lanes(ir::Function& function, const Legalizing& to);

/// Loads and stores vectors of three without the padding that the language gives them.
void pack_triples(ir::Function& function, const Legalizing& to);

/// Makes the clamp of a lone subscript a test that usually holds. A load then does not wait for it,
/// and no compiler makes gathers of a loop that Freshet has left scalar.
void branch_on_clamps(ir::Function& function, const Legalizing& to);

/// Makes a reference of each constant copy of a gather's vector or struct. g++ would take the copy
/// apart in integer registers, where it could load each field by itself.
void refer_to_elements(ir::Function& function, const Legalizing& to);

/// Keeps the compiler from contracting a product and a sum, where no pragma can.
void round_products(ir::Function& function, const Legalizing& to);

/// Marks the products that a compiler might contract in spite of a pragma.
void keep_products_rounded(ir::Module& module);

/// Settles what compilers and readers want: hints on loops, unused parameters, needless casts.
void add_hints(ir::Function& function, const Legalizing& to);

/// Calls a helper that does what the vector expression `e` does, a component at a time.
ir::Expr by_components(ir::Module& module, const std::string& name,
                       const std::vector<std::string>& parameters, const ir::Expr& e);

/// A target's own spelling, with the type and the operands of `e`.
ir::Expr spelled(std::string pattern, const ir::Expr& e);
/// The pattern that calls a function with all the operands of `e`, the first as `leading` has them.
std::string call_pattern(const std::string& name, const ir::Expr& e,
                         const std::vector<std::string>& leading = {});

/// `dot_float3`, but `lerp` for floats.
std::string with_type(std::string_view name, const ir::Type& type);

} // namespace freshet::emit
