// How host code spells the kernels' types.
#pragma once

#include "frontend/host/outline.h"
#include "graph/launcher.h"

namespace freshet::emit {

/// A name that a generated file's own namespace cannot give to a kernel, a parameter or a struct.
bool is_reserved_for_launchers(std::string_view name);

/// A struct is the generated header's copy of it, in the namespace that `space` names.
std::string host_type(const ir::Type& type, const std::string& space = {});
/// C++ has several types of some sizes, and streams must have the one that kernels take.
bool needs_exact_name(const ir::Type& type);
/// A struct is the user's own.
std::string users_type(const ir::Type& type, const host::Outline& outline);

/// A launcher's, for a value whose elements are spelled `element`.
std::string parameter_type(const graph::HostValue& value, const std::string& element);
/// A type that holds a copy of such an argument.
std::string value_type(const graph::HostValue& value, const std::string& element);

} // namespace freshet::emit
