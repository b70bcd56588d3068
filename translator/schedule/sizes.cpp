#include "schedule/sizes.h"

#include "analysis/accesses.h"
#include "support/limits.h"

#include <algorithm>
#include <numeric>

namespace freshet::schedule {
namespace {

// Beyond these a kernel waits for arithmetic, and more items would only take registers.
constexpr int most_light_work = 400;
constexpr int most_bytes_held = 256;
// Enough to repay finding a row.
constexpr int usual_row_items = 8;
constexpr int largest_tiled = 2000;
// The cache serves a smaller stencil as well.
constexpr int fewest_reads_for_tile = 9;
constexpr int farthest_reach = 64;
constexpr int usual_tile_width = 64;
constexpr int usual_tile_height = 32;

int setting(const Settings& settings, Knob knob, int usual) {
    const auto found = settings.find(knob);
    return found == settings.end() ? usual : found->second;
}

void choose_items(Job& job, const Settings& settings) {
    int bytes = 0;
    ir::Type widest{ir::Scalar::u8};
    for (const nest::Binding& binding : job.nest.bindings) {
        if (binding.use != nest::Binding::Use::input && !binding.is_output()) continue;
        const ir::Type& type = binding.type;
        bytes += std::min(type.bytes(), most_bytes_held);
        if (type.bytes() > widest.bytes()) widest = type;
    }
    const auto fitted = [&](int usual) {
        int items = setting(settings, Knob::items, job.weight.is_light ? usual : 1);
        while (items > 1 && items * bytes > most_bytes_held) items /= 2;
        return items;
    };
    job.sizes.items = fitted(items_in_pack(widest));
    job.sizes.row_items = fitted(usual_row_items);
    job.sizes.knobs.insert(Knob::items);
}

/// By binding, the gathers that are read only in a rectangle that moves with the position.
std::map<int, ir::Window> windows_of(const ir::Module& module, const ir::Function& kernel) {
    std::map<int, ir::Window> windows;
    for (const auto& [place, access] :
         find_accesses(module, kernel, analysis::Borders::far).by_parameter) {
        const auto& x = access.subscripts[0];
        const auto& y = access.subscripts[1];
        if (!x || !y || x->scale != 1 || y->scale != 1 || x->axis + y->axis != 1 || access.rank > 2)
            continue;
        windows[kernel.parameters[place].bound()] = {
            {ir::Reach{x->axis, x->low, x->high}, ir::Reach{y->axis, y->low, y->high}},
            access.times()};
    }
    return windows;
}

/// The gathers of which neighbours along x read different rows, and neighbours along y one row.
std::set<int> read_down_columns(const ir::Module& module, const ir::Function& kernel) {
    std::set<int> bindings;
    for (const auto& [place, access] :
         find_accesses(module, kernel, analysis::Borders::far).by_parameter) {
        const ir::Changes& changes = access.changes;
        if (changes[0].axes == ir::down && changes[1].axes == ir::across && !changes[0].is_loaded)
            bindings.insert(kernel.parameters[place].bound());
    }
    return bindings;
}

std::map<int, std::array<int, 2>> leads_of(const ir::Module& module, const ir::Function& kernel) {
    std::map<int, std::array<int, 2>> leads;
    for (const auto& [place, access] :
         find_accesses(module, kernel, analysis::Borders::far).by_parameter) {
        const auto lead = [&reaches = access.subscripts](int axis) {
            const auto& reach = reaches.at(axis);
            return reach
                       ? static_cast<int>(std::clamp<std::int64_t>(reach->high, 0, farthest_reach))
                       : 1;
        };
        leads[kernel.parameters[place].bound()] = {lead(1), lead(2)};
    }
    return leads;
}

void tile_windows(Job& job, ir::Module& module, const Settings& settings) {
    Tiles tiles{windows_of(module, module[job.nest.element()])};
    const auto keep = [&](const auto& is_wanted) {
        std::erase_if(tiles.windows, [&](const auto& each) { return !is_wanted(each.second); });
    };
    keep([](const ir::Window& window) {
        const auto is_near = [](const ir::Reach& each) {
            return std::max(-each.low, each.high) <= farthest_reach;
        };
        return std::ranges::all_of(window.reach, is_near) &&
               (window.is_transposed() || window.reach[1].high > window.reach[1].low);
    });
    if (!tiles.windows.empty()) job.sizes.knobs.insert(Knob::tile);
    keep([&](const ir::Window& window) {
        return settings.contains(Knob::tile) || window.is_transposed() ||
               window.reads >= fewest_reads_for_tile;
    });
    Sizes sizes = job.sizes;
    sizes.group = setting(settings, Knob::group, largest_group);
    sizes.tile_width = std::min(usual_tile_width, sizes.group);
    sizes.tile_height = setting(settings, Knob::tile, usual_tile_height);
    const auto bytes = [&] {
        std::int64_t total = 0;
        for (const auto& [binding, window] : tiles.windows) {
            const TileShape shape(window, sizes);
            total += std::int64_t{ir::shared_bytes(job.nest.bindings[binding].type)} *
                     shape.pitch() * shape.height;
        }
        return total;
    };
    const auto fills_group = [&] { return sizes.tile_width * sizes.tile_height >= sizes.group; };
    while (fills_group() && bytes() > local_bytes)
        (sizes.tile_width > 2 * sizes.tile_height || sizes.tile_width == usual_tile_width
             ? sizes.tile_width
             : sizes.tile_height) /= 2;
    if (tiles.windows.empty() || !fills_group()) return;
    std::set<int> bindings;
    for (const auto& each : tiles.windows) bindings.insert(each.first);
    const auto windowed = ir::read_from_tiles(module, job.nest.element(), bindings);
    if (!windowed) return;
    tiles.windowed = *windowed;
    job.tiles = std::move(tiles);
    job.sizes = sizes;
}

void turn_tiles(Job& job, ir::Module& module, std::set<int> gathers) {
    std::erase_if(gathers, [&](int at) { return job.nest.bindings[at].type.record != nullptr; });
    // A rank holds only what its kernel really reads.
    if (gathers.empty() || module.is_for_mpi) return;
    job.turned_tiles = ir::read_from_turned_tiles(
        module, job.interior ? job.interior->function : job.nest.element(), gathers);
}

void tile_loops(Job& job, ir::Module& module, const Settings& settings) {
    auto loops = ir::share_loops(module, job.nest.element(),
                                 setting(settings, Knob::group, largest_group), local_bytes);
    if (!loops) return;
    job.sizes.knobs.insert(Knob::tile);
    if (setting(settings, Knob::tile, 1) == 0) return;
    job.sizes.group = loops->width * loops->height;
    job.sizes.tile_width = loops->width;
    job.sizes.tile_height = loops->height;
    job.tiles = Tiles{.loops = std::move(loops)};
}

void choose_tiling(Job& job, const ir::Collective& collective, const Settings& settings) {
    const ir::Type& element = collective.element;
    const bool holds_tiles =
        collective.is_scan() || collective.kind == ir::Collective::Kind::filter;
    Tiling& tiling = job.sizes.tiling = tiling_for(holds_tiles ? element : ir::int_type);
    // A CPU device keeps the variables of all a group's threads on one stack.
    while (tiling.group > 1 &&
           tiling.group * std::int64_t{job.weight.local_bytes} > limits::local_bytes)
        tiling.group /= 2;
    if (!holds_tiles) return;
    job.sizes.knobs.insert({Knob::group, Knob::items});
    tiling.group = std::min(tiling.group, setting(settings, Knob::group, largest_group));
    const int items = setting(settings, Knob::items, tiling.items) | 1;
    // A tile's ranks are ints.
    const int bytes = std::max(element.bytes(), ir::int_type.bytes());
    if (tiling.group * (items + 1) * bytes <= local_bytes) tiling.items = items;
}

} // namespace

Tiling tiling_for(const ir::Type& type) {
    Tiling tiling{largest_group, 15};
    while (tiling.group > 1 && tiling.group * (tiling.items + 1) * type.bytes() > local_bytes)
        (tiling.items > 1 ? tiling.items : tiling.group) /= 2;
    return tiling;
}

int result_bytes(const nest::Nest& nest, const ir::Module& module) {
    int bytes = 0;
    for (const auto& reduction : nest.reductions())
        bytes += module[reduction.combiner].result.bytes();
    return bytes;
}

int reduction_group(const nest::Nest& nest, const ir::Module& module) {
    const int bytes = result_bytes(nest, module);
    int threads = largest_group;
    while (threads > 1 && threads * bytes > local_bytes) threads /= 2;
    return threads;
}

int items_in_pack(const ir::Type& type) {
    return type.bytes() > pack_bytes ? 1 : pack_bytes / std::gcd(type.bytes(), pack_bytes);
}

TileShape::TileShape(const ir::Window& window, const Sizes& sizes) {
    const auto covered = [&](const ir::Reach& reach) {
        return (reach.axis == 0 ? sizes.tile_width : sizes.tile_height) +
               static_cast<int>(reach.high - reach.low);
    };
    width = covered(window.reach[0]);
    height = covered(window.reach[1]);
}

void choose_sizes(Job& job, ir::Module& module, analysis::Meter& meter, const Settings& settings) {
    if (job.sizes.declared_group > 0) return;
    const ir::Function* kernel = job.nest.element().empty() ? nullptr : &module[job.nest.element()];
    const auto effort = kernel ? meter.of(kernel->name) : analysis::Effort{};
    const bool may_tile = kernel && !module.is_checked && effort.size <= largest_tiled &&
                          std::ranges::any_of(job.nest.bindings, &nest::Binding::is_indexed);
    const bool may_transpose =
        may_tile && job.positions.are_needed && !kernel->scatters() && job.weight.local_bytes == 0;
    const auto transposed = may_transpose ? read_down_columns(module, *kernel) : std::set<int>{};
    job.positions.are_transposed = !transposed.empty();
    if (may_tile && job.interior) job.positions.leads = leads_of(module, *kernel);
    if (job.nest.collect() && !job.nest.collects(ir::Collective::Kind::push))
        return choose_tiling(job, job.nest.collective(), settings);
    const bool scatters = kernel && kernel->scatters();
    job.weight.is_light = job.weight.work <= most_light_work && !scatters && !module.is_checked &&
                          job.weight.local_bytes == 0;
    job.sizes.knobs = {Knob::group, Knob::span};
    job.sizes.group = setting(settings, Knob::group, 0);
    job.sizes.span = setting(settings, Knob::span, 0);
    if (job.nest.reduces()) job.sizes.row_items = job.weight.is_light ? usual_row_items / 2 : 1;
    if (job.nest.reduces() || scatters || job.weight.local_bytes > 0) return;

    choose_items(job, settings);
    if (effort.has_loop) job.sizes.knobs.insert(Knob::lanes);
    job.sizes.lanes = setting(settings, Knob::lanes, 0);
    if (!may_tile) return;
    turn_tiles(job, module, transposed);
    if (job.positions.are_needed) tile_windows(job, module, settings);
    if (!job.tiles && effort.has_loop) tile_loops(job, module, settings);
}

} // namespace freshet::schedule
