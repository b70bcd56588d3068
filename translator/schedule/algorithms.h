// Each adds its own parameters to an entry point, and writes its body.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

void map_on_cpu(Entry& entry);
void map_on_gpu(Entry& entry);
void map_in_tiles(Entry& entry);
/// Adds the parameter `elements`, and gives this thread's, if it has one.
Value element_of_thread(Entry& entry);
void map_in_groups(Entry& entry, bool is_cpu);
void reduce_on_cpu(Entry& entry);
/// What one task of that reduces.
struct ReducedPart {
    Values partials;
    Value task;
    Value parts;
    Value segment;
    Value begin;
    Value end;
};
/// Finishes the task early if it is of whole rows that gain from being taken together.
void reduce_rows_together(Entry& entry, const ReducedPart& part);
void reduce_on_gpu(Entry& entry);
/// For wide blocks. No part holds elements of two rows.
void reduce_rows_on_gpu(Entry& entry);
/// For results that each reduce a part of one column.
void reduce_columns(Entry& entry);

/// Joins the total of each part of a row, which reduce_on_cpu gives, with those before it.
void carry_totals(Entry& entry, const ir::Collective& scan);
/// Needs those.
void scan_on_cpu(Entry& entry);
/// What a GPU's scan does in one entry point.
enum class ScanStage : std::uint8_t { totals, after_totals, single_pass };
void scan_on_gpu(Entry& entry, ScanStage stage);
/// An exclusive sum of one buffer of Indexes into another.
void offsets_on_cpu(Entry& entry);
void offsets_on_gpu(Entry& entry, ScanStage stage, const Tiling& tiling);

void count_kept(Entry& entry);
void store_kept(Entry& entry);

void scatter_into_tables(Entry& entry);
void scatter_into_ranges(Entry& entry);
void merge_tables(Entry& entry, const ir::Collective& scatter);
void gather_op_on_cpu(Entry& entry);

void scatter_by_atomics(Entry& entry);
void claim_bins(Entry& entry);
void store_claimed(Entry& entry);
/// A bin, with a scatter's value or a gather's ordinal.
void write_pairs(Entry& entry);
void fold_pairs(Entry& entry, const ir::Collective& scatter);
void serve_pairs(Entry& entry, const ir::Collective& gather_op);

/// One pass of a radix sort. `value` may be void.
void count_digits(Entry& entry, const ir::Type& key, const Tiling& tiling);
void place_by_digits(Entry& entry, const ir::Type& key, const ir::Type& value,
                     const Tiling& tiling);

} // namespace freshet::schedule
