// Cuts an order of nodes into passes.
#pragma once

#include "graph/split/order.h"
#include "graph/split/shelf.h"

namespace freshet::graph::split {

struct Limits {
    Counts budget;
    Counts closing; ///< what the last pass needs besides its own function
    int first_saved;
};

struct Cutting {
    struct Piece {
        std::vector<int> nodes; ///< with those that it recomputes
        ir::Function function;
        Counts counts;
        int obstacle = absent; ///< the node that is over the budget even alone
    };

    Shelf shelf;
    std::vector<Piece> pieces = {};
    std::int64_t cost = 0; ///< of an element, in simple operations
};

/// Each pass takes nearly as much as fits, and ends where the least has to be saved.
Cutting cut(const Dataflow& flow, const Order& order, const Limits& limits, Gauge& gauge);

} // namespace freshet::graph::split
