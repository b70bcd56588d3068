#include "collectives/sort.h"

#include "collectives/scan.h"
#include "core/failure.h"
#include "core/storage.h"
#include "core/task_size.h"

namespace freshet {
namespace {

constexpr Index radix = 256;
constexpr int digit_bits = 8;
constexpr Index most_cpu_parts = 64;

/// A stream's own buffer, or else a copy of its row.
class SortedRow {
public:
    SortedRow(const Stages& stages, const UntypedStream& stream, bool may_share)
        : stream_(&stream), device_(&stages.device), is_shared_(may_share && is_whole(stream)),
          column_{stream.storage()->contents(*device_), stream.element_size()} {
        stream.storage()->require_writable();
        if (is_shared_) return;
        const BufferPtr whole = column_.buffer;
        column_.buffer = stages.scratch(stream.shape().count(), stream.element_size());
        device_->copy(start_in(whole), {column_.buffer->handle()}, bytes());
    }

    [[nodiscard]] Column& column() { return column_; }

    void put_back() const {
        if (is_shared_) return stream_->storage()->adopt(column_.buffer);
        const BufferPtr whole = stream_->storage()->contents(*device_);
        device_->copy({column_.buffer->handle()}, start_in(whole), bytes());
        stream_->storage()->adopt(whole);
    }

private:
    [[nodiscard]] Address start_in(const BufferPtr& whole) const {
        return {whole->handle(),
                static_cast<std::size_t>(layout_of(*stream_).offset) * column_.element_size};
    }
    [[nodiscard]] std::size_t bytes() const {
        return static_cast<std::size_t>(stream_->shape().count()) * column_.element_size;
    }

    const UntypedStream* stream_;
    Device* device_;
    bool is_shared_;
    Column column_;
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

void radix_sort(const Stages& stages, Column& keys, Column& values, Index count, int digits) {
    const Collective& sort = stages.collective;
    const Index span =
        stages.runs_tasks ? span_for(stages.kernel, count, most_cpu_parts) : sort.tiling.tile();
    const Index parts = divide_up(count, span);
    const BufferPtr counts = stages.scratch(radix * parts, sizeof(Index));
    BufferPtr other_keys = stages.scratch(count, keys.element_size);
    BufferPtr other_values = values.buffer ? stages.scratch(count, values.element_size) : nullptr;
    for (std::int32_t shift = 0; shift < digits * digit_bits; shift += digit_bits) {
        const auto finish = [&](Pass& pass) {
            pass.add_index(parts);
            pass.add_value(&shift, sizeof shift);
            if (stages.runs_tasks) return launch_tasks(pass, count, span);
            pass.add_index(count);
            launch_tiles(pass, parts, sort.tiling);
        };
        Pass counting = stages.helper(sort.sorter, "_counts");
        counting.add_buffers(keys.buffer, counts);
        finish(counting);

        Pass placing = stages.helper(sort.sorter, "_place");
        placing.add_buffers(keys.buffer, other_keys);
        if (values.buffer) placing.add_buffers(values.buffer, other_values);
        placing.add_buffer(offsets_of(stages, counts, radix * parts));
        finish(placing);
        std::swap(keys.buffer, other_keys);
        std::swap(values.buffer, other_values);
    }
}

void run_sort(const Call& call) {
    check_sort(call);
    const UntypedStream& keys = call.arguments.begin()->stream();
    const UntypedStream& values = std::prev(call.arguments.end())->stream();
    begin_sweep(call.kernel, call.site, keys.shape(), {});
    const Index count = keys.shape().count();
    if (count < 2) return;

    const Stages stages(call.kernel);
    const auto digits = static_cast<int>(keys.element_size());
    SortedRow key_row(stages, keys, true);
    if (call.arguments.size() == 1) {
        Column none;
        radix_sort(stages, key_row.column(), none, count, digits);
    } else {
        SortedRow value_row(stages, values, !values.overlaps(keys));
        radix_sort(stages, key_row.column(), value_row.column(), count, digits);
        value_row.put_back();
    }
    key_row.put_back();
}

void launch_sort(const Kernel& kernel, const Site& site, Arguments arguments) {
    launch_call(Operation::sort, {kernel, site, {}, arguments});
}

} // namespace freshet
