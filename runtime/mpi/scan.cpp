// Rows that lie within blocks need nothing from other ranks. A single row is scanned twice: for
// each block's total, and then from the totals of the blocks before.
#include "mpi/operations.h"

#include <algorithm>

namespace freshet::mpi {
namespace {

/// An unfused scan takes its destination, its source if that is another stream, and any first
/// value.
class RowScan {
public:
    explicit RowScan(const Call& call) : call_(&call) {
        for (const Argument& each : call.arguments)
            (!each.is_stream() ? first_ : each.is_output() ? destination_ : source_) = &each;
        if (!source_) source_ = destination_;
        size_ = source_->stream().element_size();
    }

    void run(const Division& division) const {
        const UntypedStream own = take_part(source_->stream(), division);
        const Index count = own.shape().count();
        std::vector<Index> sizes(world().size());
        for (int rank = 0; rank < world().size(); ++rank)
            sizes[rank] = count_of(division.part(rank)) > 0 ? static_cast<Index>(size_) : 0;
        std::vector<Bytes> earlier = world().gather(total_of(own), sizes);
        earlier.resize(world().rank());
        if (first_) earlier.insert(earlier.begin(), first_value());
        const Bytes carry = total_of(local_stream(joined(earlier), size_));

        UntypedStream results = own;
        if (count > 0 && (first_ || carry.empty())) scan(own, carry);
        if (count > 0 && !first_ && !carry.empty()) {
            const UntypedStream longer = shifted(own, 1, count + 1);
            Elements(*longer.storage()).upload({{0, 1}}, carry.data());
            scan(longer, {});
            results = shifted(longer, -1, count);
        }
        store_part(destination_->stream(), division, Elements(*results.storage()).buffer);
    }

private:
    [[nodiscard]] Bytes first_value() const {
        const auto* const start = static_cast<const std::byte*>(first_->value());
        return {start, start + size_};
    }

    /// In place.
    void scan(const UntypedStream& values, const Bytes& first) const {
        Call local{call_->kernel, call_->site, values.shape(), call_->arguments};
        for (Argument& each : local.arguments)
            each = each.is_stream() ? each.on(values) : each.holding(first.data());
        run_here(Operation::scan, std::move(local));
    }

    /// Element i of the result is element i - by, or zero.
    [[nodiscard]] UntypedStream shifted(const UntypedStream& values, Index by, Index count) const {
        UntypedStream result(Shape(count), size_);
        Elements from(*values.storage());
        from.first = by;
        from.copy_to(Elements(*result.storage()),
                     {common({by, values.shape().count()}, {0, count})});
        return result;
    }

    /// Empty if there are none.
    [[nodiscard]] Bytes total_of(const UntypedStream& values) const {
        const Index count = values.shape().count();
        if (count == 0) return {};
        const UntypedStream sums = shifted(values, first_ ? -1 : 0, count);
        scan(sums, Elements(*values.storage()).download({{0, 1}}));
        return Elements(*sums.storage()).download({{count - 1, 1}});
    }

    const Call* call_;
    const Argument* source_ = nullptr;
    const Argument* destination_ = nullptr;
    const Argument* first_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace

void share_scan(const Call& call) {
    const Division division = divide(call, all_of(call.shape));
    if (division.axis() == &Point::x && !division.is_everywhere())
        return RowScan(call).run(division);
    SharedSweep sweep(call, division);
    sweep.visit(false, [&](const Box& part) {
        std::deque<UntypedStream> views;
        Call local{call.kernel, call.site, Shape::of(call.shape.rank(), part.size),
                   sweep.call().arguments};
        for (Argument& each : local.arguments) {
            if (each.is_stream()) each = each.on(views.emplace_back(view_of(each.stream(), part)));
        }
        run_here(Operation::scan, std::move(local));
    });
    sweep.finish();
}

} // namespace freshet::mpi
