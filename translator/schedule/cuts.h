// How drivers cut their work into tasks and parts. These are functions of the drivers' library.
#pragma once

#include "schedule/library.h"

namespace freshet::schedule {

/// CPU tasks begin at multiples of this, which keeps their blocks of lanes aligned.
constexpr int task_granule = 64;
constexpr int elements_per_gpu_thread = 16;
constexpr int plenty_of_gpu_threads = 1 << 18;
/// Several tasks a core even out kernels whose elements differ in cost.
constexpr int tasks_per_core = 16;

Value index(std::int64_t value);
Value divide_up(ir::Module& module, const Value& count, const Value& step);
/// Rounded up to whole cache lines, so that no two tasks' tables share one.
Value in_whole_lines(const Value& elements);
void double_while(ir::Writer& out, const Value& number, const Value& test);

/// The fewest elements that repay handing them to another thread.
int smallest_task(const Job& job);
/// The elements of each task, if `count` are shared among no more than `tasks`.
Value span_for(ir::Module& module, const Job& job, const Value& count, const Value& tasks);
/// Tasks that wait for one another must not be tiny, though a loop's turns were guessed too high.
Value relay_span(ir::Module& module, const Job& job, const Value& count);
/// Whether a second thread would have enough to do.
Value is_worth_threads(const Job& job, const Value& count);

/// A reduction cuts each result's `length` values into `cuts` parts of `span`, none of which
/// crosses a row of `width`. On a GPU a `team` of threads takes each of all the `parts`.
const ir::Type& cut_type();
/// With one task, or one thread, for each part.
Value cut_into(ir::Module& module, const Value& results, const Value& length, const Value& span);
/// The same cut, for `groups` tasks or groups of threads that each take `group`.
Value with_groups(const Value& cut, const Value& group, const Value& groups);
Value cut_for_cpu(ir::Module& module, const Job& job, const Value& length);
/// The same cut, for tasks that each take one part of so many `results`.
Value in_groups_of(ir::Module& module, const Value& cut, int results);
Value cut_for_cpu_join(ir::Module& module, const Value& length);
Value cut_for_gpu(ir::Module& module, const Value& length, const Value& width, const Value& group);

/// Of a task's part, among all the elements of a dense sweep.
Value part_begin(ir::Module& module, const Value& task, const Value& cut);
Value part_end(ir::Module& module, const Value& task, const Value& cut);

/// Whether the elements of each of a reduction's blocks follow one another in memory.
Value are_contiguous(ir::Module& module, const Value& box);

void list_cuts(ir::Module& module);

} // namespace freshet::schedule
