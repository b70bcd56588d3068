#include "collectives/run.h"
#include "core/failure.h"
#include "core/storage.h"
#include "core/sweep.h"

namespace freshet {
namespace {

/// A stream's own buffer, or else a copy of its row.
class SortedRow {
public:
    SortedRow(Device& device, const UntypedStream& stream, bool may_share)
        : stream_(&stream), device_(&device), is_shared_(may_share && is_whole(stream)),
          buffer_(stream.storage()->contents(device)) {
        stream.storage()->require_writable();
        if (is_shared_) return;
        const BufferPtr whole = std::exchange(
            buffer_, make_buffer(device, stream.shape(), stream.element_size(), "scratch memory"));
        device.copy(start_in(whole), {buffer_->handle()}, bytes());
    }

    [[nodiscard]] const BufferPtr& buffer() const { return buffer_; }

    void put_back(const BufferPtr& sorted) const {
        if (is_shared_) return stream_->storage()->adopt(sorted);
        const BufferPtr whole = stream_->storage()->contents(*device_);
        device_->copy({sorted->handle()}, start_in(whole), bytes());
        stream_->storage()->adopt(whole);
    }

private:
    [[nodiscard]] Address start_in(const BufferPtr& whole) const {
        return {whole->handle(),
                static_cast<std::size_t>(layout_of(*stream_).offset) * stream_->element_size()};
    }
    [[nodiscard]] std::size_t bytes() const {
        return static_cast<std::size_t>(stream_->shape().count()) * stream_->element_size();
    }

    const UntypedStream* stream_;
    Device* device_;
    bool is_shared_;
    BufferPtr buffer_;
};

} // namespace

void check_sort(const Call& call) {
    const std::vector<Argument>& arguments = call.arguments;
    for (const Argument& each : arguments) storage_of(each.stream(), each.name());
    const Shape& keys = arguments.begin()->stream().shape();
    const Shape& values = std::prev(arguments.end())->stream().shape();
    if (keys != Shape(keys.extent().x))
        throw Failure("the keys are " + describe(keys) + " but must have one dimension");
    if (values != keys)
        throw Failure("the keys are " + describe(keys) + " but the values are " + describe(values));
}

void run_sort(const Call& call) {
    check_sort(call);
    const UntypedStream& keys = call.arguments.begin()->stream();
    const UntypedStream& values = std::prev(call.arguments.end())->stream();
    const Shape shape = keys.shape();
    begin_sweep(call.kernel, call.site, shape, {});
    if (shape.count() < 2) return;
    DeviceSweep sweep(call.kernel, call.site, shape, {{}, shape.extent(), shape.extent()});
    const SortedRow key_row(sweep.device(), keys, true);
    if (call.arguments.size() == 1) {
        sweep.drive(call.kernel.drivers, {}, {key_row.buffer()});
    } else {
        const SortedRow value_row(sweep.device(), values, !values.overlaps(keys));
        sweep.drive(call.kernel.drivers, {}, {key_row.buffer(), value_row.buffer()});
        value_row.put_back(sweep.delivered()[1]);
    }
    key_row.put_back(sweep.delivered()[0]);
}

void launch_sort(const Kernel& kernel, const Site& site, Arguments arguments) {
    launch_call(Operation::sort, {kernel, site, {}, arguments});
}

} // namespace freshet
