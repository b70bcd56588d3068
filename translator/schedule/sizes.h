// Chooses group sizes, tiles and items for each thread, unless a tuning file has.
#pragma once

#include "analysis/effort.h"
#include "schedule/schedule.h"

namespace freshet::schedule {

/// Half of the local memory that OpenCL promises.
constexpr int local_bytes = 16384;
constexpr int largest_group = 256;
/// What a GPU's thread moves in one access.
constexpr int pack_bytes = 16;

/// Completes `job`, and adds the copies of the kernel that its tiles need.
void choose_sizes(Job& job, ir::Module& module, analysis::Meter& meter, const Settings& settings);

/// A tile of such elements, and a value for each thread, fit in local memory.
Tiling tiling_for(const ir::Type& type);

/// Of one result of each of its reductions.
int result_bytes(const nest::Nest& nest, const ir::Module& module);
/// The most threads that have room in local memory for their results.
int reduction_group(const nest::Nest& nest, const ir::Module& module);

/// The fewest elements that fill whole accesses of 128 bits.
int items_in_pack(const ir::Type& type);

/// The rectangle of a gather that a tile reads.
struct TileShape {
    TileShape(const ir::Window& window, const Sizes& sizes);

    /// Odd, so that threads which read down a column use different banks of memory.
    [[nodiscard]] int pitch() const { return width | 1; }

    int width;
    int height;
};

} // namespace freshet::schedule
