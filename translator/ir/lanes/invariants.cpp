#include "ir/lanes/invariants.h"

#include "ir/build.h"
#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "ir/passes.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir::lanes {
namespace {

constexpr int most_kept_bytes = 256;
constexpr int most_kept_arrays = 4;

class Hoister {
public:
    Hoister(const Function& function, const Module& module, const VarMap<Changes>& given)
        : module_(&module), variation_(function, module, across, given) {}

    void hoist(Block& block) {
        Block result;
        for (Statement& statement : block) {
            if (auto* loop = statement.as<Loop>(); loop && !is_short(*loop, *module_)) {
                Block own{std::move(statement)};
                hoist_from(own, result);
                statement = std::move(own[0]);
            }
            for (Block* inner : blocks_of(statement)) hoist(*inner);
            result.push_back(std::move(statement));
        }
        block = std::move(result);
    }

private:
    [[nodiscard]] bool is_fixed(const Expr& e, const Var& but = nullptr) const {
        return lanes::is_fixed(e, changing_, *module_, but);
    }

    [[nodiscard]] bool is_gathered(const Address& address) const {
        const Change x = variation_.changes_of(address.subscripts[0])[0];
        return std::abs(x.steps[0]) > 2 ||
               std::ranges::any_of(std::span(address.subscripts).subspan(1),
                                   [&](const Expr& each) { return variation_.of(each) != 0; });
    }

    void hoist_from(Block& loop, Block& before) {
        changing_ = variables_changing(loop, *module_);
        Writer out(before);
        rewrite(loop, [&](const Expr& e) -> Expr {
            if (!clamped_address(e) || variation_.of(e) == 0 || !is_fixed(e)) return e;
            return out.let(root_of(e)->name + "_value", e);
        });
        for_each_block(loop[0].as<Loop>()->body, [&](Block& block) {
            for (Statement& each : block) {
                if (auto* inner = each.as<Loop>()) keep_first_turns(*inner, out);
            }
        });
    }

    /// For `for (int i = 0; i < end; ++i)`.
    void keep_first_turns(Loop& loop, Writer& out) {
        const std::optional<RisingLoop> range = rising(loop, *module_);
        if (!range || range->counter->type != int_type || whole_value(range->first) != 0 ||
            range->step != 1 || !loop.test->is(Operator::less))
            return;
        const Var& counter = range->counter;
        const Expr& end = range->end;
        if (!is_fixed(end) || variation_.of(end) != 0 || variation_.of(counter) != 0) return;
        rewrite(loop.body, [&](const Expr& e) -> Expr {
            const auto address = clamped_address(e);
            if (!address || e->type.record || !is_fixed(e, counter) || !is_gathered(*address) ||
                ++kept_arrays_ > most_kept_arrays)
                return e;
            const auto turns = whole_value(end);
            const int most = std::min(most_kept_bytes / e->type.bytes(), 64);
            const int length =
                static_cast<int>(std::clamp<std::int64_t>(turns.value_or(most), 1, most));
            const Value kept = out.declare(array(root_of(e)->name + "_kept", e->type, length));
            out.count(counter->name, 0, turns ? length : minimum(end, length),
                      Loop::Kind::test_first, [&](Writer& body, const Value& own) {
                          body.assign(kept[own], rewrite(e, [&](const Expr& part) -> Expr {
                                          return part->variable() == counter ? own : Value(part);
                                      }));
                      });
            return turns == length ? kept[counter]
                                   : Value(select(less(counter, length), kept[counter], e));
        });
    }

    const Module* module_;
    Variation variation_; ///< asked only about expressions, since statements move
    VarSet changing_;
    int kept_arrays_ = 0;
};

} // namespace

std::optional<Address> clamped_address(const Expr& e) {
    const Var stream = e->as<Subscript>() ? e->operands[0]->variable() : nullptr;
    if (!stream || stream->kind != Variable::Kind::buffer || !stream->is_read_only) return {};
    auto address = address_in(e->operands[1]);
    return address && address->is_clamped && !address->is_x_inside ? address : std::nullopt;
}

bool is_fixed(const Expr& root, const VarSet& changing, const Module& module, const Var& but) {
    return !holds_any(root, [&](const Expr& e) {
        const auto* called = e->as<Call>();
        return (called && module[called->function].kind != Function::Kind::helper) ||
               (e->as<Subscript>() && !clamped_address(e)) ||
               (e->variable() != but && changing.contains(e->variable()));
    });
}

void load_invariants_once(Function& function, const Module& module, const VarMap<Changes>& given) {
    // A rank has only the elements that are really read.
    if (!module.is_for_mpi) Hoister(function, module, given).hoist(function.body);
}

} // namespace freshet::ir::lanes
