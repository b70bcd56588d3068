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

std::string positions_text(const schedule::Entries& entries) {
    if (!entries.rounds_positions && !entries.counts_in_ints) return "{}";
    return fmt::format("freshet::Positions::{}{}{}", entries.counts_in_ints ? "ints" : "",
                       entries.counts_in_ints && entries.rounds_positions ? "_and_" : "",
                       entries.rounds_positions ? "floats" : "");
}

} // namespace

std::string KernelFields::text(const Unit& unit) const {
    const Options& options = *unit.options;
    return listed(
        {"program", string_literal(operation),
         drivers_text(
             options,
             [&](schedule::Machine machine) { return driven ? driver_of(*entries, machine) : ""; }),
         takes_text(driven ? entries->takes : schedule::Takes::anything),
         entries->name == operation ? "nullptr" : string_literal(entries->name),
         positions_text(*entries), fmt::to_string(entries->group_size),
         fmt::to_string(entries->sizes.local_bytes),
         drivers_text(options,
                      [&](schedule::Machine machine) {
                          return follow_up_of(*last.first, *last.second, options.mpi, machine);
                      }),
         passes.empty() ? "nullptr" : passes, sharing.empty() ? "nullptr" : '&' + sharing});
}

} // namespace freshet::emit
