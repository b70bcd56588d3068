// Scatters, and streamGatherOp. A bin is an element of the storage that is indexed.
#include "collectives/sort.h"
#include "core/call_checks.h"
#include "core/checking.h"
#include "core/failure.h"
#include "core/storage.h"
#include "core/task_size.h"

#include <limits>

namespace freshet {
namespace {

// The kernels are written for these two.
constexpr Index shared_bins = 4096;
constexpr Index pairs_per_thread = 32;

constexpr Index most_atomic_parts = 2048;
constexpr Index most_private_tables = 64;
constexpr Index most_table_bytes = Index{1} << 19U;
constexpr Index least_elements_per_bin = 8;
// Every task that owns a range of bins goes through all the elements.
constexpr Index most_ranges = 8;
constexpr Index most_claimants = Index{1} << 31U;

/// A stream that a stage writes at any position.
struct Indexed {
    Indexed(const Stages& stages, const UntypedStream& stream)
        : storage(stream.storage()), layout(layout_of(stream)), bins(storage->held().count),
          contents(storage->contents(stages.device)) {
        storage->require_writable();
    }

    [[nodiscard]] const BufferPtr& buffer() const { return contents; }
    void commit() const { storage->adopt(contents); }
    void add_layout_to(Pass& pass) const { pass.add_value(&layout, sizeof layout); }
    void add_to(Pass& pass) const {
        pass.add_buffer(buffer());
        add_layout_to(pass);
    }

    Storage* storage;
    Layout layout;
    Index bins;
    BufferPtr contents;
};

/// Whole cache lines, so that no two tasks write to one.
Index padded(Index bins) { return divide_up(bins, task_granule) * task_granule; }

void scatter_into_tables(const Sweeps& sweeps, const Indexed& destination, Index span) {
    const Index tasks = divide_up(sweeps.count(), span);
    const Index slots = padded(destination.bins + 1);
    const BufferPtr tables = sweeps.scratch(tasks * slots, sweeps.collective.element_size);
    const BufferPtr is_set = sweeps.scratch(tasks * slots, 1);
    Sweep pass(sweeps, "_tables");
    destination.add_layout_to(pass);
    pass.add_buffers(tables, is_set);
    pass.add_index(slots);
    launch_tasks(pass, sweeps.count(), span);
    if (destination.bins == 0) return;

    Pass merge = sweeps.helper(sweeps.kernel.general, "_merge");
    merge.add_buffers(destination.buffer(), tables, is_set);
    merge.add_indices({tasks, slots});
    launch_tasks(merge, destination.bins, divide_up(smallest_task(sweeps.kernel), tasks));
}

void scatter_on_cpu(const Sweeps& sweeps, const Indexed& destination) {
    const Index count = sweeps.count();
    const Index bytes = destination.bins * static_cast<Index>(sweeps.collective.element_size);
    const Index span = std::max(span_for(sweeps.kernel, count, most_private_tables),
                                padded(destination.bins) * least_elements_per_bin);
    if (span < count && bytes <= most_table_bytes)
        return scatter_into_tables(sweeps, destination, span);
    const bool is_shared = count > smallest_task(sweeps.kernel) && !sweeps.stores_outputs();
    const Index ranges = is_shared ? std::min(sweeps.device.cores(), most_ranges) : 1;
    Sweep pass(sweeps, "_ranges");
    destination.add_to(pass);
    pass.add_indices({count, padded(divide_up(destination.bins, ranges))});
    pass.launch({ranges, 1, ranges > 1});
}

void scatter_by_atomics(const Sweeps& sweeps, const Indexed& destination) {
    const Tiling& tiling = sweeps.collective.tiling;
    const Index span = divide_up(sweeps.count(), most_atomic_parts * tiling.tile()) * tiling.tile();
    Sweep pass(sweeps);
    destination.add_to(pass);
    pass.add_indices(
        {sweeps.count(), span, destination.bins <= shared_bins ? destination.bins : 0});
    launch_tiles(pass, divide_up(sweeps.count(), span), tiling);
}

void scatter_by_claims(const Sweeps& sweeps, const Indexed& destination) {
    for (Index begin = 0; begin < sweeps.count(); begin += most_claimants) {
        const BufferPtr claims = sweeps.zeros(destination.bins, sizeof(std::uint32_t));
        const auto finish = [&](Pass& pass) {
            destination.add_layout_to(pass);
            pass.add_buffer(claims);
            pass.add_index(begin);
            launch_threads(pass, std::min(sweeps.count() - begin, most_claimants));
        };
        Survey claiming(sweeps, "_claims");
        finish(claiming);
        Sweep storing(sweeps);
        storing.add_buffer(destination.buffer());
        finish(storing);
    }
}

struct Pairs {
    Pairs(const Stages& stages, Index count, std::size_t value_size)
        : bins{stages.scratch(count, sizeof(std::uint32_t)), sizeof(std::uint32_t)},
          values{stages.scratch(count, value_size), value_size}, count(count) {}

    Column bins;
    Column values;
    Index count;
};

/// Each element's bin and value, in the order of the bins, and with those that are skipped last.
Pairs sorted_pairs(const Sweeps& sweeps, const Indexed& indexed, std::size_t value_size) {
    if (indexed.bins > std::numeric_limits<std::uint32_t>::max())
        throw Failure("on a GPU it can index no more than 4294967295 elements");
    Pairs pairs(sweeps, sweeps.count(), value_size);
    Sweep pass(sweeps);
    indexed.add_layout_to(pass);
    pass.add_buffers(pairs.bins.buffer, pairs.values.buffer);
    launch_threads(pass, pairs.count);
    int digits = 0;
    for (Index rest = indexed.bins; rest > 0; rest /= 256) ++digits;
    radix_sort(sweeps, pairs.bins, pairs.values, pairs.count, digits);
    return pairs;
}

void scatter_by_sorting(const Sweeps& sweeps, const Indexed& destination) {
    const std::size_t size = sweeps.collective.element_size;
    Pairs pairs = sorted_pairs(sweeps, destination, size);
    for (Index threads = 0; threads != 1;) {
        threads = divide_up(pairs.count, pairs_per_thread);
        const Index left = (2 * threads) - (pairs.count % pairs_per_thread == 1 ? 1 : 0);
        const Pairs next(sweeps, left, size);
        Pass pass = sweeps.helper(sweeps.kernel.general, "_merge");
        pass.add_buffers(destination.buffer(), pairs.bins.buffer, pairs.values.buffer,
                         next.bins.buffer, next.values.buffer);
        pass.add_index(pairs.count);
        launch_threads(pass, threads);
        pairs = next;
    }
}

void scatter(const Sweeps& sweeps, const Indexed& destination) {
    if (sweeps.runs_tasks) return scatter_on_cpu(sweeps, destination);
    const Method method = sweeps.collective.method;
    if (method == Method::atomics) return scatter_by_atomics(sweeps, destination);
    if (method == Method::claims) return scatter_by_claims(sweeps, destination);
    scatter_by_sorting(sweeps, destination);
}

void fetch(const Sweeps& sweeps, const Indexed& destination, const Indexed& source) {
    if (sweeps.runs_tasks) {
        Sweep pass(sweeps);
        destination.add_to(pass);
        source.add_to(pass);
        launch_tasks(pass, sweeps.count(), sweeps.count());
    } else {
        const Pairs pairs = sorted_pairs(sweeps, source, sizeof(Index));
        Pass pass = sweeps.helper(sweeps.kernel.general, "_merge");
        destination.add_to(pass);
        pass.add_buffers(source.buffer(), pairs.bins.buffer, pairs.values.buffer);
        launch_threads(pass, pairs.count);
    }
    source.commit();
    destination.commit();
}

} // namespace

Shape matching_index(const Shape& index, const Shape& source, const Site& site) {
    as_operation("streamScatter", site, [&] {
        if (index == source) return;
        throw Failure("the index is " + describe(index) + " but the source is " + describe(source));
    });
    return source;
}

void run_scatter(const Call& call) {
    const DomainScope everywhere({});
    const Sweeps sweeps(call);
    if (sweeps.count() > 0) {
        const Indexed destination(sweeps, sweeps.destination(0).stream());
        note_destination(sweeps.destination(0).stream().shape());
        scatter(sweeps, destination);
        destination.commit();
    }
    sweeps.commit();
}

void launch_scatter(const Kernel& kernel, const Site& site, const Shape& shape,
                    Arguments arguments) {
    launch_call(Operation::scatter, {kernel, site, shape, arguments});
}

void check_gather_op(const Call& call) {
    std::vector<Shape> shapes;
    for (const Argument& each : call.arguments) {
        if (each.access() == Argument::Access::scatter) shapes.push_back(each.stream().shape());
    }
    require_index_for(shapes[0], call.shape);
    if (call.shape.count() > 0 && shapes[1].count() == 0) throw Failure("the source is empty");
}

void run_gather_op(const Call& call) {
    const DomainScope everywhere({});
    const Sweeps sweeps(call);
    const UntypedStream& destination = sweeps.destination(0).stream();
    const UntypedStream& source = sweeps.destination(1).stream();
    check_gather_op(call);
    if (sweeps.count() == 0) return sweeps.commit();
    if (destination.storage() == source.storage() || destination.overlaps(source)) {
        // The source changes first, and then the destination gets what it held before.
        const UntypedStream before = copy_of(source);
        fetch(sweeps, {sweeps, UntypedStream(call.shape, source.element_size())}, {sweeps, source});
        fetch(sweeps, {sweeps, destination}, {sweeps, before});
    } else {
        fetch(sweeps, {sweeps, destination}, {sweeps, source});
    }
    sweeps.commit();
}

void launch_gather_op(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments) {
    launch_call(Operation::gather_op, {kernel, site, shape, arguments});
}

} // namespace freshet
