#pragma once

#include "problems.h"

namespace benchmark::collectives {

/// Stable and threaded. `scratch` is as large as what is sorted.
void radix_sort(Word* keys, Word* scratch, std::size_t count);
/// The values follow the `count` keys.
void radix_sort_pairs(Word* keys_and_values, Word* scratch, std::size_t count);

} // namespace benchmark::collectives
