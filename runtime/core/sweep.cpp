#include "core/sweep.h"

#include "core/failure.h"
#include "core/profile.h"
#include "core/stand_ins.h"
#include "core/storage.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace freshet {
namespace {

using drivers::divide_up;
using drivers::PassedList;

Device& device_for(const Kernel& kernel) {
    kernel.program(); // its back ends must be known before a device is chosen
    return current_device();
}

} // namespace

const Code& code_of(const Kernel& kernel, const Device& device) {
    const Program& program = kernel.program();
    if (const Code* code = program.code_for(device.backend())) return *code;
    throw Failure(program.name() + std::string(" was translated without -t ") +
                  device.backend().name);
}

DeviceSweep::DeviceSweep(const Kernel& kernel, const Site& site, const Shape& shape,
                         const Box& visited)
    : Sweep(visited), kernel_(&kernel), site_(&site), shape_(shape), device_(&device_for(kernel)),
      code_(&code_of(kernel, *device_)) {
    elements = length = count_in(visited.size);
    results = 1;
    cores = device_->cores();
    groups_may_wait = device_->groups_may_wait();
}

void DeviceSweep::drive(std::vector<Argument> arguments) {
    if (StandIns::are_needless(kernel_->takes, *this, arguments))
        return drive(kernel_->drivers, arguments, {});
    profile::note_stand_ins(kernel_->operation, *site_);
    const StandIns copies(kernel_->takes, *this, arguments);
    drive(kernel_->drivers, arguments, {});
    copies.copy_back();
}

void DeviceSweep::drive(const drivers::Drivers& drivers, const std::vector<Argument>& arguments,
                        const std::vector<BufferPtr>& buffers) {
    std::vector<Operand> operands(arguments.size() + buffers.size());
    auto next = operands.begin();
    for (const Argument& argument : arguments) next++->argument = &argument;
    for (const BufferPtr& buffer : buffers) next++->memory = buffer;
    (device_->uses_cpu_schedule(*code_) ? drivers.on_cpu : drivers.on_gpu)(*this, operands.data());
}

Layout DeviceSweep::layout(const Operand& stream) { return layout_of(stream.argument->stream()); }

Index DeviceSweep::capacity(const Operand& stream) {
    return stream.argument->stream().storage()->held().count;
}

Index DeviceSweep::narrow_capacity(const Operand& stream) {
    if (capacity(stream) > std::numeric_limits<std::uint32_t>::max())
        throw Failure("on a GPU it can index no more than 4294967295 elements");
    return capacity(stream);
}

Index DeviceSweep::stack_limit() const {
    return device_->group_stack_bytes() / std::max(kernel_->local_bytes, 1);
}

Index DeviceSweep::group_limit(const char* entry) const {
    return device_->find(*code_, entry).group_limit;
}

Index DeviceSweep::group_size(const char* entry, Index wanted) {
    const Index limit = std::clamp<Index>(stack_limit(), 1, group_limit(entry));
    while (wanted > limit) wanted /= 2;
    return wanted;
}

Operand DeviceSweep::allocate(Index count, Index element_size) {
    return {nullptr, make_buffer(*device_, Shape(count), static_cast<std::size_t>(element_size),
                                 "scratch memory")};
}

Operand DeviceSweep::zeros(Index count, Index element_size) {
    Operand made = allocate(count, element_size);
    device_->clear(made.memory->handle(), static_cast<std::size_t>(count * element_size));
    return made;
}

Operand DeviceSweep::table(PassedList structs) {
    std::vector<std::byte> bytes;
    for (const drivers::Passed& each : structs) {
        const auto* first = static_cast<const std::byte*>(each.data());
        bytes.insert(bytes.end(), first, first + each.size());
    }
    return {nullptr, constant_table(*device_, bytes.data(), bytes.size())};
}

Operand DeviceSweep::room_for(const Operand& stream, Index count) {
    room_ = count;
    const Argument& destination = *stream.argument;
    return {nullptr,
            pushed_buffer(*device_, pushed_shape(destination, shape_, count), destination.size())};
}

std::optional<Argument> DeviceSweep::use_of(const Operand* operand) const {
    if (!operand || !operand->argument) return {};
    const Argument& argument = *operand->argument;
    if (argument.is_stream() && argument.is_on_results() && !finishes_) return {};
    if (is_survey_ && argument.access() == Argument::Access::update)
        return Argument::input(argument.name(), argument.stream());
    return argument;
}

Pass DeviceSweep::pass_for(const char* entry, PassedList passed) {
    std::vector<Argument> arguments;
    arguments.reserve(passed.size());
    for (const drivers::Passed& each : passed) {
        if (const auto argument = use_of(each.operand())) arguments.push_back(*argument);
    }
    Pass pass(*device_, *kernel_, entry, device_->find(*code_, entry), std::move(arguments),
              passed.size());
    for (const drivers::Passed& each : passed) {
        const Operand* operand = each.operand();
        if (const auto argument = use_of(operand)) {
            pass.add_argument(*argument);
        } else if (operand) {
            pass.add_buffer(operand->argument ? allocate(1, 1).memory : operand->memory);
        } else {
            pass.add_value(each.data(), each.size());
        }
    }
    return pass;
}

void DeviceSweep::refuse_group(Index threads) {
    throw Failure("this device has no room for the local arrays of a group of " +
                  std::to_string(threads) + " threads");
}

void DeviceSweep::launch(const char* entry, Index groups, Index group_size, PassedList passed) {
    if (kernel_->group_size > stack_limit()) refuse_group(group_size);
    // A device may allow more threads than it reports, so a size that the user chose is tried.
    if (kernel_->group_size == 0 && group_size > group_limit(entry)) {
        throw Failure("it needs groups of " + std::to_string(group_size) +
                      " threads, and the device allows it " + std::to_string(group_limit(entry)));
    }
    Pass pass = pass_for(entry, passed);
    pass.launch({groups, group_size}, std::exchange(is_survey_, false));
}

void DeviceSweep::run(const char* entry, Index tasks, bool is_worth_threads, PassedList passed) {
    Pass pass = pass_for(entry, passed);
    const bool is_repeated = std::exchange(is_survey_, false);
    if (!relays_) return pass.launch({tasks, 1, is_worth_threads && tasks > 1}, is_repeated);
    if (relay_.size() < 2) return relay_.push_back(std::move(pass));
    pass.launch_after(relay_[0], relay_[1], tasks);
    relay_.clear();
    relays_ = false;
}

drivers::Sweep& DeviceSweep::survey() {
    is_survey_ = true;
    return *this;
}

bool DeviceSweep::relay_if(bool is_wanted) {
    return relays_ = is_wanted && device_->shares_host_memory() && !kernel_->program().checks();
}

bool DeviceSweep::finish_if(bool is_last_pass) {
    return finishes_ = is_last_pass && finished.size.x > 0;
}

Index DeviceSweep::read(const Operand& numbers, Index at) {
    Index number = 0;
    device_->download(numbers.memory->handle(), static_cast<std::size_t>(at) * sizeof number,
                      sizeof number, &number);
    return number;
}

void DeviceSweep::deliver(std::initializer_list<Operand> buffers) {
    for (const Operand& each : buffers) delivered_.push_back(each.memory);
}

void DeviceSweep::deliver_pushes(const Operand& room, Index count) {
    deliver({room});
    pushes_ = count;
}

bool is_pushed_in_rows(const UntypedStream& stream, const Shape& swept) {
    const int own_rank = stream.shape().rank();
    return (own_rank > 0 ? own_rank : swept.rank()) > 1;
}

Shape pushed_shape(const Argument& destination, const Shape& swept, Index count) {
    const Index width = swept.extent().x;
    return is_pushed_in_rows(destination.stream(), swept)
               ? Shape(divide_up(count, std::max<Index>(width, 1)), width)
               : Shape(count);
}

BufferPtr pushed_buffer(Device& device, const Shape& shape, std::size_t element_size) {
    // Lengths vary from call to call, and the pool reuses only buffers of the same size.
    constexpr Index least_rounded = Index{1} << 16U;
    const Index count = shape.count();
    Index step = 1;
    while (count >= least_rounded && step * 16 <= count) step *= 2;
    return make_buffer(device, Shape(divide_up(count, step) * step), element_size, "a stream");
}

} // namespace freshet
