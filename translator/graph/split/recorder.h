// Adds nodes to a graph, and knows which value each of the kernel's variables holds meanwhile.
#pragma once

#include "graph/split/dataflow.h"

namespace freshet::graph::split {

inline bool is_array(const ir::Var& variable) { return !variable->dimensions.empty(); }

using Bindings = std::vector<std::pair<ir::Var, int>>;

class Recorder {
public:
    Recorder(Dataflow& flow, Gauge& gauge) : flow_(&flow), gauge_(&gauge) {}

    /// `absent` if it has none yet. A value's own variable holds that value.
    [[nodiscard]] int current(const ir::Var& variable) const;
    /// Makes it zero if it has no value yet.
    ir::Expr read(const ir::Var& variable);
    void bind(const ir::Var& variable, int value);
    /// The operands of `flat` are values or literals. The first variable to hold a value names it.
    void assign(const ir::Var& variable, const ir::Expr& flat, ir::Assign::Style style = {});

    /// Gives the use of a new value, which by default is named as a part of the subject.
    ir::Expr compute(const ir::Expr& flat, std::string name = {});
    /// A value that was never assigned is never seen, so if one is `absent` the other will do.
    int chosen(const ir::Expr& test, int if_true, int if_false, const ir::Var& variable);
    /// Adds an enclosed function's body as one node.
    void add_whole(ir::Function whole);
    void add_comment(const ir::Comment& comment);

    [[nodiscard]] std::size_t mark() const { return history_.size(); }
    /// Gives the variables that have changed their values, except for arrays, and changes them
    /// back.
    Bindings undo(std::size_t mark);

    std::string subject; ///< what the present statement assigns

private:
    int add_expression(const ir::Expr& flat, const ir::Variable& model, bool is_named);

    Dataflow* flow_;
    Gauge* gauge_;
    ir::VarMap<int> bindings_;
    Bindings history_; ///< what each variable held before it was bound
    ir::Block comments_;
};

} // namespace freshet::graph::split
