#pragma once

#include "emit/unit.h"
#include "schedule/schedule.h"

namespace freshet::emit {

/// A freshet::Kernel.
struct KernelFields {
    /// What initializes it.
    [[nodiscard]] std::string text(const Unit& unit) const;

    std::string operation;
    const schedule::Entries* entries;
    /// The launch that its driver is for. Null if it has none of its own, because it was split.
    const graph::Launch* driven;
    /// Of a kernel that was split, the last pass.
    std::pair<const graph::Launch*, const schedule::Entries*> last = {driven, entries};
    // These name variables, if it has them.
    std::string passes = {};
    std::string sharing = {};
};

} // namespace freshet::emit
