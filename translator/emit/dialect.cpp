#include "emit/dialect.h"

#include "emit/reserved.h"
#include "ir/fold.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace freshet::emit {
namespace {

using ir::Scalar;

constexpr std::array<Dialect, 4> dialects{{
    {.target = Target::brook,
     .scalars = "void,bool,char,uchar,short,ushort,int,uint,long,ulong,Index,float,double",
     .long_suffix = "L",
     .vector_literal = "{}({})",
     .record_literal = "{}({})",
     .function = "kernel ",
     .function_among_hints = "kernel ",
     .large_function = "kernel ",
     .entry = "entry ",
     .group_size = "",
     .buffer = "",
     .tile = "shared ",
     .shared = "shared ",
     .scalar_constant = "const ",
     .array_constant = "const ",
     .has_references = true},
    {.target = Target::cpp,
     .scalars =
         "void,bool,signed char,unsigned char,short,unsigned short,int,unsigned,std::int64_t,"
         "std::uint64_t,Index,float,double",
     .long_suffix = "LL",
     .vector_literal = "{}({})",
     .record_literal = "{}{{{}}}",
     .function = "FRESHET_INLINE ",
     .function_among_hints = "FRESHET_INLINE ",
     .large_function = "",
     .entry = "",
     .group_size = "",
     .buffer = "",
     .tile = "",
     .shared = "",
     .scalar_constant = "constexpr ",
     .array_constant = "const ",
     .has_references = true},
    {.target = Target::opencl,
     .scalars = "void,bool,char,uchar,short,ushort,int,uint,long,ulong,long,float,double",
     .long_suffix = "L",
     .vector_literal = "({})({})",
     .record_literal = "({}){{{}}}",
     .function = "static ",
     .function_among_hints = "FRESHET_INLINE ",
     .large_function = "static ",
     .entry = "__kernel ",
     .group_size = "__attribute__((reqd_work_group_size({}, 1, 1)))\n",
     .buffer = "__global ",
     .tile = "__local ",
     .shared = "__local ",
     .scalar_constant = "__constant ",
     .array_constant = "__constant ",
     .has_references = false},
    {.target = Target::cuda,
     .scalars = "void,bool,signed char,unsigned char,short,unsigned short,int,unsigned,long long,"
                "unsigned long long,Index,float,double",
     .long_suffix = "LL",
     .vector_literal = "make_{}({})",
     .record_literal = "{}{{{}}}",
     .function = "__device__ ",
     .function_among_hints = "__device__ ",
     .large_function = "__device__ ",
     .entry = "__global__ ",
     .group_size = "__launch_bounds__({})\n",
     .buffer = "",
     .tile = "",
     .shared = "__shared__ ",
     .scalar_constant = "constexpr ",
     .array_constant = "__device__ const ",
     .has_references = true},
}};

std::string real_text(double value, bool is_float) {
    if (!std::isfinite(value)) {
        return fmt::format("{}{}{}", value < 0 ? "-" : "", is_float ? "" : "(double)",
                           std::isnan(value) ? "NAN" : "INFINITY");
    }
    std::string text =
        is_float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return is_float ? text + "f" : text;
}

std::string lanes_text(const ir::Type& type, const Dialect& dialect) {
    const std::string one = type_text(type.of_one_lane(), dialect);
    const std::string count = type.lanes > 1 ? std::to_string(type.lanes) : "";
    const bool is_truth = type.scalar == Scalar::boolean;
    if (type.record || (type.is_vector() && dialect.target != Target::cpp))
        return one + "_lanes" + count;
    if (dialect.target == Target::opencl)
        return (is_truth ? "int" : one) + (count.empty() ? "16" : "16x" + count);
    if (is_truth) return "Mask<" + count + '>';
    return fmt::format("Lanes<{}{}{}>", one, count.empty() ? "" : ", ", count);
}

} // namespace

std::string_view memory_text(ir::Variable::Memory memory, const Dialect& dialect) {
    if (memory == ir::Variable::Memory::own) return "";
    return memory == ir::Variable::Memory::device ? dialect.buffer : dialect.array_constant;
}

const Dialect& dialect_of(Target target) {
    return dialects.at(static_cast<std::size_t>(is_cuda_or_hip(target) ? Target::cuda : target));
}

std::string type_text(const ir::Type& type, const Dialect& dialect) {
    if (type.lanes > 0) return lanes_text(type, dialect);
    if (type.is_vector() && type.is_whole() && type.bits() == 64 &&
        dialect.target == Target::cuda) {
        return fmt::format("{}longlong{}", type.is_unsigned() ? "u" : "", type.width);
    }
    if (type.record) return record_name(*type.record);
    if (type.is_vector()) return name_of(type);
    std::string_view rest = dialect.scalars;
    for (int skipped = 0; skipped < static_cast<int>(type.scalar); ++skipped) {
        rest.remove_prefix(rest.find(',') + 1);
    }
    return std::string(rest.substr(0, rest.find(',')));
}

std::string brackets(std::span<const int> dimensions) {
    std::string text;
    for (const int extent : dimensions) text += extent > 0 ? fmt::format("[{}]", extent) : "[]";
    return text;
}

std::string literal_text(const ir::Expr& literal, const Dialect& dialect) {
    const ir::Type& type = literal->type;
    const ir::Literal& value = *literal->as<ir::Literal>();
    if (type.is_real()) return real_text(value.real, type.scalar == Scalar::f32);
    if (type == ir::bool_type) return value.whole != 0 ? "true" : "false";

    std::string suffix = type.is_unsigned() && type.bits() >= 32 ? "u" : "";
    const bool is_small_index =
        type == ir::index_type && value.whole == ir::wrapped(value.whole, ir::int_type);
    if (type.bits() == 64 && !is_small_index) suffix += dialect.long_suffix;
    if (type.is_unsigned() || value.whole >= 0) {
        const auto bits = static_cast<std::uint64_t>(value.whole);
        return (value.is_hexadecimal ? fmt::format("{:#x}", bits) : fmt::format("{}", bits)) +
               suffix;
    }
    // The least value has no positive twin to negate.
    if (type.bits() >= 32 && value.whole == ir::lowest(type)) {
        return fmt::format("({}{} - 1)", value.whole + 1, suffix);
    }
    return fmt::format("{}{}", value.whole, suffix);
}

} // namespace freshet::emit
