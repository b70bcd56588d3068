// What a kernel computes for one element, straight from the rules of the language.
#pragma once

#include "kernel.h"

#include <functional>

namespace random_programs {

struct Slot {
    Grid own{{}, {Value{}}};
    const Grid* gather = nullptr;
    Point position{};
    std::vector<Value> pushes = {};
    int referent = none; ///< of a reference in host code
};

struct Frame {
    std::vector<Slot> slots; ///< one for each variable
    Point instance{};
    Value result{};
    std::function<Value(const Expression&)> host = {}; ///< evaluates what only host code has

    [[nodiscard]] int resolve(int variable) const {
        return slots[variable].referent == none ? variable : slots[variable].referent;
    }
    Value& scalar(int variable) { return slots[resolve(variable)].own.values[0]; }
};

Frame frame_for(const Kernel& kernel);
Value evaluate(const Expression& expression, Frame& frame);
void run_kernel(const Kernel& kernel, Frame& frame);

} // namespace random_programs
