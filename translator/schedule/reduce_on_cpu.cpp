// A task reduces one part of one result's elements. In a general entry that part has several rows,
// and where it can they all share one set of lanes, which is then filled and joined only once.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/runs.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

constexpr int narrowest_in_lanes = 8;

/// Whether each reduction has an identity, or else may meet an operand more than once.
bool can_fill_lanes(const Entry& entry) {
    return !entry.nest.has_keep() && std::ranges::all_of(entry.reductions, [&](const auto& each) {
        return !plain_operation(entry.module[each.combiner]).empty();
    });
}

class RowsReducer {
public:
    RowsReducer(const Entry& entry, const Runs& runs, const ReducedPart& part)
        : entry_(&entry), runs_(&runs), part_(&part) {}

    Values reduce(Writer& out) const {
        return runs_->may_be_long && can_fill_lanes(*entry_) ? in_shared_lanes(out)
                                                             : row_by_row(out);
    }

private:
    [[nodiscard]] Value position(const Value& i) const {
        return position_in_block(entry_->module, part_->segment, i, entry_->box());
    }

    void each_row(Writer& out, const Value& from, const RowWork& work) const {
        ir::Block start;
        const Value i = Writer(start).declare("i", from);
        ir::Block body;
        Writer row(body);
        const Value first = row.let("first", position(i));
        const Value& width = runs_->width;
        const Value stop =
            row.let("stop", first.axis(0) + minimum(width - i % width, part_->end - i));
        walk_row(*entry_, row, first, stop, work);
        row.update(i, Operator::add, stop - first.axis(0));
        out.add({ir::Loop{std::move(start), less(i, part_->end), {}, std::move(body)}});
    }

    Values row_by_row(Writer& out) const {
        const Accumulator total(*entry_, out);
        const auto interior = [&](Writer& writer, const Places& places, const Value& x,
                                  const Value& to) {
            total.add(writer, RunReducer(*entry_, *runs_, places, x, to).reduce(writer, "of_row"));
        };
        const auto element = [&](Writer& writer, const Entry::Place& place, const Value& /*x*/) {
            total.add(writer, entry_->compute(writer, place));
        };
        each_row(out, part_->begin, {interior, element});
        return total.results();
    }

    Values in_shared_lanes(Writer& out) const {
        const auto identities = identities_of(*entry_);
        const Values singles = entry_->declare_results(
            out, "singles",
            identities ? *identities
                       : entry_->compute(out, entry_->general(out, position(part_->begin))));
        Values fillings = singles;
        for (std::size_t at = 0; at < fillings.size(); ++at) {
            const ir::Expr identity = identity_of(entry_->module[entry_->reductions[at].combiner]);
            if (identity) fillings[at] = identity;
        }
        const Values sums = declare_lanes(*entry_, out, fillings);
        const auto interior = [&](Writer& writer, const Places& places, const Value& x,
                                  const Value& to) {
            const RunReducer run(*entry_, *runs_, places, x, to);
            const auto in_lanes = [&](Writer& then) { run.add_in_lanes(then, sums); };
            if (!entry_->expects(less(fact("box").field("size").axis(0), narrowest_in_lanes)))
                return in_lanes(writer);
            writer.when(at_least(runs_->width, narrowest_in_lanes), in_lanes,
                        [&](Writer& otherwise) { run.add_in_turn(otherwise, singles); });
        };
        const auto element = [&](Writer& writer, const Entry::Place& place, const Value& /*x*/) {
            assign_each(writer, singles,
                        combined(*entry_, singles, entry_->compute(writer, place)));
        };
        each_row(out, identities ? part_->begin : part_->begin + 1, {interior, element});
        return entry_->declare_results(
            out, "result", combined(*entry_, singles, joined_lanes(*entry_, out, sums)));
    }

    const Entry* entry_;
    const Runs* runs_;
    const ReducedPart* part_;
};

} // namespace

Values reduce_rows(Entry& entry, Writer& out, const ReducedPart& part) {
    const Runs runs(entry, part.cut.field("length"));
    Values results = RowsReducer(entry, runs, part).reduce(out);
    if (runs.streaming) runs.streaming->finish();
    return results;
}

ReducedPart part_of_task(Writer& out, const Value& task, const Value& cut, const Value& segment) {
    const Value begin = out.let("begin", task % cut.field("cuts") * cut.field("span"));
    const Value end = out.let("end", minimum(begin + cut.field("span"), cut.field("length")));
    return {cut, segment, begin, end};
}

void reduce_part(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value task = entry.task();
    Values results;
    if (entry.is_general) {
        const Value segment = out.let("segment", task / cut.field("cuts"));
        results = reduce_rows(entry, out, part_of_task(out, task, cut, segment));
    } else {
        const Runs runs(entry, cut.field("length"));
        const Value i = out.declare("i", part_begin(entry.module, task, cut));
        const Value end = out.let("end", part_end(entry.module, task, cut));
        results = RunReducer(entry, runs, Entry::dense, i, end).reduce(out, "result");
        if (runs.streaming) runs.streaming->finish();
    }
    entry.deliver(out, results, partials, task, equal(cut.field("cuts"), 1));
}

void reduce_on_cpu(Driver& driver) {
    const auto launch = [&](Writer& out, EntryPoint entry_point) {
        Value cut = cut_for_cpu(driver.module, driver.job, fact("length"));
        if (entry_point.form == Entry::Form::general && gains_from_rows_together(driver)) {
            entry_point.algorithm = reduce_rows_together;
            cut = in_groups_of(driver.module, cut, rows_together);
        }
        reduce_by(driver, out, entry_point, cut);
    };
    std::vector<Variant> variants = driver.forms("", {"", reduce_part}, launch);
    variants.insert(variants.end() - 1, reduce_columns(driver));
    if (auto blocks = reduce_small_blocks(driver))
        variants.insert(variants.begin(), *std::move(blocks));
    driver.choose(driver.out, variants);
}

} // namespace freshet::schedule
