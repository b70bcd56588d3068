// Turns ANTLR's parse trees into syntax trees.
#pragma once

#include "frontend/comments.h"
#include "frontend/parser.h"
#include "frontend/syntax.h"

namespace freshet {

/// Leaves out the statements that have errors, and gives those that it finds in `mistakes`.
syntax::Function build_tree(Grammar::FunctionContext* rule, const Preprocessed& input,
                            const Comments& comments, std::vector<Parser::Mistake>& mistakes);
syntax::Declaration build_tree(Grammar::DeclarationContext* rule, const Preprocessed& input,
                               const Comments& comments);
syntax::Expression build_tree(Grammar::ExpressionContext* rule, const Preprocessed& input,
                              const Comments& comments);

} // namespace freshet
