// A loop in which the threads of a GPU's group gather the same elements, as in an n-body kernel or
// a matrix product, can take them from shared memory, a stretch of turns at a time.
#pragma once

#include "ir/function.h"

namespace freshet::ir {

/// A copy of a kernel, which every thread of a group must call.
struct SharedLoops {
    std::string function;
    int width; ///< of the group, in positions
    int height;
    std::vector<Var> tiles; ///< the shared arrays that it takes, as its last parameters
};

/// Adds the copy to the module, if there are such loops and their tiles fit in `bytes`. `threads`
/// is a power of two, and the most that the group may have.
std::optional<SharedLoops> share_loops(Module& module, const std::string& kernel, int threads,
                                       int bytes);

/// Of an array's element in shared memory, where OpenCL pads three components to four.
int shared_bytes(const Type& type);

} // namespace freshet::ir
