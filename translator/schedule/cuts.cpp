#include "schedule/cuts.h"

#include "schedule/facts.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

// Short enough that a float sum's lanes lose little precision.
constexpr int longest_cpu_part = 16384;
constexpr int plenty_of_cpu_parts = 256;

Value task_span(ir::Module& module, const Value& count, const Value& tasks, const Value& least) {
    const auto body = [&](Writer& out, const Values& p) {
        out.give(maximum(divide_up(module, p[0], p[1] * task_granule) * task_granule, p[2]));
    };
    return call_library(module, "task_span", {"count", "tasks", "least"},
                        {count, ir::convert(tasks, ir::Scalar::index), least}, body,
                        "The elements of each task, if no more than `tasks` share them.");
}

} // namespace

Value in_whole_lines(const Value& elements) {
    return (elements + (task_granule - 1)) / task_granule * task_granule;
}

void double_while(Writer& out, const Value& number, const Value& test) {
    ir::Block body;
    Writer(body).update(number, Operator::multiply, 2);
    out.add({ir::Loop{{}, test, {}, std::move(body)}});
}

Value index(std::int64_t value) { return ir::number(value, ir::index_type); }

Value divide_up(ir::Module& module, const Value& count, const Value& step) {
    return call_library(
        module, "divide_up", {"count", "step"},
        {ir::convert(count, ir::Scalar::index), ir::convert(step, ir::Scalar::index)},
        [](Writer& out, const Values& p) { out.give((p[0] + p[1] - 1) / p[1]); });
}

int smallest_task(const Job& job) {
    if (job.sizes.span > 0) return job.sizes.span;
    constexpr int operations_per_task = 1 << 17;
    constexpr int least_work = 4;
    const int elements = operations_per_task / std::max(job.weight.task_work, least_work);
    return std::max(elements / task_granule, 1) * task_granule;
}

Value span_for(ir::Module& module, const Job& job, const Value& count, const Value& tasks) {
    const Value least = index(smallest_task(job));
    return job.sizes.span > 0 ? least : task_span(module, count, tasks, least);
}

Value relay_span(ir::Module& module, const Job& job, const Value& count) {
    constexpr int long_enough = 8192;
    if (job.sizes.span > 0 || smallest_task(job) >= long_enough) return index(smallest_task(job));
    return minimum(span_for(module, job, count, index(plenty_of_cpu_parts)), long_enough);
}

Value is_worth_threads(const Job& job, const Value& count) {
    return at_least(count, index(2 * std::int64_t{smallest_task(job)}));
}

const ir::Type& cut_type() {
    static const ir::Type type =
        struct_of("ReductionCut", {"results", "length", "width", "span", "cuts", "parts", "team",
                                   "group", "groups"});
    return type;
}

Value cut_into(ir::Module& module, const Value& results, const Value& length, const Value& span) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value cuts = out.let("cuts", divide_up(module, p[1], p[2]));
        const Value parts = out.let("parts", p[0] * cuts);
        out.give(made_of(cut_type(), {p[0], p[1], p[1], p[2], cuts, parts, 1, 1, parts}));
    };
    return call_library(module, "cut_into", {"results", "length", "span"}, {results, length, span},
                        body, "Cuts each result's values into parts of `span`, one for each task.");
}

Value cut_for_cpu(ir::Module& module, const Job& job, const Value& length) {
    const Value results = fact("results");
    if (job.sizes.span > 0)
        return cut_into(module, results, length, index(std::min(job.sizes.span, longest_cpu_part)));
    const auto body = [&](Writer& out, const Values& p) {
        const Value span =
            out.let("span", task_span(module, p[0] * p[1], plenty_of_cpu_parts, p[2]));
        out.give(cut_into(module, p[0], p[1], minimum(span, longest_cpu_part)));
    };
    return call_library(module, "cut_for_cpu", {"results", "length", "least"},
                        {results, length, index(smallest_task(job))}, body,
                        "Parts are short enough that a float sum's lanes lose little precision.");
}

Value with_groups(const Value& cut, const Value& group, const Value& groups) {
    Values fields;
    for (const ir::Field& field : cut_type().record->fields) {
        fields.push_back(field.name == "group"    ? group
                         : field.name == "groups" ? groups
                                                  : cut.field(field.name));
    }
    return made_of(cut_type(), fields);
}

Value part_begin(ir::Module& module, const Value& task, const Value& cut) {
    const auto body = [](Writer& out, const Values& p) {
        const Value cuts = p[1].field("cuts");
        out.when(equal(cuts, 1), [&](Writer& whole) { whole.give(p[0] * p[1].field("length")); });
        out.give(p[0] / cuts * p[1].field("length") + p[0] % cuts * p[1].field("span"));
    };
    return call_library(module, "part_begin", {"task", "cut"}, {task, cut}, body);
}

Value part_end(ir::Module& module, const Value& task, const Value& cut) {
    const auto body = [&](Writer& out, const Values& p) {
        out.when(equal(p[1].field("cuts"), 1),
                 [&](Writer& whole) { whole.give((p[0] + 1) * p[1].field("length")); });
        out.give(minimum(part_begin(module, p[0], p[1]) + p[1].field("span"),
                         (p[0] / p[1].field("cuts") + 1) * p[1].field("length")));
    };
    return call_library(module, "part_end", {"task", "cut"}, {task, cut}, body);
}

Value in_groups_of(ir::Module& module, const Value& cut, int results) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value groups = divide_up(module, p[0].field("results"), p[1]) * p[0].field("cuts");
        out.give(with_groups(p[0], p[1], groups));
    };
    return call_library(module, "in_groups_of", {"cut", "results"}, {cut, index(results)}, body,
                        "A task takes the same part of this many neighbouring results.");
}

Value cut_for_cpu_join(ir::Module& module, const Value& length) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value cut = out.let("cut", cut_into(module, p[0], p[1], index(longest_cpu_part)));
        const Value group = out.let("group", divide_up(module, index(longest_cpu_part), p[1]));
        out.give(with_groups(cut, group, divide_up(module, cut.field("parts"), group)));
    };
    return call_library(module, "cut_for_cpu_join", {"results", "length"},
                        {fact("results"), length}, body,
                        "Partial results are few, so a task takes a group of their parts.");
}

Value cut_for_gpu(ir::Module& module, const Value& length, const Value& width, const Value& group) {
    const auto body = [&](Writer& out, const Values& p) {
        constexpr int most = 4 * elements_per_gpu_thread;
        const Value& own_width = p[2];
        const Value team = out.declare("team", index(1));
        double_while(out, team,
                     both(less(team, p[3]), less(team * elements_per_gpu_thread, own_width)));
        out.comment(
            "A thread takes more elements if that still fills the device, or saves a pass.");
        const Value each = out.declare("each", index(elements_per_gpu_thread));
        out.when(either(at_least(p[0] * p[1], most * plenty_of_gpu_threads),
                        at_most(own_width, most * team)),
                 [&](Writer& then) {
                     double_while(then, each, both(less(each, most), less(each * team, own_width)));
                 });
        const Value span = out.let("span", each * team);
        const Value cuts = out.let("cuts", p[1] / own_width * divide_up(module, own_width, span));
        const Value parts = out.let("parts", p[0] * cuts);
        out.give(made_of(cut_type(), {p[0], p[1], own_width, span, cuts, parts, team, p[3],
                                      divide_up(module, parts * team, p[3])}));
    };
    return call_library(module, "cut_for_gpu", {"results", "length", "width", "group"},
                        {fact("results"), length, width, group}, body,
                        "A team of threads takes each part, which lies within a row of `width`.");
}

Value are_contiguous(ir::Module& module, const Value& box) {
    const auto body = [](Writer& out, const Values& p) {
        const Value block = out.let("block", p[0].field("size"));
        const auto is_part = [&](int axis) {
            return less(block.axis(axis), p[0].field("extent").axis(axis));
        };
        out.when(is_part(0), [&](Writer& then) {
            then.give(equal(block.axis(1) * block.axis(2) * block.axis(3), 1));
        });
        out.when(is_part(1),
                 [&](Writer& then) { then.give(equal(block.axis(2) * block.axis(3), 1)); });
        out.give(either(ir::negation(is_part(2)), equal(block.axis(3), 1)));
    };
    return call_library(module, "are_contiguous", {"blocks"}, {box}, body,
                        "Whether the elements of each block follow one another in memory.");
}

void list_cuts(ir::Module& module) {
    const Value i = Library::any();
    are_contiguous(module, fact("box"));
    in_groups_of(module, cut_for_cpu(module, {}, i), 1);
    cut_for_cpu_join(module, i);
    cut_for_gpu(module, i, i, i);
}

} // namespace freshet::schedule
