// Input past these is refused, so that no file can exhaust the stack or the memory.
#pragma once

#include <cstddef>

namespace freshet::limits {

constexpr std::size_t file_bytes = std::size_t{16} << 20U;
/// After macros and includes are expanded.
constexpr std::size_t tokens = 2'000'000;
constexpr int include_depth = 64;
/// Of brackets, statements and macro calls.
constexpr int nesting = 256;
/// Of operators above any one operand.
constexpr int expression_depth = 1000;
constexpr int local_array_elements = 65536;
constexpr int struct_fields = 1024;
constexpr int struct_bytes = 16384;
constexpr int window_reach = 65536;
// What OpenCL and CUDA devices can be relied on for.
constexpr int group_size = 1024;
constexpr int shared_bytes = 32768;
/// Of one element, with those of the kernels that it calls. A thread's stack has to hold them.
constexpr int local_bytes = 4 << 20;
/// Of a whole group, where one thread runs it.
constexpr int group_local_bytes = 7 << 20;
/// Past this, copies of those variables for several elements could overflow a stack.
constexpr int copied_local_bytes = 4096;

} // namespace freshet::limits
