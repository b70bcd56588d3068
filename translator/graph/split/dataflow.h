// A kernel as a graph of values, each of which is computed once and never changes.
#pragma once

#include "graph/split/measure.h"
#include "ir/walk.h"

namespace freshet::graph::split {

constexpr int absent = -1;

struct Value {
    ir::Var variable; ///< stands for it in the nodes' IR
    std::string name;
    int node = absent;      ///< that computes it, unless it is a parameter's
    int parameter = absent; ///< in the kernel's list. Of an output, it is the old value
    bool is_named = false;  ///< it is a variable's, and not just a part of an expression
    int previous = absent;  ///< what that variable held before
};

struct Store {
    int parameter;
    ir::Expr value;
};

/// One operation, or statements that stay whole, or the storing of outputs.
struct Node {
    /// Gives the only result. That of an array is a List.
    ir::Expr expression = nullptr;
    ir::Assign::Style style = ir::Assign::Style::plain;
    /// Assigns the results, each of which first holds its start, if it has one.
    ir::Block body = {};
    std::vector<int> starts = {};
    std::vector<Store> stores = {};

    std::vector<int> results = {};
    std::vector<int> reads = {}; ///< once for each use, the starts last
    Effort effort = {};
    ir::Block comments = {};

    /// Whether it evaluates each of its operands once, before it changes anything.
    [[nodiscard]] bool is_simple() const {
        return body.empty() || (body.size() == 1 && ir::blocks_of(body[0]).empty());
    }
};

struct Dataflow {
    const ir::Function* kernel = nullptr;
    std::vector<Value> values;
    std::vector<Node> nodes; ///< in the order of the source, so each reads only earlier ones
    ir::VarMap<int> numbers; ///< of the values
    /// The node that stores what a reduction takes. It belongs in the last pass.
    int closing = absent;

    /// With a variable like `model`.
    int add_value(const ir::Variable& model, bool is_named);
    /// Works out what it reads and its effort.
    void add_node(Node node, Gauge& gauge);
    /// `absent` unless it is the use of one.
    [[nodiscard]] int value_of(const ir::Expr& e) const;
    [[nodiscard]] ir::Expr use(int value) const;
};

} // namespace freshet::graph::split
