// A filter runs twice: to count what each part keeps, and to store that from the part's offset.
// On a CPU, a costly one runs only once. Each part holds what it keeps until its offset is known.
#include "schedule/algorithms.h"
#include "schedule/destinations.h"
#include "schedule/runs.h"
#include "schedule/sweeps.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Handed;
using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int copied_together = 32;
constexpr int most_repeated_work = 24;
/// There must be room to hold every element.
constexpr int most_held_bytes = 16;
constexpr int fewest_moved_by_threads = 32768;

void count_on_cpu(Entry& entry, const Value& counts) {
    const Task task(entry);
    const Value lanes = ir::array("lanes", ir::int_type, reduction_lanes);
    entry.out.add({ir::Declare{lanes->variable(), {Value(0)}}});
    const Value total = entry.out.declare("total", 0);
    const auto add = [&](Writer& out, const Value& sum, const Entry::Place& place) {
        out.update(sum, Operator::add, entry.hand_over(out, place).at(Handed::kept));
    };
    const auto run = [&](Writer& out, const Places& places, const Value& i, const Value& end) {
        deal_to_lanes(out, i, end, [&](Writer& body, const Value& lane) {
            add(body, lanes[lane], places(i + lane));
        });
        if (entry.is_general) out.assign(i, end);
    };
    const auto element = [&](Writer& out, const Entry::Place& place, const Value& /*x*/) {
        add(out, total, place);
    };
    if (entry.is_general) {
        each_row(entry, entry.out, task.range,
                 [&](Writer& row, const Value& i, const Value& first, const Value& stop) {
                     walk_row(entry, row, first, stop, {run, element});
                     row.update(i, Operator::add, stop - first.axis(0));
                 });
    } else {
        run(entry.out, Entry::dense, entry.out.declare("i", task.range.begin), task.range.end);
    }
    entry.out.count(
        "lane", 0, reduction_lanes, Kind::test_first,
        [&](Writer& out, const Value& lane) { out.update(total, Operator::add, lanes[lane]); });
    entry.out.assign(counts[task.number], total);
}

/// Advances `next` past what the task keeps. It may write anything from there up to `last`.
/// Words are packed in SIMD lanes. Other values stay, and their places are packed instead.
void store_packed(Entry& entry, const Task& task, const Value& kept, const Value& next,
                  const Value& last) {
    const bool are_words = kept->type.bytes() == ir::int_type.bytes() && !kept->type.record;
    const int size = tile_length(kept->type.bytes());
    const int block = std::min(size, copied_together); // which divides it, as a power of two
    const auto store_tile = [&](Writer& out, const Range& range, const Value& filled) {
        const Value values = out.declare(ir::array("values", kept->type, size));
        const Value words =
            are_words ? values : out.declare(ir::array("places", ir::int_type, size));
        const Value keeps = out.declare(ir::array("keeps", ir::int_type, size));
        sweep(entry, out, range, Kind::simd,
              [&](Writer& body, const Entry::Place& place, const Value& i) {
                  const auto handed = entry.hand_over(body, place);
                  const Value at = i - range.begin;
                  body.assign(values[at], handed.at(Handed::value));
                  if (!are_words) body.assign(words[at], narrowed(at));
                  body.assign(keeps[at], handed.at(Handed::kept));
              });
        const Value packed = out.let("packed", ir::make(ir::Intrinsic{"pack_words"}, ir::int_type,
                                                        {words, keeps, narrowed(filled)}));
        if (are_words) {
            out.comment("Whole blocks are copied faster. The next tile replaces the excess.");
            const Value copied =
                out.let("copied", minimum((packed + (block - 1)) / block * block, last - next));
            out.count("at", 0, copied, Kind::simd, [&](Writer& body, const Value& at) {
                body.assign(kept[next + at], values[at]);
            });
        } else {
            out.count("at", 0, packed, Kind::test_first, [&](Writer& body, const Value& at) {
                body.assign(kept[next + at], values[words[at]]);
            });
        }
        out.update(next, Operator::add, packed);
    };
    each_tile(entry.out, task.range, size, store_tile);
}

/// Each count has been joined with those before it.
Value kept_before(const Value& counts, const Value& task) {
    return choose(greater(task, 0), counts[task - 1], 0);
}

void store_on_cpu(Entry& entry, const Value& kept) {
    const Value counts = entry.add_buffer("counts", ir::index_type, true);
    const Task task(entry);
    const Value next = entry.out.declare("next", kept_before(counts, task.number));
    store_packed(entry, task, kept, next, entry.out.let("last", counts[task.number]));
}

void hold_kept(Entry& entry, const ir::Type& type) {
    const Value held = entry.add_buffer("held", type, false);
    const Value counts = entry.add_buffer("counts", ir::index_type, false);
    const Task task(entry);
    const Value next = entry.out.declare("next", task.range.begin);
    store_packed(entry, task, held, next, task.range.end);
    entry.out.assign(counts[task.number], next - task.range.begin);
}

void move_held(Entry& entry, const ir::Type& type) {
    const Value held = entry.add_buffer("held", type, true);
    const Value room = entry.add_buffer("room", type, false);
    const Value counts = entry.add_buffer("counts", ir::index_type, true);
    const Value span = entry.add_index("span");
    const Value task = entry.task();
    const Value first = entry.out.let("first", kept_before(counts, task));
    const Value kept = entry.out.let("kept", counts[task] - first);
    entry.out.count("at", 0, kept, Kind::simd, [&](Writer& body, const Value& at) {
        body.assign(room[first + at], held[task * span + at]);
    });
}

/// A group's tile.
struct Part {
    explicit Part(Entry& entry)
        : tiling(entry.job.sizes.tiling), elements(entry.add_index("elements")),
          self(local_thread(entry.out)), number(group_number(entry.out, "part")),
          threads(GroupScan::of(entry.out, entry.machine, ir::int_type, tiling.group)) {}

    void if_inside(Writer& out, const Value& at, const CountedWork& work) const {
        const Value i = out.let("i", number * tiling.tile() + at);
        out.when(less(i, elements), [&](Writer& then) { work(then, i); });
    }

    Tiling tiling;
    Value elements;
    Value self;
    Value number;
    GroupScan threads;
};

void count_on_gpu(Entry& entry, const Value& counts) {
    Writer& out = entry.out;
    const Part part(entry);
    const Value count = out.declare("count", 0);
    each_stripe(out, part.tiling, part.self, [&](Writer& body, const Value& at, const Value&) {
        part.if_inside(body, at, [&](Writer& then, const Value& i) {
            then.update(count, Operator::add,
                        entry.hand_over(then, entry.place_of(then, i)).at(Handed::kept));
        });
    });
    const Value before = out.let("before", part.threads.sum_before(entry.module, count));
    out.when(equal(part.self, part.tiling.group - 1),
             [&](Writer& then) { then.assign(counts[part.number], before + count); });
}

void store_on_gpu(Entry& entry, const Value& kept) {
    const Value offsets = entry.add_buffer("offsets", ir::index_type, true);
    Writer& out = entry.out;
    const Part part(entry);
    const int items = part.tiling.items;
    const Value ranks = shared_array(out, "ranks", ir::int_type, part.tiling.tile());
    const ir::Var held = ir::array("values", kept->type, items);
    out.add({ir::Declare{held, {ir::zero(kept->type)}}});
    const Value values = held;
    each_stripe(out, part.tiling, part.self, [&](Writer& body, const Value& at, const Value& item) {
        body.assign(ranks[at], 0);
        part.if_inside(body, at, [&](Writer& then, const Value& i) {
            const auto handed = entry.hand_over(then, entry.place_of(then, i));
            then.assign(values[item], handed.at(Handed::value));
            then.assign(ranks[at], handed.at(Handed::kept));
        });
    });
    barrier(out);
    out.blank_line();
    out.comment("Each thread numbers the kept among consecutive elements, from 1.");
    const Value own = out.let("own", part.self * items);
    const Value count = out.declare("count", 0);
    out.count("item", 0, items, Kind::test_first, [&](Writer& body, const Value& item) {
        body.update(count, Operator::add, ranks[own + item]);
    });
    const Value rank = out.declare("rank", part.threads.sum_before(entry.module, count));
    out.count("item", 0, items, Kind::test_first, [&](Writer& body, const Value& item) {
        body.update(rank, Operator::add, ranks[own + item]);
        body.update(ranks[own + item], Operator::multiply, rank);
    });
    barrier(out);
    out.blank_line();
    const Value base = out.let("base", offsets[part.number] - 1);
    each_stripe(out, part.tiling, part.self, [&](Writer& body, const Value& at, const Value& item) {
        body.when(greater(ranks[at], 0),
                  [&](Writer& then) { then.assign(kept[base + ranks[at]], values[item]); });
    });
}

void count_kept(Entry& entry) {
    const Value counts = entry.add_buffer("counts", ir::index_type, false);
    entry.is_cpu() ? count_on_cpu(entry, counts) : count_on_gpu(entry, counts);
}

void store_kept(Entry& entry) {
    const Value kept =
        entry.add_parameter(variable_for(entry.nest.bindings[destination_of(entry.nest)]), "room");
    entry.is_cpu() ? store_on_cpu(entry, kept) : store_on_gpu(entry, kept);
}

Value room_for(Driver& driver, const Value& count) {
    const Value stream = driver.operand(destination_of(driver.nest));
    return hold(driver.out, "room", request("room_for", stream->type, {stream, count}));
}

Value read_number(const Value& numbers, const Value& at) {
    return request("read", ir::index_type, {numbers, at});
}

void visit_parts(Driver& driver, const Algorithm& algorithm, bool counts, const Value& parts,
                 const Value& threads, const Given& given) {
    driver.in_each_form(driver.out, counts ? "_counts" : "_kept", {"", algorithm, {}, counts},
                        [&](Writer& out, const EntryPoint& entry_point) {
                            driver.launch(out, entry_point, parts, threads, given);
                        });
}

void carry_counts(Driver& driver, const Value& counts, const Value& parts, const Value& relays) {
    carry_totals(driver, driver.out, "carry_counts", sum_of_counts(driver.scheduling.kernels),
                 counts, parts, parts, relays);
}

/// In a relay each task stores what it has just counted, so there must be room for everything.
void filter_twice(Driver& driver) {
    // A task counts in 32 bits.
    constexpr int longest_task = 1 << 30;
    Writer& out = driver.out;
    const Job& job = driver.job;
    const Value count = fact("elements");
    const Value relays =
        out.let("relays", request("relay_if", ir::bool_type, {is_worth_threads(job, count)}));
    const Value shared = span_for(driver.module, job, count, fact("cores") * tasks_per_core);
    const Value span = out.let("span", choose(relays, relay_span(driver.module, job, count),
                                              minimum(shared, longest_task)));
    const Value parts = out.let("parts", driver.divide_up(count, span));
    const Value counts = allocate(out, "counts", ir::index_type, parts);
    const Value room = room_for(driver, count);
    const Given given{{"counts", counts}, {"span", span}, {"room", room}};
    visit_parts(driver, count_kept, true, parts, flag(true), given);
    carry_counts(driver, counts, parts, relays);
    visit_parts(driver, store_kept, false, parts, flag(true), given);
    out.evaluate(request("deliver_pushes", {}, {room, read_number(counts, parts - 1)}));
}

void filter_once(Driver& driver, const ir::Type& type) {
    Writer& out = driver.out;
    const Job& job = driver.job;
    const Value count = fact("elements");
    const Value span =
        out.let("span", span_for(driver.module, job, count, fact("cores") * tasks_per_core));
    const Value parts = out.let("parts", driver.divide_up(count, span));
    const Value counts = allocate(out, "counts", ir::index_type, parts);
    Given given{{"counts", counts}, {"span", span}, {"held", allocate(out, "held", type, count)}};
    const auto hold_part = [type](Entry& entry) { hold_kept(entry, type); };
    const auto move_part = [type](Entry& entry) { move_held(entry, type); };
    visit_parts(driver, hold_part, false, parts, is_worth_threads(job, count), given);
    carry_counts(driver, counts, parts, flag(false));
    const Value total = out.let("total", read_number(counts, parts - 1));
    const Value room = room_for(driver, total);
    given.emplace_back("room", room);
    driver.launch(out, {job.name + "_move", move_part}, parts,
                  at_least(total, fewest_moved_by_threads), given);
    out.evaluate(request("deliver_pushes", {}, {room, total}));
}

void filter_on_cpu(Driver& driver) {
    const ir::Type type = driver.operand(destination_of(driver.nest))->type;
    if (driver.job.weight.work > most_repeated_work && type.bytes() <= most_held_bytes)
        return filter_once(driver, type);
    filter_twice(driver);
}

void filter_on_gpu(Driver& driver) {
    Writer& out = driver.out;
    const Tiling& tiling = driver.job.sizes.tiling;
    const Value parts = out.let("parts", driver.divide_up(fact("elements"), tiling.tile()));
    const Value counts = allocate(out, "counts", ir::index_type, parts);
    const Value offsets = allocate(out, "offsets", ir::index_type, parts);
    visit_parts(driver, count_kept, true, parts, index(tiling.group), {{"counts", counts}});
    scan_offsets(driver, out, counts, offsets, parts);
    const Value total =
        out.let("total", read_number(offsets, parts - 1) + read_number(counts, parts - 1));
    const Value room = room_for(driver, total);
    visit_parts(driver, store_kept, false, parts, index(tiling.group),
                {{"room", room}, {"offsets", offsets}});
    out.evaluate(request("deliver_pushes", {}, {room, total}));
}

} // namespace

void filter(Driver& driver) { driver.is_cpu() ? filter_on_cpu(driver) : filter_on_gpu(driver); }

} // namespace freshet::schedule
