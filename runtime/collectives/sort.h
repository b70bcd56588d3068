#pragma once

#include "collectives/stages.h"

namespace freshet {

/// Keys or values, side by side in a buffer.
struct Column {
    BufferPtr buffer;
    std::size_t element_size = 0;
};

/// Sorts by the lowest `digits` bytes of each key. There may be no buffer of values. Each column is
/// left with its own buffer or a new one.
void radix_sort(const Stages& stages, Column& keys, Column& values, Index count, int digits);

} // namespace freshet
