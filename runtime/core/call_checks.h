// What a call needs of its streams. Each throws Failure.
#pragma once

#include "freshet/stream.h"

namespace freshet {

/// Of a stream that a sweep reads.
void require_elements(const char* name, const Shape& own, const Shape& swept);
void require_one_shape(const char* first_name, const Shape& first, const char* name,
                       const Shape& own);
void require_index_for(const Shape& destination, const Shape& index);
void require_pushable(const UntypedStream& variable);

/// The block of a reduction's input that each element of the target reduces.
Point block_size(const Shape& input, const Shape& target);

} // namespace freshet
