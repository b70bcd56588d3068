// Three ways for many threads to get the result that one would. Integer operators that commute use
// atomics. In a plain scatter the last element claims its bin. Anything else is sorted by bin.
#include "ir/fold.h"
#include "schedule/algorithms.h"
#include "schedule/destinations.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Handed;
using ir::Operator;
using ir::Writer;

constexpr int shared_bins = 4096;
constexpr int pairs_per_thread = 32;
constexpr int most_atomic_parts = 2048;
constexpr std::int64_t most_claimants = std::int64_t{1} << 31U;

const ir::Type word_type{ir::Scalar::u32};

void atomic(Writer& out, std::string_view operation, const Value& place, const Value& value) {
    out.evaluate(
        ir::make(ir::Intrinsic{"atomic_" + std::string(operation)}, value->type, {place, value}));
}

/// Claims are 32 bits, so a launch covers elements from `begin` on.
struct Claim {
    Claim(Entry& entry, bool is_settled)
        : layout(entry.add_layout(destination_of(entry.nest))),
          claims(entry.add_buffer("claims", word_type, is_settled)),
          begin(entry.add_index("begin")), number(element_of_thread(entry)),
          handed(entry.hand_over(entry.out, entry.place_of(entry.out, begin + number))),
          bin(entry.out.let("bin", bin_of(entry, layout, handed.at(Handed::index)))) {}

    [[nodiscard]] Value own() const { return ir::convert(number, word_type.scalar); }

    Value layout;
    Value claims;
    Value begin;
    Value number;
    std::map<Handed, Value> handed;
    Value bin;
};

void scatter_by_atomics(Entry& entry) {
    Writer& out = entry.out;
    const ir::Collective& scatter = entry.nest.collective();
    const std::string_view operation = plain_operation(entry.module[scatter.op]);
    const Value identity = identity_of(entry.module[scatter.op]);
    const int group = entry.job.sizes.tiling.group;
    const Value destination = entry.add_stream(destination_of(entry.nest));
    const Value layout = entry.add_layout(destination_of(entry.nest));
    const Value elements = entry.add_index("elements");
    const Value span = entry.add_index("span");
    const Value own_bins = entry.add_index("own_bins");

    const Value table = shared_array(out, "table", scatter.element, shared_bins);
    const Value self = local_thread(out);
    const Value bins = out.let("table_size", narrowed(own_bins));
    stride(out, "bin", self, bins, group,
           [&](Writer& body, const Value& bin) { body.assign(table[bin], identity); });
    barrier(out);
    const Value begin = out.let("begin", group_number(out, "part") * span);
    const Value end = out.let("end", minimum(begin + span, elements));
    stride(out, "i", begin + self, end, group, [&](Writer& body, const Value& i) {
        const auto handed = entry.hand_over(body, entry.place_of(body, i));
        const Value bin = body.let("bin", bin_of(entry, layout, handed.at(Handed::index)));
        const auto into = [&](const Value& array) {
            return [&, array](Writer& to) {
                atomic(to, operation, array[bin], handed.at(Handed::value));
            };
        };
        body.when(at_least(bin, 0), [&](Writer& then) {
            then.when(greater(bins, 0), into(table), into(destination));
        });
    });
    barrier(out);
    stride(out, "bin", self, bins, group, [&](Writer& body, const Value& bin) {
        body.when(arithmetic(Operator::not_equal, table[bin], identity),
                  [&](Writer& then) { atomic(then, operation, destination[bin], table[bin]); });
    });
}

void claim_bins(Entry& entry) {
    const Claim claim(entry, false);
    entry.out.when(at_least(claim.bin, 0), [&](Writer& then) {
        atomic(then, "max", claim.claims[claim.bin], claim.own());
    });
}

void store_claimed(Entry& entry) {
    const Value destination = entry.add_stream(destination_of(entry.nest));
    const Claim claim(entry, true);
    entry.out.when(
        both(at_least(claim.bin, 0), equal(claim.claims[claim.bin], claim.own())),
        [&](Writer& then) { then.assign(destination[claim.bin], claim.handed.at(Handed::value)); });
}

void write_pairs(Entry& entry) {
    Writer& out = entry.out;
    const ir::Collective& collective = entry.nest.collective();
    const bool scatters = collective.kind == ir::Collective::Kind::scatter;
    const Value layout = entry.add_layout(destination_of(entry.nest, scatters ? 0 : 1));
    const Value bins = entry.add_buffer("bins", word_type, false);
    const Value values =
        entry.add_buffer("values", scatters ? collective.element : ir::index_type, false);
    const Value i = element_of_thread(entry);
    const auto handed = entry.hand_over(out, entry.place_of(out, i));
    // A skipped element has bin -1, which as many of its bits as are sorted put after all others.
    out.assign(bins[i], bin_of(entry, layout, handed.at(Handed::index)));
    out.assign(values[i], scatters ? handed.at(Handed::value) : i);
}

void fold_pairs(Entry& entry, const ir::Collective& scatter) {
    Writer& out = entry.out;
    entry.function.comment = "A thread folds the runs of equal bins in its pairs. The first and "
                             "the last may go on elsewhere, and are left to the next round.";
    const Combine combine = combiner(entry.module, scatter.op);
    const Value destination = entry.add_buffer("destination", scatter.element, false);
    const Value bins = entry.add_buffer("bins", word_type, true);
    const Value values = entry.add_buffer("values", scatter.element, true);
    const Value next_bins = entry.add_buffer("next_bins", word_type, false);
    const Value next_values = entry.add_buffer("next_values", scatter.element, false);
    const Value pairs = entry.add_index("pairs");
    const Value thread = element_of_thread(entry);

    const Value begin = out.let("begin", thread * pairs_per_thread);
    const Value end = out.let("end", minimum(begin + pairs_per_thread, pairs));
    const Value is_alone = out.let("is_alone", at_most(pairs, pairs_per_thread));
    const Value is_first = out.declare("is_first", ir::negation(is_alone));
    const Value bin = out.declare("bin", bins[begin]);
    const Value total = out.declare("total", values[begin]);
    const auto apply = [&](Writer& to) {
        const Value skipped = ir::number(-1, word_type);
        to.when(arithmetic(Operator::not_equal, bin, skipped), [&](Writer& then) {
            then.assign(destination[bin], combine(destination[bin], total));
        });
    };
    const auto pass_on = [&](const Value& at) {
        return [&, at](Writer& to) {
            to.assign(next_bins[at], bin);
            to.assign(next_values[at], total);
        };
    };
    out.count("at", begin + 1, end, ir::Loop::Kind::test_first, [&](Writer& body, const Value& at) {
        // One run that fills the range is passed on as two, to leave no gap.
        const Value may_go_on = either(ir::negation(is_first), less(at + 1, end));
        body.when(both(equal(bins[at], bin), may_go_on), [&](Writer& then) {
            then.assign(total, combine(total, values[at]));
            then.add({ir::Continue{}});
        });
        body.when(is_first, pass_on(2 * thread), apply);
        body.assign(is_first, ir::zero(ir::bool_type));
        body.assign(bin, bins[at]);
        body.assign(total, values[at]);
    });
    out.when(is_alone, apply, pass_on(out.let("last", 2 * thread + choose(is_first, 0, 1))));
}

void serve_pairs(Entry& entry, const ir::Collective& gather_op) {
    Writer& out = entry.out;
    const Value destination = entry.add_buffer("destination", gather_op.element, false);
    const Value layout = entry.add_parameter(ir::variable("destination_layout", ir::layout_type()));
    const Value source = entry.add_buffer("source", gather_op.element, false);
    const Value bins = entry.add_buffer("bins", word_type, true);
    const Value ordinals = entry.add_buffer("ordinals", ir::index_type, true);
    const Value i = element_of_thread(entry);
    const Value elements = entry.function.parameters.back().variable;
    const Value bin = out.let("bin", bins[i]);
    const auto store = [&](Writer& to, const Value& at, const Value& value) {
        to.assign(destination[nth_offset(entry.module, layout, ordinals[at])], value);
    };
    if (gather_op.op.empty()) return store(out, i, source[bin]);

    entry.function.comment = "The first thread of a bin serves all its fetches, in turn.";
    out.when(both(greater(i, 0), equal(bins[i - 1], bin)),
             [](Writer& then) { then.add({ir::Return{}}); });
    const Value fetched = out.declare("fetched", source[bin]);
    ir::Block start;
    const Value at = Writer(start).declare("at", i);
    out.loop(std::move(start), both(less(at, elements), equal(bins[at], bin)), at, Operator::add, 1,
             [&](Writer& body) {
                 store(body, at, fetched);
                 body.assign(fetched, combiner(entry.module, gather_op.op)(fetched, fetched));
             });
    out.assign(source[bin], fetched);
}

Value bins_of(const Driver& driver, const char* query, int which = 0) {
    return request(query, ir::index_type, {driver.operand(destination_of(driver.nest, which))});
}

void through_atomics(Driver& driver) {
    Writer& out = driver.out;
    const Tiling& tiling = driver.job.sizes.tiling;
    const Value count = fact("elements");
    const Value bins = out.let("bins", bins_of(driver, "capacity"));
    const Value span =
        out.let("span", driver.divide_up(count, most_atomic_parts * tiling.tile()) * tiling.tile());
    driver.in_each_form(
        out, "", {"", scatter_by_atomics}, [&](Writer& to, const EntryPoint& entry_point) {
            driver.launch(
                to, entry_point, driver.divide_up(count, span), index(tiling.group),
                {{"span", span}, {"own_bins", choose(at_most(bins, shared_bins), bins, 0)}});
        });
}

void through_claims(Driver& driver) {
    const Value most = index(most_claimants);
    stride(driver.out, "begin", index(0), fact("elements"), most,
           [&](Writer& out, const Value& begin) {
               const Value count = out.let("count", minimum(fact("elements") - begin, most));
               const Given given{{"claims", allocate(out, "claims", word_type,
                                                     bins_of(driver, "capacity"), true)},
                                 {"begin", begin}};
               const auto launch = [&](Writer& to, const EntryPoint& entry_point) {
                   driver.launch_threads(to, entry_point, count, given);
               };
               driver.in_each_form(out, "_claims", {"", claim_bins, {}, true}, launch);
               driver.in_each_form(out, "_store", {"", store_claimed}, launch);
           });
}

/// Each element's bin and value, in the order of the bins, and with those that are skipped last.
Values sorted_pairs(Driver& driver, const ir::Type& value, int indexed) {
    Writer& out = driver.out;
    const Value count = fact("elements");
    const Value digits = out.declare("digits", index(0));
    ir::Block start;
    const Value rest = Writer(start).declare("rest", bins_of(driver, "narrow_capacity", indexed));
    out.loop(std::move(start), greater(rest, 0), rest, Operator::divide, 256,
             [&](Writer& body) { body.update(digits, Operator::add, 1); });
    const Value bins = allocate(out, "bins", word_type, count);
    const Value values = allocate(out, "values", value, count);
    driver.in_each_form(
        out, "_pairs", {"", write_pairs}, [&](Writer& to, const EntryPoint& entry_point) {
            driver.launch_threads(to, entry_point, count, {{"bins", bins}, {"values", values}});
        });
    radix_sort(driver, out, {bins, values}, count, digits);
    return {bins, values};
}

void through_sorting(Driver& driver) {
    const ir::Collective& scatter = driver.nest.collective();
    const Values pairs = sorted_pairs(driver, scatter.element, 0);
    const Value count = driver.out.declare("pairs", fact("elements"));
    ir::Block round;
    Writer out(round);
    const Value threads = out.let("threads", driver.divide_up(count, pairs_per_thread));
    const Value left =
        out.let("left", 2 * threads - choose(equal(count % pairs_per_thread, 1), 1, 0));
    const Values next{allocate(out, "next_bins", word_type, left),
                      allocate(out, "next_values", scatter.element, left)};
    driver.launch_threads(
        out, {driver.job.name + "_merge", [&](Entry& entry) { fold_pairs(entry, scatter); }},
        threads,
        {{"destination", driver.operand(destination_of(driver.nest))},
         {"bins", pairs[0]},
         {"values", pairs[1]},
         {"next_bins", next[0]},
         {"next_values", next[1]},
         {"pairs", count}});
    assign_each(out, pairs, next);
    out.assign(count, choose(greater(threads, 1), left, 0));
    driver.out.add({ir::Loop{{}, greater(count, 0), {}, std::move(round)}});
}

} // namespace

void scatter_on_gpu(Driver& driver) {
    const ir::Collective& scatter = driver.nest.collective();
    if (scatter.op.empty()) return through_claims(driver);
    const bool has_atomics = !plain_operation(driver.scheduling.kernels[scatter.op]).empty() &&
                             scatter.element.is_whole() && scatter.element.bits() == 32;
    has_atomics ? through_atomics(driver) : through_sorting(driver);
}

void gather_op_on_gpu(Driver& driver) {
    const ir::Collective& gather_op = driver.nest.collective();
    const Values pairs = sorted_pairs(driver, ir::index_type, 1);
    const int destination = destination_of(driver.nest);
    driver.launch_threads(
        driver.out,
        {driver.job.name + "_serve", [&](Entry& entry) { serve_pairs(entry, gather_op); }},
        fact("elements"),
        {{"destination", driver.operand(destination)},
         {"destination_layout", driver.layout(destination)},
         {"source", driver.operand(destination_of(driver.nest, 1))},
         {"bins", pairs[0]},
         {"ordinals", pairs[1]}});
}

} // namespace freshet::schedule
