// Each contender's way to set a problem up. It gives nothing for an operation that it lacks.
#pragma once

#include "problems.h"

#include "../timing.h"

#include <optional>
#include <string>

namespace benchmark::collectives {

/// Holds its own copy of the inputs, where the contender computes. The problem must outlive it.
struct Trial {
    PreparedWork work;
    std::function<Words()> result; ///< of the latest run
};

/// `device` is a name that freshet::use_device takes.
Trial brook_trial(const Problem& problem, const std::string& device);

std::optional<Trial> tuned_trial(const Problem& problem);
std::optional<Trial> simple_trial(const Problem& problem);

// The peers, which only some builds have. They number devices as Freshet does.
std::optional<Trial> thrust_trial(const Problem& problem);
std::optional<Trial> boost_compute_trial(const Problem& problem, int device);
std::optional<Trial> cub_trial(const Problem& problem, int device);
/// Its result is the problem's first input.
std::optional<Trial> cuda_copy_trial(const Problem& problem, int device);

} // namespace benchmark::collectives
