#include "emit/host/host_types.h"

#include "emit/dialect.h"
#include "emit/reserved.h"
#include "frontend/host/tokens.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

std::string block_of(const ir::Type& block, const std::string& element) {
    return fmt::format("freshet::Block<{}, {}>", element,
                       fmt::join(block.record->fields[0].dimensions, ", "));
}

} // namespace

bool is_reserved_for_launchers(std::string_view name) {
    return is_reserved_in_cpp(name) ||
           host::is_among(name, "site sites KernelStruct Argument Use br_kernels br_objects "
                                "cpu_entries cuda_entries hip_entries "
                                "opencl_source checks cuda_kernels hip_kernels");
}

std::string host_type(const ir::Type& type, const std::string& space) {
    if (type.is_block()) return block_of(type, host_type(without_block(type), space));
    if (type.is_fixed() || type.is_vector())
        return "freshet::" +
               (type.record ? name_of(type) : type_text(type, dialect_of(Target::cpp)));
    if (!type.record) return type_text(type, dialect_of(Target::cpp));
    const std::string name = unnested(name_of(type));
    return space + name + (is_reserved_for_launchers(name) ? "_" : "");
}

bool needs_exact_name(const ir::Type& type) {
    return !type.is_vector() && type.is_whole() &&
           (type.scalar == ir::Scalar::i8 || type.bits() == 64);
}

std::string users_type(const ir::Type& type, const host::Outline& outline) {
    if (type.is_block()) return block_of(type, users_type(without_block(type), outline));
    if (!type.record || type.is_fixed()) return host_type(type);
    const auto global = outline.globals.find(name_of(type));
    return global == outline.globals.end() ? name_of(type) : global->second.qualified;
}

std::string value_type(const graph::HostValue& value, const std::string& element) {
    using enum graph::HostValue::Kind;
    switch (value.kind) {
    case constant: return element;
    case shape:
    case shapeless:
    case computed: return "freshet::Shape";
    case target: return fmt::format("freshet::Target<{}>", element);
    case pushed: return fmt::format("freshet::Pushed<{}>", element);
    case stream: break;
    }
    return value.sizes.empty()
               ? fmt::format("freshet::Stream<{}>", element)
               : fmt::format("freshet::Table<{}, {}>", element, fmt::join(value.sizes, ", "));
}

std::string parameter_type(const graph::HostValue& value, const std::string& element) {
    using enum graph::HostValue::Kind;
    if (value.kind == constant && value.type.record && !value.type.is_fixed())
        return fmt::format("const freshet::Struct<{}>&", element);
    const bool is_copied = value.kind == constant || value.kind == target || value.kind == pushed;
    return is_copied ? value_type(value, element) : "const " + value_type(value, element) + "&";
}

} // namespace freshet::emit
