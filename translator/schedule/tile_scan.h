// How a GPU's group scans one tile in its shared memory. None of it depends on where the operands
// come from, so it is all in the library.
#pragma once

#include "schedule/threads.h"

namespace freshet::schedule {

/// What this thread knows of its own items, in a tile that holds `filled` elements from `start`.
Value scan_thread(ir::Module& module, const Value& start, const Value& filled, const Value& length,
                  const Tiling& tiling);
/// For the last thread: whether the whole tile continues a row.
Value spans_tile(const Value& thread);

/// The number of the tile that this group is to take, in a scan of one pass.
Value take_ticket(ir::Module& module, const Value& board);
/// How many 64-bit zeros such a scan's board needs.
Value board_words(const Value& tiles, const ir::Type& element);

struct TileScan {
    /// Numbers of tiles.
    struct Place {
        Value own;
        Value oldest; ///< that holds the start of its first row
        Value last;
    };

    [[nodiscard]] Value combine(const Value& earlier, const Value& later) const;
    [[nodiscard]] Value joined_if(const Value& test, const Value& earlier,
                                  const Value& later) const;

    /// Gives the total from the start of the tile through this thread's items.
    [[nodiscard]] Value fold(const Value& thread) const;
    /// Posts the tile's total, and leaves in `carry` that of the tiles before it.
    [[nodiscard]] Value look_back(const Value& board, const Value& carry, const Value& through,
                                  const Value& thread, const Place& place) const;
    /// Replaces the operands by their prefixes. `results` has what fold gave each thread, and
    /// `first` is null for an inclusive scan.
    [[nodiscard]] Value finish(const Value& results, const Value& carry, const Value& thread,
                               const ir::Expr& first) const;

    ir::Module* module;
    std::string op;
    Value tile;
    GroupScan threads;
};

void list_tile_scan(Library& library);

} // namespace freshet::schedule
