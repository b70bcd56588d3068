// Gives a kernel's vout arguments the new streams that its pushes make.
#include "collectives/prepared_call.h"
#include "core/checking.h"
#include "core/failure.h"
#include "core/map.h"
#include "core/storage.h"

#include <cstring>

namespace freshet {
namespace {

using Access = Argument::Access;

/// The new stream of a vout argument.
class Output {
public:
    /// `values` may already hold the `total` pushes.
    Output(Device& device, const Argument& argument, const Shape& swept, Index total,
           BufferPtr values = nullptr)
        : argument_(&argument), shape_(pushed_shape(argument, swept, total)),
          values_(values ? std::move(values) : pushed_buffer(device, shape_, argument.size())) {
        const std::size_t size = argument.size();
        std::vector<std::byte> padding(static_cast<std::size_t>(shape_.count() - total) * size);
        for (std::size_t at = 0; at < padding.size(); at += size)
            std::memcpy(&padding[at], argument.value(), size);
        if (padding.empty()) return;
        device.upload(padding.data(), values_->handle(), static_cast<std::size_t>(total) * size,
                      padding.size());
    }

    [[nodiscard]] const BufferPtr& values() const { return values_; }
    [[nodiscard]] UntypedStream in_one_row() const { return as_stream(Shape(shape_.count())); }
    void deliver() const { Reshaping::rebind(argument_->variable(), as_stream(shape_)); }

private:
    [[nodiscard]] UntypedStream as_stream(const Shape& shape) const {
        UntypedStream stream(shape, argument_->size());
        stream.storage()->adopt(values_);
        return stream;
    }

    const Argument* argument_;
    Shape shape_;
    BufferPtr values_;
};

Output filtered(PreparedCall& filter, const Shape& shape) {
    const Argument& destination = filter.destination(0);
    if (filter.is_empty()) return {current_device(), destination, shape, 0};
    const auto sweep = filter.drive();
    count_wait();
    Device& device = sweep->device();
    const BufferPtr& room = sweep->delivered()[0];
    const Index total = sweep->pushes();
    constexpr Index most_waste = 4;
    if (total * most_waste >= sweep->room()) return {device, destination, shape, total, room};
    Output smaller(device, destination, shape, total);
    if (total > 0) {
        device.copy({room->handle()}, {smaller.values()->handle()},
                    static_cast<std::size_t>(total) * destination.size());
    }
    return smaller;
}

/// For a kernel that pushes at most once for each element.
void run_filter(const Call& call) {
    PreparedCall filter(call);
    const Output output = filtered(filter, call.shape);
    filter.commit();
    output.deliver();
}

/// Replaces each count by the sum of those before it, and gives the sum of all.
Index sum_counts(const Call& call, Storage& counts) {
    const Index count = counts.held().count;
    if (count == 0) return 0;
    const Point all{count, 1, 1, 1};
    DeviceSweep sweep(call.kernel, call.site, call.shape, {{}, all, all});
    const Operand given{nullptr, counts.contents(sweep.device())};
    const Operand sums = sweep.allocate(count, sizeof(Index));
    sweep.drive(call.kernel.follow_up, {}, {given.memory, sums.memory});
    count_wait();
    counts.adopt(sums.memory);
    return sweep.read(sums, count - 1) + sweep.read(given, count - 1);
}

/// For any other. Each push stores at its element's cursor, if that is in range, and advances it.
/// So a run with no room counts. The kernel takes the cursors after its arguments.
void run_with_cursors(const Call& call) {
    const Shape& shape = call.shape;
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
        const Index total = sum_counts(call, *cursors[outputs.size()].storage());
        outputs.emplace_back(current_device(), each, shape, total);
    }
    run(false);
    reshaping.commit();
    for (const Output& output : outputs) output.deliver();
}

} // namespace

void launch_push(const Kernel& kernel, const Site& site, Arguments arguments) {
    Shape shape;
    as_operation(kernel.operation, site, [&] { shape = swept_shape(arguments); });
    launch_push(kernel, site, shape, arguments);
}

void run_push(const Call& call) {
    (call.kernel.follow_up.on_cpu ? run_with_cursors : run_filter)(call);
}

void launch_push(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments) {
    launch_call(Operation::push, {kernel, site, shape, arguments});
}

} // namespace freshet
