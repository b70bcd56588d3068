// A kernel that pushes runs twice: to count, and to store from the sums of the counts before.
#include "collectives/scan.h"
#include "core/checking.h"
#include "core/failure.h"
#include "core/map.h"
#include "core/storage.h"
#include "core/task_size.h"

#include <algorithm>

namespace freshet {
namespace {

using Access = Argument::Access;

/// Lengths vary from call to call, and the pool reuses only buffers of the same size.
Index rounded_for_pool(Index count) {
    constexpr Index least_rounded = Index{1} << 16U;
    Index step = 1;
    while (count >= least_rounded && step * 16 <= count) step *= 2;
    return divide_up(count, step) * step;
}

/// The new stream of a vout argument.
class Output {
public:
    /// `counts` has one for each of `parts`, which push in turn.
    Output(const Stages& stages, const Argument& argument, const Shape& swept,
           const BufferPtr& counts, Index parts)
        : argument_(&argument) {
        Index total = 0;
        if (parts > 0) {
            offsets_ = offsets_of(stages, counts, parts);
            count_wait();
            total = last_of(offsets_, parts) + last_of(counts, parts);
        }
        lay_out(stages, swept, total);
    }

    /// `room` has space for every element swept, and starts with the `total` that were kept.
    Output(const Stages& stages, const Argument& argument, const Shape& swept, Index total,
           const BufferPtr& room)
        : argument_(&argument) {
        constexpr Index most_waste = 4;
        if (total * most_waste >= swept.count()) values_ = room;
        lay_out(stages, swept, total);
        if (values_ == room) return;
        stages.device.copy({room->handle()}, {values_->handle()},
                           static_cast<std::size_t>(total) * argument.size());
    }

    [[nodiscard]] const BufferPtr& offsets() const { return offsets_; }
    [[nodiscard]] const BufferPtr& values() const { return values_; }
    [[nodiscard]] UntypedStream in_one_row() const { return as_stream(Shape(shape_.count())); }
    void deliver() const { Reshaping::rebind(argument_->variable(), as_stream(shape_)); }

private:
    void lay_out(const Stages& stages, const Shape& swept, Index total) {
        const Argument& argument = *argument_;
        shape_ = pushed_shape(argument, swept, total);
        const std::size_t size = argument.size();
        if (!values_)
            values_ = make_buffer(stages.device, Shape(rounded_for_pool(shape_.count())), size,
                                  "a stream");
        std::vector<std::byte> padding(static_cast<std::size_t>(shape_.count() - total) * size);
        for (std::size_t at = 0; at < padding.size(); at += size)
            std::memcpy(&padding[at], argument.value(), size);
        if (padding.empty()) return;
        stages.device.upload(padding.data(), values_->handle(),
                             static_cast<std::size_t>(total) * size, padding.size());
    }

    static Index last_of(const BufferPtr& buffer, Index count) {
        Index last = 0;
        buffer->device().download(buffer->handle(),
                                  static_cast<std::size_t>(count - 1) * sizeof last, sizeof last,
                                  &last);
        return last;
    }

    [[nodiscard]] UntypedStream as_stream(const Shape& shape) const {
        UntypedStream stream(shape, argument_->size());
        stream.storage()->adopt(values_);
        return stream;
    }

    const Argument* argument_;
    Shape shape_;
    BufferPtr offsets_;
    BufferPtr values_;
};

/// Each task stores what it has just counted. The total is known only after that.
Output filter_in_relay(const Sweeps& sweeps, const Shape& shape) {
    const Argument& destination = sweeps.destination(0);
    const Index span = smallest_task(sweeps.kernel);
    const Index parts = divide_up(sweeps.count(), span);
    const BufferPtr counts = sweeps.scratch(parts, sizeof(Index));
    const Index most = pushed_shape(destination, shape, sweeps.count()).count();
    const BufferPtr room = sweeps.scratch(rounded_for_pool(most), destination.size());
    Survey counting(sweeps, "_counts");
    counting.add_buffer(counts);
    counting.add_indices({sweeps.count(), span});
    Sweep storing(sweeps);
    storing.add_buffers(room, counts);
    storing.add_indices({sweeps.count(), span});
    Index total = 0;
    const auto count_to_offset = [&, all = static_cast<Index*>(counts->handle())](Index task) {
        total += std::exchange(all[task], total);
    };
    storing.launch_after(counting, count_to_offset, parts);
    count_wait();
    return {sweeps, destination, shape, total, room};
}

/// For a kernel that pushes at most once for each element. A count is of a task or a tile.
void run_filter(const Call& call) {
    const Kernel& kernel = call.kernel;
    const Shape& shape = call.shape;
    // A task counts in 32 bits.
    constexpr Index longest_task = Index{1} << 30U;
    const Sweeps sweeps(call);
    const Index count = sweeps.count();
    if (sweeps.may_relay() && is_worth_threads(kernel, count)) {
        const Output output = filter_in_relay(sweeps, shape);
        sweeps.commit();
        return output.deliver();
    }
    const Tiling& tiling = sweeps.collective.tiling;
    const Index tasks = sweeps.device.cores() * tasks_per_core;
    const Index span =
        sweeps.runs_tasks ? std::min(span_for(kernel, count, tasks), longest_task) : tiling.tile();
    const Index parts = divide_up(count, span);
    const auto finish = [&](Pass& pass) {
        if (sweeps.runs_tasks) return launch_tasks(pass, count, span);
        pass.add_index(count);
        launch_tiles(pass, parts, tiling);
    };
    const BufferPtr counts = sweeps.scratch(parts, sizeof(Index));
    if (count > 0) {
        Survey counting(sweeps, "_counts");
        counting.add_buffer(counts);
        finish(counting);
    }
    const Output output(sweeps, sweeps.destination(0), shape, counts, parts);
    if (count > 0) {
        Sweep storing(sweeps);
        storing.add_buffers(output.values(), output.offsets());
        finish(storing);
    }
    sweeps.commit();
    output.deliver();
}

/// For any other. Each push stores at its element's cursor, if that is in range, and advances it.
/// So a run with no room counts. The kernel takes the cursors after its arguments.
void run_with_cursors(const Call& call) {
    const Shape& shape = call.shape;
    const Stages stages(call.kernel);
    std::vector<Argument> given = call.arguments;
    Reshaping reshaping;
    reshaping.prepare(given, shape);
    std::vector<Output> outputs;
    std::deque<Stream<Index>> cursors;

    const auto run = [&](bool only_counts) {
        std::deque<UntypedStream> streams;
        std::vector<Argument> all;
        auto output = outputs.begin();
        for (const Argument& each : given) {
            if (each.access() == Access::push) {
                if (only_counts) cursors.emplace_back(scratch_stream(shape, sizeof(Index)));
                all.push_back(each.on(streams.emplace_back(
                    only_counts ? UntypedStream(Shape(0), each.size()) : output++->in_one_row())));
            } else if (each.is_written() && only_counts) {
                all.push_back(each.on(streams.emplace_back(copy_of(each.stream()))));
            } else {
                all.push_back(each);
            }
        }
        for (const Stream<Index>& each : cursors) all.push_back(Argument::update("cursors", each));
        run_map(call.kernel, call.site, shape, std::move(all));
    };
    {
        const RepeatedLaunch counting;
        run(true);
    }
    for (const Argument& each : given) {
        if (each.access() != Access::push) continue;
        Storage& counts = *cursors[outputs.size()].storage();
        outputs.emplace_back(stages, each, shape, counts.contents(stages.device),
                             counts.held().count);
        counts.adopt(outputs.back().offsets());
    }
    run(false);
    reshaping.commit();
    for (const Output& output : outputs) output.deliver();
}

} // namespace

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

void launch_push(const Kernel& kernel, const Site& site, Arguments arguments) {
    Shape shape;
    as_operation(kernel.operation, site, [&] { shape = swept_shape(arguments); });
    launch_push(kernel, site, shape, arguments);
}

void run_push(const Call& call) {
    const bool filters = call.kernel.collective->method == Method::filter;
    (filters ? run_filter : run_with_cursors)(call);
}

void launch_push(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments) {
    launch_call(Operation::push, {kernel, site, shape, arguments});
}

} // namespace freshet
