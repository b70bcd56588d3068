// A value as the flat list of its scalars, which is the easiest way to say which of them a place
// is.
#pragma once

#include "ir/expression.h"

#include <functional>

namespace freshet::checking {

/// In the order of their addresses.
std::vector<ir::Type> scalar_types(const ir::Type& type, std::span<const int> dimensions = {});

/// Which scalars of its first operand a Member, a Swizzle or a Subscript is. A subscript for which
/// `value_of` gives nothing stands for all the elements.
std::vector<std::size_t>
scalars_selected(const ir::Expr& part,
                 const std::function<std::optional<std::int64_t>(const ir::Expr&)>& value_of);

/// The same, among those of the variable that it is a part of.
std::vector<std::size_t>
scalars_of_place(const ir::Expr& place,
                 const std::function<std::optional<std::int64_t>(const ir::Expr&)>& value_of);

} // namespace freshet::checking
