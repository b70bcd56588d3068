#include "core/reduction.h"

#include "core/call_checks.h"
#include "core/failure.h"
#include "core/reshaping.h"
#include "core/split.h"
#include "core/storage.h"
#include "core/sweep.h"

namespace freshet {
namespace {

void deliver(const BufferPtr& results, const UntypedTarget& target) {
    Device& device = results->device();
    const std::size_t size = static_cast<std::size_t>(target.shape().count()) * target.element_size;
    if (!target.stream || !is_whole(*target.stream)) count_wait();
    if (!target.stream) {
        device.download(results->handle(), 0, size, target.variable);
    } else if (is_whole(*target.stream)) {
        target.stream->storage()->adopt(results);
    } else {
        std::vector<std::byte> staged(size);
        device.download(results->handle(), 0, size, staged.data());
        upload(device, staged.data(), *target.stream);
    }
}

} // namespace

Partials ReductionCall::reduce(const Box& part, const Point& size, const Finished& finished) const {
    const DomainScope scope({part.origin, part.size});
    std::vector<Argument> all = arguments;
    const SplitLaunch split(kernel, site, shape, all, operands);
    DeviceSweep sweep(split.last(), site, shape, part);
    sweep.box.size = size;
    sweep.finished = finished;
    sweep.length = count_in(size);
    sweep.results = sweep.elements / sweep.length;
    sweep.is_dense = is_dense && sweep.elements == shape.count();
    sweep.drive(std::move(all));
    return sweep.delivered();
}

Partials ReductionCall::join(const Partials& values, Index segments, Index length,
                             const Finished& finished) const {
    const Point all{length, segments, 1, 1};
    DeviceSweep sweep(kernel, site, shape, {{}, all, all});
    sweep.finished = finished;
    sweep.length = length;
    sweep.results = segments;
    sweep.drive(kernel.follow_up,
                {arguments.end() - static_cast<std::ptrdiff_t>(operands), arguments.end()}, values);
    return sweep.delivered();
}

void ReductionCall::run() const {
    const Point all = results().extent();
    const Partials partials = reduce({{}, shape.extent(), shape.extent()}, block, {{}, all, all});
    if (works_on_results()) return;
    // Targets are written only now, so they may overlap anything that the passes read.
    if (is_guard(*std::prev(targets.end()))) {
        std::int32_t is_any_kept = 0;
        deliver(partials.back(), Target<std::int32_t>(is_any_kept));
        if (is_any_kept == 0) return;
    }
    auto next = partials.begin();
    for (const UntypedTarget& target : targets) {
        if (!is_guard(target)) deliver(*next++, target);
    }
}

void launch_reduction(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments, std::initializer_list<UntypedTarget> targets,
                      Arguments operands) {
    as_operation(kernel.operation, site, [&] {
        for (const UntypedTarget& target : targets) {
            require_valid(shape, target.element_size, "the input");
            if (target.stream) storage_of(*target.stream, "the target");
        }
        std::vector<Argument> all(arguments);
        all.insert(all.end(), operands);
        const WriteLock lock(all, targets);
        Reshaping reshaping;
        reshaping.prepare(all, shape);
        const bool dense = begin_sweep(kernel, site, shape, all);
        if (shape.count() == 0) return reshaping.commit();

        const ReductionCall call{{kernel, site, shape, std::move(all), operands.size()},
                                 targets,
                                 block_size(shape, targets.begin()->shape()),
                                 dense};
        Layer* const layer = active_layer();
        layer ? layer->reduce(call) : call.run();
        reshaping.commit();
    });
}

} // namespace freshet
