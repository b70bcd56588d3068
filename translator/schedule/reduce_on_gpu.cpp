// A team of threads reduces one part of one result's elements. Each thread takes a few, and the
// team then joins neighbours in a tree. Small teams share a work-group.
#include "schedule/algorithms.h"
#include "schedule/items.h"
#include "schedule/reduction.h"
#include "schedule/sizes.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

// Each thread of a cut has a multiple of this.
constexpr int batch = 4;
static_assert(elements_per_gpu_thread % batch == 0);
// Below this, finding a row costs more than it saves.
constexpr int narrowest_row = 64;

/// A team's part starts at `begin` of its segment, which is `first` of a dense sweep. It has
/// `count` elements, and a whole part has `each` for every member.
const ir::Type& share_type() {
    static const ir::Type type = struct_of("TeamShare", {"part", "segment", "begin", "first"},
                                           {"count", "each", "team", "member"});
    return type;
}

Value share_of(ir::Module& module, const Value& cut, bool cuts_at_rows) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value team = p[0].field("team");
        const Value span = p[0].field("span");
        const Value width = p[0].field("width");
        const Value thread = out.let("thread", global_thread());
        const Value part = out.let("part", thread / team);
        const Value segment = out.let("segment", part / p[0].field("cuts"));
        const Value within = part % p[0].field("cuts");
        Value left = within * span;
        Value begin = left;
        if (cuts_at_rows) {
            const Value in_row = out.let("in_row", (width + span - 1) / span);
            left = out.let("left", part % in_row * span);
            begin = out.let("begin", within / in_row * width + left);
        } else {
            left = begin = out.let("begin", begin);
        }
        const Value count = out.let(
            "count", choose(less(part, p[0].field("parts")), minimum(span, width - left), 0));
        out.give(made_of(share_type(),
                         {part, segment, begin, segment * p[0].field("length") + begin, count,
                          Value(narrowed(span)) / narrowed(team), team, thread % team}));
    };
    return call_library(module, cuts_at_rows ? "share_of_row" : "share_of_team", {"cut"}, {cut},
                        body, "The part that this thread's team reduces. It may be empty.");
}

struct Team {
    Value size;
    Value member;
    Value active;   ///< the members below this hold a value
    Values results; ///< this member's
    Values shared;  ///< a value for each warp of the group, or else for each thread
    Join join;

    [[nodiscard]] Value has_neighbour(const Value& gap) const {
        return both(equal(arithmetic(Operator::bit_and, member, 2 * gap - 1), 0),
                    less(member + gap, active));
    }

    void add(Writer& out, const Values& later) const {
        assign_each(out, results, join(results, later));
    }

    void join_in_local_memory(Writer& out) const {
        const Value self = local_thread(out);
        assign_each(out, subscripts(shared, self), results);
        each_level(out, size, [&](Writer& level, const Value& gap) {
            barrier(level);
            level.when(has_neighbour(gap), [&](Writer& then) {
                add(then, subscripts(shared, self + gap));
                assign_each(then, subscripts(shared, self), results);
            });
        });
    }

    void join_by_shuffles(Writer& out) const {
        each_level(out, minimum(size, warp), [&](Writer& level, const Value& gap) {
            Values next;
            for (const Value& result : results)
                next.push_back(level.let("next", shuffled("shuffle_down", result, gap)));
            level.when(has_neighbour(gap), [&](Writer& then) { add(then, next); });
        });
        out.when(greater(size, warp), [&](Writer& wide) {
            const Value self = local_thread(wide);
            wide.when(equal(self % warp, 0), [&](Writer& then) {
                assign_each(then, subscripts(shared, self / warp), results);
            });
            barrier(wide);
            wide.when(equal(member, 0), [&](Writer& leader) {
                stride(leader, "other", warp, minimum(active, size), warp,
                       [&](Writer& body, const Value& other) {
                           add(body, subscripts(shared, (self + other) / warp));
                       });
            });
        });
    }

    void write(Writer& out, bool by_warps) const {
        by_warps ? join_by_shuffles(out) : join_in_local_memory(out);
    }
};

Value join_team(ir::Module& module, const std::string& op, bool by_warps, const Values& arguments) {
    const auto body = [&](Writer& out, const Values& p) {
        const Team team{p[2].field("team"), p[2].field("member"), p[3], {p[0]}, {p[1]},
                        join_of(module, op)};
        team.write(out, by_warps);
        out.give(p[0]);
    };
    return call_generic(module, by_warps ? "join_warps" : "join_team", op,
                        {"result", "scratch", "share", "active"}, arguments, body,
                        "Joins the results of a team's active members, in order, at its first.");
}

/// What the elements of one member are numbered from, up to, and in steps of.
struct Steps {
    Steps(const Entry& entry, Writer& out, const Value& share, const Value& base)
        : first(base + (entry.commutes() ? share.field("member")
                                         : share.field("member") * share.field("each"))),
          end(entry.commutes()
                  ? base + share.field("count")
                  : out.let("end", base + minimum((share.field("member") + 1) * share.field("each"),
                                                  share.field("count")))),
          step(entry.commutes() ? share.field("team") : 1) {}

    Value first;
    Value end;
    Value step;
};

void reduce_dense(const Entry& entry, Writer& out, const Value& share, const ItemWork& add) {
    const bool strides = entry.commutes();
    const Value base = share.field("first");
    const Value count = share.field("count");
    const Steps steps(entry, out, share, base);
    const auto in_packs = [&](Writer& writer, int items) {
        const bool is_single = items == 1;
        stride(writer, "i",
               strides && !is_single ? base + share.field("member") * items : steps.first,
               steps.end,
               is_single ? steps.step
               : strides ? steps.step * items
                         : items,
               [&](Writer& body, const Value& i) { in_pack(entry, body, i, items, add); });
    };
    // Only the results decide this, so splitting a kernel does not regroup its operands.
    const int items =
        std::min(items_in_pack(entry.module[entry.reductions[0].combiner].result), batch);
    if (items == 1 || entry.is_combiner()) return in_packs(out, 1);
    const Value is_even = both(equal(base % items, 0), equal(count % items, 0));
    out.when(
        strides ? both(is_even, at_least(count, steps.step * items)) : is_even,
        [&](Writer& then) { in_packs(then, items); },
        [&](Writer& otherwise) { in_packs(otherwise, 1); });
}

void reduce_general(const Entry& entry, Writer& out, const Value& share, const ItemWork& add) {
    const Steps steps(entry, out, share, share.field("begin"));
    stride(out, "i", steps.first, steps.end, steps.step, [&](Writer& body, const Value& i) {
        const Value at = position_in_block(entry.module, share.field("segment"), i, entry.box());
        add(body, entry.general(body, at), {});
    });
}

void reduce_row(const Entry& entry, Writer& out, const Value& share, const ItemWork& add) {
    const Value start = out.let("start", position_in_block(entry.module, share.field("segment"),
                                                           share.field("begin"), entry.box()));
    const Steps steps(entry, out, share, start.axis(0));
    const Value first = out.let("first", with_x(entry.module, start, steps.first));
    const Value end = entry.commutes() ? out.let("end", steps.end) : steps.end;
    along_row(entry, out, {first, end, steps.step, entry.job.sizes.row_items}, add);
}

void reduce_parts(Entry& entry, bool cuts_at_rows) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value share = out.let("share", share_of(entry.module, cut, cuts_at_rows));
    const Value member = share.field("member");
    const Value count = share.field("count");
    const Value active =
        entry.commutes()
            ? count
            : out.let("active", (count + share.field("each") - 1) / share.field("each"));
    if (!entry.is_combiner()) {
        out.comment(
            entry.commutes()
                ? "The operator commutes, so neighbouring threads read neighbouring elements."
                : "Each thread takes consecutive elements, which keeps the operands in order.");
    }
    const Accumulator total(entry, out);
    const ItemWork add = [&](Writer& to, const Entry::Place& place,
                             const Entry::Diversions& diversions) {
        total.add(to, entry.compute(to, place, diversions));
    };
    if (cuts_at_rows) {
        // Finding a row may read from it, and an idle thread's may not exist.
        out.when(less(member, active), [&](Writer& busy) { reduce_row(entry, busy, share, add); });
    } else {
        (entry.is_general ? reduce_general : reduce_dense)(entry, out, share, add);
    }

    const int group = reduction_group(entry.nest, entry.module);
    const bool by_warps = uses_warps(entry.machine, group);
    const Values& results = total.results();
    const Values shared =
        entry.declare(out, "scratch", by_warps ? group / warp : group, ir::Variable::Kind::shared);
    if (has_plain_combiners(entry)) {
        for (std::size_t at = 0; at < results.size(); ++at) {
            out.assign(results[at], join_team(entry.module, entry.reductions[at].combiner, by_warps,
                                              {results[at], shared[at], share, active}));
        }
    } else {
        Team{share.field("team"), member, active, results, shared, join_of(entry)}.write(out,
                                                                                         by_warps);
    }
    out.when(both(equal(member, 0), greater(active, 0)), [&](Writer& then) {
        entry.deliver(then, results, partials, share.field("part"), equal(cut.field("cuts"), 1));
    });
}

} // namespace

void join_partials_on_gpu(Entry& entry) { reduce_parts(entry, false); }

void reduce_on_gpu(Driver& driver) {
    const Job& job = driver.job;
    const int most = reduction_group(driver.nest, driver.scheduling.kernels);
    const int wanted = job.sizes.group > 0 ? std::min(job.sizes.group, most) : most;
    const auto launch = [&](Writer& out, const EntryPoint& entry_point, const Value& width) {
        reduce_by(driver, out, entry_point,
                  cut_for_gpu(driver.module, fact("length"), width,
                              driver.group_size(entry_point, wanted)));
    };
    std::vector<Variant> variants =
        driver.forms("", {"", [](Entry& entry) { reduce_parts(entry, false); }},
                     [&](Writer& out, const EntryPoint& entry_point) {
                         launch(out, entry_point, fact("length"));
                     });
    if (job.takes != Takes::dense) {
        const Value width = fact("box").field("size").axis(0);
        const EntryPoint rows{job.name + "_rows", [](Entry& entry) { reduce_parts(entry, true); },
                              Entry::Form::general};
        variants.insert(variants.end() - 1,
                        {reduce_columns(driver),
                         {at_least(width, narrowest_row),
                          [=, &launch](Writer& out) { launch(out, rows, width); },
                          {},
                          true}});
    }
    driver.choose(driver.out, variants);
}

void list_reduce_on_gpu(Library& library) {
    for (const bool cuts_at_rows : {false, true})
        share_of(library.module, Library::any(cut_type()), cuts_at_rows);
    join_team(library.module, library.op, true,
              {Library::any(library.element), Library::shared(library.element),
               Library::any(share_type()), Library::any(ir::int_type)});
}

} // namespace freshet::schedule
