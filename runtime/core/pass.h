// One launch of one entry point, and the rules that keep its inputs safe from its outputs.
#pragma once

#include "core/buffer.h"
#include "cpu/relay.h"

#include <vector>

namespace freshet {

/// For statistics(): the host is about to read device memory.
void count_wait();

class Pass {
public:
    /// `arguments` are all of the call's that the entry point takes, among its `parameters`.
    Pass(Device& device, const Kernel& kernel, const char* name, const Entry& entry,
         std::vector<Argument> arguments, std::size_t parameters);

    // Each of these fills the next parameter.
    /// Whatever is read has the contents that it had before the launch.
    void add_argument(const Argument& argument);
    void add_buffer(BufferPtr buffer);
    void add_value(const void* value, std::size_t size);

    /// Only now do the outputs change. If it `is_repeated`, a later launch makes the same reports.
    void launch(const Grid& grid, bool is_repeated);
    /// On a device that shares the host's memory: launches the three together, as a relay.
    void launch_after(Pass& first, Pass& link, Index tasks);

private:
    struct Held {
        BufferPtr buffer;
        Storage* written = nullptr; ///< whose contents it becomes
    };

    /// The memory that the kernel writes for `storage`, which several outputs may share.
    BufferPtr destination(Storage& storage);
    template <typename Start>
    void launch_by(const Start& start);
    [[nodiscard]] Task as_task();

    Device* device_;
    const Kernel* kernel_;
    const char* name_;
    Entry entry_;
    std::vector<Argument> arguments_;
    std::vector<Slot> slots_;
    std::vector<Held> held_;
};

/// Whether writing `output` could change an element before `input` has read it.
bool clobbers(const Argument& output, const Argument& input);

/// Checks the arguments of a sweep over `shape` and counts it. Returns whether they are all dense.
bool begin_sweep(const Kernel& kernel, const Site& site, const Shape& shape,
                 const std::vector<Argument>& arguments);

} // namespace freshet
