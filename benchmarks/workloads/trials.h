// Each contender's way to set a problem up. It gives nothing for a workload that it lacks.
// The problem must outlive the trial.
#pragma once

#include "problems.h"

namespace benchmark::workloads {

/// workloads.br and the hand-tuned code are built in several ways, each in a namespace of its own.
enum class Variant : std::uint8_t { exact, fast, unfused };

Trial brook_trial(const Problem& problem, Variant variant);

/// Code that works in the host's memory.
using Code = std::function<void(const Arrays&)>;

namespace exact {
Code tuned_code(Workload workload);
}
namespace fast {
Code tuned_code(Workload workload);
}
Code plain_code(Workload workload);
/// Several ways to move the workload's bytes with next to no arithmetic, if memory is its limit.
std::vector<Code> floor_codes(const Problem& problem);

// The peers, which only some builds have. They number devices as Freshet does.
Code thrust_code(Workload workload);
Code halide_code(Workload workload);
Code blas_code(Workload workload);
std::optional<Trial> boost_compute_trial(const Problem& problem, int device);

enum class CudaPeer : std::uint8_t { thrust, cub, cublas };
std::optional<Trial> cuda_trial(const Problem& problem, CudaPeer peer, int device);

} // namespace benchmark::workloads
