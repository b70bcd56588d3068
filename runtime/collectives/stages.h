// What the launches of one collective share.
#pragma once

#include "collectives/run.h"
#include "core/pass.h"
#include "core/reshaping.h"

#include <deque>

namespace freshet {

/// A kernel's entry points on this thread's device.
class Stages {
public:
    explicit Stages(const Kernel& kernel);

    [[nodiscard]] BufferPtr scratch(Index count, std::size_t element_size) const;
    [[nodiscard]] BufferPtr zeros(Index count, std::size_t element_size) const;
    [[nodiscard]] bool may_relay() const {
        return device.shares_host_memory() && !kernel.program().checks();
    }
    [[nodiscard]] Pass helper(const char* stem, const char* suffix = "") const {
        return {device, kernel, EntryName{stem, suffix}};
    }

    const Kernel& kernel;
    const Collective& collective;
    Device& device;
    const bool runs_tasks; ///< under the CPU schedule
};

/// The stages that visit the kernel's elements. Each sees the inputs as they were before the first.
class Sweeps : public Stages {
public:
    /// Throws Failure.
    explicit Sweeps(const Call& call);

    [[nodiscard]] Index count() const { return Shape::of(1, box_.size).count(); }
    [[nodiscard]] bool stores_outputs() const;
    /// The streams that are scattered or pushed to, which no stage takes with its arguments.
    [[nodiscard]] const Argument& destination(std::size_t which) const {
        return destinations_.at(which);
    }
    /// Gives shapeless outputs their shapes.
    void commit() const { reshaping_.commit(); }

private:
    friend class Survey;
    friend class Sweep;

    Reshaping reshaping_;
    std::vector<Argument> arguments_;
    std::vector<Argument> destinations_;
    std::deque<UntypedStream> copies_;
    Box box_{};
    bool is_dense_ = false;
    bool is_partial_ = false;
};

/// An early one of those stages, which stores no output. Its arguments and geometry are added.
class Survey : public Pass {
public:
    Survey(const Sweeps& sweeps, const char* suffix);
    /// For one that reduces boxes of this size.
    Survey(const Sweeps& sweeps, const char* suffix, const Point& size);
};

/// The last, which stores the kernel's outputs.
class Sweep : public Pass {
public:
    explicit Sweep(const Sweeps& sweeps, const char* suffix = "");
};

/// Throws Failure if the device cannot have groups of this size.
void launch_tiles(Pass& pass, Index groups, const Tiling& tiling);
/// Adds the parameter `elements`, and runs a GPU thread for each.
void launch_threads(Pass& pass, Index count);
/// Adds the parameters `elements` and `span`, and runs a CPU task for each span.
void launch_tasks(Pass& pass, Index count, Index span);

} // namespace freshet
