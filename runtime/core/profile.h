// Times launches and transfers, if FRESHET_PROFILE, FRESHET_TRACE or FRESHET_TIMINGS asks for that.
#pragma once

#include "core/device.h"

#include <functional>

namespace freshet::profile {

bool is_on();

/// This thread's next launches are for this call.
void begin_sweep(const Kernel& kernel, const Site& site, const Shape& shape,
                 const std::vector<Argument>& arguments);

// These wait for the device before and after.
void time_launch(Device& device, const Kernel& kernel, const char* entry,
                 const std::function<void()>& start);
void time_transfer(const char* operation, const Site& site, std::size_t bytes,
                   const std::function<void()>& transfer);

/// A call ran on copies of its streams.
void note_stand_ins(const char* operation, const Site& site);

/// What this rank sent to others during one operation, and how long it waited for them.
void note_exchange(const char* operation, const Site& site, std::size_t bytes, double seconds);

} // namespace freshet::profile
