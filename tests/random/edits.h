// Small changes that may leave a failing program failing. An edit need not keep the program
// defined, because the shrinker runs the reference on each result. Edits find their statements by
// id, so that several can be made one after another.
#pragma once

#include "program.h"

#include <functional>

namespace random_programs {

using Edit = std::function<void(Program&)>;

std::vector<Edit> removals(Program program);
std::vector<Edit> simpler_arguments(Program program);
std::vector<Edit> simpler_kernels(Program program);

void visit(Program& program, const std::function<void(Statement&)>& action);
void visit_extents(Statement& statement, const std::function<void(Expression&)>& action);
Edit at_statement(int id, const std::function<void(Statement&)>& change);

} // namespace random_programs
