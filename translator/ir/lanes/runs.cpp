#include "ir/lanes/runs.h"

#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/lanes/facts.h"
#include "ir/lanes/invariants.h"
#include "ir/lanes/turns.h"
#include "ir/polynomial.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir::lanes {
namespace {

constexpr int fewest_turns_for_run = 4;
constexpr std::size_t most_runs = 4;
/// Runs are loaded in pieces of this many bytes, so an array has room for a whole last piece.
constexpr int piece_bytes = 16;
constexpr int most_nodes_written_out = 100;

class RunLoader {
public:
    RunLoader(const Statement& statement, RisingLoop range, const Module& module,
              const Variation& variation)
        : range_(std::move(range)), module_(&module), variation_(&variation),
          changing_(variables_changing({statement}, module)) {}

    /// Puts what must come before the loop in `before`.
    void rewrite_loop(Loop& loop, Block& before) {
        for (const Statement& each : loop.body) find_runs(each);
        const auto known = counted(loop, *module_);
        if (loads_.empty() || (known && known->turns < fewest_turns_for_run)) return;
        int most = piece_bytes;
        for (const Expr& each : loads_) most = std::max(most, cache_line / each->type.bytes());
        if (known && known->turns <= most) {
            const int turns = static_cast<int>(known->turns);
            const Value counter = range_.counter;
            return load_into(before, range_.first, turns, turns, loop.body,
                             known->first == 0 ? counter : counter - range_.first);
        }
        cut_into_runs(loop, most);
    }

private:
    [[nodiscard]] Expr written_out(const Expr& root) const {
        return rewrite(root, [&](const Expr& e) {
            return values_.contains(e->variable()) ? values_.at(e->variable()) : e;
        });
    }

    void find_runs(const Statement& statement) {
        for (const Expr& root :
             statement.as<Loop>() ? std::vector<Expr>{} : expressions_of(statement))
            find_runs(root);
        const auto* declare = statement.as<Declare>();
        if (!declare || !declare->is_const || !declare->variable->dimensions.empty()) return;
        const Expr value = written_out(declare->values[0]);
        if (count_nodes(value) <= most_nodes_written_out) values_.emplace(declare->variable, value);
    }

    /// Only those that every turn reads.
    void find_runs(const Expr& e) {
        if (loads_.size() < most_runs && is_run(e) &&
            std::ranges::none_of(loads_, [&](const Expr& each) { return same(each, e); }))
            return loads_.push_back(e);
        if (e->chooses()) return find_runs(e->operands[0]);
        for (const Expr& each : e->operands) find_runs(each);
    }

    [[nodiscard]] bool is_run(const Expr& e) const {
        if (!clamped_address(e) || root_of(e)->is_tile || e->type.is_vector() ||
            (!e->type.is_whole() && !e->type.is_real()))
            return false;
        const Expr load = written_out(e);
        if (!is_fixed(load, changing_, *module_, range_.counter)) return false;
        const std::vector<Expr> subscripts = clamped_address(load).value().subscripts;
        const Expr x = as_written(subscripts[0]);
        if (x->type != int_type && x->type != Type{Scalar::u32}) return false;
        const auto others = std::span(subscripts).subspan(1);
        const auto is_still = [&](const Expr& each) {
            return each && is_fixed(each, {range_.counter}, *module_);
        };
        const Change change = variation_->changes_of(x)[0];
        const bool are_apart =
            (change.axes != 0 &&
             (change.is_loaded || std::abs(change.steps[0]) > longest_near_step)) ||
            std::ranges::any_of(others,
                                [&](const Expr& each) { return variation_->of(each) != 0; });
        return are_apart && std::ranges::all_of(others, is_still) &&
               is_still(difference(x, convert(use(range_.counter), x->type.scalar), {}));
    }

    /// Fills an array for each load in `out`, and makes `body` read it at `turn`.
    void load_into(Block& out, const Value& first, const Value& turns, int most, Block& body,
                   const Value& turn) const {
        Writer writer(out);
        std::vector<Value> runs;
        for (const Expr& load : loads_) {
            const int piece = piece_bytes / load->type.bytes();
            Variable wanted = *array(root_of(load)->name + "_run", load->type,
                                     (most + piece - 1) / piece * piece);
            wanted.is_run = true;
            runs.push_back(writer.declare(std::make_shared<Variable>(std::move(wanted))));
            writer.count("in_run", 0, turns, Loop::Kind::test_first,
                         [&](Writer& fill, const Value& at) {
                             fill.assign(runs.back()[at],
                                         rewrite(written_out(load), [&](const Expr& e) -> Expr {
                                             return e->variable() == range_.counter
                                                        ? convert(first + at, e->type.scalar)
                                                        : e;
                                         }));
                         });
        }
        // From the top, since one load may stand in another's subscript.
        const auto read = [&](const auto& self, const Expr& e) -> Expr {
            const auto load =
                std::ranges::find_if(loads_, [&](const Expr& each) { return same(each, e); });
            if (load != loads_.end()) return runs[load - loads_.begin()][turn];
            std::vector<Expr> operands = e->operands;
            for (Expr& each : operands) each = self(self, each);
            return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
        };
        for_each_block(body, [&](Block& block) {
            for (Statement& statement : block) {
                for (Expr* root : expressions_of(statement)) *root = read(read, *root);
            }
        });
    }

    /// The outer counter has 64 bits, so that it cannot wrap.
    void cut_into_runs(Loop& loop, int most) const {
        const Var& counter = range_.counter;
        const Value last = convert(range_.end, index_type.scalar);
        const Value end = range_.includes_end ? last + 1 : last;
        Loop outer;
        const Value first =
            Writer(outer.start)
                .declare(counter->name + "_first", convert(range_.first, index_type.scalar));
        outer.test = less(first, end);
        Writer(outer.step).update(first, Operator::add, most);
        const Value turns =
            Writer(outer.body).let("turns", convert(minimum(end - first, most), Scalar::i32));
        Block inner;
        Writer(inner).count(
            "in_run", 0, turns, Loop::Kind::test_first, [&](Writer& body, const Value& turn) {
                load_into(outer.body, first, turns, most, loop.body, turn);
                body.add({Declare{counter, {convert(first + turn, counter->type.scalar)}, true}});
                for (Statement& each : loop.body) body.add(std::move(each));
            });
        outer.body.push_back(std::move(inner[0]));
        loop = std::move(outer);
    }

    RisingLoop range_;
    const Module* module_;
    const Variation* variation_;
    VarSet changing_;
    VarMap<Expr> values_; ///< of the constants that a turn works out
    std::vector<Expr> loads_;
};

} // namespace

void load_runs_ahead(Function& function, const Module& module, const VarMap<Changes>& given) {
    // A rank has only the elements that are really read.
    if (module.is_for_mpi) return;
    const Variation variation(function, module, across, given);
    for_each_block(function.body, [&](Block& block) {
        Block result;
        for (Statement& statement : block) {
            const std::optional<RisingLoop> range = plain_range(statement, module);
            if (range && is_innermost(*statement.as<Loop>()) && variation.of(range->counter) == 0 &&
                variation.of(range->end) == 0)
                RunLoader(statement, *range, module, variation)
                    .rewrite_loop(*statement.as<Loop>(), result);
            result.push_back(std::move(statement));
        }
        block = std::move(result);
    });
}

bool fills_run(const Loop& loop) {
    const auto* assign = loop.body.size() == 1 ? loop.body[0].as<Assign>() : nullptr;
    return assign && root_of(assign->place)->is_run;
}

} // namespace freshet::ir::lanes
