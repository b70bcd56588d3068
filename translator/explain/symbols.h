// The names that a file defines, for an editor.
#pragma once

#include "frontend/host/outline.h"
#include "frontend/syntax.h"
#include "graph/plan.h"

namespace freshet::explain {

struct Symbol {
    enum class Kind : std::uint8_t { kernel, function, variable, stream, constant, type };

    std::string name;
    Kind kind;
    Location at;
    Range scope; ///< with no file if it is visible everywhere
    std::string declaration;
    std::string description = {};
    int stream = stream::none; ///< in the stream IR
};

/// Adds those of host code.
void find_symbols(std::vector<Symbol>& symbols, const host::Outline& outline,
                  const Preprocessed& input, const Sources& sources);
/// Adds the kernels, with their parameters and locals.
void find_symbols(std::vector<Symbol>& symbols, const syntax::Unit& unit,
                  const Preprocessed& input);
/// Says of streams what shapes they take, and which are never stored.
void describe_streams(std::vector<Symbol>& symbols, const graph::Graph& graph,
                      const graph::Plan& plan);

} // namespace freshet::explain
