#pragma once

#include <cuda_runtime.h>

#include <vector>

namespace cuda_emulator {

/// The blocks of the next launch, in the order to run them. That is ascending, descending and
/// shuffled by turns, unless FRESHET_BLOCK_ORDER fixes it. Throws Fault if that names no order.
std::vector<uint3> next_block_order(dim3 grid);

/// Every position within `size`, x varying fastest.
std::vector<uint3> positions_in(dim3 size);

} // namespace cuda_emulator
