// The schedules. Each writes the body of a job's driver, and with it the entry points that the
// driver launches. Each has a file of its own.
#pragma once

#include "schedule/driver.h"

namespace freshet::schedule {

void map_on_cpu(Driver& driver);
/// For a CPU, and only if the job has tallies. `otherwise` takes scatters that are too large.
void map_into_tallies(Driver& driver, const ir::Writer::Body& otherwise);
void map_on_gpu(Driver& driver);
/// Only if the job has tiles.
Variant map_in_tiles(Driver& driver);
void map_in_groups(Driver& driver);

void reduce_on_cpu(Driver& driver);
void reduce_on_gpu(Driver& driver);
/// For results that each reduce a part of one column.
Variant reduce_columns(Driver& driver);
/// For a CPU. Nothing if the job cannot take it.
std::optional<Variant> reduce_small_blocks(Driver& driver);

void scan_on_cpu(Driver& driver);
void scan_on_gpu(Driver& driver);
/// For a CPU. Nothing unless what the job scans is read down columns.
std::optional<Variant> scan_columns(Driver& driver);
void filter(Driver& driver);
void scatter_on_cpu(Driver& driver);
void scatter_on_gpu(Driver& driver);
void gather_op_on_cpu(Driver& driver);
void gather_op_on_gpu(Driver& driver);
void sort(Driver& driver);

// What one schedule borrows from another.

/// Adds the parameter `elements`, and gives this thread's, if it has one.
Value element_of_thread(Entry& entry);

/// The entry point of a CPU's reduction.
void reduce_part(Entry& entry);
/// Some elements of one result's block, by their numbers in it.
struct ReducedPart {
    Value cut;
    Value segment;
    Value begin;
    Value end;
};
ReducedPart part_of_task(ir::Writer& out, const Value& task, const Value& cut,
                         const Value& segment);
/// For a general entry. If that has outputs, `out` must be its own writer.
Values reduce_rows(Entry& entry, ir::Writer& out, const ReducedPart& part);
/// An entry point whose task takes one part of each of so many results.
void reduce_rows_together(Entry& entry);
constexpr int rows_together = 4;
bool gains_from_rows_together(const Driver& driver);
// The entry points that reduce partial results.
void join_partials_on_cpu(Entry& entry);
void join_partials_on_gpu(Entry& entry);

/// Launches what joins each of `count` totals with those before it, in rows of `parts`. It is the
/// second launch of a relay, if the driver `relays`.
void carry_totals(Driver& driver, ir::Writer& out, const std::string& name, const std::string& op,
                  const Value& totals, const Value& count, const Value& parts, const Value& relays);
/// A reduce function that adds Indexes.
std::string sum_of_counts(ir::Module& kernels);
/// Gives each of `count` offsets the sum of the counts before it.
void scan_offsets(Driver& driver, ir::Writer& out, const Value& counts, const Value& offsets,
                  const Value& count);
/// The shared driver that does that.
std::string offsets_driver(Machine machine);
void add_offsets_driver(Driver& driver);
void offsets_on_cpu(Driver& driver, const Value& counts, const Value& offsets, const Value& count);
void offsets_on_gpu(Driver& driver, const Value& counts, const Value& offsets, const Value& count);

/// Sorts the keys, and any values after them, by the lowest `digits` bytes of each key. Each of the
/// columns may be left as another buffer.
void radix_sort(Driver& driver, ir::Writer& out, const Values& columns, const Value& count,
                const Value& digits);

// These name the functions that each has in the library.
void list_map_on_gpu(Library& library);
void list_map_grid(ir::Module& drivers);
void list_join_on_cpu(Library& library);
void list_reduce_on_gpu(Library& library);
void list_column_cuts(ir::Module& drivers);
void list_small_blocks(ir::Module& drivers);
void list_joins(ir::Module& drivers);
void list_sort(Library& library);

} // namespace freshet::schedule
