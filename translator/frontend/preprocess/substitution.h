// Puts the arguments of one call into the macro's body, and obeys `#`, `##` and __VA_OPT__.
#pragma once

#include "frontend/preprocess/workspace.h"

#include <functional>

namespace freshet::preprocessing {

using ExpandArgument = std::function<Pieces(const Pieces&)>;

/// Needs one argument for each parameter. Calls `expand` at most once for each, and only if the
/// body needs it expanded. The result may hold placemarkers.
Pieces substitute(const Macro& macro, const std::vector<Pieces>& arguments,
                  const ExpandArgument& expand, Workspace& workspace);

} // namespace freshet::preprocessing
