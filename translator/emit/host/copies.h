// The text of inlined routines. Each copy edits the routine's own tokens apart from every other,
// under its own names, and then replaces the call.
#pragma once

#include "emit/host/token_edits.h"
#include "frontend/host/routines.h"
#include "graph/graph.h"

namespace freshet::emit {

class Copies {
public:
    /// `file` takes the edits of what is in no copy.
    Copies(const host::Outline& outline, const graph::Graph& graph, TokenEdits& file);

    /// For an instance that is written out, or none.
    [[nodiscard]] TokenEdits& edits(int instance) {
        return instance == host::none ? *file_ : edits_.at(instance);
    }
    [[nodiscard]] std::vector<int> instances() const;
    [[nodiscard]] const host::Routine& routine_of(int instance) const;

    /// Puts each copy, with its edits, in place of its call, and removes what is then not called.
    void finish();

private:
    [[nodiscard]] const host::RoutineCall& call_of(int instance) const;
    [[nodiscard]] std::string text_of(int instance);

    const host::Routines* routines_;
    const stream::Program* program_;
    const std::set<int>* replaced_;
    TokenEdits* file_;
    std::map<int, TokenEdits> edits_;
};

} // namespace freshet::emit
