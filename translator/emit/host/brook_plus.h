// Kernels as Brook+ has them: objects that take execution domains and throw nothing.
#pragma once

#include "emit/host/rewrites.h"

namespace freshet::emit::brook_plus {

/// Those of the user's own kernels, in a namespace. The launchers' header must come before.
std::string objects(const HostCode& code);
/// The launchers' definitions must come before.
std::string fused_objects(const HostCode& code);

/// Makes one global.
std::string using_declaration(const HostCode& code, const graph::Launcher& launcher);

/// The objects and the structs, all global. The launchers' header must come before.
std::string header(const HostCode& code);

/// As launch_kernels, but the calls go to the objects.
std::vector<CallSite> launch_through_objects(const HostCode& code, Copies& copies);

} // namespace freshet::emit::brook_plus
