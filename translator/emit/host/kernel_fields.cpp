#include "emit/host/kernel_fields.h"

#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

/// Leaves out those at the end that are as C++ would make them.
std::string listed(std::vector<std::string> fields) {
    const auto is_default = [](const std::string& field) {
        return field == "0" || field == "nullptr" || field == "{}";
    };
    while (!fields.empty() && is_default(fields.back())) fields.pop_back();
    return fmt::format("{}", fmt::join(fields, ", "));
}

/// `name_of` gives the name of a machine's driver in its module, if there is one.
std::string drivers_text(const Options& options,
                         const std::function<std::string(schedule::Machine)>& name_of) {
    const std::string on_cpu = name_of(schedule::Machine::cpu_threads);
    if (on_cpu.empty()) return "{}";
    const bool has_gpu = options.cuda || options.hip ||
                         (options.opencl && options.opencl_schedule != OpenClSchedule::cpu);
    return fmt::format("drivers_of<{}{}>", on_cpu.substr(1),
                       has_gpu ? ", " + name_of(schedule::Machine::gpu_groups).substr(1) : "");
}

std::string takes_text(schedule::Takes takes) {
    switch (takes) {
    case schedule::Takes::aligned: return "Takes::aligned";
    case schedule::Takes::dense: return "Takes::dense";
    case schedule::Takes::anything: break;
    }
    return "{}";
}

std::string positions_text(const schedule::Positions& positions) {
    if (!positions.become_floats && !positions.become_ints) return "{}";
    return fmt::format("freshet::Positions::{}{}{}", positions.become_ints ? "ints" : "",
                       positions.become_ints && positions.become_floats ? "_and_" : "",
                       positions.become_floats ? "floats" : "");
}

} // namespace

std::string KernelFields::text(const Unit& unit) const {
    const Options& options = *unit.options;
    return listed(
        {"program", string_literal(operation),
         drivers_text(
             options,
             [&](schedule::Machine machine) { return last_pass ? "" : driver_of(*job, machine); }),
         takes_text(last_pass ? schedule::Takes::anything : job->takes),
         job->name == operation ? "nullptr" : string_literal(job->name),
         // The whole kernel checks that the positions fit.
         is_pass ? "{}" : positions_text(job->positions), fmt::to_string(job->sizes.declared_group),
         fmt::to_string(job->weight.local_bytes),
         drivers_text(options,
                      [&](schedule::Machine machine) {
                          return follow_up_of(last_pass ? *last_pass : *job, options.mpi, machine);
                      }),
         passes.empty() ? "nullptr" : passes, sharing.empty() ? "nullptr" : '&' + sharing});
}

} // namespace freshet::emit
