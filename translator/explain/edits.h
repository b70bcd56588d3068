#pragma once

#include "stream/refusal.h"

namespace freshet::explain {

/// What to tell the user to do.
const char* text_of(stream::Edit edit);

} // namespace freshet::explain
