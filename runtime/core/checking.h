// Reads what the kernels of a checked build report. translator/ir/checks/log.cpp has the log's
// format.
#pragma once

#include "core/buffer.h"

namespace freshet {

/// From now on, reading a stream that was never written draws a warning.
void watch_unwritten_streams();
void note_read(const char* operation, const Site& site, const char* name,
               const UntypedStream& stream);

/// What this thread's next launches are for.
void begin_checked_sweep(const Site& site, const Shape& shape);
void note_resize(const char* operation, const Argument& input);
void note_destination(const Shape& shape);

/// While one lives, this thread's reports are dropped, since a later launch will repeat them.
class RepeatedLaunch {
public:
    RepeatedLaunch();
    RepeatedLaunch(const RepeatedLaunch&) = delete;
    RepeatedLaunch& operator=(const RepeatedLaunch&) = delete;
    ~RepeatedLaunch();
};

bool is_checked_build();

/// While one lives, this thread's kernels visit elements that no other rank does. So it reports on
/// them even if it does not speak for all, and what they print goes to `printed`.
class OwnReports {
public:
    explicit OwnReports(std::string& printed);
    OwnReports(const OwnReports&) = delete;
    OwnReports& operator=(const OwnReports&) = delete;
    ~OwnReports();
};

BufferPtr empty_log(Device& device, const Check* checks);
/// Prints the reports. Throws Error for a failed assertion.
void read_log(const Buffer& log, const Check* checks);

} // namespace freshet
