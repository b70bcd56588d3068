// A reduction cuts each result's elements into parts, reduces the parts side by side, and repeats
// on their results until one is left. Only shapes, the kernel and the device decide the cuts.
#include "core/reduction.h"

#include "core/call_checks.h"
#include "core/failure.h"
#include "core/pass.h"
#include "core/reshaping.h"
#include "core/split.h"
#include "core/storage.h"
#include "core/task_size.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace freshet {
namespace {

// Half of the least that OpenCL allows a device, since vectors of three are padded there.
constexpr Index local_bytes = 16384;
constexpr Index highest_column_part = 256;
// The kernels are written for these two.
constexpr Index strip_bytes = 16384;
constexpr Index rows_together = 8;
constexpr Index narrowest_strip = 8;
constexpr Index narrowest_gpu_row = 64;
constexpr Index plenty_of_cpu_tasks = 16;

/// `segments` results still have `length` values each.
struct Remaining {
    Index segments;
    Index length;
};

bool blocks_are_contiguous(const Point& block, const Point& whole) {
    if (block.x != whole.x) return block.y * block.z * block.w == 1;
    if (block.y != whole.y) return block.z * block.w == 1;
    return block.z == whole.z || block.w == 1;
}

bool are_columns(const Point& block, const Point& whole, const std::vector<Argument>& arguments,
                 bool is_for_cpu) {
    if (block.x != 1 || block.y == 1 || block.z * block.w != 1) return false;
    if (is_for_cpu) return whole.x >= narrowest_strip;
    // A GPU's thread steps evenly down each stream.
    return whole.x > 1 &&
           std::all_of(arguments.begin(), arguments.end(), [&](const Argument& each) {
               if (!each.is_swept() || each.is_on_results()) return true;
               const Index height = each.stream().shape().extent().y;
               return height == whole.y || height == 1;
           });
}

class Reduction {
public:
    Reduction(const ReductionCall& call, const std::vector<Argument>& arguments,
              Remaining remaining, const Finished& finished, Partials values = {})
        : call_(&call), device_(&current_device()), targets_(call.targets), finished_(finished),
          remaining_(remaining), partials_(std::move(values)) {
        const auto first_operand = arguments.end() - static_cast<std::ptrdiff_t>(call.operands);
        const auto on_results =
            std::find_if(first_operand, arguments.end(), std::mem_fn(&Argument::is_on_results));
        operands_.assign(first_operand, on_results);
        on_results_.assign(on_results, arguments.end());
    }

    [[nodiscard]] std::size_t arguments_on_results() const { return on_results_.size(); }
    [[nodiscard]] bool is_done() const { return remaining_.length == 1; }

    Partials finish() {
        while (!is_done()) run_later_pass();
        return partials_;
    }

    void run_later_pass() {
        const Index count = remaining_.segments * remaining_.length;
        Pass pass(*device_, call_->combine, true);
        for (const BufferPtr& partials : partials_) pass.add_stream(partials, count);
        run(pass, call_->combine, operands_, {{}, {remaining_.length, 1, 1, 1}, {count, 1, 1, 1}});
    }

    void run_first_pass(const Kernel& last, const std::vector<Argument>& arguments, const Box& part,
                        const Point& size) {
        const Kernel& kernel = call_->kernel;
        const Point& whole = part.extent;
        const bool is_for_cpu = device_->uses_cpu_schedule(code_of(kernel, *device_));
        const bool is_dense = call_->is_dense && Shape::of(1, part.size) == call_->shape &&
                              blocks_are_contiguous(size, whole);
        const Box box{part.origin, size, whole};
        swept_ = part;
        // The whole kernel sets the size of the parts, so splitting it does not change them.
        if (are_columns(call_->block, whole, call_->arguments, is_for_cpu) &&
            part.size.x == whole.x) {
            Pass first(*device_, last, false, "_columns");
            run_on_columns(first, kernel, arguments, box);
        } else if (!is_for_cpu && !(is_dense && last.dense) && kernel.sizes.row_items > 0 &&
                   size.x >= narrowest_gpu_row) {
            Pass first(*device_, last, false, "_rows");
            run(first, kernel, arguments, box, size.y * size.z * size.w);
        } else {
            Pass first(*device_, last, is_dense);
            run(first, kernel, arguments, box);
        }
    }

private:
    /// No part crosses from one of `rows` to the next.
    void run(Pass& pass, const Kernel& kernel, std::vector<Argument> arguments, const Box& box,
             Index rows = 1) {
        const auto [segments, length] = remaining_;
        const Index group = group_size(pass, kernel);
        const Index team = team_size(length / rows, group);
        const Index span = pass.uses_cpu_schedule()
                               ? cpu_part(cost_of(kernel), segments * length)
                               : gpu_part(segments * rows, length / rows, team);
        const Index parts = add_parameters(pass, std::move(arguments), box, span, rows);
        if (pass.uses_cpu_schedule()) {
            pass.launch({parts, 1, is_worth_threads(kernel, segments * length)});
        } else {
            pass.add_index(parts);
            pass.add_index(team);
            pass.launch({divide_up(parts * team, group), group});
        }
    }

    void run_on_columns(Pass& pass, const Kernel& kernel, std::vector<Argument> arguments,
                        const Box& box) {
        const auto [segments, length] = remaining_;
        if (!pass.uses_cpu_schedule()) {
            const Index span = std::clamp(segments * length / plenty_of_gpu_threads,
                                          elements_per_gpu_thread, highest_column_part);
            const Index threads = add_parameters(pass, std::move(arguments), box, span);
            pass.add_indices({segments, threads});
            const Index group = pass.group_size(kernel);
            return pass.launch({divide_up(threads, group), group});
        }
        const Index strip = std::max(strip_bytes / result_bytes(), Index{1});
        const Index strips = segments / box.extent.x * divide_up(box.extent.x, strip);
        const Index least = divide_up(smallest_task(kernel), std::min(box.extent.x, strip));
        const Index span = std::min(
            divide_up(std::max(least, length * strips / plenty_of_cpu_tasks), rows_together) *
                rows_together,
            highest_column_part);
        add_parameters(pass, std::move(arguments), box, span);
        pass.launch({strips * remaining_.length, 1, is_worth_threads(kernel, segments * length)});
    }

    /// Cuts each result's values into parts of `span`, and gives the number of all parts.
    Index add_parameters(Pass& pass, std::vector<Argument> arguments, const Box& box, Index span,
                         Index rows = 1) {
        const Index length =
            std::exchange(remaining_.length, rows * divide_up(remaining_.length / rows, span));
        const Index parts = remaining_.segments * remaining_.length;
        const bool finishes = is_done() && !on_results_.empty() && finished_.size.x > 0;
        partials_.clear();
        for (const UntypedTarget& target : targets_) {
            partials_.push_back(make_buffer(*device_, Shape(finishes ? 1 : parts),
                                            target.element_size, "partial results"));
        }

        if (finishes) arguments.insert(arguments.end(), on_results_.begin(), on_results_.end());
        pass.add_arguments(arguments);
        if (!finishes) pass.add_unused(on_results_, partials_[0]);
        if (!on_results_.empty()) {
            call_->kernel.sharing ? pass.add_value(&finished_, sizeof finished_)
                                  : pass.add_value(&finished_.extent, sizeof finished_.extent);
        }
        pass.add_geometry(box, swept_);
        for (const BufferPtr& partials : partials_) pass.add_buffer(partials);
        pass.add_indices({length, span});
        return parts;
    }

    [[nodiscard]] Index result_bytes() const {
        Index bytes = 0;
        for (const UntypedTarget& target : targets_)
            bytes += static_cast<Index>(target.element_size);
        return bytes;
    }

    /// Each thread needs room in local memory for its results.
    [[nodiscard]] Index group_size(const Pass& pass, const Kernel& kernel) const {
        Index threads = pass.group_size(kernel);
        while (threads > 1 && threads * result_bytes() > local_bytes) threads /= 2;
        return threads;
    }

    const ReductionCall* call_;
    Device* device_;
    std::initializer_list<UntypedTarget> targets_;
    Finished finished_;
    Box swept_{};
    Remaining remaining_;
    std::vector<Argument> operands_;
    std::vector<Argument> on_results_;
    Partials partials_;
};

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
    const Index length = Shape::of(1, size).count();
    Reduction reduction(*this, all, {Shape::of(1, part.size).count() / length, length}, finished);
    all.erase(all.end() - static_cast<std::ptrdiff_t>(reduction.arguments_on_results()), all.end());
    reduction.run_first_pass(split.last(), all, part, size);
    return reduction.finish();
}

Partials ReductionCall::join(Partials values, Index segments, Index length,
                             const Finished& finished) const {
    Reduction reduction(*this, arguments, {segments, length}, finished, std::move(values));
    if (length == 1 && works_on_results() && finished.size.x > 0) reduction.run_later_pass();
    return reduction.finish();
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
                      Arguments arguments, const Kernel& combine, Arguments operands,
                      std::initializer_list<UntypedTarget> targets) {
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
                                 combine,
                                 targets,
                                 block_size(shape, targets.begin()->shape()),
                                 dense};
        Layer* const layer = active_layer();
        layer ? layer->reduce(call) : call.run();
        reshaping.commit();
    });
}

} // namespace freshet
