#include "collectives/stages.h"

#include "core/failure.h"
#include "core/map.h"
#include "core/storage.h"

#include <algorithm>
#include <functional>

namespace freshet {
namespace {

using Access = Argument::Access;

Device& device_for(const Kernel& kernel) {
    kernel.program(); // its back ends must be known before a device is chosen
    return current_device();
}

} // namespace

Stages::Stages(const Kernel& kernel)
    : kernel(kernel), collective(*kernel.collective), device(device_for(kernel)),
      runs_tasks(device.uses_cpu_schedule(code_of(kernel, device))) {}

BufferPtr Stages::scratch(Index count, std::size_t element_size) const {
    return make_buffer(device, Shape(count), element_size, "scratch memory");
}

BufferPtr Stages::zeros(Index count, std::size_t element_size) const {
    BufferPtr buffer = scratch(count, element_size);
    device.clear(buffer->handle(), static_cast<std::size_t>(count) * element_size);
    return buffer;
}

Sweeps::Sweeps(const Call& call) : Stages(call.kernel) {
    const Shape& shape = call.shape;
    std::vector<Argument> all = call.arguments;
    reshaping_.prepare(all, shape);
    for (const Argument& each : all) {
        if (each.access() == Access::scatter) storage_of(each.stream(), each.name());
        (each.access() >= Access::scatter ? destinations_ : arguments_).push_back(each);
    }
    is_dense_ = begin_sweep(kernel, call.site, shape, arguments_);
    box_ = box_in(shape);
    is_partial_ = count() < shape.count();
    is_dense_ = is_dense_ && !is_partial_;
    for (Argument& input : arguments_) {
        if (!input.is_stream() || input.is_written()) continue;
        const auto is_in_the_way = [&](const Argument& output) {
            return output.is_written() && output.access() != Access::push &&
                   clobbers(output, input);
        };
        if (std::any_of(all.begin(), all.end(), is_in_the_way))
            input = input.on(copies_.emplace_back(copy_of(input.stream())));
    }
}

bool Sweeps::stores_outputs() const {
    return std::any_of(arguments_.begin(), arguments_.end(), std::mem_fn(&Argument::is_written));
}

Sweep::Sweep(const Sweeps& sweeps, const char* suffix)
    : Pass(sweeps.device, sweeps.kernel, sweeps.is_dense_, suffix) {
    std::vector<Argument> all = sweeps.arguments_;
    if (sweeps.is_partial_) keep_unvisited(all);
    add_arguments(all);
    add_geometry(sweeps.box_);
}

Survey::Survey(const Sweeps& sweeps, const char* suffix)
    : Survey(sweeps, suffix, sweeps.box_.size) {}

Survey::Survey(const Sweeps& sweeps, const char* suffix, const Point& size)
    : Pass(sweeps.device, sweeps.kernel, sweeps.is_dense_, suffix) {
    mark_as_repeated();
    std::vector<Argument> read;
    for (const Argument& each : sweeps.arguments_) {
        if (each.access() == Access::update)
            read.push_back(Argument::input(each.name(), each.stream()));
        if (!each.is_written()) read.push_back(each);
    }
    add_arguments(read);
    add_geometry({sweeps.box_.origin, size, sweeps.box_.extent});
}

void launch_tiles(Pass& pass, Index groups, const Tiling& tiling) {
    if (pass.group_limit() < tiling.group) {
        throw Failure("it needs groups of " + std::to_string(tiling.group) +
                      " threads, and the device allows it " + std::to_string(pass.group_limit()));
    }
    pass.launch({groups, tiling.group});
}

void launch_threads(Pass& pass, Index count) {
    pass.add_index(count);
    pass.launch({divide_up(count, pass.group_limit()), pass.group_limit()});
}

void launch_tasks(Pass& pass, Index count, Index span) {
    pass.add_indices({count, span});
    pass.launch({divide_up(count, span), 1, count > span});
}

} // namespace freshet
