// `freshet tune`. docs/tuning.md describes the search.
#pragma once

#include "cli/installation.h"

#include <freshet/devices.h>

namespace freshet::cli {

void tune_on(const DeviceInfo& device, const Request& request, const Installation& installation);

} // namespace freshet::cli
