// The stream is cut into tiles with no regard for its rows, so rows of any length fill the device.
// The total of a range stands for just those elements that are in the row of its last. Positions
// alone tell whether two totals are to be joined, so no flags travel with them.
#include "schedule/algorithms.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

struct ScanWork {
    ir::Type type;
    Tiling tiling;
    Combine combine;
    ir::Expr first; ///< null if it is inclusive
    std::function<Value(Writer&, const Value& i)> operand;
    std::function<void(Writer&, const Value& i, const Value& scanned)> consume;
    bool first_is_identity = false;
};

class GpuScan {
public:
    GpuScan(Entry& entry, const ScanWork& work, ScanStage stage)
        : entry_(&entry), work_(&work), size_(work.tiling.tile()), items_(work.tiling.items),
          scratch_(stage == ScanStage::single_pass
                       ? entry.add_buffer("board", {ir::Scalar::u64}, false)
                       : entry.add_buffer("totals", work.type, stage != ScanStage::totals)),
          elements_(entry.add_index("elements")), length_(entry.add_index("length")),
          self_(local_thread(entry.out)), own_(entry.out.let("own", self_ * items_)),
          tile_(shared_array(entry.out, "tile", work.type, size_)),
          threads_(entry, work.type, work.tiling.group, self_) {}

    /// Of a part, which is a whole number of tiles.
    void write_totals() const {
        Writer& out = entry_->out;
        const Value span = entry_->add_index("span");
        const Value part = group_number(out, "part");
        const Value end = out.let("end", (part + 1) * span);
        const Value begin = out.let(
            "begin", ir::intrinsic("max", {end - span, row_start(end - 1) / size_ * size_}));
        const Value total = out.declare("total", ir::zero(work_->type));
        stride(out, "start", begin, end, size_, [&](Writer& body, const Value& start) {
            const Folded folded = fold(body, start);
            body.assign(total, joined_if(both(greater(start, begin), spans_tile(folded)), total,
                                         folded.through));
        });
        out.when(is_last(), [&](Writer& then) { then.assign(scratch_[part], total); });
    }

    void write_after_totals() const {
        Writer& out = entry_->out;
        const Value span = entry_->add_index("span");
        const Value carry = shared_array(out, "carry", work_->type, 1)[0];
        const Value results = threads_.uses_warps() ? shared_array(out, "of_threads", work_->type,
                                                                   work_->tiling.group)
                                                    : threads_.results();
        const Value part = group_number(out, "part");
        const Value begin = out.let("begin", part * span);
        const Value oldest = out.let("oldest", row_start(begin) / span);
        out.when(both(equal(self_, 0), less(oldest, part)), [&](Writer& then) {
            const Value total = then.declare("total", scratch_[oldest]);
            then.count("earlier", oldest + 1, part, Kind::test_first,
                       [&](Writer& body, const Value& earlier) {
                           body.assign(total, work_->combine(total, scratch_[earlier]));
                       });
            then.assign(carry, total);
        });
        const Value end = out.let("end", minimum(begin + span, elements_));
        stride(out, "start", begin, end, size_, [&](Writer& body, const Value& start) {
            const Folded folded = fold(body, start);
            if (threads_.uses_warps()) body.assign(results[self_], folded.through);
            store(body, folded, results, carry);
            body.when(is_last(), [&](Writer& then) {
                then.assign(carry, joined_if(spans_tile(folded), carry, folded.through));
            });
        });
    }

    void write_single_pass() const {
        Writer& out = entry_->out;
        const Value results = shared_array(out, "of_threads", work_->type, work_->tiling.group);
        const Value carry = shared_array(out, "carry", work_->type, 1)[0];
        const Value ticket = shared_array(out, "ticket", ir::index_type, 1)[0];
        out.comment(
            "Tiles go to blocks in the order that those start, so none waits for a later one.");
        out.when(equal(self_, 0), [&](Writer& then) {
            const ir::Type& word = scratch_->type;
            then.assign(ticket, ir::make(ir::Intrinsic{"atomic_add"}, word,
                                         {scratch_[0], ir::number(1, word)}));
        });
        barrier(out);
        const Folded folded = fold(out, out.let("start", ticket * size_));
        out.assign(results[self_], folded.through);
        out.when(at_least(self_, work_->tiling.group - warp),
                 [&](Writer& then) { look_back(then, folded, ticket, carry); });
        store(out, folded, results, carry);
    }

private:
    /// A tile, and what this thread knows of its own items there.
    struct Folded {
        Value start;
        Value filled;
        Value owned;
        Value column;    ///< of the first, but no more than a tile
        Value first_row; ///< the item that starts one, if any does
        Value reach;     ///< the column of the last
        Value through;   ///< the total from the start of the tile
    };

    [[nodiscard]] Value row_start(const Value& i) const { return i / length_ * length_; }
    [[nodiscard]] Value is_last() const { return equal(self_, work_->tiling.group - 1); }
    /// For the last thread: whether the whole tile continues a row.
    [[nodiscard]] Value spans_tile(const Folded& folded) const {
        return at_least(folded.reach, size_);
    }
    [[nodiscard]] Value joined_if(const Value& test, const Value& earlier,
                                  const Value& later) const {
        return ir::select(test, work_->combine(earlier, later), later);
    }

    void each_element(Writer& out, const Value& filled, const CountedWork& work) const {
        each_stripe(out, work_->tiling, self_, [&](Writer& body, const Value& at, const Value&) {
            body.when(less(at, filled), [&](Writer& then) { work(then, at); });
        });
    }

    void each_item(Writer& out, const Value& owned, const Value& next_row,
                   const std::function<void(Writer&, const Value&, const Value&)>& work) const {
        out.count("item", 0, owned, Kind::test_first, [&](Writer& body, const Value& item) {
            const Value starts_row = body.let("starts_row", equal(item, next_row));
            body.when(starts_row, [&](Writer& then) {
                then.update(next_row, Operator::add, narrowed(minimum(length_, items_)));
            });
            work(body, item, starts_row);
        });
    }

    Folded fold(Writer& out, const Value& start) const {
        const Value filled = out.let("filled", narrowed(minimum(elements_ - start, size_)));
        each_element(out, filled, [&](Writer& body, const Value& at) {
            body.assign(tile_[at], work_->operand(body, start + at));
        });
        barrier(out);
        out.blank_line();
        out.comment("Each thread totals consecutive items, and the group scans those totals.");
        const Value owned = out.let("owned", minimum(filled - own_, items_));
        const Value x = out.let("x", choose(greater(owned, 0), (start + own_) % length_, 0));
        const Value column = out.let("column", narrowed(minimum(x, size_)));
        const Value first_row =
            out.let("first_row", choose(equal(x, 0), 0, narrowed(minimum(length_ - x, items_))));
        const Value reach = out.declare("reach", column - 1);
        const Value through = out.declare("through", ir::zero(work_->type));
        each_item(out, owned, out.declare("next_row", first_row),
                  [&](Writer& body, const Value& item, const Value& starts_row) {
                      const Value operand = tile_[own_ + item];
                      body.assign(reach, choose(starts_row, 0, reach + 1));
                      body.assign(through, ir::select(either(starts_row, equal(item, 0)), operand,
                                                      work_->combine(through, operand)));
                  });
        threads_.run(out, through, work_->combine,
                     [&](const Value& distance) { return at_least(reach, distance * items_); });
        return {start, filled, owned, column, first_row, reach, through};
    }

    void store(Writer& out, const Folded& folded, const Value& results, const Value& carry) const {
        barrier(out);
        out.blank_line();
        const Value running = out.declare("running", ir::zero(work_->type));
        out.when(greater(folded.column, 0), [&](Writer& then) {
            const Value before =
                then.let("before", ir::select(equal(self_, 0), carry, results[self_ - 1]));
            then.assign(running, joined_if(both(greater(self_, 0), greater(folded.column, own_)),
                                           carry, before));
            if (work_->first && !work_->first_is_identity)
                then.assign(running, work_->combine(work_->first, running));
        });
        each_item(out, folded.owned, out.declare("row", folded.first_row),
                  [&](Writer& body, const Value& item, const Value& starts_row) {
                      const Value place = tile_[own_ + item];
                      const Value operand = body.let("operand", place);
                      const Value next = work_->combine(running, operand);
                      body.assign(running, work_->first
                                               ? ir::select(starts_row, work_->first, running)
                                               : ir::select(starts_row, operand, next));
                      body.assign(place, running);
                      if (work_->first) body.assign(running, next);
                  });
        barrier(out);
        each_element(out, folded.filled, [&](Writer& body, const Value& at) {
            work_->consume(body, folded.start + at, tile_[at]);
        });
    }

    /// The board holds a tree with 32 children to a node, level by level. A tile joins the earlier
    /// siblings of each of its ancestors, so the grouping never depends on timing.
    void look_back(Writer& out, const Folded& folded, const Value& ticket,
                   const Value& carry) const {
        out.comment(
            "Tiles post their totals, and the last of every 32 nodes posts theirs a level up.");
        const Value node = out.declare("node", ticket);
        const Value oldest = out.declare("oldest", row_start(folded.start) / size_);
        const Value level = out.declare("level", ir::number(1, ir::index_type));
        const Value nodes = out.declare("nodes", elements_ / size_ + 1);
        const Value posts = out.declare("posts", ir::number(1, ir::bool_type));
        const Value has_before = out.declare("has_before", ir::zero(ir::bool_type));
        const Value before = out.declare("before", ir::zero(work_->type));
        ir::Block steps;
        Writer body(steps);
        body.when(both(posts, is_last()), [&](Writer& then) {
            const Value total =
                joined_if(both(has_before, spans_tile(folded)), before, folded.through);
            then.evaluate(ir::make(ir::Intrinsic{"publish"}, {}, {scratch_, level + node, total}));
        });
        body.assign(posts, both(posts, equal(node % warp, warp - 1)));
        const Value siblings = body.let("siblings", narrowed(minimum(node - oldest, node % warp)));
        const Value back = body.let("back", Value(work_->tiling.group) - self_);
        const Value sibling = body.declare("sibling", ir::zero(work_->type));
        body.when(at_most(back, siblings), [&](Writer& then) {
            then.assign(sibling, ir::make(ir::Intrinsic{"awaited"}, work_->type,
                                          {scratch_, level + node - back, sibling}));
        });
        scan_warp(body, sibling, work_->combine,
                  [&](const Value& gap) { return at_most(back + gap, siblings); });
        body.when(both(is_last(), greater(siblings, 0)), [&](Writer& then) {
            then.assign(before, ir::select(has_before, work_->combine(sibling, before), sibling));
            then.assign(has_before, ir::number(1, ir::bool_type));
        });
        body.update(level, Operator::add, nodes);
        body.assign(nodes, nodes / warp + 1);
        body.update(node, Operator::divide, warp);
        body.update(oldest, Operator::divide, warp);
        out.add({ir::Loop{{}, either(posts, less(oldest, node)), {}, std::move(steps)}});
        out.when(is_last(), [&](Writer& then) { then.assign(carry, before); });
    }

    Entry* entry_;
    const ScanWork* work_;
    int size_;
    int items_;
    Value scratch_;
    Value elements_;
    Value length_;
    Value self_;
    Value own_;
    Value tile_;
    GroupScan threads_;
};

void write_scan(Entry& entry, const ScanWork& work, ScanStage stage) {
    const GpuScan scan(entry, work, stage);
    switch (stage) {
    case ScanStage::totals: return scan.write_totals();
    case ScanStage::after_totals: return scan.write_after_totals();
    case ScanStage::single_pass: return scan.write_single_pass();
    }
}

} // namespace

void scan_on_gpu(Entry& entry, ScanStage stage) {
    const ir::Collective& scan = entry.launch.collective.value();
    const int first = entry.launch.first;
    write_scan(entry,
               {scan.element, entry.entries.stages.tiling, combiner(entry.module, scan.op),
                first == graph::none ? nullptr : ir::Expr(entry.stream(first)),
                [&](Writer& out, const Value& i) {
                    return entry.hand_over(out, entry.place_of(out, i)).at(ir::Handed::value);
                },
                [&](Writer& out, const Value& i, const Value& scanned) {
                    entry.consume(out, entry.place_of(out, i), scanned);
                }},
               stage);
}

void offsets_on_gpu(Entry& entry, ScanStage stage, const Tiling& tiling) {
    const Value counts = entry.add_buffer("counts", ir::index_type, true);
    const Value offsets =
        stage == ScanStage::totals ? counts : entry.add_buffer("offsets", ir::index_type, false);
    write_scan(
        entry,
        {ir::index_type, tiling, [](const Value& a, const Value& b) { return a + b; },
         ir::zero(ir::index_type), [&](Writer& /*out*/, const Value& i) { return counts[i]; },
         [&](Writer& out, const Value& i, const Value& sum) { out.assign(offsets[i], sum); }, true},
        stage);
}

} // namespace freshet::schedule
