// Each contender's way to set a problem up. It gives nothing for an operation that it lacks.
// The problem must outlive the trial.
#pragma once

#include "problems.h"

namespace benchmark::collectives {

/// `device` is a name that freshet::use_device takes.
Trial brook_trial(const Problem& problem, const std::string& device);

std::optional<Trial> tuned_trial(const Problem& problem);
std::optional<Trial> simple_trial(const Problem& problem);

// The peers, which only some builds have. They number devices as Freshet does.
std::optional<Trial> thrust_trial(const Problem& problem);
std::optional<Trial> boost_compute_trial(const Problem& problem, int device);
std::optional<Trial> cub_trial(const Problem& problem, int device);

} // namespace benchmark::collectives
