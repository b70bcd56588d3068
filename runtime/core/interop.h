// What the back ends share in wrapping a caller's memory.
#pragma once

#include "core/storage.h"
#include "freshet/interop.h"

namespace freshet {

BufferPtr borrow(Device& device, const Borrowed& given);

/// Throws Failure.
UntypedStream stream_in(const Borrowed& given, Home home);

} // namespace freshet
