#pragma once

#include "collectives/stages.h"

namespace freshet {

/// The sum of those before each of `count` numbers, which is not 0. Both are of type Index.
BufferPtr offsets_of(const Stages& stages, const BufferPtr& counts, Index count);

} // namespace freshet
