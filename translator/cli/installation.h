// The runtime that belongs to this executable.
#pragma once

#include "cli/request.h"

namespace freshet::cli {

class Installation {
public:
    /// Looks relative to the executable, so an installed tree can be moved.
    Installation();

    /// The directory above freshet/brook.h.
    [[nodiscard]] const std::filesystem::path& include_directory() const { return include_; }
    /// Where the runtime's folders of sources are. The licence is above it.
    [[nodiscard]] const std::filesystem::path& source_directory() const { return sources_; }
    /// In the order for the linker.
    [[nodiscard]] std::vector<std::filesystem::path> libraries(Targets targets) const;

    [[nodiscard]] Targets targets() const;
    /// Throws if one of `wanted` is missing.
    void require(Targets wanted) const;

private:
    std::filesystem::path include_;
    std::filesystem::path libraries_;
    std::filesystem::path sources_;
};

/// Of the toolkit that the CUDA back end was built with, which kernels must share.
std::filesystem::path nvcc_path();

} // namespace freshet::cli
