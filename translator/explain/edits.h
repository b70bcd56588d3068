#pragma once

#include <string>

namespace freshet::explain {

/// What the user could change so that two calls fuse, given why they do not.
std::string edit_for(const std::string& cause);

} // namespace freshet::explain
