// Which programs run where. Compiling is nearly all of the cost, and a program costs about ten
// times as much on every device as on the CPU alone. So all programs run on the CPU, which is
// enough to find mistakes about host code, and the other devices and translations get a share of
// them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace random_programs {

/// The devices for each way of translating: fused, unfused, split or spread.
using Ways = std::map<std::string, std::vector<std::string>>;

/// Programs that share kernels and an executable.
struct Batch {
    int first = 0; ///< the number of its first program
    int count = 0;
    Ways ways;
};

/// Every way on every device.
Ways all_ways();

/// Batches of `size`. Unless `ways` names some, they take turns at them.
std::vector<Batch> even_batches(int count, int size, const Ways& ways);

/// The few that `./dev test` runs.
std::vector<Batch> quick_batches();

} // namespace random_programs
