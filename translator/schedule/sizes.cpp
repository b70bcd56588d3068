#include "schedule/sizes.h"

#include "analysis/accesses.h"
#include "support/limits.h"

#include <algorithm>
#include <numeric>

namespace freshet::schedule {
namespace {

constexpr int pack_bytes = 16;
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

void choose_items(Entries& entries, const graph::Launch& launch, const Settings& settings) {
    int bytes = 0;
    ir::Type widest{ir::Scalar::u8};
    for (const graph::Port& port : launch.ports) {
        if (port.role != ir::Role::input && (port.role != ir::Role::output || !port.is_stored))
            continue;
        const ir::Type& type = launch.slots[port.slot].type;
        bytes += std::min(type.bytes(), most_bytes_held);
        if (type.bytes() > widest.bytes()) widest = type;
    }
    const auto fitted = [&](int usual) {
        int items = setting(settings, Knob::items, entries.is_light ? usual : 1);
        while (items > 1 && items * bytes > most_bytes_held) items /= 2;
        return items;
    };
    entries.sizes.items = fitted(items_in_pack(widest));
    entries.sizes.row_items = fitted(usual_row_items);
    entries.knobs.insert(Knob::items);
}

/// By port, the gathers that are read only in a rectangle that moves with the position.
std::map<int, ir::Window> windows_of(const ir::Module& module, const ir::Function& kernel) {
    std::map<int, ir::Window> windows;
    for (const auto& [place, access] :
         find_accesses(module, kernel, analysis::Borders::far).by_parameter) {
        const auto& x = access.subscripts[0];
        const auto& y = access.subscripts[1];
        if (!x || !y || x->scale != 1 || y->scale != 1 || x->axis + y->axis != 1 || access.rank > 2)
            continue;
        windows[kernel.parameters[place].port] = {
            {ir::Reach{x->axis, x->low, x->high}, ir::Reach{y->axis, y->low, y->high}},
            access.times()};
    }
    return windows;
}

void tile_windows(Entries& entries, const graph::Launch& launch, ir::Module& module,
                  const Settings& settings) {
    Tiles tiles{windows_of(module, module[launch.element])};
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
    if (!tiles.windows.empty()) entries.knobs.insert(Knob::tile);
    keep([&](const ir::Window& window) {
        return settings.contains(Knob::tile) || window.is_transposed() ||
               window.reads >= fewest_reads_for_tile;
    });
    Sizes sizes = entries.sizes;
    sizes.group = setting(settings, Knob::group, largest_group);
    sizes.tile_width = std::min(usual_tile_width, sizes.group);
    sizes.tile_height = setting(settings, Knob::tile, usual_tile_height);
    const auto bytes = [&] {
        std::int64_t total = 0;
        for (const auto& [port, window] : tiles.windows) {
            const TileShape shape(window, sizes);
            total += std::int64_t{ir::shared_bytes(launch.slots[launch.ports[port].slot].type)} *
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
    std::set<int> ports;
    for (const auto& each : tiles.windows) ports.insert(each.first);
    const auto windowed = ir::read_from_tiles(module, launch.element, ports);
    if (!windowed) return;
    tiles.windowed = *windowed;
    entries.tiles = std::move(tiles);
    entries.sizes = sizes;
}

void tile_loops(Entries& entries, const graph::Launch& launch, ir::Module& module,
                const Settings& settings) {
    auto loops = ir::share_loops(module, launch.element,
                                 setting(settings, Knob::group, largest_group), local_bytes);
    if (!loops) return;
    entries.knobs.insert(Knob::tile);
    if (setting(settings, Knob::tile, 1) == 0) return;
    entries.sizes.group = loops->width * loops->height;
    entries.sizes.tile_width = loops->width;
    entries.sizes.tile_height = loops->height;
    entries.tiles = Tiles{.loops = std::move(loops)};
}

void choose_tiling(Entries& entries, const ir::Collective& collective, const Settings& settings) {
    const ir::Type& element = collective.element;
    const bool holds_tiles =
        collective.is_scan() || collective.kind == ir::Collective::Kind::filter;
    Tiling& tiling = entries.tiling = tiling_for(holds_tiles ? element : ir::int_type);
    // A CPU device keeps the variables of all a group's threads on one stack.
    while (tiling.group > 1 &&
           tiling.group * std::int64_t{entries.sizes.local_bytes} > limits::local_bytes)
        tiling.group /= 2;
    if (!holds_tiles) return;
    entries.knobs.insert({Knob::group, Knob::items});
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

int reduction_group(const graph::Launch& launch, const ir::Module& module) {
    int bytes = 0;
    for (const auto& reduction : launch.reductions)
        bytes += module[reduction.kernel].result.bytes();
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

void choose_sizes(Entries& entries, const graph::Launch& launch, ir::Module& module,
                  ir::WorkEstimates& estimates, const Settings& settings) {
    if (launch.collective && launch.collective->kind != ir::Collective::Kind::push)
        return choose_tiling(entries, *launch.collective, settings);
    if (entries.group_size > 0) return;
    const ir::Function* kernel = launch.element.empty() ? nullptr : &module[launch.element];
    const auto estimate = kernel ? estimates.of(kernel->name) : ir::WorkEstimates::Estimate{};
    const bool scatters = kernel && kernel->scatters();
    entries.is_light = entries.work <= most_light_work && !scatters && !module.is_checked &&
                       entries.sizes.local_bytes == 0;
    entries.knobs = {Knob::group, Knob::span};
    entries.sizes.group = setting(settings, Knob::group, 0);
    entries.sizes.span = setting(settings, Knob::span, 0);
    if (!launch.reductions.empty())
        entries.sizes.row_items = entries.is_light ? usual_row_items / 2 : 1;
    if (!launch.reductions.empty() || scatters || entries.sizes.local_bytes > 0) return;

    choose_items(entries, launch, settings);
    if (estimate.has_loop) entries.knobs.insert(Knob::lanes);
    entries.lanes = setting(settings, Knob::lanes, 0);
    const bool gathers = std::ranges::any_of(launch.ports, &graph::Port::is_indexed);
    if (!gathers || module.is_checked || estimate.size > largest_tiled) return;
    if (entries.needs_positions) tile_windows(entries, launch, module, settings);
    if (!entries.tiles && estimate.has_loop) tile_loops(entries, launch, module, settings);
}

} // namespace freshet::schedule
