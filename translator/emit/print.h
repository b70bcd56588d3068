// Prints kernel IR that has been legalized for the target.
#pragma once

#include "emit/listing.h"
#include "emit/names.h"
#include "emit/target.h"

namespace freshet::emit {

/// The constants and then the functions.
Listing print_contents(const Contents& contents, const ir::Module& module, Target target);

/// The IR's own text form, at any stage.
std::string to_text(const ir::Module& module);

} // namespace freshet::emit
