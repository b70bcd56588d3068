#include "ir/intrinsics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace freshet::ir {
namespace {

using Arguments = const std::vector<Value>&;

Value like(const Value& model, double value) { return real(value, model->type.component()); }

Value dot_of(const Value& a, const Value& b) {
    return make(Intrinsic{"dot"}, a->type.component(), {a, b});
}

Value plain_length(const Value& v) { return intrinsic("sqrt", {dot_of(v, v)}); }

/// A vector times a power of two, so that its squares neither overflow nor vanish. Any vector of
/// ordinary size is left as it is.
struct Scaled {
    Scaled(Writer& out, const Value& v)
        : is_float(v->type.scalar == Scalar::f32), squares(out.let("squares", dot_of(v, v))),
          vector(out.let("scaled", v * factor(1))) {}

    /// With -1, the factor that undoes it.
    [[nodiscard]] Value factor(int sign) const {
        const auto power = [&](int for_float, int for_double) {
            return like(squares, std::ldexp(1.0, is_float ? for_float : for_double));
        };
        return choose(
            greater(squares, power(120, 1000)), power(-70 * sign, -540 * sign),
            choose(less(squares, power(-100, -900)), power(90 * sign, 620 * sign), power(0, 0)));
    }

    bool is_float;
    Value squares;
    Value vector;
};

Value clamped(const Value& x, const Value& low, const Value& high) {
    return intrinsic("min", {intrinsic("max", {x, low}), high});
}

// Unlike fmin and fmax, this form becomes SIMD instructions, and puts -0 below +0 everywhere.
Value preferring(Writer& out, Operator better, Arguments v) {
    Value preferred = choose(binary(better, v[1], v[0]), v[1], v[0]);
    const Type& type = v[0]->type;
    if (!type.is_real()) return preferred;
    // Equal numbers have equal bits, but for the signs of zeros.
    const std::string name = name_of(type.of_one_lane());
    const Operator join = better == Operator::less ? Operator::bit_or : Operator::bit_and;
    const Value tie = out.let(
        "tie", make(Intrinsic{name + "_from"}, type, {binary(join, bits_of(v[0]), bits_of(v[1]))}));
    preferred = out.let("better", choose(binary(Operator::not_equal, v[0], v[0]), v[1], preferred));
    return choose(equal(v[0], v[1]), tie, preferred);
}

Value of_components(Operator op, const Value& vector) {
    Expr result = truth(component(vector, 0));
    for (int at = 1; at < vector->type.width; ++at) {
        result = binary(op, result, truth(component(vector, at)));
    }
    return result;
}

Value define_min(Writer& out, Arguments v) { return preferring(out, Operator::less, v); }
Value define_max(Writer& out, Arguments v) { return preferring(out, Operator::greater, v); }
Value define_any(Writer& /*out*/, Arguments v) { return of_components(Operator::logical_or, v[0]); }
Value define_all(Writer& /*out*/, Arguments v) {
    return of_components(Operator::logical_and, v[0]);
}
Value define_clamp(Writer& /*out*/, Arguments v) { return clamped(v[0], v[1], v[2]); }
Value define_lerp(Writer& /*out*/, Arguments v) { return v[0] + v[2] * (v[1] - v[0]); }
Value define_frac(Writer& /*out*/, Arguments v) { return v[0] - intrinsic("floor", {v[0]}); }
Value define_rsqrt(Writer& /*out*/, Arguments v) { return 1 / Value(intrinsic("sqrt", {v[0]})); }

Value define_length(Writer& out, Arguments v) {
    const Scaled scaled(out, v[0]);
    return plain_length(scaled.vector) * scaled.factor(-1);
}

Value define_normalize(Writer& out, Arguments v) {
    const Scaled scaled(out, v[0]);
    const Value length = out.let("size", plain_length(scaled.vector));
    return scaled.vector / choose(equal(length, 0), like(length, 1), length);
}

Value define_distance(Writer& /*out*/, Arguments v) {
    return make(Intrinsic{"length"}, v[0]->type.component(), {v[0] - v[1]});
}

Value define_abs(Writer& /*out*/, Arguments v) {
    return v[0]->type.is_unsigned() ? v[0]
                                    : choose(less(v[0], 0), unary(Operator::negate, v[0]), v[0]);
}

Value define_sign(Writer& /*out*/, Arguments v) {
    const Value sign =
        v[0]->type.is_unsigned() ? greater(v[0], 0) : greater(v[0], 0) - less(v[0], 0);
    return convert(sign, v[0]->type.scalar);
}

Value define_saturate(Writer& /*out*/, Arguments v) {
    return clamped(v[0], like(v[0], 0), like(v[0], 1));
}

Value define_step(Writer& /*out*/, Arguments v) {
    return choose(at_least(v[1], v[0]), like(v[0], 1), like(v[0], 0));
}

Value define_smoothstep(Writer& out, Arguments v) {
    const Value t = out.let("t", intrinsic("saturate", {(v[2] - v[0]) / (v[1] - v[0])}));
    return t * t * (3 - 2 * t);
}

Value define_degrees(Writer& /*out*/, Arguments v) {
    return v[0] * like(v[0], 180 / std::numbers::pi);
}

Value define_radians(Writer& /*out*/, Arguments v) {
    return v[0] * like(v[0], std::numbers::pi / 180);
}

Value define_dot(Writer& /*out*/, Arguments v) {
    const auto product = [&](int at) { return Value(component(v[0], at)) * component(v[1], at); };
    Value sum = product(0);
    for (int at = 1; at < v[0]->type.width; ++at) sum = sum + product(at);
    return sum;
}

Value define_cross(Writer& /*out*/, Arguments v) {
    const auto product = [&](int a, int b) {
        return Value(component(v[0], a % 3)) * component(v[1], b % 3);
    };
    return per_component(3,
                         [&](int at) { return product(at + 1, at + 2) - product(at + 2, at + 1); });
}

const std::vector<IntrinsicFacts>& table() {
    using enum IntrinsicFacts::Kind;
    static const std::vector<IntrinsicFacts> rows{
        {"abs", numeric, {"x"}, 1, define_abs, "std::fabs", "fabs", "fabs"},
        {"acos", real, {"x"}, 30, nullptr, "simd_acos", "acos", "acos"},
        {"all", summary, {"v"}, 1, define_all},
        {"any", summary, {"v"}, 1, define_any},
        {"asin", real, {"x"}, 30, nullptr, "simd_asin", "asin", "asin"},
        {"atan", real, {"x"}, 30, nullptr, "simd_atan", "atan", "atan"},
        {"atan2", real, {"y", "x"}, 40, nullptr, "simd_atan2", "atan2", "atan2"},
        {"ceil", real, {"x"}, 1, nullptr, "std::ceil", "ceil", "ceil"},
        {"clamp", numeric, {"x", "low", "high"}, 2, define_clamp},
        {"cos", real, {"x"}, 30, nullptr, "simd_cos", "cos", "cos"},
        {"cosh", real, {"x"}, 40, nullptr, "simd_cosh", "cosh", "cosh"},
        {"cross", direction, {"a", "b"}, 3, define_cross},
        {"degrees", real, {"x"}, 1, define_degrees},
        {"distance", geometric, {"a", "b"}, 12, define_distance},
        {"dot", geometric, {"a", "b"}, 6, define_dot},
        {"exp", real, {"x"}, 25, nullptr, "simd_exp", "exp", "exp"},
        {"exp2", real, {"x"}, 25, nullptr, "simd_exp2", "exp2", "exp2"},
        {"floor", real, {"x"}, 1, nullptr, "std::floor", "floor", "floor"},
        {"fma", real, {"a", "b", "c"}, 1, nullptr, "std::fma", "fma", "fma"},
        {"fmod", real, {"x", "y"}, 30, nullptr, "simd_fmod", "fmod", "fmod"},
        {"frac", real, {"x"}, 2, define_frac},
        {"isfinite", predicate, {"x"}, 1, nullptr, "std::isfinite", "isfinite", "isfinite"},
        {"isinf", predicate, {"x"}, 1, nullptr, "std::isinf", "isinf", "isinf"},
        {"isnan", predicate, {"x"}, 1, nullptr, "std::isnan", "isnan", "isnan"},
        {"ldexp", real, {"x", "exponent"}, 10, nullptr, "simd_ldexp", "ldexp", "ldexp"},
        {"length", geometric, {"v"}, 10, define_length},
        {"lerp", real, {"a", "b", "t"}, 3, define_lerp},
        {"log", real, {"x"}, 25, nullptr, "simd_log", "log", "log"},
        {"log10", real, {"x"}, 25, nullptr, "simd_log10", "log10", "log10"},
        {"log2", real, {"x"}, 25, nullptr, "simd_log2", "log2", "log2"},
        {"logb", real, {"x"}, 10, nullptr, "simd_logb", "logb", "logb"},
        {"max", numeric, {"a", "b"}, 1, define_max},
        {"min", numeric, {"a", "b"}, 1, define_min},
        {"normalize", direction, {"v"}, 6, define_normalize},
        {"pow", real, {"x", "y"}, 50, nullptr, "simd_pow", "pow", "pow"},
        {"radians", real, {"x"}, 1, define_radians},
        {"round", real, {"x"}, 4, nullptr, "std::round", "round", "round"},
        {"rsqrt", real, {"x"}, 8, define_rsqrt, "", "rsqrt", "rsqrt"},
        {"saturate", real, {"x"}, 2, define_saturate},
        {"sign", numeric, {"x"}, 2, define_sign},
        {"sin", real, {"x"}, 30, nullptr, "simd_sin", "sin", "sin"},
        {"sinh", real, {"x"}, 40, nullptr, "simd_sinh", "sinh", "sinh"},
        {"smoothstep", real, {"low", "high", "x"}, 12, define_smoothstep},
        {"sqrt", real, {"x"}, 4, nullptr, "std::sqrt", "sqrt", "sqrt"},
        {"step", real, {"edge", "x"}, 1, define_step},
        {"tan", real, {"x"}, 40, nullptr, "simd_tan", "tan", "tan"},
        {"tanh", real, {"x"}, 40, nullptr, "simd_tanh", "tanh", "tanh"},
        {"trunc", real, {"x"}, 1, nullptr, "std::trunc", "trunc", "trunc"},

        {"atomic_add",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "freshet::cpu::atomic_add(&{0}, {1})",
         "atomic_add(&{0}, {1})",
         "atomicAdd(&{0}, {1})"},
        {"atomic_and",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "",
         "atomic_and(&{0}, {1})",
         "atomicAnd(&{0}, {1})"},
        {"atomic_max",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "",
         "atomic_max(&{0}, {1})",
         "atomicMax(&{0}, {1})"},
        {"atomic_min",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "",
         "atomic_min(&{0}, {1})",
         "atomicMin(&{0}, {1})"},
        {"atomic_or",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "",
         "atomic_or(&{0}, {1})",
         "atomicOr(&{0}, {1})"},
        {"atomic_read",
         internal,
         {"place"},
         1,
         nullptr,
         "freshet::cpu::atomic_read(&{0})",
         "",
         "{0}"},
        {"atomic_xor",
         internal,
         {"place", "value"},
         1,
         nullptr,
         "",
         "atomic_xor(&{0}, {1})",
         "atomicXor(&{0}, {1})"},
        {"awaited",
         internal,
         {"board", "at", "model"},
         1,
         nullptr,
         "",
         "",
         "awaited({0}, {1}, {2})"},
        {"barrier",
         internal,
         {},
         1,
         nullptr,
         "",
         "barrier(CLK_LOCAL_MEM_FENCE)",
         "__syncthreads()"},
        {"double_bits",
         internal,
         {"x"},
         1,
         nullptr,
         "freshet::cpu::bits_of<std::uint64_t>({0})",
         "as_ulong({0})",
         "__double_as_longlong({0})"},
        {"double_from",
         internal,
         {"bits"},
         1,
         nullptr,
         "freshet::cpu::bits_of<double>({0})",
         "as_double({0})",
         "__longlong_as_double({0})"},
        {"fetch", internal, {"place"}, 1, nullptr},
        {"finish_stores", internal, {}, 1, nullptr, "finish_stores()", "finish_stores()"},
        {"float_bits",
         internal,
         {"x"},
         1,
         nullptr,
         "freshet::cpu::bits_of<unsigned>({0})",
         "as_uint({0})",
         "__float_as_uint({0})"},
        {"float_from",
         internal,
         {"bits"},
         1,
         nullptr,
         "freshet::cpu::bits_of<float>({0})",
         "as_float({0})",
         "__uint_as_float({0})"},
        {"global_thread",
         internal,
         {},
         1,
         nullptr,
         "",
         "get_global_id(0)",
         "blockIdx.x * (Index)blockDim.x + threadIdx.x"},
        {"group", internal, {}, 1, nullptr, "", "get_group_id(0)", "blockIdx.x"},
        {"load_items",
         internal,
         {"items", "from", "at"},
         1,
         nullptr,
         "",
         "load_items({0}, {1} + {2}, sizeof {0})",
         "load_items({0}, {1} + {2})"},
        {"local_thread", internal, {}, 1, nullptr, "", "get_local_id(0)", "threadIdx.x"},
        {"pack_words",
         internal,
         {"values", "keeps", "count"},
         1,
         nullptr,
         "pack_words({0}, {1}, {2})",
         "pack_words({0}, {1}, {2})"},
        {"publish",
         internal,
         {"board", "at", "value"},
         1,
         nullptr,
         "",
         "",
         "publish({0}, {1}, {2})"},
        {"report", internal, {"site", "element", "values"}, 1, nullptr},
        {"shuffle_up", internal, {"value", "distance"}, 1, nullptr, "", "", "shuffle_up({0}, {1})"},
        {"shuffle_down",
         internal,
         {"value", "distance"},
         1,
         nullptr,
         "",
         "",
         "shuffle_down({0}, {1})"},
        {"sync_group",
         internal,
         {},
         1,
         nullptr,
         "",
         "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
         "__syncthreads()"},
        {"store_items",
         internal,
         {"to", "at", "items"},
         1,
         nullptr,
         "",
         "store_items({0} + {1}, {2}, sizeof {2})",
         "store_items({0} + {1}, {2})"},
        {"stream_out", internal, {"place", "value", "is_streaming"}, 1, nullptr},
        {"turn_into_tile",
         internal,
         {"tile", "pitch", "stream", "layout", "corner", "width", "height"},
         1,
         nullptr,
         "turn_into_tile({0}, {1}, {2}, {3}, {4}, {5}, {6})"},
    };
    return rows;
}

} // namespace

const IntrinsicFacts* find_intrinsic(std::string_view name) {
    const auto found = std::ranges::find(table(), name, &IntrinsicFacts::name);
    return found == table().end() ? nullptr : &*found;
}

std::vector<std::string> intrinsic_names() {
    std::vector<std::string> names;
    for (const IntrinsicFacts& facts : table()) {
        if (facts.kind != IntrinsicFacts::Kind::internal) names.emplace_back(facts.name);
    }
    return names;
}

} // namespace freshet::ir
