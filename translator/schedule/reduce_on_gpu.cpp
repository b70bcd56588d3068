// A team of threads reduces one part of one result's elements. Each thread takes a few, and the
// team then joins neighbours in a tree. Small teams share a work-group.
#include "schedule/algorithms.h"
#include "schedule/items.h"
#include "schedule/sizes.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

// The runtime gives each thread a multiple of this.
constexpr int batch = 4;

struct Team {
    Value size;
    Value member;
    Value active;   ///< how many members hold a value
    Values results; ///< this member's
};

int group_limit(const Entry& entry) { return reduction_group(entry.launch, entry.module); }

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

/// The elements of one part, as its team shares them out.
struct Share {
    Value segment;
    Value begin; ///< within the segment
    Value count;
    Value each; ///< of a whole part, for each member
};

/// What the elements of one member are numbered from, up to, and in steps of.
struct Steps {
    Steps(const Entry& entry, Writer& out, const Team& team, const Share& share, const Value& base)
        : first(base + (entry.commutes() ? team.member : team.member * share.each)),
          end(out.let("end", base + (entry.commutes()
                                         ? share.count
                                         : minimum((team.member + 1) * share.each, share.count)))),
          step(entry.commutes() ? team.size : 1) {}

    Value first;
    Value end;
    Value step;
};

/// Joins an element to the results, unless it is the first.
ItemWork adding(const Entry& entry, const Team& team, const Value& is_first) {
    return [&entry, &team, is_first](Writer& out, const Entry::Place& place,
                                     const Entry::Diversions& diversions) {
        assign_each(
            out, team.results,
            continued(entry, out, is_first, team.results, entry.compute(out, place, diversions)));
        out.assign(is_first, ir::zero(ir::bool_type));
    };
}

void reduce_dense(const Entry& entry, Writer& out, const Team& team, const Share& share,
                  const Value& length, const ItemWork& add) {
    const bool strides = entry.commutes();
    const Value base = out.let("base", share.segment * length + share.begin);
    const Steps steps(entry, out, team, share, base);
    const auto in_packs = [&](Writer& writer, int items) {
        const bool is_single = items == 1;
        stride(writer, "i", strides && !is_single ? base + team.member * items : steps.first,
               steps.end,
               is_single ? steps.step
               : strides ? team.size * items
                         : items,
               [&](Writer& body, const Value& i) { in_pack(entry, body, i, items, add); });
    };
    // Only the results decide this, so splitting a kernel does not regroup its operands.
    const int items =
        std::min(items_in_pack(entry.module[entry.launch.reductions[0].kernel].result), batch);
    if (items == 1 || entry.is_combiner()) return in_packs(out, 1);
    const Value is_even = both(equal(base % items, 0), equal(share.count % items, 0));
    out.when(
        strides ? both(is_even, at_least(share.count, team.size * items)) : is_even,
        [&](Writer& then) { in_packs(then, items); },
        [&](Writer& otherwise) { in_packs(otherwise, 1); });
}

void reduce_general(const Entry& entry, Writer& out, const Team& team, const Share& share,
                    const ItemWork& add) {
    const Steps steps(entry, out, team, share, share.begin);
    stride(out, "i", steps.first, steps.end, steps.step, [&](Writer& body, const Value& i) {
        add(body,
            entry.general(body, position_in_block(entry.module, share.segment, i, entry.box())),
            {});
    });
}

void reduce_row(const Entry& entry, Writer& out, const Team& team, const Share& share,
                const ItemWork& add) {
    const Value start =
        out.let("start", position_in_block(entry.module, share.segment, share.begin, entry.box()));
    const Steps steps(entry, out, team, share, start.axis(0));
    const Value first = out.let("first", with_x(entry.module, start, steps.first));
    along_row(entry, out, {first, steps.end, steps.step, entry.entries.sizes.row_items}, add);
}

void reduce_parts(Entry& entry, bool cuts_at_rows) {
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
    const Value width = cuts_at_rows ? out.let("width", entry.box().field("size").axis(0)) : length;
    const Value cuts =
        out.let(cuts_at_rows ? "cuts" : "parts_per_segment", (width + span - 1) / span);
    const Value per_segment =
        cuts_at_rows ? out.let("parts_per_segment", length / width * cuts) : cuts;
    const Value segment = out.let("segment", part / per_segment);
    const Value left = out.let(cuts_at_rows ? "left" : "begin", part % cuts * span);
    const Value begin =
        cuts_at_rows ? out.let("begin", part % per_segment / cuts * width + left) : left;
    const Value count =
        out.let("in_part", narrowed(choose(less(part, parts), minimum(span, width - left), 0)));
    const Share share{segment, begin, count, out.let("each", narrowed(span) / narrowed(size))};
    out.blank_line();
    out.comment(entry.commutes()
                    ? "The operator commutes, so neighbouring threads read neighbouring elements."
                    : "Each thread takes consecutive elements, which keeps the operands in order.");
    const Value active =
        out.let("active", entry.commutes() ? minimum(count, narrowed(size))
                                           : (count + share.each - 1) / share.each);
    const Values results = entry.declare(out, "result");
    const Team team{size, member, active, results};
    out.when(less(member, active), [&](Writer& busy) {
        const ItemWork add =
            adding(entry, team, busy.declare("is_first", ir::number(1, ir::bool_type)));
        if (!entry.is_general) return reduce_dense(entry, busy, team, share, length, add);
        (cuts_at_rows ? reduce_row : reduce_general)(entry, busy, team, share, add);
    });
    out.blank_line();
    const bool has_whole_warps = has_shuffles(entry.machine) && group_limit(entry) >= warp;
    has_whole_warps ? join_by_shuffles(entry, team) : join_in_local_memory(entry, team);
    out.when(both(equal(member, 0), greater(active, 0)), [&](Writer& then) {
        entry.deliver(then, results, partials, part, equal(per_segment, 1));
    });
}

} // namespace

void reduce_on_gpu(Entry& entry) { reduce_parts(entry, false); }
void reduce_rows_on_gpu(Entry& entry) { reduce_parts(entry, true); }

} // namespace freshet::schedule
