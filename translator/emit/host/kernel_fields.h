#pragma once

#include "emit/unit.h"
#include "schedule/schedule.h"

namespace freshet::emit {

/// A freshet::Kernel.
struct KernelFields {
    /// What initializes it.
    [[nodiscard]] std::string text(const Unit& unit) const;

    std::string operation;
    const schedule::Job* job;
    const schedule::Job* last_pass = nullptr; ///< if it was split, so that it has no driver
    bool is_pass = false;
    // These name variables, if it has them.
    std::string passes = {};
    std::string sharing = {};
};

} // namespace freshet::emit
