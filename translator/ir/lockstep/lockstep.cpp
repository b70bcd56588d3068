// What is the same for all lanes runs once. The rest runs in phases, each a loop over the lanes.
// Where lanes part ways, a mask says which are active. The others still compute, since nothing in
// a kernel can fail, but they change no variable that outlives the masked region.
#include "ir/lockstep/lockstep.h"

#include "ir/fold.h"
#include "ir/intrinsics.h"
#include "ir/lockstep/counters.h"
#include "ir/lockstep/homes.h"
#include "ir/lockstep/loops.h"
#include "ir/lockstep/scalars.h"
#include "ir/lockstep/straighten.h"
#include "ir/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace freshet::ir {
namespace lockstep {
namespace {

bool is_break(const Statement& statement) { return statement.as<Break>() != nullptr; }

class LaneWriter {
public:
    LaneWriter(const Function& kernel, const Module& module, const LaneBlock& block)
        : kernel_(&kernel), module_(&module), all_(block.rows > 1 ? across | down : across),
          variation_(variation_in_lanes(kernel, module, all_)), homes_(block, use(rows_)),
          mentions_(mentions_in(kernel.body)) {}

    Function run() {
        Function made;
        for (Parameter parameter : kernel_->parameters) {
            if (parameter.role == Role::position) homes_.add_position(parameter.variable);
            if (parameter.role == Role::input || parameter.role == Role::output)
                parameter.variable = homes_.add_parameter(parameter, all_);
            made.parameters.push_back(parameter);
        }
        made.body = written(kernel_->body);
        remove_dead_locals(made, *module_);
        const VarMap<int> used = mentions_in(made.body);
        if (used.contains(first_lane_))
            made.parameters.push_back({.variable = first_lane_, .handed = Handed::first_lane});
        if (used.contains(rows_))
            made.parameters.push_back({.variable = rows_, .handed = Handed::rows});
        if (all_ != across && (!shares_loads_ || !used.contains(rows_))) throw Unsuitable{};
        return made;
    }

private:
    struct Mask {
        Value active;
        Expr lanes;
        const Block* region;
        bool is_loops;
    };
    /// A block that is being written, and the phase that is open at its end.
    struct Output {
        Block done = {};
        Block phase = {};
        Axes axes = 0;
        Block remarks = {}; ///< comments that wait for their statement
    };

    Block written(const Block& block, const std::function<void()>& more = {}) {
        Output outer = std::exchange(out_, {});
        add(block);
        if (more) more();
        close_phase();
        return std::exchange(out_, std::move(outer)).done;
    }

    void close_phase() {
        if (out_.phase.empty()) return;
        Writer out(out_.done);
        VarMap<int> own = mentions_in(out_.phase);
        for (const Statement& statement : out_.phase) {
            const auto* declare = statement.as<Declare>();
            if (declare && own[declare->variable] < mentions_[declare->variable])
                homes_.add_local(out, declare->variable, out_.axes);
        }
        homes_.sweep(out, out_.axes, std::exchange(out_.phase, {}), *module_);
    }

    void append(Block& to, Statement statement) {
        std::ranges::move(std::exchange(out_.remarks, {}), std::back_inserter(to));
        to.push_back(std::move(statement));
    }

    void add_once(Statement statement) {
        // A new value depends on nothing in the open phase, so it need not end that.
        if (!statement.as<Declare>() || !places_written(statement, *module_).empty()) close_phase();
        append(out_.done, std::move(statement));
    }

    void add_to_phase(Statement statement, Axes axes) {
        if (axes == 0) return add_once(std::move(statement));
        if (axes != out_.axes) close_phase();
        out_.axes = axes;
        append(out_.phase, std::move(statement));
    }

    void add(const Block& block) {
        for (const Statement& statement : block) {
            if (const auto* remark = statement.as<Comment>()) {
                if (!remark->ends_line && !remark->text.empty()) out_.remarks.push_back(statement);
            } else if (!is_opened(variation_, statement, *module_)) {
                add_whole(statement);
            } else if (const auto* scope = statement.as<Scope>()) {
                add(scope->body);
            } else if (const auto* branch = statement.as<If>()) {
                add_branch(*branch);
            } else {
                add_loop(statement);
            }
        }
    }

    /// Takes out of `e` the loads and calls that fewer lanes need than those along `axes`.
    Expr with_shared_work_done(const Expr& e, Axes axes, const VarSet& unstable) {
        bool is_costly = false;
        bool is_stable = dimensions_of(e).empty() && !e->as<List>() && !e->type.is_void();
        for_each_expression(e, [&](const Expr& part) {
            is_costly |= part->as<Call>() || part->as<Subscript>() || part->as<Intrinsic>();
            is_stable &= !unstable.contains(part->variable());
        });
        if (!is_costly) return e;
        const Axes own = variation_.of(e);
        if (is_stable && own != axes && (own & across) == 0 && may_run_anywhere(e)) {
            const Var shared = variable(name_for(e), e->type);
            mentions_[shared] = 1;
            add_to_phase(
                {Declare{shared, {own == 0 ? e : with_operands_done(e, own, unstable)}, true}},
                own);
            return use(shared);
        }
        return with_operands_done(e, axes, unstable);
    }

    Expr with_operands_done(const Expr& e, Axes axes, const VarSet& unstable) {
        std::vector<Expr> operands;
        for (const Expr& operand : e->operands)
            operands.push_back(with_shared_work_done(operand, axes, unstable));
        return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
    }

    /// Views and interiors read without a clamp, and trust what stands around them.
    [[nodiscard]] bool may_run_anywhere(const Expr& root) const {
        bool may = true;
        const auto check = [&](const Expr& e) {
            const Var stream = e->as<Subscript>() ? e->operands[0]->variable() : nullptr;
            if (stream && stream->kind == Variable::Kind::buffer) may &= is_clamped(e->operands[1]);
            if (!e->as<Call>()) return;
            for_each_statement((*module_)[e->as<Call>()->function].body,
                               [&](const Statement& each) {
                                   for (const Expr& inner : expressions_of(each))
                                       may = may && may_run_anywhere(inner);
                               });
        };
        for_each_expression(root, check);
        return may;
    }

    static std::string name_for(const Expr& e) {
        if (e->as<Subscript>() && root_of(e)) return root_of(e)->name + "_value";
        return e->type == index_type ? "offset" : "common";
    }

    /// Lanes that idle cost as much as the others unless they are really side by side.
    void note_cost(const Expr& root) {
        if (!masks_.empty() && !may_run_anywhere(root)) throw Unsuitable{};
        const bool is_in_divergent_loop = std::ranges::any_of(masks_, &Mask::is_loops);
        for_each_expression(root, [&](const Expr& e) {
            const Axes axes = e->operands.empty() ? 0 : variation_.of(e);
            if (e->as<Subscript>() && axes == across && loop_depth_ > 0) shares_loads_ = true;
            if (is_in_divergent_loop && axes != 0 && !suits_lanes(e)) throw Unsuitable{};
        });
    }

    [[nodiscard]] bool suits_lanes(const Expr& e) const {
        if (const auto* named = e->as<Intrinsic>())
            return suits_simd(*find_intrinsic(named->name), e->type);
        if (e->is(Operator::divide) || e->is(Operator::remainder))
            return e->type.is_real() || (e->type.bits() <= 32 && fold(e->operands[1]));
        if (!e->as<Call>()) return !e->as<Subscript>();
        bool suits = true;
        for_each_expression((*module_)[e->as<Call>()->function].body,
                            [&](const Expr& part) { suits = suits && suits_lanes(part); });
        return suits;
    }

    Expr for_lanes(const Expr& e) {
        note_cost(e);
        return with_shared_work_done(e, all_, {});
    }

    void add_whole(const Statement& original) {
        const bool leaves = breaks(original) && is_loop_masked_;
        const Axes axes = leaves ? all_ : variation_.of(original);
        Block own{original};
        for_each_statement(own, [&](const Statement& each) {
            for (const Expr& root : expressions_of(each)) note_cost(root);
        });
        // Compilers cannot tell that the masks around its assignment and its uses agree.
        auto* declare = own[0].as<Declare>();
        if (declare && declare->values.empty() && axes == 0)
            declare->values = {zero(declare->variable->type)};
        if (axes == 0) return add_once(own[0]);
        const VarSet changed = variables_written(own, *module_);
        VarSet unstable = changed;
        for_each_statement(own, [&](const Statement& each) {
            if (const auto* inner = each.as<Declare>()) unstable.insert(inner->variable);
        });
        for_each_block(own, [&](Block& block) {
            for (Statement& each : block) {
                for (Expr* root : expressions_of(each)) {
                    *root = with_shared_work_done(*root, axes, unstable);
                }
            }
        });
        if (leaves) replace_jumps(own, is_break, leaving(), truth(masks_.back().active));
        const auto escapes = [&](const Var& each) {
            return variation_.outlives(each, *masks_.back().region);
        };
        if (leaves || (!masks_.empty() && std::ranges::any_of(changed, escapes)))
            own = guarded(std::move(own));
        for (Statement& each : own) add_to_phase(std::move(each), axes);
    }

    /// Switches this lane off, out to the innermost loop.
    [[nodiscard]] Block leaving() const {
        Block block;
        for (const Mask& mask : std::views::reverse(masks_)) {
            Writer(block).assign(mask.active, 0);
            if (mask.is_loops) break;
        }
        return block;
    }

    Block guarded(Block statements) {
        const Value& active = masks_.back().active;
        Block block;
        auto* assign = statements[0].as<Assign>();
        const auto* branch = statements[0].as<If>();
        if (statements[0].as<Declare>()) throw Unsuitable{}; // its call writes arguments too
        if (assign && assign->place->type == int_type && assign->value->is(Operator::add) &&
            same(assign->value->operands[0], assign->place) &&
            whole_value(assign->value->operands[1]) == 1) {
            Writer(block).update(assign->place, Operator::add, active);
        } else if (branch && branch->otherwise.empty() && statements.size() == 1) {
            block.push_back({If{both(truth(active), branch->test), branch->then, {}}});
        } else {
            block.push_back({If{truth(active), std::move(statements), {}}});
        }
        return block;
    }

    /// Of the lanes that are active now, those that pass the test, if there is one.
    Mask add_mask(const std::string& name, const Expr& test, const Block& region, bool is_loops) {
        if (all_ != across) throw Unsuitable{};
        const Var active = variable(name, int_type);
        const Value outer = masks_.empty()
                                ? Value(convert(at_least(homes_.lane(), first_lane_), Scalar::i32))
                                : masks_.back().active;
        Writer out(out_.done);
        const Expr lanes = homes_.add_local(out, active, all_);
        add_to_phase({Declare{active, {test ? choose(test, outer, 0) : outer}}}, all_);
        return {active, lanes, &region, is_loops};
    }

    static Expr any_of(const Mask& mask) {
        return make(Intrinsic{"any_lane"}, bool_type, {mask.lanes});
    }

    void add_branch(const If& branch) {
        if (variation_.of(branch.test) == 0) {
            note_cost(branch.test);
            close_phase();
            return add_once({If{branch.test, written(branch.then), written(branch.otherwise)}});
        }
        std::vector<Mask> ways{add_mask("takes", for_lanes(branch.test), branch.then, false)};
        if (!branch.otherwise.empty())
            ways.push_back(add_mask("passes", equal(ways[0].active, 0), branch.otherwise, false));
        for (const Mask& way : ways) {
            close_phase();
            masks_.push_back(way);
            add_once({If{any_of(way), written(*way.region), {}}});
            masks_.pop_back();
        }
    }

    [[nodiscard]] bool is_uniform(const Block& header) const {
        return std::ranges::all_of(header,
                                   [&](const Statement& each) { return variation_.of(each) == 0; });
    }

    /// Those that all lanes share stay in the loop's header.
    void sort_conditions(const Expr& test, Expr& shared, Expr& masked) const {
        if (test->is(Operator::logical_and) && may_run_anywhere(test)) {
            for (const Expr& operand : test->operands) sort_conditions(operand, shared, masked);
            return;
        }
        Expr& all = variation_.of(test) == 0 ? shared : masked;
        all = all ? binary(Operator::logical_and, all, test) : test;
    }

    void add_loop(const Statement& statement) {
        const Loop& loop = *statement.as<Loop>();
        const bool diverges = variation_.diverges(statement);
        Loop made{};
        Expr masked_test;
        if (loop.test) sort_conditions(loop.test, made.test, masked_test);
        if (made.test && loop.kind == Loop::Kind::test_last) made.kind = loop.kind;
        is_uniform(loop.start) ? void(made.start = loop.start) : add(loop.start);
        if (is_uniform(loop.step)) made.step = loop.step;
        // Were no lane active, a loop that all take together might never end.
        const Expr is_wanted = diverges || masks_.empty() ? nullptr : any_of(masks_.back());
        if (diverges) masks_.push_back(add_mask("active", nullptr, loop.body, true));
        close_phase();

        const bool was_masked = std::exchange(is_loop_masked_, diverges);
        ++loop_depth_;
        const auto test_if = [&](bool is_time) {
            if (!is_time || !masked_test) return;
            const Value active = masks_.back().active;
            add_to_phase({Assign{active, choose(for_lanes(masked_test), active, 0)}}, all_);
        };
        made.body = written({}, [&] {
            test_if(loop.kind != Loop::Kind::test_last);
            add(loop.body);
            if (made.step.empty()) add(loop.step);
            test_if(loop.kind == Loop::Kind::test_last);
            if (diverges) add_once({If{negation(any_of(masks_.back())), {{Break{}}}, {}}});
        });
        --loop_depth_;
        is_loop_masked_ = was_masked;
        if (diverges) masks_.pop_back();
        add_once(is_wanted ? Statement{If{is_wanted, {{std::move(made)}}, {}}}
                           : Statement{std::move(made)});
    }

    const Function* kernel_;
    const Module* module_;
    Axes all_;
    Var first_lane_ = variable("first_lane", int_type);
    Var rows_ = variable("rows", int_type);
    Variation variation_;
    Homes homes_;
    VarMap<int> mentions_;
    Output out_;
    std::vector<Mask> masks_;
    int loop_depth_ = 0;
    bool is_loop_masked_ = false; ///< the innermost
    bool shares_loads_ = false;   ///< rows do, in some loop
};

} // namespace
} // namespace lockstep

const Function* in_lockstep(Module& module, const std::string& kernel, const LaneBlock& block,
                            bool needs_scalars) try {
    const std::string name =
        fmt::format(".{}_in_lanes {} {} {}", word_of(kernel), kernel, block.lanes, block.rows);
    if (const Function* known = module.find(name)) return known;
    const Function& original = module[kernel];
    if (original.scatters() || original.group_size > 0 ||
        !lockstep::has_long_loop(original.body, module))
        return nullptr;

    Function own = renewed(original);
    if (!lockstep::straighten(own, module, needs_scalars)) return nullptr;
    lockstep::split_vectors(own, module, needs_scalars);
    lockstep::expose_positions(own, module);
    lockstep::share_counters(own, module);
    remove_dead_locals(own, module);
    Function made = lockstep::LaneWriter(own, module, block).run();
    made.name = name;
    made.comment =
        block.rows == 1
            ? fmt::format("The same for {} elements at once, in SIMD lanes.", block.lanes)
            : fmt::format("The same for {} rows of {} elements at once, which share loads.",
                          block.rows, block.lanes);
    return &module.add(std::move(made));
} catch (const lockstep::Unsuitable&) {
    return nullptr;
}

} // namespace freshet::ir
