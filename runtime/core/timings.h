// For `freshet tune`, which names a file in FRESHET_TIMINGS. At exit that gets a line for each kernel
// that ran: its nanoseconds, its general entry point and its .br file.
#pragma once

#include "core/device.h"

#include <functional>

namespace freshet {

bool are_timings_wanted();

/// Waits for the device before and after.
void time_launch(Device& device, const Kernel& kernel, const std::function<void()>& start);

} // namespace freshet
