// Two sweeps that read memory once, for a device whose tasks are calls on the host.
#pragma once

#include "freshet/geometry.h"

#include <functional>

namespace freshet {

using Task = std::function<void(Index)>;

/// Each task runs all three on one thread, so `last` finds in the cache what `first` read. The
/// links run one at a time, in order.
void run_relay(Index tasks, const Task& first, const Task& link, const Task& last);

} // namespace freshet
