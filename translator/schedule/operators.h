// What schedules need to know of a reduce function.
#pragma once

#include "ir/build.h"

namespace freshet::schedule {

using Combine = std::function<ir::Value(const ir::Value& earlier, const ir::Value& later)>;

bool is_commutative(const ir::Function& reduction);

/// "add", "and", "or", "xor", "min" or "max", if it is just that on scalars of 32 or 64 bits.
/// Otherwise empty.
std::string_view plain_operation(const ir::Function& reduction);

/// A value that changes nothing that it is joined to, if one is known. Otherwise null.
ir::Expr identity_of(const ir::Function& reduction);

/// Calls a reduce function that has no other parameters. With no name, it gives the later value.
Combine combiner(const ir::Module& module, const std::string& name);

} // namespace freshet::schedule
