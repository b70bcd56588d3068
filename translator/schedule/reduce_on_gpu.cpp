// A team of threads reduces one part of one result's elements. Each thread takes a few, and the
// team then joins neighbours in a tree. Small teams share a work-group.
#include "schedule/algorithms.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

// The runtime's launches agree with these.
constexpr int largest_group = 256;
constexpr int local_bytes = 16384;
constexpr int elements_per_thread = 16;

struct Team {
    Value size;
    Value member;
    Value active;   ///< how many members hold a value
    Values results; ///< this member's
};

/// The most threads that have room in local memory for their results.
int group_limit(const Entry& entry) {
    int bytes = 0;
    for (const auto& reduction : entry.launch.reductions) {
        bytes += entry.module[reduction.kernel].result.bytes();
    }
    int threads = largest_group;
    while (threads > 1 && threads * bytes > local_bytes) threads /= 2;
    return threads;
}

Value has_neighbour(const Team& team, const Value& gap) {
    return both(equal(arithmetic(Operator::bit_and, team.member, 2 * gap - 1), 0),
                less(team.member + gap, team.active));
}

void join_in_local_memory(Entry& entry, const Team& team) {
    Writer& out = entry.out;
    const Values tree = entry.declare(out, "tree", group_limit(entry), ir::Variable::Kind::shared);
    const Value self = local_thread(out);
    assign_each(out, subscripts(tree, self), team.results);
    each_level(out, team.size, [&](Writer& level, const Value& gap) {
        barrier(level);
        level.when(has_neighbour(team, gap), [&](Writer& then) {
            assign_each(then, team.results,
                        combined(entry, team.results, subscripts(tree, self + gap)));
            assign_each(then, subscripts(tree, self), team.results);
        });
    });
}

void join_by_shuffles(Entry& entry, const Team& team) {
    Writer& out = entry.out;
    each_level(out, minimum(team.size, warp), [&](Writer& level, const Value& gap) {
        Values next;
        for (const Value& result : team.results)
            next.push_back(level.let("next", shuffled("shuffle_down", result, gap)));
        level.when(has_neighbour(team, gap), [&](Writer& then) {
            assign_each(then, team.results, combined(entry, team.results, next));
        });
    });
    out.when(greater(team.size, warp), [&](Writer& wide) {
        const Values warps =
            entry.declare(wide, "warps", group_limit(entry) / warp, ir::Variable::Kind::shared);
        const Value self = local_thread(wide);
        wide.when(equal(self % warp, 0), [&](Writer& then) {
            assign_each(then, subscripts(warps, self / warp), team.results);
        });
        barrier(wide);
        wide.when(equal(team.member, 0), [&](Writer& leader) {
            ir::Block start;
            const Value other = Writer(start).declare("other", warp);
            leader.loop(std::move(start), less(other, team.active), other, Operator::add, warp,
                        [&](Writer& body) {
                            assign_each(body, team.results,
                                        combined(entry, team.results,
                                                 subscripts(warps, (self + other) / warp)));
                        });
        });
    });
}

} // namespace

void reduce_on_gpu(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value length = entry.add_index("length");
    const Value span = entry.add_index("span");
    const Value parts = entry.add_index("parts");
    const Value size = entry.add_index("team");

    const Value thread =
        out.let("thread", ir::make(ir::Intrinsic{"global_thread"}, ir::index_type));
    const Value part = out.let("part", thread / size);
    const Value member = out.let("member", narrowed(thread % size));
    const Value per_segment = out.let("parts_per_segment", (length + span - 1) / span);
    const Value segment = out.let("segment", part / per_segment);
    const Value begin = out.let("begin", part % per_segment * span);
    const Value count =
        out.let("in_part", choose(less(part, parts), minimum(span, length - begin), 0));
    const bool strides = entry.commutes();
    out.blank_line();
    out.comment(strides
                    ? "The operator commutes, so neighbouring threads read neighbouring elements."
                    : "Each thread takes consecutive elements, which keeps the operands in order.");
    const Value active = out.let(
        "active", narrowed(strides ? minimum(count, size)
                                   : (count + (elements_per_thread - 1)) / elements_per_thread));
    const Values results = entry.declare(out, "result");
    out.when(less(member, active), [&](Writer& busy) {
        const Value base = entry.is_general ? begin : busy.let("base", segment * length + begin);
        const auto value = [&](Writer& writer, const Value& i) {
            if (!entry.is_general) return entry.compute(writer, Entry::dense(i));
            return entry.compute(
                writer,
                entry.general(writer, position_in_block(entry.module, segment, i, entry.box())));
        };
        const Value first =
            busy.let("first", base + (strides ? member : member * elements_per_thread));
        const Value end = busy.let(
            "end", strides ? base + count : minimum(first + elements_per_thread, base + count));
        const Value step = strides ? size : 1;
        // Peeling off the first element saves a test, but repeats a general entry's arithmetic.
        const bool peels = !entry.is_general;
        if (peels) assign_each(busy, results, value(busy, first));
        ir::Block start;
        const Value i = Writer(start).declare("i", peels ? first + step : first);
        busy.loop(std::move(start), less(i, end), i, Operator::add, step, [&](Writer& body) {
            const Values values = value(body, i);
            assign_each(body, results,
                        peels ? combined(entry, results, values)
                              : continued(entry, body, equal(i, first), results, values));
        });
    });
    out.blank_line();
    const Team team{size, member, active, results};
    const bool has_whole_warps = entry.machine == Machine::gpu_warps && group_limit(entry) >= warp;
    has_whole_warps ? join_by_shuffles(entry, team) : join_in_local_memory(entry, team);
    out.when(both(equal(member, 0), greater(active, 0)), [&](Writer& then) {
        entry.deliver(then, results, partials, part, equal(per_segment, 1));
    });
}

} // namespace freshet::schedule
