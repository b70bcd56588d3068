// Decides an #if or an #elif.
#pragma once

#include "frontend/preprocess/macro_table.h"

namespace freshet::preprocessing {

/// A name that is no macro counts as 0, along with any arguments: it may be a system header's, or
/// the compiler's, as `__has_include(<span>)` is.
bool condition_holds(TokenSpan condition, Location at, MacroTable& macros,
                     Diagnostics& diagnostics);

} // namespace freshet::preprocessing
