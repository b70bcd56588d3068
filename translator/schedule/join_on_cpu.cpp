// The later passes of a CPU's reduction, which join partial results pairwise where they lie.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

Values join_in_place(ir::Module& module, Writer& out, const Values& values, const Value& task,
                     const Value& cut, const Join& join) {
    const Value begin = out.let("begin", part_begin(module, task, cut));
    const Value end = out.let("end", part_end(module, task, cut));
    // The last few are joined in turn, which stores nothing.
    constexpr int few = 16;
    const Value gap = out.declare("gap", index(1));
    out.loop({}, less(begin + few * gap, end), gap, Operator::multiply, 2, [&](Writer& level) {
        ir::Block from_begin;
        const Value i = Writer(from_begin).declare("i", begin);
        level.loop(std::move(from_begin), less(i + gap, end), i, Operator::add, 2 * gap,
                   [&](Writer& body) {
                       const Values own = subscripts(values, i);
                       assign_each(body, own, join(own, subscripts(values, i + gap)));
                   });
    });
    Values joined;
    for (const Value& each : values) joined.push_back(out.declare("joined", each[begin]));
    ir::Block from_second;
    const Value i = Writer(from_second).declare("i", begin + gap);
    out.loop(std::move(from_second), less(i, end), i, Operator::add, gap,
             [&](Writer& body) { assign_each(body, joined, join(joined, subscripts(values, i))); });
    return joined;
}

void each_part(Writer& out, const Value& task, const Value& cut,
               const std::function<void(Writer&, const Value&)>& work) {
    const Value first = out.let("first", task * cut.field("group"));
    const Value last = out.let("last", minimum(first + cut.field("group"), cut.field("parts")));
    out.count("part", first, last, Kind::test_first, work);
}

Value join_parts(ir::Module& module, const std::string& op, const Value& values,
                 const Value& partials, const Value& task, const Value& cut) {
    const auto body = [&](Writer& out, const Values& p) {
        each_part(out, p[2], p[3], [&](Writer& each, const Value& part) {
            const Values joined =
                join_in_place(module, each, {p[0]}, part, p[3], join_of(module, op));
            each.assign(p[1][part], joined[0]);
        });
    };
    return call_generic(
        module, "join_parts", op, {"values", "partials", "task", "cut"},
        {values, partials, task, cut}, body,
        "Joins each part's values pairwise where they lie, and the last few in turn.");
}

} // namespace

void join_partials_on_cpu(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value task = entry.task();
    const Values& values = entry.earlier_partials();
    if (has_plain_combiners(entry) && entry.nest.epilogue().empty()) {
        for (std::size_t at = 0; at < values.size(); ++at) {
            out.evaluate(join_parts(entry.module, entry.reductions[at].combiner, values[at],
                                    partials[at], task, cut));
        }
        return;
    }
    each_part(out, task, cut, [&](Writer& body, const Value& part) {
        const Values results = join_in_place(entry.module, body, values, part, cut, join_of(entry));
        entry.deliver(body, results, partials, part, equal(cut.field("cuts"), 1));
    });
}

void list_join_on_cpu(Library& library) {
    const ir::Var any = ir::buffer("any", library.element, false);
    join_parts(library.module, library.op, any, any, Library::any(), Library::any(cut_type()));
}

} // namespace freshet::schedule
