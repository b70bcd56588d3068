// Each rank pushes into a stream of its own, and those are laid end to end in a new, even one.
#include "collectives/run.h"
#include "core/reshaping.h"
#include "core/sweep.h"
#include "mpi/operations.h"

#include <numeric>

namespace freshet::mpi {
namespace {

UntypedStream assembled(const Argument& destination, const UntypedStream& own, const Shape& swept,
                        bool is_everywhere) {
    const int self = world().rank();
    const std::vector<Index> counts =
        is_everywhere ? std::vector{own.shape().count()} : world().gather(own.shape().count());
    std::vector<Index> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), Index{0});
    const Index total = starts.back() + counts.back();
    UntypedStream stream(pushed_shape(destination, swept, total), destination.size());
    Storage& storage = *stream.storage();
    open_window(storage, {}, 0, true);
    const Elements to(storage);
    const Stretch kept = kept_by(storage, self);
    Elements from(*own.storage());
    from.first = starts[is_everywhere ? 0 : self];
    const Stretch pushed{from.first, own.shape().count()};
    from.copy_to(to, {common(pushed, kept)});
    if (!is_everywhere) {
        Exchange exchange;
        for (int other = 0; other < world().size(); ++other) {
            if (other == self) continue;
            exchange.receive(other, to, {common({starts[other], counts[other]}, kept)});
            exchange.send(other, from, {common(pushed, kept_by(storage, other))});
        }
        exchange.finish();
    }
    const Stretch rest = common({total, storage.shape().count() - total}, kept);
    const auto* const padding = static_cast<const std::byte*>(destination.value());
    to.upload({rest}, joined(std::vector(rest.count, Bytes(padding, padding + to.size))).data());
    return stream;
}

} // namespace

void share_push(const Call& call, const Box& box) {
    const Division division = divide(call, box);
    SharedSweep sweep(call, division);
    std::deque<UntypedStream> own;
    Call local = sweep.call();
    for (Argument& each : local.arguments) {
        if (each.access() == Argument::Access::push)
            each = each.into(own.emplace_back(Shape(0), each.size()));
    }
    sweep.visit(false, [&](const Box& part) {
        const DomainScope scope({part.origin, part.size});
        run_here(Operation::push, local);
    });
    sweep.finish();
    std::deque<UntypedStream> whole;
    for (const Argument& each : call.arguments) {
        if (each.access() == Argument::Access::push)
            whole.push_back(
                assembled(each, own[whole.size()], call.shape, division.is_everywhere()));
    }
    for (const Argument& each : call.arguments) {
        if (each.access() != Argument::Access::push) continue;
        Reshaping::rebind(each.variable(), whole.front());
        whole.pop_front();
    }
}

} // namespace freshet::mpi
