#include "core/pass.h"

#include "core/call_checks.h"
#include "core/checking.h"
#include "core/entry_cache.h"
#include "core/failure.h"
#include "core/layer.h"
#include "core/profile.h"
#include "core/storage.h"

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace freshet {
namespace {

using Access = Argument::Access;

struct Counters {
    std::atomic<std::size_t> sweeps{0};
    std::atomic<std::size_t> launches{0};
    std::atomic<std::size_t> waits{0};
};

Counters& counters() {
    static Counters instance;
    return instance;
}

bool is_only_read(const Argument& argument) {
    return argument.is_stream() && !argument.is_written();
}

bool replaces_everything(const Argument& output) {
    return output.access() == Access::write && is_whole(output.stream());
}

void warn_of_rounded_positions(const Kernel& kernel, const Site& site, const Shape& shape) {
    constexpr Index exact_limit = Index{1} << 24U;
    static std::atomic<bool> warned{false};
    const Point& extent = shape.extent();
    if (std::max({extent.x, extent.y, extent.z, extent.w}) - 1 <= exact_limit) return;
    if (warned.exchange(true)) return;
    const std::string text =
        "indexof is a float, so it is rounded above 16777216 in a stream " + describe(shape);
    std::fprintf(stderr, "%s\n", message("warning", kernel.operation, site, text).c_str());
}

void require_int_positions(const Kernel& kernel, const Shape& shape) {
    if (kernel.positions != Positions::ints && kernel.positions != Positions::ints_and_floats)
        return;
    const Point& extent = shape.extent();
    if (std::max({extent.x, extent.y, extent.z, extent.w}) - 1 <= INT32_MAX) return;
    throw Failure("instance() gives ints, which cannot hold the positions in " + describe(shape) +
                  "; give the stream more dimensions");
}

} // namespace

bool clobbers(const Argument& output, const Argument& input) {
    const UntypedStream& written = output.stream();
    const UntypedStream& read = input.stream();
    if (!written.overlaps(read)) return false;
    const bool same_elements = written.storage()->coincides_with(*read.storage()) &&
                               written.shape() == read.shape() &&
                               layout_of(written).offset == layout_of(read).offset;
    return !input.is_swept() || !output.is_swept() || !same_elements;
}

bool begin_sweep(const Kernel& kernel, const Site& site, const Shape& shape,
                 const std::vector<Argument>& arguments) {
    const Program& program =
        kernel.program(); // its back ends must be known before a device is chosen
    bool dense = true;
    for (const Argument& argument : arguments) {
        if (!argument.is_stream() && !argument.given_shape()) continue;
        if (argument.is_stream()) storage_of(argument.stream(), argument.name());
        const Shape& own =
            argument.is_stream() ? argument.stream().shape() : *argument.given_shape();
        require_valid(own, 1, argument.name());
        if (argument.access() != Access::push) require_elements(argument.name(), own, shape);
        if (!argument.is_stream()) require_int_positions(kernel, own);
        if (!argument.is_swept()) continue;
        dense = dense && is_whole(argument.stream()) && own == shape;
    }
    if (OnThisRank::is_part()) return dense;
    require_int_positions(kernel, shape);
    if (kernel.positions >= Positions::floats && speaks_for_all())
        warn_of_rounded_positions(kernel, site, shape);
    if (program.checks()) {
        begin_checked_sweep(site, shape);
        for (const Argument& each : arguments) {
            if (is_only_read(each))
                note_read(kernel.operation, site,
                          ("the stream for '" + std::string(each.name()) + '\'').c_str(),
                          each.stream());
            if (each.is_swept() && !each.is_output()) note_resize(kernel.operation, each);
        }
    }
    if (profile::is_on()) profile::begin_sweep(kernel, site, shape, arguments);
    ++counters().sweeps;
    return dense;
}

Pass::Pass(Device& device, const Kernel& kernel, const char* name, const Entry& entry,
           std::vector<Argument> arguments, std::size_t parameters)
    : device_(&device), kernel_(&kernel), name_(name), entry_(entry),
      arguments_(std::move(arguments)) {
    slots_.reserve(parameters);
    held_.reserve(parameters);
}

BufferPtr Pass::destination(Storage& storage) {
    storage.require_writable();
    // An input comes to the device first, so that the output can use the same memory.
    const bool is_read = std::any_of(arguments_.begin(), arguments_.end(), [&](const auto& each) {
        return is_only_read(each) && each.stream().storage() == &storage;
    });
    if (is_read) held_.push_back({storage.contents(*device_)});
    bool in_the_way = false;
    bool keeps_contents = false;
    for (const Argument& output : arguments_) {
        if (!output.is_written() || output.stream().storage() != &storage) continue;
        keeps_contents = keeps_contents || !replaces_everything(output);
        for (const Argument& input : arguments_) {
            in_the_way = in_the_way || (is_only_read(input) && clobbers(output, input));
        }
    }
    if (in_the_way) return storage.separate_space(*device_, keeps_contents);
    return keeps_contents ? storage.contents(*device_) : storage.space(*device_);
}

void Pass::add_argument(const Argument& argument) {
    if (argument.is_stream()) {
        Storage& storage = *argument.stream().storage();
        if (!argument.is_written()) return add_buffer(storage.contents(*device_));
        for (const auto& [buffer, written] : held_) {
            if (written == &storage) return add_buffer(buffer);
        }
        add_buffer(destination(storage));
        held_.back().written = &storage;
        return;
    }
    add_value(argument.value(), argument.size());
    if (argument.is_triple()) slots_.back().size += argument.size() / 3;
}

void Pass::add_buffer(BufferPtr buffer) {
    void* const handle = buffer->handle();
    add_value(static_cast<const void*>(&handle), sizeof handle);
    held_.push_back({std::move(buffer)});
}

void Pass::add_value(const void* value, std::size_t size) { slots_.emplace_back(value, size); }

template <typename Start>
void Pass::launch_by(const Start& start) {
    profile::is_on() ? profile::time_launch(*device_, *kernel_, name_, start) : start();
    for (const auto& [buffer, written] : held_) {
        if (written) written->adopt(buffer);
    }
    ++counters().launches;
}

void Pass::launch(const Grid& grid, bool is_repeated) {
    const Check* checks = kernel_->program().checks();
    if (checks) add_buffer(empty_log(*device_, checks));
    launch_by([&] { device_->launch(entry_, grid, slots_); });
    if (checks && !is_repeated) read_log(*held_.back().buffer, checks);
}

void Pass::launch_after(Pass& first, Pass& link, Index tasks) {
    launch_by([&] { run_relay(tasks, first.as_task(), link.as_task(), as_task()); });
}

Task Pass::as_task() {
    return [run = entry_.cpu->run, arguments = addresses(slots_)](Index task) {
        run(task, task + 1, arguments.data());
    };
}

void count_wait() { ++counters().waits; }

Statistics statistics() {
    return {counters().sweeps, counters().launches, peak_buffer_bytes(), counters().waits,
            installed_layer() ? installed_layer()->sent_bytes() : 0};
}

} // namespace freshet
