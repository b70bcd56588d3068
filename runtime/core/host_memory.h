// Memory for devices that compute on the host's processor.
#pragma once

#include <cstddef>

namespace freshet {

/// Aligned to 256 bytes. Throws Failure.
void* allocate_on_host(std::size_t bytes);
void release_on_host(void* memory) noexcept;

} // namespace freshet
