// Puts the turns of a schedule's simd loops in SIMD lanes, with all that they call.
//
// A value that all lanes share stays one value. So does an integer that goes up evenly from lane to
// lane, such as a position, of which only the first lane's is kept; that is how a load is known to
// be of neighbours. Any other value is in lanes. Where lanes part ways, all of them run both ways,
// since nothing in a kernel can fail, and a mask keeps each from changing what it should not.
#pragma once

#include "ir/function.h"
#include "ir/lanes/facts.h"

#include <set>

namespace freshet::ir {

/// What became of an entry point's loops.
struct LaneReport {
    int lanes = 0;                       ///< as a Type counts them, or 0 if none is in lanes
    std::set<std::string> gathered = {}; ///< the streams and arrays read a lane at a time
    std::set<std::string> tiled = {};    ///< those read from a tile, unless a stream is resized
    std::string why_scalar = {};         ///< of a loop that stayed so

    void add(const LaneReport& more);
};

/// Needs gathers lowered. Gives a report for each function that has such loops.
std::map<std::string, LaneReport> widen_loops(Module& module, LaneFacts facts);

} // namespace freshet::ir
