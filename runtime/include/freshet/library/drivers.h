// What generated drivers share.
// The translator prints this file from its schedules, and the test `library` fails if it is out of
// date. Change translator/schedule, and then copy what that test has written.
#pragma once

// clang-format off
// NOLINTBEGIN
#include "freshet/driver.h"

namespace freshet::drivers {

struct ReductionCut { Index results, length, width, span, cuts, parts, team, group, groups; };
struct MapGrid { Index across, down, columns, group, groups; };

// Whether the elements of each block follow one another in memory.
inline bool are_contiguous(Box blocks) {
    const Point block = blocks.size;
    if (block.x < blocks.extent.x) return block.y * block.z * block.w == 1;
    if (block.y < blocks.extent.y) return block.z * block.w == 1;
    return !(block.z < blocks.extent.z) || block.w == 1;
}

inline Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
inline Index max_index(Index a, Index b) { return b > a ? b : a; }

// The elements of each task, if no more than `tasks` share them.
inline Index task_span(Index count, Index tasks, Index least) {
    return max_index(divide_up(count, tasks * 64) * 64, least);
}

// Cuts each result's values into parts of `span`, one for each task.
inline ReductionCut cut_into(Index results, Index length, Index span) {
    const Index cuts = divide_up(length, span);
    const Index parts = results * cuts;
    return ReductionCut{results, length, length, span, cuts, parts, 1, 1, parts};
}

inline Index min_index(Index a, Index b) { return b < a ? b : a; }

// Parts are short enough that a float sum's lanes lose little precision.
inline ReductionCut cut_for_cpu(Index results, Index length, Index least) {
    const Index span = task_span(results * length, 256, least);
    return cut_into(results, length, min_index(span, 16384));
}

// A task takes the same part of this many neighbouring results.
inline ReductionCut in_groups_of(ReductionCut cut, Index results) {
    return ReductionCut{cut.results, cut.length, cut.width, cut.span, cut.cuts, cut.parts, cut.team,
                        results, divide_up(cut.results, results) * cut.cuts};
}

// Partial results are few, so a task takes a group of their parts.
inline ReductionCut cut_for_cpu_join(Index results, Index length) {
    const ReductionCut cut = cut_into(results, length, 16384);
    const Index group = divide_up(16384, length);
    return ReductionCut{cut.results, cut.length, cut.width, cut.span, cut.cuts, cut.parts, cut.team,
                        group, divide_up(cut.parts, group)};
}

// A team of threads takes each part, which lies within a row of `width`.
inline ReductionCut cut_for_gpu(Index results, Index length, Index width, Index group) {
    Index team = 1;
    while (team < group && team * 16 < width) team *= 2;
    // A thread takes more elements if that still fills the device, or saves a pass.
    Index each = 16;
    if (results * length >= 16777216 || width <= 64 * team) {
        while (each < 64 && each * team < width) each *= 2;
    }
    const Index span = each * team;
    const Index cuts = length / width * divide_up(width, span);
    const Index parts = results * cuts;
    return ReductionCut{results, length, width, span, cuts, parts, team, group,
                        divide_up(parts * team, group)};
}

// Covers the box with groups, each of whose warps lies in one row.
inline MapGrid grid_for(Box box, Index group, Index items) {
    const Point size = box.size;
    const Index rows = size.y * size.z * size.w;
    Index team = 1;
    while (team < min_index(size.x, min_index(group, 32))) team *= 2;
    Index down = 1;
    while (down < min_index(rows, group / team)) down *= 2;
    const Index across = group / down;
    const Index columns = divide_up(size.x, across * items);
    return MapGrid{across, down, columns, group, columns * divide_up(rows, down)};
}

// Whether each block is a part of a column, with enough others beside it.
inline bool are_columns(Box blocks, Index narrowest) {
    const Point block = blocks.size;
    return block.x == 1 && block.y > 1 && (block.z * block.w == 1 && blocks.extent.x >= narrowest);
}

// A task takes some rows of a strip of columns.
inline ReductionCut cut_strips(Index results, Index length, Index width, Index strip, Index least) {
    const Index strips = results / width * divide_up(width, strip);
    const Index rows = max_index(divide_up(least, min_index(width, strip)), length * strips / 16);
    const ReductionCut cut = cut_into(results, length, min_index(divide_up(rows, 8) * 8, 256));
    return ReductionCut{cut.results, cut.length, cut.width, cut.span, cut.cuts, cut.parts, cut.team,
                        1, strips * cut.cuts};
}

// A thread takes some rows of one column.
inline ReductionCut cut_columns(Index results, Index length, Index group) {
    const ReductionCut cut = cut_into(results, length,
                                      min_index(max_index(results * length / 262144, 16), 256));
    return ReductionCut{cut.results, cut.length, cut.width, cut.span, cut.cuts, cut.parts, cut.team,
                        group, divide_up(cut.parts, group)};
}

inline Index blocks_in_line(Box blocks, Index results, Index length, bool is_dense) {
    return is_dense && length == blocks.size.x ? results : blocks.extent.x / blocks.size.x;
}

inline Index blocks_in_stack(Box blocks, Index length) {
    return blocks.size.x == length && blocks.size.x == blocks.extent.x ? blocks.extent.y
        : blocks.extent.x / blocks.size.x;
}

inline bool are_small_blocks(Box blocks, Index length, Index line, Index elements) {
    const Index width = blocks.size.x;
    return width <= 63 && length <= min_index(width * 256, 1024)
        && (line >= 16 && elements >= 4096);
}

// A task takes a group of whole blocks, and the cut's width is a line of them.
inline ReductionCut cut_small_blocks(Index results, Index length, Index line, Index least) {
    const Index group = divide_up(least, length * 64) * 64;
    return ReductionCut{results, length, line, length, 1, results, 1, group,
                        divide_up(results, group)};
}

// Reduces each result's partial results, in as many passes as that takes.
inline void join_on_cpu(Sweep& sweep, Operand& values, Index length, const char* entry,
                        Index bytes) {
    while (length > 1) {
        const ReductionCut cut = cut_for_cpu_join(sweep.results, length);
        Operand partials = sweep.allocate(cut.parts, bytes);
        sweep.run(entry, cut.groups, sweep.results * length >= 65536, {values, partials, cut});
        values = partials;
        length = cut.cuts;
    }
    sweep.deliver({values});
}

// Reduces each result's partial results, in as many passes as that takes.
inline void join_on_gpu(Sweep& sweep, Operand& values, Index length, const char* entry,
                        Index bytes) {
    while (length > 1) {
        const ReductionCut cut = cut_for_gpu(sweep.results, length, length,
                                             sweep.group_size(entry, 256));
        Operand partials = sweep.allocate(cut.parts, bytes);
        sweep.launch(entry, cut.groups, cut.group, {values, partials, cut});
        values = partials;
        length = cut.cuts;
    }
    sweep.deliver({values});
}

} // namespace freshet::drivers
// NOLINTEND
// clang-format on
