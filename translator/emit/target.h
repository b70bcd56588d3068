#pragma once

#include <cstdint>

namespace freshet::emit {

/// The language of a kernel file. `brook` is the IR's own text form.
enum class Target : std::uint8_t { brook, cpp, opencl, cuda, hip };

inline bool is_cuda_or_hip(Target target) { return target >= Target::cuda; }

} // namespace freshet::emit
