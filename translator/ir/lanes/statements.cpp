#include "ir/counted_loop.h"
#include "ir/lanes/runs.h"
#include "ir/lanes/widener.h"

#include <algorithm>
#include <utility>

namespace freshet::ir::lanes {
namespace {

/// A test for whether any lane takes a branch costs about as much as this many operations.
constexpr int least_worth_skipping = 24;
/// With fewer operations for each access that goes a lane at a time, idle lanes cost more than the
/// others gain.
constexpr int least_operations_per_access = 3;
constexpr int least_operations_per_scatter = 24;
/// Each jump that becomes a mask nests what follows it, and compilers limit that.
constexpr int deepest = 100;

void find_conditions(const Expr& test, std::vector<Expr>& all) {
    if (!test->is(Operator::logical_and)) return all.push_back(test);
    for (const Expr& operand : test->operands) find_conditions(operand, all);
}

void require(Expr& all, const Expr& test) { all = all ? Expr(both(all, test)) : test; }

Var in_lanes_of(const Var& variable, int lanes) {
    Variable copy = *variable;
    copy.type.lanes = lanes;
    return std::make_shared<Variable>(std::move(copy));
}

} // namespace

Widener::Widener(Copies& copies, const Function& scalar, const Variation& variation,
                 const Attempt& attempt, int lanes, Expr count)
    : copies_(&copies), module_(&copies.module), scalar_(&scalar), variation_(&variation),
      attempt_(&attempt), lanes_(lanes), count_(std::move(count)),
      written_(variables_written(scalar.body, copies.module)) {
    if (scalar.scatters()) mentions_ = mentions_in(scalar.body);
    for_each_statement(scalar.body,
                       [&](const Statement& each) { returns_ += each.as<Return>() ? 1 : 0; });
}

Function Widener::function(const std::vector<Wide>& arguments, const Var& active) {
    Function made = *scalar_;
    made.instance.reset();
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        Var& parameter = made.parameters[at].variable;
        if (parameter->kind != Variable::Kind::buffer) parameter = bind(parameter, arguments[at]);
    }
    if (active) regions_.push_back({use(active)});
    callers_regions_ = regions_.size();
    made.body = block(scalar_->body);
    made.result.lanes = result_type_.lanes;
    for_each_block(made.body, [&](Block& inner) {
        for (Statement& each : inner) {
            auto* exit = each.as<Return>();
            if (exit && exit->value && made.result.lanes > 0) exit->value = in_lanes({exit->value});
        }
    });
    return made;
}

Block Widener::loop_body() {
    const Var& counter = scalar_->parameters[0].variable;
    variables_[counter] = {use(counter), variation_->changes_of(use(counter))};
    return block(scalar_->body);
}

/// A variable that keeps its first value is as that value is. Any other is as Variation finds it.
Var Widener::bind(const Var& variable, const Wide& first) {
    const bool is_array = !variable->dimensions.empty();
    const bool is_reference = variable->kind == Variable::Kind::reference;
    Changes changes = first.changes;
    bool is_wide = first.value && first.is_in_lanes();
    if (!first.value || written_.contains(variable)) {
        changes = variation_->changes_of(use(variable));
        const bool stays_ramp = !is_array && !is_reference && !is_wide && first.value &&
                                attempt_->may_be_ramp(variable) &&
                                steps_evenly(variable->type, changes) &&
                                have_same_steps(first, {first.value, changes});
        is_wide = (is_reference && is_wide) || (variation_->of(variable) != 0 && !stays_ramp);
        if (is_wide && is_reference) changes = anything();
    }
    const Var made = in_lanes_of(variable, is_wide ? lanes_ : 0);
    variables_[variable] = {use(made), changes};
    if (written_.contains(variable)) changing_.insert(made);
    return made;
}

Expr Widener::value_for(const Var& variable, const Wide& wide) {
    return variable->type.lanes > 0 ? in_lanes(wide) : shared(wide);
}

/// A call that has reference arguments must stay the whole of a statement's value.
Wide Widener::whole_value_of(Block& out, const Expr& e) {
    Wide wide = value(e);
    const bool may_be_wrapped = !regions_.empty() || !wide.is_in_lanes();
    if (may_be_wrapped && e->as<Call>() && !places_written({Evaluate{e}}, *module_).empty())
        wide.value = Writer(out).let("returned", wide.value);
    return wide;
}

Block Widener::block(const Block& statements) {
    if (++depth_ > deepest) throw Unsuitable{"it has very many ways out"};
    Block out;
    for (std::size_t at = 0; at < statements.size(); ++at) {
        const Statement& statement = statements[at];
        const std::size_t first = out.size();
        subscripts_.clear();
        if (starts_scatter(std::span(statements).subspan(at))) {
            add_scatter(out, *statement.as<Declare>(), *statements[++at].as<If>());
        } else {
            add(out, statement);
        }
        for (Statement& each : std::span(out).subspan(first)) {
            if (each.at.file < 0) each.at = statement.at;
        }
    }
    --depth_;
    return out;
}

void Widener::add(Block& out, const Statement& statement) {
    if (const auto* declare = statement.as<Declare>()) return add_declaration(out, *declare);
    if (const auto* assign = statement.as<Assign>()) return write(out, *assign);
    if (const auto* branch = statement.as<If>()) return add_branch(out, *branch);
    if (const auto* exit = statement.as<Return>()) return add_return(out, *exit);
    if (const auto* scope = statement.as<Scope>())
        return out.push_back({Scope{block(scope->body)}});
    if (const auto* loop = statement.as<Loop>()) {
        if (fills_run(*loop)) return add_runs(out, *loop);
        return loop->kind == Loop::Kind::unrolled ? add_loop(out, statement)
                                                  : add_long_loop(out, statement);
    }
    if (statement.as<Break>()) return add_break(out);
    if (const auto* evaluate = statement.as<Evaluate>()) {
        const Expr& e = evaluate->call;
        if (is_intrinsic(e, "stream_out"))
            return write_memory(out, e->operands[0], e->operands[1], e->operands[2]);
        if (is_intrinsic(e, "fetch")) {
            const Expr& place = e->operands[0];
            const Expr first = subscript(place->operands[0], value(place->operands[1]).value);
            return out.push_back({Evaluate{word(Word::fetch, lanes_, {}, {first})}});
        }
        return out.push_back({Evaluate{value(e).value}});
    }
    if (const auto* choice = statement.as<Switch>()) {
        if (variation_->of(choice->value) != 0) throw JumpsApart{};
        const Expr chosen = shared(value(choice->value));
        breakables_.push_back({regions_.size(), false});
        out.push_back({Switch{chosen, block(choice->body)}});
        return breakables_.pop_back();
    }
    if (statement.as<Continue>()) {
        const auto loop =
            std::ranges::find(breakables_.rbegin(), breakables_.rend(), true, &Breakable::is_loop);
        if (loop->has_mask || regions_.size() > loop->regions) throw JumpsApart{};
    }
    out.push_back(statement);
}

void Widener::add_declaration(Block& out, const Declare& declare) {
    const Var& scalar = declare.variable;
    std::vector<Wide> values;
    values.reserve(declare.values.size());
    for (const Expr& each : declare.values) values.push_back(whole_value_of(out, each));
    const bool has_one_value = values.size() == 1 && scalar->dimensions.empty();
    Declare made{bind(scalar, has_one_value ? values[0] : Wide{}), {}, declare.is_const};
    // A mask may keep some lanes as they were.
    if (values.empty() && made.variable->type.lanes > 0 && !scalar->is_run)
        values.push_back({zero(scalar->type)});
    for (const Wide& each : values) made.values.push_back(value_for(made.variable, each));
    out.push_back({std::move(made)});
}

void Widener::add_return(Block& out, const Return& exit) {
    if (regions_.size() > callers_regions_ || guarded_loops_ > 0) throw JumpsApart{};
    if (!exit.value) return out.push_back({exit});
    const Wide given = whole_value_of(out, exit.value);
    const Expr returned = returns_ > 1 ? without_ramp(given) : given.value;
    result_ = returns_ == 1 ? given.changes : given.varies() ? anything(false) : result_;
    if (returned->type.lanes > 0) result_type_ = returned->type;
    out.push_back({Return{returned}});
}

/// Switches the lanes that come here off, out to the innermost loop.
void Widener::add_break(Block& out) {
    const Breakable& left = breakables_.back();
    if (regions_.size() == left.regions) return out.push_back({Break{}});
    if (!left.has_mask) throw JumpsApart{};
    const Expr leaving = regions_.back().mask;
    for (const Region& region : std::span(regions_).subspan(left.regions - 1)) {
        Writer(out).assign(region.mask, region.mask == leaving
                                            ? Value(zero(bool_type))
                                            : both(region.mask, negation(leaving)));
    }
}

void Widener::add_region(Block& out, const Expr& mask, const Block& statements) {
    regions_.push_back({mask, &statements});
    Block made = block(statements);
    regions_.pop_back();
    const Profile profile = copies_->profiler.of(statements);
    const bool is_guarded_loop = made.size() == 1 && made[0].as<If>();
    if (!is_guarded_loop && (profile.size >= least_worth_skipping || profile.has_long_loop)) {
        out.push_back({If{any(mask), std::move(made), {}}});
    } else {
        std::ranges::move(made, std::back_inserter(out));
    }
}

void Widener::add_branch(Block& out, const If& branch) {
    const Wide test = value(branch.test);
    if (!test.varies() || variation_->of(branch.test) == 0) {
        const Expr decided = shared(test);
        Block then = block(branch.then);
        return out.push_back({If{decided, std::move(then), block(branch.otherwise)}});
    }
    Writer writer(out);
    const auto mask = [&](const char* name, const Expr& lanes, const Block& region) -> Expr {
        if (breaks_out(region)) {
            const Value own = writer.declare(name, lanes);
            changing_.insert(own->variable());
            return own;
        }
        const Var named =
            lanes->is(Operator::logical_not) ? lanes->operands[0]->variable() : lanes->variable();
        return named && !changing_.contains(named) ? lanes : Expr(writer.let(name, lanes));
    };
    const Expr takes = mask("takes", within_mask(test.value), branch.then);
    const Expr passes = branch.otherwise.empty()
                            ? nullptr
                            : mask("passes", within_mask(negation(takes)), branch.otherwise);
    add_region(out, takes, branch.then);
    if (passes) add_region(out, passes, branch.otherwise);
}

/// What it does in each turn outweighs what stands around it.
void Widener::add_long_loop(Block& out, const Statement& statement) {
    const Tally before = std::exchange(tally, {});
    add_loop(out, statement);
    tally.require_work_for_scatters();
    tally.add(before);
    tally.has_long_loop = true;
}

void Widener::add_loop(Block& out, const Statement& statement) {
    const Loop& loop = *statement.as<Loop>();
    if (variation_->diverges(statement)) return add_divergent_loop(out, loop);
    // Were no lane active, a loop that all take together might never end.
    const bool is_guarded = !regions_.empty() && !counted(loop, *module_);
    guarded_loops_ += is_guarded ? 1 : 0;
    Loop made{header(loop.start), {}, {}, {}, loop.kind};
    if (loop.test) made.test = shared(value(loop.test));
    breakables_.push_back({regions_.size(), true});
    made.body = block(loop.body);
    made.step = header(loop.step);
    breakables_.pop_back();
    guarded_loops_ -= is_guarded ? 1 : 0;
    out.push_back(is_guarded ? Statement{If{any(live()), {{std::move(made)}}, {}}}
                             : Statement{std::move(made)});
}

Block Widener::header(const Block& statements) {
    Block made = block(statements);
    if (made.size() > statements.size()) throw Unsuitable{"a loop's header writes to an array"};
    subscripts_.clear();
    return made;
}

void Widener::add_divergent_loop(Block& out, const Loop& loop) {
    const Tally before = std::exchange(tally, {});
    Loop made{header(loop.start), {}, {}, {}};
    const Expr first = live();
    const Value active =
        Writer(out).declare("active", first ? first : spread(number(1, bool_type), lanes_));
    changing_.insert(active->variable());
    regions_.push_back({active, &loop.body});
    breakables_.push_back({regions_.size(), true, true});

    // The conditions that all lanes share stay in the loop's header.
    std::vector<Expr> conditions;
    if (loop.test) find_conditions(loop.test, conditions);
    Expr own;
    for (const Expr& each : conditions) {
        if (variation_->of(each) == 0 && !may_need_guard(each)) {
            require(made.test, shared(value(each)));
        } else {
            require(own, each);
        }
    }
    Writer body(made.body);
    const auto test = [&] {
        subscripts_.clear();
        if (own) body.assign(active, both(active, value(own).value));
    };
    const bool tests_last = loop.kind == Loop::Kind::test_last;
    const bool tests_first = !tests_last && own;
    const auto leave_if_idle = [&] {
        body.when(negation(any(active)), [](Writer& then) { then.add({Break{}}); });
    };
    // A branch within a short turn keeps more values in registers than there are.
    const Profile turn = copies_->profiler.of(loop.body);
    const bool is_short = turn.size < least_worth_skipping && !turn.has_subscript && !turn.has_loop;
    if (tests_first) test();
    if (tests_first && !is_short) leave_if_idle();
    if (!tests_first) require(made.test, any(active));
    std::ranges::move(block(loop.body), std::back_inserter(made.body));
    if (tests_first && is_short) leave_if_idle();
    made.step = header(loop.step);
    if (tests_last) {
        test();
        made.kind = loop.kind;
    }
    breakables_.pop_back();
    regions_.pop_back();
    if (tally.operations < (least_operations_per_access * tally.single_accesses) +
                               (least_operations_per_scatter * tally.scatters))
        throw Unsuitable{
            "elements leave a loop at different turns, and it does little but gather or scatter"};
    tally.add(before);
    out.push_back({std::move(made)});
}

} // namespace freshet::ir::lanes
