#pragma once

#include "core/buffer.h"
#include "core/part_sizes.h"
#include "cpu/relay.h"

#include <algorithm>
#include <cstring>

namespace freshet {

inline Index power_of_two_from(Index least) {
    Index power = 1;
    while (power < least) power *= 2;
    return power;
}

/// For statistics(): the host is about to read device memory.
void count_wait();

/// One launch being put together: the entry point, its parameters, and the memory they refer to.
class Pass {
public:
    /// Picks the dense entry point if `dense` and the kernel has one.
    Pass(Device& device, const Kernel& kernel, bool dense, const char* suffix = "");
    /// Another entry point of the kernel's file, which takes no arguments of the kernel's.
    Pass(Device& device, const Kernel& kernel, const EntryName& name);

    [[nodiscard]] bool uses_cpu_schedule() const { return uses_cpu_schedule_; }
    [[nodiscard]] Index group_limit() const { return entry_.group_limit; }
    /// What the kernel asks for, if the device allows it.
    [[nodiscard]] Index group_size(const Kernel& kernel) const {
        return kernel.sizes.group > 0 ? std::min<Index>(kernel.sizes.group, group_limit())
                                      : group_limit();
    }
    [[nodiscard]] bool is_dense() const { return is_dense_; }

    /// Adds arguments so that everything read has the contents that it had before the launch.
    void add_arguments(const std::vector<Argument>& arguments);
    /// Adds a dense buffer in place of a stream argument.
    void add_stream(const BufferPtr& buffer, Index count);
    /// Fills the places of arguments that the kernel takes but will not touch.
    void add_unused(const std::vector<Argument>& arguments, const BufferPtr& stand_in);
    /// Adds the tables that the entry point takes after its arguments. Under MPI a reduction also
    /// needs to know all that is `swept`.
    void add_geometry(const Box& box, const Box& swept = {});
    void add_buffer(const BufferPtr& buffer);
    void add_index(Index value) { add_value(&value, sizeof value); }
    void add_word(Index value) {
        const auto word = static_cast<std::uint32_t>(value);
        add_value(&word, sizeof word);
    }
    void add_value(const void* value, std::size_t size);

    template <typename... Buffers>
    void add_buffers(const Buffers&... buffers) {
        (add_buffer(buffers), ...);
    }
    void add_indices(std::initializer_list<Index> values) {
        for (const Index value : values) add_index(value);
    }

    /// Only now do the outputs change.
    void launch(const Grid& grid);
    /// On a device that shares the host's memory: launches `first` and this together, as a relay.
    void launch_after(Pass& first, const Task& link, Index tasks);
    [[nodiscard]] Task as_task();

protected:
    /// A later launch will make the same reports.
    void mark_as_repeated() { is_repeated_ = true; }

private:
    /// The memory that the kernel writes for `storage`, which several outputs may share.
    BufferPtr destination(Storage& storage, const std::vector<Argument>& arguments);
    template <typename Start>
    void launch_by(const Start& start);
    void add_table(const void* data, std::size_t bytes);

    Device* device_;
    const Kernel* kernel_;
    Entry entry_;
    bool is_dense_ = true;
    bool uses_cpu_schedule_;
    bool has_gathers_ = false;
    bool is_repeated_ = false;
    std::vector<Slot> slots_;
    std::vector<BufferPtr> buffers_;
    std::vector<std::pair<Storage*, BufferPtr>> destinations_;
    std::vector<Layout> layouts_;
    std::array<Box, 2> boxes_{};
};

/// The kernel's file for this device. Throws Failure.
const Code& code_of(const Kernel& kernel, const Device& device);

/// Whether writing `output` could change an element before `input` has read it.
bool clobbers(const Argument& output, const Argument& input);

/// Checks the arguments of a sweep over `shape` and counts it. Returns whether they are all dense.
bool begin_sweep(const Kernel& kernel, const Site& site, const Shape& shape,
                 const std::vector<Argument>& arguments);

} // namespace freshet
