#pragma once

#include "support/options.h"

namespace freshet::lsp {

/// Speaks the Language Server Protocol on standard input and output, until the client leaves. Gives
/// whether it asked for a shutdown first.
bool serve(Options options);

} // namespace freshet::lsp
