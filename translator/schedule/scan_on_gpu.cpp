// The stream is cut into tiles with no regard for its rows, so rows of any length fill the device.
// The total of a range stands for just those elements that are in the row of its last. Positions
// alone tell whether two totals are to be joined, so no flags travel with them.
#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "schedule/tile_scan.h"

namespace freshet::schedule {
namespace {

using ir::Writer;
using Kind = ir::Loop::Kind;

// Each part joins the totals of all those before it.
constexpr int most_parts = 1024;

enum class ScanPass : std::uint8_t { totals, prefixes, single_pass };

struct ScanWork {
    ir::Type type;
    Tiling tiling;
    std::string op;
    ir::Expr first; ///< null if it is inclusive
    std::function<Value(Writer&, const Value& i)> operand;
    std::function<void(Writer&, const Value& i, const Value& scanned)> consume;
};

class GpuScan {
public:
    GpuScan(Entry& entry, const ScanWork& work, ScanPass entry_point)
        : entry_(&entry), work_(&work), stage_(entry_point), size_(work.tiling.tile()),
          scratch_(entry_point == ScanPass::single_pass
                       ? entry.add_buffer("board", {ir::Scalar::u64}, false)
                       : entry.add_buffer("totals", work.type, entry_point != ScanPass::totals)),
          elements_(entry.add_index("elements")), length_(entry.add_index("length")),
          self_(local_thread(entry.out)),
          scan_{&entry.module, work.op, shared_array(entry.out, "tile", work.type, size_),
                GroupScan::of(entry.out, entry.machine, work.type, work.tiling.group)} {}

    void write() const {
        if (stage_ == ScanPass::totals) return write_totals();
        Writer& out = entry_->out;
        const Value results = scan_.threads.by_warps ? shared_array(out, "of_threads", work_->type,
                                                                    work_->tiling.group)
                                                     : scan_.threads.shared;
        const Value carry = shared_array(out, "carry", work_->type, 1);
        stage_ == ScanPass::prefixes ? write_prefixes(results, carry)
                                     : write_single_pass(results, carry);
    }

private:
    struct Folded {
        Value start;
        Value filled;
        Value thread;
        Value through; ///< the total from the start of the tile
    };

    /// Of a part, which is a whole number of tiles.
    void write_totals() const {
        Writer& out = entry_->out;
        const Value span = entry_->add_index("span");
        const Value part = group_number(out, "part");
        const Value end = out.let("end", (part + 1) * span);
        const Value begin =
            out.let("begin", maximum(end - span, row_start(end - 1) / size_ * size_));
        const Value total = out.declare("total", ir::zero(work_->type));
        stride(out, "start", begin, end, size_, [&](Writer& body, const Value& start) {
            const Folded folded = fold(body, start);
            body.assign(total,
                        scan_.joined_if(both(greater(start, begin), spans_tile(folded.thread)),
                                        total, folded.through));
        });
        out.when(is_last(), [&](Writer& then) { then.assign(scratch_[part], total); });
    }

    void write_prefixes(const Value& results, const Value& carry) const {
        Writer& out = entry_->out;
        const Value span = entry_->add_index("span");
        const Value part = group_number(out, "part");
        const Value begin = out.let("begin", part * span);
        const Value oldest = out.let("oldest", row_start(begin) / span);
        out.when(both(equal(self_, 0), less(oldest, part)), [&](Writer& then) {
            const Value total = then.declare("total", scratch_[oldest]);
            then.count("earlier", oldest + 1, part, Kind::test_first,
                       [&](Writer& body, const Value& earlier) {
                           body.assign(total, scan_.combine(total, scratch_[earlier]));
                       });
            then.assign(carry[0], total);
        });
        const Value end = out.let("end", minimum(begin + span, elements_));
        stride(out, "start", begin, end, size_, [&](Writer& body, const Value& start) {
            const Folded folded = fold(body, start);
            if (scan_.threads.by_warps) body.assign(results[self_], folded.through);
            store(body, folded, results, carry);
            body.when(is_last(), [&](Writer& then) {
                then.assign(carry[0],
                            scan_.joined_if(spans_tile(folded.thread), carry[0], folded.through));
            });
        });
    }

    void write_single_pass(const Value& results, const Value& carry) const {
        Writer& out = entry_->out;
        const Value ticket = out.let("ticket", take_ticket(entry_->module, scratch_));
        const Folded folded = fold(out, out.let("start", ticket * size_));
        out.assign(results[self_], folded.through);
        out.evaluate(scan_.look_back(scratch_, carry, folded.through, folded.thread,
                                     {ticket, row_start(folded.start) / size_, elements_ / size_}));
        store(out, folded, results, carry);
    }

    [[nodiscard]] Value row_start(const Value& i) const { return i / length_ * length_; }
    [[nodiscard]] Value is_last() const { return equal(self_, work_->tiling.group - 1); }

    void each_element(Writer& out, const Value& filled, const CountedWork& work) const {
        each_stripe(out, work_->tiling, self_, [&](Writer& body, const Value& at, const Value&) {
            body.when(less(at, filled), [&](Writer& then) { work(then, at); });
        });
    }

    Folded fold(Writer& out, const Value& start) const {
        const Value filled = out.let("filled", narrowed(minimum(elements_ - start, size_)));
        each_element(out, filled, [&](Writer& body, const Value& at) {
            body.assign(scan_.tile[at], work_->operand(body, start + at));
        });
        const Value thread =
            out.let("thread", scan_thread(entry_->module, start, filled, length_, work_->tiling));
        return {start, filled, thread, out.let("through", scan_.fold(thread))};
    }

    void store(Writer& out, const Folded& folded, const Value& results, const Value& carry) const {
        out.evaluate(scan_.finish(results, carry, folded.thread, work_->first));
        each_element(out, folded.filled, [&](Writer& body, const Value& at) {
            work_->consume(body, folded.start + at, scan_.tile[at]);
        });
    }

    Entry* entry_;
    const ScanWork* work_;
    ScanPass stage_;
    int size_;
    Value scratch_;
    Value elements_;
    Value length_;
    Value self_;
    TileScan scan_;
};

struct ScanSizes {
    ir::Type type;
    Tiling tiling;
    Value elements;
    Value length;
};

/// Launches a stage, whose name lacks its stem, with these groups and arguments.
using StageLauncher = std::function<void(Writer&, const EntryPoint&, const Value& groups, Given)>;

void drive_scan(Driver& driver, const ScanSizes& sizes,
                const std::function<ScanWork(Entry&, ScanPass)>& work_for,
                const StageLauncher& start) {
    const std::set<Machine>& gpus = driver.scheduling.gpus;
    const bool may_wait = gpus.contains(Machine::gpu_warps) && sizes.tiling.group >= warp;
    const auto launch = [&](Writer& out, ScanPass entry_point, const char* suffix,
                            const Value& groups, Given given) {
        EntryPoint made{suffix, [=](Entry& entry) {
                            GpuScan(entry, work_for(entry, entry_point), entry_point).write();
                        }};
        made.is_survey = entry_point == ScanPass::totals;
        if (entry_point == ScanPass::single_pass) {
            made.machine = Machine::gpu_warps;
        } else if (may_wait && facts_of(driver.scheduling.machine).groups_may_wait) {
            made.machine = Machine::gpu_groups;
        }
        given.insert(given.end(), {{"elements", sizes.elements}, {"length", sizes.length}});
        start(out, made, groups, std::move(given));
    };

    const Value tiles =
        driver.out.let("tiles", driver.divide_up(sizes.elements, sizes.tiling.tile()));
    const auto in_one_pass = [&](Writer& out) {
        const Value board =
            allocate(out, "board", {ir::Scalar::u64}, board_words(tiles, sizes.type), true);
        launch(out, ScanPass::single_pass, "_one_pass", tiles, {{"board", board}});
    };
    const auto in_two_passes = [&](Writer& out) {
        const Value span =
            out.let("span", driver.divide_up(tiles, most_parts) * sizes.tiling.tile());
        const Value parts = out.let("parts", driver.divide_up(sizes.elements, span));
        const Given given{{"totals", allocate(out, "totals", sizes.type, parts)}, {"span", span}};
        out.when(greater(parts, 1), [&](Writer& then) {
            launch(then, ScanPass::totals, "_totals", parts - 1, given);
        });
        launch(out, ScanPass::prefixes, "_prefixes", parts, given);
    };
    if (!may_wait) return in_two_passes(driver.out);
    if (gpus.size() == 1) return in_one_pass(driver.out);
    driver.out.when(fact("groups_may_wait"), in_one_pass, in_two_passes);
}

} // namespace

void scan_on_gpu(Driver& driver) {
    const ir::Collective& scan = driver.nest.collective();
    const Tiling tiling = driver.job.sizes.tiling;
    const auto work_for = [&](Entry& entry, ScanPass /*entry_point*/) -> ScanWork {
        const std::optional<int> first = entry.nest.collect()->first;
        return {scan.element,
                tiling,
                scan.op,
                first ? ir::Expr(entry.stream(*first)) : nullptr,
                [&entry](Writer& out, const Value& i) {
                    return entry.hand_over(out, entry.place_of(out, i)).at(ir::Handed::value);
                },
                [&entry](Writer& out, const Value& i, const Value& scanned) {
                    entry.consume(out, entry.place_of(out, i), scanned);
                }};
    };
    drive_scan(
        driver, {scan.element, tiling, fact("elements"), fact("length")}, work_for,
        [&](Writer& out, const EntryPoint& entry_point, const Value& groups, const Given& given) {
            driver.in_each_form(out, entry_point.name, entry_point,
                                [&](Writer& to, const EntryPoint& form) {
                                    driver.launch(to, form, groups, index(tiling.group), given);
                                });
        });
}

void offsets_on_gpu(Driver& driver, const Value& counts, const Value& offsets, const Value& count) {
    const Tiling tiling = tiling_for(ir::index_type);
    const auto work_for = [&](Entry& entry, ScanPass entry_point) -> ScanWork {
        const Value from = entry.add_buffer("counts", ir::index_type, true);
        const Value to = entry_point == ScanPass::totals
                             ? from
                             : entry.add_buffer("offsets", ir::index_type, false);
        return {ir::index_type,
                tiling,
                sum_of_counts(entry.module),
                entry.out.let("first", index(0)),
                [=](Writer& /*out*/, const Value& i) { return from[i]; },
                [=](Writer& out, const Value& i, const Value& sum) { out.assign(to[i], sum); }};
    };
    drive_scan(driver, {ir::index_type, tiling, count, count}, work_for,
               [&](Writer& out, EntryPoint entry_point, const Value& groups, Given given) {
                   entry_point.name.insert(0, "scan_offsets");
                   given.insert(given.end(), {{"counts", counts}, {"offsets", offsets}});
                   driver.launch(out, entry_point, groups, index(tiling.group), std::move(given));
               });
}

} // namespace freshet::schedule
