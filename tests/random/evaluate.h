// What a kernel computes for one element, straight from the rules of the language.
#pragma once

#include "kernel.h"

namespace random_programs {

struct Slot {
    Grid own{{}, {Value{}}};
    const Grid* gather = nullptr;
    Point position{};
    std::vector<Value> pushes = {};
};

struct Frame {
    std::vector<Slot> slots; ///< one for each variable
    Point instance{};
    Value result{};
};

Frame frame_for(const Kernel& kernel);
Value evaluate(const Expression& expression, Frame& frame);
void run_kernel(const Kernel& kernel, Frame& frame);

} // namespace random_programs
