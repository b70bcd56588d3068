#include "frontend/check/literals.h"

#include "ir/build.h"
#include "ir/fold.h"
#include "support/diagnostics.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <cfloat>
#include <charconv>
#include <climits>
#include <cmath>
#include <numbers>

namespace freshet::checking {
namespace {

using ir::Scalar;

[[noreturn]] void refuse(const std::string& text, Location at) {
    fail(at, "bad-literal", "'{}' is not a valid number", text);
}

template <typename Real>
double parse_real(std::string_view digits, bool is_hexadecimal, const std::string& text,
                  Location at) {
    Real value = 0;
    const auto format = is_hexadecimal ? std::chars_format::hex : std::chars_format::general;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, format);
    if (end != digits.data() + digits.size() || digits.empty()) refuse(text, at);
    if (error == std::errc()) return value;
    // Out of range, which C's conversions turn into zero, a denormal or infinity.
    return static_cast<Real>(std::strtold(text.c_str(), nullptr));
}

ir::Expr real_literal(std::string_view digits, bool is_hexadecimal, Scalar type,
                      const std::string& text, Location at) {
    if (digits.ends_with('f') || digits.ends_with('l')) {
        type = digits.ends_with('f') ? Scalar::f32 : Scalar::f64;
        digits.remove_suffix(1);
    }
    const auto parse = type == Scalar::f64 ? parse_real<double> : parse_real<float>;
    return ir::real(parse(digits, is_hexadecimal, text, at), {type});
}

ir::Expr whole_literal(std::string_view digits, int base, const std::string& text, Location at) {
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error == std::errc::result_out_of_range)
        fail(at, "bad-literal", "'{}' does not fit in 64 bits", text);
    std::string suffix(digits.substr(end - digits.data()));
    const bool is_unsigned = suffix.starts_with('u') || suffix.ends_with('u');
    if (is_unsigned) suffix.erase(suffix.find('u'), 1);
    if (error != std::errc() || (!suffix.empty() && suffix != "l" && suffix != "ll")) {
        refuse(text, at);
    }
    ir::Type type{Scalar::u64};
    for (const Scalar scalar : {Scalar::i64, Scalar::u32, Scalar::i32}) {
        const ir::Type narrower{scalar};
        const bool has_sign = narrower.is_unsigned() ? is_unsigned || base != 10 : !is_unsigned;
        const bool is_long_enough = suffix.empty() || narrower.bits() == 64;
        const auto most = static_cast<std::uint64_t>(ir::highest(narrower));
        if (has_sign && is_long_enough && value <= most) type = narrower;
    }
    return ir::make(ir::Literal{static_cast<std::int64_t>(value), 0, {}, base == 16}, type);
}

} // namespace

ir::Expr number_literal(const std::string& text, Scalar meets, Location at) {
    const std::string lower = boost::to_lower_copy(text, std::locale::classic());
    std::string_view digits = lower;
    int base = 10;
    if (digits.starts_with("0x") || digits.starts_with("0b")) {
        base = digits[1] == 'x' ? 16 : 2;
        digits.remove_prefix(2);
    }
    if (digits.find_first_of(base == 16 ? ".p" : ".ef") != std::string_view::npos) {
        return real_literal(digits, base == 16, meets == Scalar::f64 ? meets : Scalar::f32, text,
                            at);
    }
    const bool is_octal = base == 10 && digits.size() > 1 && digits[0] == '0';
    return whole_literal(digits, is_octal ? 8 : base, text, at);
}

ir::Expr character_literal(const std::string& text, Location at) {
    constexpr std::string_view escapes = "abfnrtv\\'\"?";
    constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\'\"?";
    const std::string_view inside = std::string_view(text).substr(1, text.size() - 2);
    const auto as_char = [](int code) {
        return ir::number(ir::wrapped(code, {Scalar::i8}), ir::int_type);
    };
    if (inside.size() == 1) return as_char(inside[0]);
    if (inside.starts_with('\\')) {
        const std::size_t escape = escapes.find(inside[1]);
        if (inside.size() == 2 && escape != std::string_view::npos) return as_char(escaped[escape]);
        const bool is_hexadecimal = inside[1] == 'x';
        const char* last = inside.data() + inside.size();
        std::uint8_t code = 0;
        const auto [end, error] = std::from_chars(inside.data() + (is_hexadecimal ? 2 : 1), last,
                                                  code, is_hexadecimal ? 16 : 8);
        if (error == std::errc() && end == last) return as_char(code);
    }
    fail(at, "bad-literal", "a character in a kernel must be a single byte");
}

ir::Expr standard_constant(const std::string& name, Scalar meets) {
    namespace n = std::numbers;
    static const std::map<std::string, double> flexible{
        {"M_E", n::e},           {"M_LOG2E", n::log2e},
        {"M_LOG10E", n::log10e}, {"M_LN2", n::ln2},
        {"M_LN10", n::ln10},     {"M_PI", n::pi},
        {"M_PI_2", n::pi / 2},   {"M_PI_4", n::pi / 4},
        {"M_1_PI", n::inv_pi},   {"M_2_PI", 2 * n::inv_pi},
        {"M_SQRT2", n::sqrt2},   {"M_SQRT1_2", n::sqrt2 / 2},
        {"HUGE_VAL", HUGE_VAL},  {"M_2_SQRTPI", 2 * n::inv_sqrtpi}};
    if (flexible.contains(name)) {
        return ir::real(flexible.at(name), {meets == Scalar::f64 ? meets : Scalar::f32});
    }
    const auto as_float = [](double value) { return ir::real(value, ir::float_type); };
    const auto as_double = [](double value) { return ir::real(value, {Scalar::f64}); };
    const auto as_int = [](int value) { return ir::number(value, ir::int_type); };
    static const std::map<std::string, ir::Expr> typed{
        {"true", ir::number(1, ir::bool_type)},
        {"false", ir::number(0, ir::bool_type)},
        {"FLT_MAX", as_float(FLT_MAX)},
        {"FLT_MIN", as_float(FLT_MIN)},
        {"FLT_EPSILON", as_float(FLT_EPSILON)},
        {"INFINITY", as_float(HUGE_VAL)},
        {"HUGE_VALF", as_float(HUGE_VAL)},
        {"NAN", as_float(NAN)},
        {"DBL_MAX", as_double(DBL_MAX)},
        {"DBL_MIN", as_double(DBL_MIN)},
        {"DBL_EPSILON", as_double(DBL_EPSILON)},
        {"INT_MAX", as_int(INT_MAX)},
        {"INT_MIN", as_int(INT_MIN)},
        {"INT32_MAX", as_int(INT32_MAX)},
        {"INT32_MIN", as_int(INT32_MIN)},
        {"UINT32_MAX", ir::number(-1, {Scalar::u32})},
        {"INT64_MAX", ir::number(INT64_MAX, {Scalar::i64})},
        {"INT64_MIN", ir::number(INT64_MIN, {Scalar::i64})},
        {"UINT64_MAX", ir::number(-1, {Scalar::u64})},
        {"LLONG_MAX", ir::number(LLONG_MAX, {Scalar::i64})},
        {"LLONG_MIN", ir::number(LLONG_MIN, {Scalar::i64})},
        {"ULLONG_MAX", ir::number(-1, {Scalar::u64})},
        {"SCHAR_MAX", as_int(SCHAR_MAX)},
        {"SCHAR_MIN", as_int(SCHAR_MIN)},
        {"CHAR_BIT", as_int(CHAR_BIT)},
        {"UINT_MAX", ir::number(-1, {Scalar::u32})},
        {"SHRT_MAX", as_int(SHRT_MAX)},
        {"SHRT_MIN", as_int(SHRT_MIN)},
        {"USHRT_MAX", as_int(USHRT_MAX)},
        {"CHAR_MAX", as_int(SCHAR_MAX)},
        {"CHAR_MIN", as_int(SCHAR_MIN)},
        {"UCHAR_MAX", as_int(UCHAR_MAX)},
        {"LONG_MAX", ir::number(LLONG_MAX, {Scalar::i64})},
        {"LONG_MIN", ir::number(LLONG_MIN, {Scalar::i64})},
        {"ULONG_MAX", ir::number(-1, {Scalar::u64})}};
    return typed.contains(name) ? typed.at(name) : nullptr;
}

ir::Expr library_value(const ir::Expr& call) {
    using Unary = double (*)(double);
    using Binary = double (*)(double, double);
    static const std::map<std::string, Unary> unary{
        {"abs", ::fabs},   {"acos", ::acos},   {"asin", ::asin},   {"atan", ::atan},
        {"ceil", ::ceil},  {"cos", ::cos},     {"cosh", ::cosh},   {"exp", ::exp},
        {"exp2", ::exp2},  {"floor", ::floor}, {"log", ::log},     {"log10", ::log10},
        {"log2", ::log2},  {"logb", ::logb},   {"round", ::round}, {"sin", ::sin},
        {"sinh", ::sinh},  {"sqrt", ::sqrt},   {"tan", ::tan},     {"tanh", ::tanh},
        {"trunc", ::trunc}};
    static const std::map<std::string, Binary> binary{
        {"atan2", ::atan2},
        {"fmod", ::fmod},
        {"max",
         [](double a, double b) {
             return a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b);
         }},
        {"min",
         [](double a, double b) {
             return a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b);
         }},
        {"pow", ::pow},
        {"ldexp", [](double x, double power) { return std::ldexp(x, static_cast<int>(power)); }}};
    std::vector<double> arguments;
    for (const ir::Expr& operand : call->operands) {
        const ir::Expr known = ir::fold(ir::convert(operand, Scalar::f64));
        if (!known || known->type.is_vector()) return nullptr;
        arguments.push_back(known->as<ir::Literal>()->real);
    }
    const std::string& name = call->as<ir::Intrinsic>()->name;
    if (!unary.contains(name) && !binary.contains(name)) return nullptr;
    const double result = unary.contains(name) ? unary.at(name)(arguments[0])
                                               : binary.at(name)(arguments[0], arguments[1]);
    return ir::convert(ir::real(result, {Scalar::f64}), call->type.scalar);
}

ir::Expr enumerator(std::int64_t base, int steps) {
    const auto value = static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + steps);
    for (const Scalar scalar : {Scalar::i32, Scalar::u32}) {
        if (ir::wrapped(value, {scalar}) == value) return ir::number(value, {scalar});
    }
    return ir::number(value, {Scalar::i64});
}

ir::Expr named(const ir::Expr& value, const std::string& name) {
    const ir::Expr folded = ir::fold(value);
    if (!folded || !folded->as<ir::Literal>() || folded->type == ir::bool_type) return value;
    ir::Literal literal = *folded->as<ir::Literal>();
    literal.name = name;
    return ir::make(std::move(literal), folded->type);
}

} // namespace freshet::checking
