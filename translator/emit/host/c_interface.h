// With --api c, C can call each kernel, and each host function that takes streams and plain values.
#pragma once

#include "emit/host/rewrites.h"

namespace freshet::emit::c_interface {

std::string header(const HostCode& code);

// Parts of the host file.
std::string includes(const Unit& unit);
std::string kernel_calls(const HostCode& code);
/// They follow the host code.
std::string host_calls(const HostCode& code);

} // namespace freshet::emit::c_interface
