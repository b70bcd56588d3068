// An absent page holds rubbish, on which a loop might never end. So after its first such read an
// element has only so much patience, and the runtime runs the scout again once the page has come.
#include "graph/mpi/scouts.h"

#include "ir/assignment.h"
#include "ir/clean/clean.h"
#include "ir/counted_loop.h"
#include "ir/indexing.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Block;
using ir::Expr;
using ir::Function;
using ir::Role;
using ir::Statement;
using ir::Value;
using ir::Var;
using ir::Writer;
using VariableKind = ir::Variable::Kind;

const ir::Type mark_type{ir::Scalar::u8};
// As runtime/mpi/scout.cpp has them.
constexpr int wanted_mark = 1;
constexpr int present_mark = 2;
constexpr int most_blind_turns = 4096;

Var stream_variable(std::string name, const ir::Type& type, VariableKind kind,
                    std::vector<int> dimensions = {0}) {
    return std::make_shared<ir::Variable>(
        ir::Variable{std::move(name), type, kind, std::move(dimensions)});
}

const Function& seeker(ir::Module& module) {
    if (const Function* known = module.find(".seek")) return *known;
    const Var marks = stream_variable("marks", mark_type, VariableKind::scatter);
    const Var page = ir::variable("page", ir::index_type);
    const Var blind_turns = ir::variable("blind_turns", ir::int_type, VariableKind::reference);
    Function seek{".seek"};
    seek.parameters = {
        {marks, Role::scatter, 0}, {page, Role::constant, 1}, {blind_turns, Role::output, 2, true}};
    const Value mark = ir::make(ir::Gather{}, mark_type, {ir::use(marks), ir::use(page)});
    Writer(seek.body).when(less(mark, present_mark), [&](Writer& then) {
        then.assign(mark, ir::number(wanted_mark, mark_type));
        then.update(blind_turns, ir::Operator::bit_or, 1);
    });
    return module.add(std::move(seek));
}

/// One that has none follows the rubbish, and is unlikely to find a page that it needs.
bool has_counter(const ir::Loop& loop) {
    bool found = false;
    ir::for_each_statement({{loop}}, [&](const Statement& statement) {
        const auto* assign = statement.as<ir::Assign>();
        found = found || (assign && assign->place->variable() &&
                          assign->place->variable()->name != "blind_turns" &&
                          ir::step_of(statement, assign->place->variable()));
    });
    return found;
}

class Survey {
public:
    explicit Survey(const ir::Module& module) : module_(&module) {}

    struct Facts {
        bool needs_copy = false; ///< it indexes a stream, or may loop for ever
        bool reads_scatter = false;
    };

    Facts of(const std::string& name) {
        if (const auto known = known_.find(name); known != known_.end()) return known->second;
        const Function& function = (*module_)[name];
        Facts facts{std::ranges::any_of(function.parameters, [](const ir::Parameter& each) {
            return each.variable->is_indexed_stream();
        })};
        int reads = 0;
        ir::for_each_statement(function.body, [&](const Statement& statement) {
            const auto* loop = statement.as<ir::Loop>();
            facts.needs_copy |= loop && !ir::counted(*loop, *module_);
            reads -=
                statement.as<ir::Assign>() && scattered_element(statement.as<ir::Assign>()->place)
                    ? 1
                    : 0;
        });
        ir::for_each_expression(function.body, [&](const Expr& e) {
            reads +=
                e->as<ir::Gather>() && e->operands[0]->variable()->kind == VariableKind::scatter
                    ? 1
                    : 0;
            const Facts inner = e->as<ir::Call>() ? of(e->as<ir::Call>()->function) : Facts{};
            facts = {facts.needs_copy || inner.needs_copy,
                     facts.reads_scatter || inner.reads_scatter};
        });
        facts.reads_scatter |= reads > 0;
        return known_[name] = facts;
    }

private:
    const ir::Module* module_;
    std::map<std::string, Facts> known_;
};

/// Turns a copy of one function into a scout, or into what a scout calls.
class Marker {
public:
    Marker(ir::Module& module, Survey& survey, Function& function)
        : module_(&module), survey_(&survey), function_(&function) {}

    /// Adds parameters for the page's size, each stream's marks and the count of blind turns,
    /// numbered from `binding`.
    void run(int binding) {
        std::vector<ir::Parameter> added{{shift_, Role::constant, binding}};
        ir::VarMap<Var> as_gathers;
        for (ir::Parameter& each : function_->parameters) {
            const Var old = each.variable;
            if (!old->is_indexed_stream()) continue;
            each.variable = as_gathers[old] =
                stream_variable(old->name, old->type, VariableKind::gather, old->dimensions);
            each.role = Role::gather;
            marks_[each.variable] =
                stream_variable(old->name + "_marks", mark_type, VariableKind::scatter);
            added.push_back({marks_[each.variable], Role::scatter, ++binding});
        }
        added.push_back({blind_turns_, Role::output, ++binding, true});
        function_->parameters.insert(function_->parameters.end(), added.begin(), added.end());
        ir::replace_variables(function_->body, as_gathers);
        function_->body = marked(function_->body);
        function_->at = {};
        function_->collective.reset();
        function_->is_static = true;
    }

    /// After cleaning, so that a loop which no subscript needs is gone.
    void limit_loops() const {
        ir::for_each_block(function_->body, [&](Block& block) {
            for (Statement& statement : block) {
                auto* loop = statement.as<ir::Loop>();
                if (!loop || ir::counted(*loop, *module_)) continue;
                Block test;
                Writer(test).when(greater(blind_turns_, 0), [&](Writer& blind) {
                    blind.when(greater(blind_turns_, most_blind_turns), [&](Writer& then) {
                        then.add({ir::Return{
                            function_->result.is_void() ? nullptr : ir::zero(function_->result)}});
                    });
                    blind.update(blind_turns_, ir::Operator::add,
                                 has_counter(*loop) ? 1 : most_blind_turns / 4);
                });
                loop->body.insert(loop->body.begin(), test[0]);
            }
        });
    }

    /// Makes the count a local. It is a parameter until then, so that cleaning leaves it in place.
    void count_from_zero() const {
        const Var local = ir::variable(blind_turns_->name, ir::int_type);
        function_->parameters.pop_back();
        ir::replace_variables(function_->body, {{blind_turns_, local}});
        function_->body.insert(function_->body.begin(),
                               {ir::Declare{local, {ir::zero(ir::int_type)}}});
    }

private:
    [[nodiscard]] bool is_marked(const Expr& e) const {
        return e->as<ir::Gather>() ||
               (e->as<ir::Call>() && survey_->of(e->as<ir::Call>()->function).needs_copy);
    }

    [[nodiscard]] bool has_marked(const Block& block) const {
        bool found = false;
        ir::for_each_expression(block, [&](const Expr& e) { found = found || is_marked(e); });
        return found;
    }

    Block marked(Block block) {
        Block result;
        for (Statement& statement : block) {
            statement.at = {};
            if (statement.as<ir::Comment>()) continue;
            auto* loop = statement.as<ir::Loop>();
            if (loop && has_marked({{ir::Loop{loop->start, loop->test, loop->step, {}}}})) {
                result.push_back({ir::Scope{marked(with_empty_head(*loop))}});
                continue;
            }
            Block own;
            Writer out(own);
            const auto* assign = statement.as<ir::Assign>();
            const Expr written = assign ? scattered_element(assign->place) : nullptr;
            if (written) marked(written, out);
            if (!written) {
                for (Expr* each : expressions_of(statement)) *each = marked(*each, out);
                for (Block* inner : blocks_of(statement)) *inner = marked(std::move(*inner));
                if (!statement.as<ir::Evaluate>() || statement.as<ir::Evaluate>()->call)
                    own.push_back(statement);
            }
            // A switch cannot hold a declaration.
            if (own.size() > 1 && !statement.as<ir::Declare>()) own = {{ir::Scope{std::move(own)}}};
            std::ranges::move(own, std::back_inserter(result));
        }
        return result;
    }

    static Block with_empty_head(const ir::Loop& loop) {
        Block all = loop.start;
        const Value has_begun = Writer(all).declare("has_begun", ir::zero(ir::bool_type));
        Block turn{{ir::If{has_begun, loop.step, {}}}};
        if (loop.test) {
            const Value stops = ir::negation(loop.test);
            turn.push_back(
                {ir::If{loop.kind == ir::Loop::Kind::test_last ? both(has_begun, stops) : stops,
                        {{ir::Break{}}},
                        {}}});
        }
        Writer(turn).assign(has_begun, ir::number(1, ir::bool_type));
        turn.push_back({ir::Scope{loop.body}});
        all.push_back({ir::Loop{{}, nullptr, {}, std::move(turn)}});
        return all;
    }

    /// Writes what must come before it. Gives null for a call that has no value.
    Expr marked(const Expr& e, Writer& out) {
        if (!has_marked({{ir::Evaluate{e}}})) return e;
        if (e->as<ir::Select>() && !e->operands[0]->type.is_vector()) {
            const Value test = marked(e->operands[0], out);
            const Value chosen = out.declare("chosen", ir::zero(e->type));
            out.when(
                test, [&](Writer& then) { then.assign(chosen, marked(e->operands[1], then)); },
                [&](Writer& otherwise) {
                    otherwise.assign(chosen, marked(e->operands[2], otherwise));
                });
            return chosen;
        }
        std::vector<Expr> operands;
        for (const Expr& each : e->operands) operands.push_back(marked(each, out));
        if (e->as<ir::Call>() && is_marked(e))
            return marked_call(e->as<ir::Call>()->function, std::move(operands), out);
        Expr own = ir::make(e->form, e->type, std::move(operands));
        if (!e->as<ir::Gather>()) return own;
        const Expr extent = ir::extent_of(own->operands[0]);
        const Value page =
            ir::arithmetic(ir::Operator::shift_right,
                           ir::ordinal(ir::position_read(*module_, own, extent), extent), shift_);
        out.evaluate(ir::call(seeker(*module_), {ir::use(marks_.at(own->operands[0]->variable())),
                                                 page, ir::use(blind_turns_)}));
        return own;
    }

    Expr marked_call(const std::string& callee, std::vector<Expr> arguments, Writer& out) {
        const std::string name = '.' + ir::word_of(callee) + "_scouting " + callee;
        if (!module_->find(name)) {
            Function copy = ir::renewed((*module_)[callee]);
            copy.name = name;
            copy.comment.clear();
            Marker marker(*module_, *survey_, copy);
            marker.run(static_cast<int>(copy.parameters.size()));
            marker.limit_loops();
            module_->add(std::move(copy));
        }
        const std::vector<Expr> given = arguments;
        arguments.push_back(ir::use(shift_));
        for (const Expr& each : given) {
            if (marks_.contains(each->variable()))
                arguments.push_back(ir::use(marks_.at(each->variable())));
        }
        arguments.push_back(ir::use(blind_turns_));
        const Expr call = ir::call((*module_)[name], std::move(arguments));
        if (!call->type.is_void()) return out.declare("result", call);
        out.evaluate(call);
        return nullptr;
    }

    ir::Module* module_;
    Survey* survey_;
    Function* function_;
    Var shift_ = ir::variable("page_shift", ir::int_type);
    Var blind_turns_ = ir::variable("blind_turns", ir::int_type, VariableKind::reference);
    ir::VarMap<Var> marks_;
};

/// Outputs become locals, which start from an input if the kernel may read their old values.
void drop_outputs(Function& function) {
    std::vector<ir::Parameter> kept;
    ir::VarMap<Var> locals;
    Block start;
    for (const ir::Parameter& each : function.parameters) {
        if (each.role != Role::output) {
            kept.push_back(each);
            continue;
        }
        const Var local = locals[each.variable] =
            ir::variable(each.variable->name, each.variable->type);
        if (each.keeps_old)
            kept.push_back(
                {ir::variable("old_" + local->name, local->type), Role::input, each.binding});
        start.push_back({ir::Declare{
            local, {each.keeps_old ? ir::use(kept.back().variable) : ir::zero(local->type)}}});
    }
    ir::replace_variables(function.body, locals);
    function.body.insert(function.body.begin(), start.begin(), start.end());
    function.parameters = std::move(kept);
}

/// A scout takes what the sweep takes, and only reads it.
nest::Binding::Use as_scouted(const nest::Binding& binding) {
    using enum nest::Binding::Use;
    if (binding.is_in_every_pass() || binding.role() == Role::destination) return value;
    if (binding.is_output()) return input;
    return binding.is_indexed() ? gather : binding.use;
}

} // namespace

std::optional<nest::Nest> make_scout(const nest::Nest& whole, ir::Module& module,
                                     const std::string& name) {
    Survey survey(module);
    if (whole.collects(ir::Collective::Kind::push) || module[whole.element()].group_size > 0 ||
        survey.of(whole.element()).reads_scatter)
        return {};
    nest::Nest scout{.name = name, .root = nest::loops_around({{nest::Compute{name}}})};
    for (const nest::Binding& each : whole.bindings)
        scout.add({each.name, each.type, as_scouted(each)});

    Function function = ir::renewed(module[whole.element()]);
    function.name = name;
    function.comment = "Marks the pages that " + whole.name + " needs from other ranks.";
    drop_outputs(function);
    // The runtime passes marks in the order of the bindings.
    std::ranges::stable_sort(function.parameters, {}, &ir::Parameter::binding);
    Marker marker(module, survey, function);
    const auto first_added = static_cast<int>(scout.bindings.size());
    marker.run(first_added);
    ir::clean(function, module);
    marker.limit_loops();
    marker.count_from_zero();
    for (const ir::Parameter& each : function.parameters) {
        if (each.binding >= first_added)
            scout.add({each.variable->name, each.variable->type, nest::use_of(each)});
    }
    module.add(std::move(function));
    return scout;
}

} // namespace freshet::graph
