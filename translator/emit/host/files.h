// Which files a translation gives, and what goes into each.
#pragma once

#include "emit/host/rewrites.h"
#include "emit/listing.h"
#include "emit/target.h"

#include <functional>

namespace freshet::emit {

struct NamedText {
    std::string name;
    std::string text;
    std::vector<Listing::Mark> marks = {}; ///< of a kernel file without #line
};

struct Modules {
    /// Makes a target's, scheduled and legalized. One at a time takes less memory and time.
    std::function<ir::Module(Target)> kernels;
    const ir::Module& drivers; ///< of the targets that have been made
};

std::vector<NamedText> generated_files(const HostCode& code, const Modules& targets);

} // namespace freshet::emit
