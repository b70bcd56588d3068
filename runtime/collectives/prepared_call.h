// A collective's driver may visit its elements in several launches. Each of those must see the
// inputs as they were before the first, so an input that an output overlaps is copied beforehand.
#pragma once

#include "collectives/run.h"
#include "core/reshaping.h"
#include "core/storage.h"
#include "core/sweep.h"

#include <deque>

namespace freshet {

class PreparedCall {
public:
    /// Checks and counts the call. Throws Failure.
    explicit PreparedCall(const Call& call);

    /// One of the streams that are scattered or pushed to.
    [[nodiscard]] Argument& destination(std::size_t which);
    [[nodiscard]] bool is_empty() const { return count_in(box_.size) == 0; }

    /// Runs the kernel's driver, and gives what it was run on.
    std::unique_ptr<DeviceSweep> drive() const;
    /// Gives shapeless outputs their shapes.
    void commit() const { reshaping_.commit(); }

private:
    const Call* call_;
    Reshaping reshaping_;
    std::vector<Argument> arguments_;
    std::deque<UntypedStream> copies_;
    Box box_{};
    bool is_dense_ = false;
};

} // namespace freshet
