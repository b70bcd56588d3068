// A schedule turns a job's nest into entry points, with their loops, lanes and
// barriers, and into the driver that launches them. Both are kernel IR, and one file writes both,
// so a size or a parameter stands once, and the runtime need not know of it.
#pragma once

#include "schedule/job.h"
#include "schedule/machine.h"

namespace freshet::schedule {

/// What an entry point needs from its driver for one parameter.
struct Need {
    ir::Var variable;
    std::optional<int> binding = {}; ///< of the operand that it is, or whose layout it is
    bool is_layout = false;
    std::string key = {};   ///< that the driver knows it by, if it has no binding
    bool is_packed = false; ///< with the other such, in memory
};

/// Where the schedules of one machine write.
struct Scheduling {
    ir::Module& kernels;
    ir::Module& drivers;
    Machine machine;
    /// One driver serves all the kinds of GPU that the program is translated for.
    std::set<Machine> gpus = {};
    std::int64_t argument_bytes = 0; ///< that an entry point may take, or 0 for any number
    bool writes_entries = true;      ///< or else only drivers, whose launches have no arguments
    std::map<std::string, std::vector<Need>> needs = {}; ///< by entry point
};

/// Adds the job's entry points and its driver. Needs outputs returned and gathers lowered.
void add_job(Scheduling& scheduling, const Job& job);

// The names of drivers, in their module.
std::string driver_of(const Job& job, Machine machine);
/// The one that the runtime may start after that, or nothing.
std::string follow_up_of(const Job& job, bool is_for_mpi, Machine machine);

/// What an entry point or a driver is called in its file.
std::string entry_symbol(const ir::Function& entry);

} // namespace freshet::schedule
