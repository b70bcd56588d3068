// Runs a program plainly: one operation at a time, each on copies of what it reads.
#pragma once

#include "evaluate.h"
#include "program.h"

#include <map>
#include <optional>
#include <string>

namespace random_programs {

/// What the variables were at some moment.
struct Snapshot {
    std::vector<Shape> shapes; ///< of rank 0 for all but streams that have one
    std::vector<bool> takes_any_shape;
    Frame scalars;
    bool was_refused = false; ///< whether the last statement failed, as it was meant to
};

/// For each statement that pushes, by id, the shapes that it gave, in order.
using PushedShapes = std::map<int, std::vector<Shape>>;

/// Runs the program through every branch, and says what the variables were when the statement with
/// this id had first run. Elements are slow, so it computes them only to learn shapes that `known`
/// lacks. Those of a loop's later turns may be stale. Throws Undefined.
Snapshot rehearse(const Program& program, int id, PushedShapes& known);

struct Expectation {
    std::string output;
    int operations = 0; ///< calls of kernels and operators that ran
};

struct Case {
    Program program;
    Expectation expectation;
};

/// Throws Undefined.
Expectation run_reference(const Program& program);

} // namespace random_programs
