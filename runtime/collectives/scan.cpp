// Only shapes, the kernel and the kind of device decide how a scan is cut into parts.
#include "collectives/scan.h"

#include "core/failure.h"
#include "core/task_size.h"

#include <functional>

namespace freshet {
namespace {

// Each part joins the totals of all those before it.
constexpr Index most_gpu_parts = 1024;
// This many keep any CPU busy without being cut.
constexpr Index plenty_of_rows = 64;
constexpr Index warp = 32;

struct Rows {
    Index elements;
    Index length;
};

void scan_on_cpu(const Sweeps& sweeps, const Rows& all) {
    const Index rows = all.elements / all.length;
    const Index least = smallest_task(sweeps.kernel);
    const bool cuts_rows = rows < plenty_of_rows && all.length > least;
    const Index span = cuts_rows ? least : divide_up(least, all.length) * all.length;
    const Index parts = divide_up(all.length, span);
    const Index tasks = cuts_rows ? rows * parts : divide_up(all.elements, span);
    const BufferPtr totals = sweeps.scratch(cuts_rows ? tasks : 1, sweeps.collective.element_size);
    Sweep last(sweeps, "_prefixes");
    last.add_buffer(totals);
    last.add_indices({all.elements, all.length, span});
    if (!cuts_rows) return last.launch({tasks, 1, tasks > 1});

    Survey first(sweeps, "_totals", {all.length, 1, 1, 1});
    first.add_buffer(totals);
    first.add_indices({all.length, span});
    const bool relays = sweeps.may_relay();
    Pass link = sweeps.helper(sweeps.kernel.general, "_carries");
    link.add_buffer(totals);
    link.add_indices({parts, tasks, relays ? 1 : tasks});
    if (relays) return last.launch_after(first, link.as_task(), tasks);
    first.launch({tasks});
    link.launch({1, 1, false});
    last.launch({tasks});
}

/// Makes a stage, with its streams added, and hands it to what finishes it.
using Stage = std::function<void(const std::function<void(Pass&)>&)>;

void scan_on_gpu(const Stages& stages, const Rows& all, const Tiling& tiling,
                 std::size_t element_size, const Stage& first, const Stage& last) {
    const Index tiles = divide_up(all.elements, tiling.tile());
    if (stages.device.groups_may_wait() && tiling.group >= warp) {
        // A ticket, and a tree over the tiles, with a flag beside each 32 bits.
        constexpr Index most_levels = 16;
        const Index nodes = 1 + tiles + (tiles / (warp - 1)) + most_levels;
        const BufferPtr board = stages.zeros(nodes, (element_size + 3) / 4 * 8);
        return last([&](Pass& pass) {
            pass.add_buffer(board);
            pass.add_indices({all.elements, all.length});
            launch_tiles(pass, tiles, tiling);
        });
    }
    const Index span = divide_up(tiles, most_gpu_parts) * tiling.tile();
    const Index parts = divide_up(all.elements, span);
    const BufferPtr totals = stages.scratch(parts, element_size);
    const auto over = [&](Index groups) {
        return [&, groups](Pass& pass) {
            pass.add_buffer(totals);
            pass.add_indices({all.elements, all.length, span});
            launch_tiles(pass, groups, tiling);
        };
    };
    if (parts > 1) first(over(parts - 1));
    last(over(parts));
}

} // namespace

BufferPtr offsets_of(const Stages& stages, const BufferPtr& counts, Index count) {
    constexpr const char* name = "scan_offsets";
    BufferPtr offsets = stages.scratch(count, sizeof(Index));
    const auto first = [&](const auto& finish) {
        Pass pass = stages.helper(name, "_totals");
        pass.add_buffer(counts);
        finish(pass);
    };
    const auto last = [&](const auto& finish) {
        Pass pass = stages.helper(name, "_prefixes");
        pass.add_buffers(counts, offsets);
        finish(pass);
    };
    if (stages.runs_tasks) {
        last([&](Pass& pass) {
            pass.add_index(count);
            pass.launch({1, 1, false});
        });
    } else {
        scan_on_gpu(stages, {count, count}, stages.collective.offsets, sizeof(Index), first, last);
    }
    return offsets;
}

void run_scan(const Call& call) {
    const DomainScope everywhere({});
    const Sweeps sweeps(call);
    const Rows all{call.shape.count(), call.shape.extent().x};
    if (all.elements == 0) return sweeps.commit();
    const auto first = [&](const auto& finish) {
        Survey pass(sweeps, "_totals");
        finish(pass);
    };
    const auto last = [&](const auto& finish) {
        Sweep pass(sweeps, "_prefixes");
        finish(pass);
    };
    const Collective& scan = sweeps.collective;
    sweeps.runs_tasks ? scan_on_cpu(sweeps, all)
                      : scan_on_gpu(sweeps, all, scan.tiling, scan.element_size, first, last);
    sweeps.commit();
}

void launch_scan(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments) {
    launch_call(Operation::scan, {kernel, site, shape, arguments});
}

} // namespace freshet
