// Carries out on a device what a generated driver asks for.
#pragma once

#include "core/pass.h"

#include <optional>

namespace freshet {

using drivers::Operand;

/// On this thread's device. Its functions throw Failure.
class DeviceSweep final : public drivers::Sweep {
public:
    /// Over that part of `shape`, as one result.
    DeviceSweep(const Kernel& kernel, const Site& site, const Shape& shape, const Box& visited);

    /// Runs the kernel's driver, on copies of any streams that it was not written for.
    void drive(std::vector<Argument> arguments);
    /// Runs one of these, with the arguments and then the buffers as its operands.
    void drive(const drivers::Drivers& drivers, const std::vector<Argument>& arguments,
               const std::vector<BufferPtr>& buffers);

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] const std::vector<BufferPtr>& delivered() const { return delivered_; }
    [[nodiscard]] Index pushes() const { return pushes_; }
    /// How many the delivered buffer has room for.
    [[nodiscard]] Index room() const { return room_; }

    Layout layout(const Operand& stream) override;
    Index capacity(const Operand& stream) override;
    Index narrow_capacity(const Operand& stream) override;
    Index group_size(const char* entry, Index wanted) override;
    void refuse_group(Index threads) override;
    Operand allocate(Index count, Index element_size) override;
    Operand zeros(Index count, Index element_size) override;
    Operand table(drivers::PassedList structs) override;
    Operand room_for(const Operand& stream, Index count) override;
    void launch(const char* entry, Index groups, Index group_size,
                drivers::PassedList passed) override;
    void run(const char* entry, Index tasks, bool is_worth_threads,
             drivers::PassedList passed) override;
    Sweep& survey() override;
    bool relay_if(bool is_wanted) override;
    bool finish_if(bool is_last_pass) override;
    Index read(const Operand& numbers, Index at) override;
    void deliver(std::initializer_list<Operand> buffers) override;
    void deliver_pushes(const Operand& room, Index count) override;

private:
    /// The threads that have room for their local variables.
    [[nodiscard]] Index stack_limit() const;
    [[nodiscard]] Index group_limit(const char* entry) const;
    /// How the next launch uses an argument. It may be only a stand-in there.
    [[nodiscard]] std::optional<Argument> use_of(const Operand* operand) const;
    Pass pass_for(const char* entry, drivers::PassedList passed);

    const Kernel* kernel_;
    const Site* site_;
    Shape shape_;
    Device* device_;
    const Code* code_;
    bool is_survey_ = false;
    bool finishes_ = false;
    bool relays_ = false;
    std::vector<Pass> relay_;
    std::vector<BufferPtr> delivered_;
    Index room_ = 0;
    Index pushes_ = 0;
};

/// The kernel's file for this device. Throws Failure.
const Code& code_of(const Kernel& kernel, const Device& device);

/// Of the stream that `count` pushes from a sweep over `swept` make.
Shape pushed_shape(const Argument& destination, const Shape& swept, Index count);
/// Memory for such a stream.
BufferPtr pushed_buffer(Device& device, const Shape& shape, std::size_t element_size);

} // namespace freshet
