// What the widener must know of the machine that runs its lanes.
#pragma once

namespace freshet::ir {

constexpr int cache_line = 64; // in bytes
/// Further apart, each lane has a cache line of its own.
constexpr int longest_near_step = 8;

struct LaneFacts {
    bool follow_registers = false; ///< in their number, so a block may be less than a cache line
    bool pad_triples = false;      ///< to four components, except in streams
    bool resize_flat = false;      ///< they have the word load_resized_flat
    bool turn_tiles = false;       ///< they have the intrinsic turn_into_tile
    bool load_runs = false;        ///< they have the word load_runs
    bool move_structs = false;     ///< they have load_struct, pick_struct and store_struct
};

} // namespace freshet::ir
