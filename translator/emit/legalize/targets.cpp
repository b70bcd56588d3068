#include "emit/dialect.h"
#include "emit/legalize/legalize.h"

#include <array>

namespace freshet::emit {
namespace {

using AtomicSteps = Capabilities::AtomicSteps;

constexpr auto cpp_rewrites =
    std::to_array<Rewrite>({lower_atomics, simplify_extremes, define_integers, narrow_lanes,
                            expand_intrinsics, split_vectors, share_strided_loads, spell_cpp_lanes,
                            branch_on_clamps, refer_to_elements, add_hints});
constexpr auto opencl_rewrites = std::to_array<Rewrite>(
    {pack_fields, lower_atomics, simplify_extremes, define_integers, expand_intrinsics,
     split_vectors, share_strided_loads, spell_opencl_lanes, pack_triples, add_hints});
constexpr auto cuda_rewrites =
    std::to_array<Rewrite>({pack_fields, lower_atomics, simplify_extremes, define_integers,
                            expand_intrinsics, split_vectors, round_products, add_hints});
constexpr auto hip_rewrites =
    std::to_array<Rewrite>({pack_fields, lower_atomics, simplify_extremes, define_integers,
                            expand_intrinsics, split_vectors, add_hints});

std::string replace_by_width(const ir::Type& type) {
    return type.bits() == 64 ? "atomic_replace_long" : "atomic_replace";
}

constexpr Capabilities cpp_capabilities{
    .rewrites = cpp_rewrites,
    .keep_exact = keep_products_rounded,
    .lanes_wrap = true,
    .has_lane_extremes = true,
    .atomic_steps = AtomicSteps::integer_sums,
    .atomic_replace = [](const ir::Type&) -> std::string { return "freshet::cpu::atomic_replace"; },
    .spelling = [](const ir::IntrinsicFacts& facts) -> std::string_view { return facts.cpp; },
    .unroll_hint = "FRESHET_UNROLL",
    .hints_at_structs = true,
};

constexpr Capabilities opencl_capabilities{
    .rewrites = opencl_rewrites,
    .has_vector_arithmetic = true,
    .can_point_to_components = false,
    .has_atomic_loads = false,
    .atomic_replace =
        [](const ir::Type& type) {
            return "atomic_replace_" + type_text(type, dialect_of(Target::opencl));
        },
    .spelling = [](const ir::IntrinsicFacts& facts) -> std::string_view { return facts.opencl; },
};

constexpr Capabilities cuda_capabilities{
    .rewrites = cuda_rewrites,
    .atomic_steps = AtomicSteps::words_and_float_sums,
    .atomic_replace = replace_by_width,
    .spelling = [](const ir::IntrinsicFacts& facts) -> std::string_view { return facts.cuda; },
    .float_suffix = "f",
};

constexpr Capabilities hip_capabilities{
    .rewrites = hip_rewrites,
    .atomic_replace = replace_by_width,
    .spelling = [](const ir::IntrinsicFacts& facts) -> std::string_view { return facts.cuda; },
    .float_suffix = "f",
};

} // namespace

const Capabilities& capabilities_of(Target target) {
    switch (target) {
    case Target::opencl: return opencl_capabilities;
    case Target::cuda: return cuda_capabilities;
    case Target::hip: return hip_capabilities;
    default: return cpp_capabilities;
    }
}

} // namespace freshet::emit
