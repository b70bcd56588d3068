#include "graph/split/flatten.h"

#include "graph/split/enclose.h"
#include "graph/split/recorder.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "support/ascii.h"

#include <algorithm>
#include <utility>

namespace freshet::graph::split {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Role;
using ir::Var;

// Calls within calls can double a kernel at each level.
constexpr std::int64_t most_inlined = 100'000;
// A call that stays whole can leave this share of a pass unused.
constexpr std::int64_t whole_calls_per_pass = 4;

std::string word_for(const ir::Function& function) { return in_ascii(ir::word_of(function.name)); }

/// Whether its first operand decides if the others are evaluated.
bool is_lazy(const Expr& e) { return e->chooses() && e->operands[0]->type == ir::bool_type; }

/// The kernel, or a call that is being inlined.
struct Frame {
    struct Output {
        Var variable;
        int at_exit = absent; ///< its value if the frame has returned
        int latest = absent;  ///< its value at the last place where the frame might have
    };

    std::vector<Output> outputs = {};
    Var result = nullptr;
    Expr has_returned = nullptr;
};

class Flattener {
public:
    Flattener(const ir::Function& kernel, const ir::Module& module, Gauge& gauge,
              const Counts& budget, const std::set<int>& closing_outputs)
        : module_(&module), gauge_(&gauge), budget_(budget) {
        flow.kernel = &kernel;
        for (int at = 0; at < std::ssize(kernel.parameters); ++at) {
            const ir::Parameter& parameter = kernel.parameters[at];
            if (parameter.role == Role::output && !is_array(parameter.variable))
                frame_.outputs.push_back({parameter.variable});
            if (parameter.role == Role::output && !parameter.keeps_old) continue;
            const int value = flow.add_value(*parameter.variable, true);
            flow.values[value].parameter = at;
            values_.bind(parameter.variable, value);
        }
        run(kernel.body);
        store_outputs(closing_outputs);
    }

    Dataflow flow;

private:
    /// Null stands for true.
    Expr both(const Expr& a, const Expr& b) {
        if (!a || !b) return a ? a : b;
        return values_.compute(ir::binary(Operator::logical_and, a, b), "is_reached");
    }

    Expr opposite(const Expr& test) { return values_.compute(ir::negation(test), "is_reached"); }

    /// Whether the kernel as written would get here. Null if it always would.
    Expr guard() {
        return both(path_, frame_.has_returned ? opposite(frame_.has_returned) : nullptr);
    }

    /// With a value or a literal for each operand.
    Expr with_flat_operands(const Expr& e) {
        std::vector<Expr> operands;
        const Expr outer = path_;
        for (const Expr& operand : e->operands) {
            if (is_lazy(e) && !operands.empty()) {
                const bool needs_false = operands.size() == 2 || e->is(Operator::logical_or);
                path_ = both(outer, needs_false ? opposite(operands[0]) : operands[0]);
            }
            operands.push_back(flat(operand));
        }
        path_ = outer;
        return ir::make(e->form, e->type, std::move(operands));
    }

    Expr flat(const Expr& e) {
        if (ir::is_literal(e)) return e;
        if (const Var variable = e->variable())
            return variable->kind == ir::Variable::Kind::constant ? e : values_.read(variable);
        if (e->as<ir::Call>()) return flat_call(e);
        if (is_lazy(e) && !gauge_->effort(e).is_harmless() &&
            is_small(counts_alone({{ir::Evaluate{e}}}))) {
            return guarded(ir::rewrite(
                e, [&](const Expr& part) { return part->variable() ? flat(part) : part; }));
        }
        const Expr operation = with_flat_operands(e);
        const bool is_no_value = e->as<ir::List>() || !ir::dimensions_of(e).empty();
        return is_no_value ? operation : guarded(operation);
    }

    Expr guarded(const Expr& operation) {
        const Expr test = gauge_->effort(operation).is_harmless() ? nullptr : guard();
        return values_.compute(test ? ir::select(test, operation, ir::zero(operation->type))
                                    : operation);
    }

    /// Its subscripts become values.
    Expr flat_place(const Expr& place) {
        if (place->variable()) return place;
        std::vector<Expr> operands{flat_place(place->operands[0])};
        for (const Expr& index : std::span(place->operands).subspan(1))
            operands.push_back(flat(index));
        return ir::make(place->form, place->type, std::move(operands));
    }

    /// Null if it has no result.
    Expr flat_call(const Expr& e) {
        const ir::Function& callee = (*module_)[e->as<ir::Call>()->function];
        const std::vector<Expr> places = ir::places_written({ir::Evaluate{e}}, *module_);
        std::vector<Expr> arguments;
        for (std::size_t at = 0; at < e->operands.size(); ++at) {
            const ir::Parameter& parameter = callee.parameters[at];
            const bool is_place = parameter.variable->kind == ir::Variable::Kind::reference ||
                                  parameter.role == Role::scatter;
            arguments.push_back(is_place ? flat_place(e->operands[at]) : flat(e->operands[at]));
        }
        const Expr call = ir::make(e->form, e->type, arguments);
        const Var result = e->type.is_void() ? nullptr : ir::variable(word_for(callee), e->type);
        if (std::ranges::all_of(places,
                                [](const Expr& place) { return place->variable() != nullptr; }) &&
            should_inline(call)) {
            inline_call(callee, arguments, result);
        } else if (!places.empty() || !result) {
            keep_whole({result ? ir::Statement{ir::Assign{ir::use(result), call}}
                               : ir::Statement{ir::Evaluate{call}}});
        } else {
            return guarded(call);
        }
        return result ? flat(ir::use(result)) : nullptr;
    }

    Counts counts_alone(ir::Block body) {
        ir::Function alone = enclosed(std::move(body), *module_);
        for (ir::Parameter& parameter : alone.parameters) {
            const int value = values_.current(parameter.variable);
            if (value == absent) parameter.keeps_old = false;
            if (value == absent || parameter.role != Role::input) continue;
            const int own = flow.values[value].parameter;
            if (own != absent && flow.kernel->parameters[own].role != Role::output)
                parameter.role = flow.kernel->parameters[own].role;
        }
        return gauge_->counts(alone);
    }

    [[nodiscard]] bool is_small(Counts counts) const {
        counts.instructions *= whole_calls_per_pass;
        return counts.fits(budget_);
    }

    bool should_inline(const Expr& call) {
        const Counts counts = counts_alone({{ir::Evaluate{call}}});
        // Calls within it were paid for with it.
        const std::int64_t growth = inlining_ > 0 ? 0 : counts.instructions;
        if (is_small(counts) || inlined_ + growth > most_inlined) return false;
        inlined_ += growth;
        return true;
    }

    void inline_call(const ir::Function& callee, const std::vector<Expr>& arguments,
                     const Var& result) {
        Frame frame{{}, result};
        if (result) frame.outputs.push_back({result});
        ir::VarMap<Var> bound;
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            const Var& parameter = callee.parameters[at].variable;
            if (parameter->kind == ir::Variable::Kind::reference || is_array(parameter)) {
                bound[parameter] = arguments[at]->variable();
                if (!is_array(parameter)) frame.outputs.push_back({bound[parameter]});
            } else {
                values_.assign(bound[parameter] = std::make_shared<ir::Variable>(*parameter),
                               arguments[at]);
            }
        }
        const std::string subject = values_.subject;
        const Expr path = std::exchange(path_, guard());
        std::swap(frame_, frame);
        ++inlining_;
        run(ir::inlined(callee.body, std::move(bound)));
        --inlining_;
        std::swap(frame_, frame);
        path_ = path;
        values_.subject = subject;
    }

    void keep_whole(ir::Block body) {
        // Arrays are too large to choose between, so they change only where they did.
        const auto writes_array = [&] {
            return std::ranges::any_of(ir::variables_written(body, *module_), is_array);
        };
        if (const Expr test =
                !gauge_->effort(body).is_harmless() || writes_array() ? guard() : nullptr)
            body = {{ir::If{test, std::move(body), {}}}};

        values_.add_whole(enclosed(std::move(body), *module_));
    }

    /// Until the frame has returned, its outputs at its exit are taken to be their present values.
    void note_outputs() {
        for (Frame::Output& output : frame_.outputs) {
            const int value = values_.current(output.variable);
            if (value == absent || value == output.latest) continue;
            output.latest = value;
            output.at_exit =
                values_.chosen(frame_.has_returned, output.at_exit, value, output.variable);
        }
    }

    void return_if(const Expr& test) {
        note_outputs();
        const Expr returns = test ? test : ir::number(1, ir::bool_type);
        const Expr before = frame_.has_returned;
        frame_.has_returned =
            before
                ? values_.compute(ir::binary(Operator::logical_or, before, returns), "has_returned")
                : returns;
    }

    /// Flattens one way through a branch, and takes back what it assigned.
    std::optional<Bindings> speculate(const ir::Block& block, const Expr& test) {
        const std::size_t mark = values_.mark();
        const Expr outer = std::exchange(path_, both(path_, test));
        const bool goes_on = walk(block);
        path_ = outer;
        Bindings changes = values_.undo(mark);
        return goes_on ? std::optional(std::move(changes)) : std::nullopt;
    }

    bool open_branch(const ir::If& branch) {
        values_.subject = "test";
        const Expr test = flat(branch.test);
        const int value = flow.value_of(test);
        if (value != absent && !flow.values[value].is_named)
            flow.values[value].name = values_.subject;
        const auto then = speculate(branch.then, test);
        const auto otherwise = speculate(branch.otherwise, opposite(test));
        if (!then || !otherwise) {
            for (const auto& [variable, value] : then.value_or(otherwise.value_or(Bindings())))
                values_.bind(variable, value);
            return then || otherwise;
        }
        ir::VarMap<int> if_false(otherwise->begin(), otherwise->end());
        for (const auto& [variable, value] : *then) {
            const auto other = if_false.extract(variable);
            values_.bind(variable,
                         values_.chosen(test, value,
                                        other ? other.mapped() : values_.current(variable),
                                        variable));
        }
        for (const auto& [variable, value] : *otherwise) {
            if (if_false.contains(variable))
                values_.bind(variable,
                             values_.chosen(test, values_.current(variable), value, variable));
        }
        return true;
    }

    void walk_declaration(const ir::Declare& declare) {
        const Var& variable = declare.variable;
        values_.subject = variable->name;
        if (declare.values.empty()) return;
        values_.assign(variable, flat(is_array(variable) ? ir::make(ir::List{variable->dimensions},
                                                                    variable->type, declare.values)
                                                         : declare.values[0]));
    }

    void walk_assignment(const ir::Assign& statement) {
        values_.subject = ir::root_of(statement.place)->name;
        const Expr value = flat(statement.value);
        if (const Var whole = statement.place->variable())
            return values_.assign(whole, value, statement.style);
        keep_whole({{ir::Assign{flat_place(statement.place), value, statement.style}}});
    }

    void walk_loop_or_switch(const ir::Statement& statement) {
        if (!ir::may_return(statement)) return keep_whole({statement});
        const Var flag = ir::variable("returns", ir::bool_type);
        values_.assign(flag, ir::zero(ir::bool_type));
        keep_whole(without_returns(statement, frame_.result, flag));
        return_if(both(path_, flow.use(values_.current(flag))));
    }

    /// Gives false if it always returns.
    bool walk(const ir::Statement& statement) {
        if (const auto* scope = statement.as<ir::Scope>()) return walk(scope->body);
        if (const auto* branch = statement.as<ir::If>()) {
            if (ir::may_return(statement) || !counts_alone({statement}).fits(budget_))
                return open_branch(*branch);
            keep_whole({statement});
        } else if (const auto* exit = statement.as<ir::Return>()) {
            if (exit->value) values_.subject = frame_.result->name;
            if (exit->value) values_.assign(frame_.result, flat(exit->value));
            return_if(path_);
            return false;
        } else if (const auto* declare = statement.as<ir::Declare>()) {
            walk_declaration(*declare);
        } else if (const auto* assignment = statement.as<ir::Assign>()) {
            walk_assignment(*assignment);
        } else if (const auto* evaluate = statement.as<ir::Evaluate>()) {
            flat(evaluate->call);
        } else if (const auto* comment = statement.as<ir::Comment>()) {
            values_.add_comment(*comment);
        } else {
            walk_loop_or_switch(statement);
        }
        return true;
    }

    bool walk(const ir::Block& block) {
        return std::ranges::all_of(block, [&](const ir::Statement& each) { return walk(each); });
    }

    void run(const ir::Block& body) {
        if (walk(body)) note_outputs();
        for (const Frame::Output& output : frame_.outputs) {
            if (output.at_exit != absent) values_.bind(output.variable, output.at_exit);
        }
    }

    void store_outputs(const std::set<int>& closing_outputs) {
        Node closing;
        for (int at = 0; at < std::ssize(flow.kernel->parameters); ++at) {
            const ir::Parameter& parameter = flow.kernel->parameters[at];
            if (parameter.role != Role::output) continue;
            const Store store{at, flat(ir::use(parameter.variable))};
            if (closing_outputs.contains(parameter.bound())) {
                closing.stores.push_back(store);
            } else {
                flow.add_node({.stores = {store}}, *gauge_);
            }
        }
        if (closing.stores.empty()) return;
        flow.closing = static_cast<int>(flow.nodes.size());
        flow.add_node(std::move(closing), *gauge_);
    }

    const ir::Module* module_;
    Gauge* gauge_;
    Counts budget_;

    Recorder values_{flow, *gauge_};
    Frame frame_;
    Expr path_; ///< whether the open branches would lead here. Null outside them
    std::int64_t inlined_ = 0;
    int inlining_ = 0;
};

} // namespace

Dataflow flatten(const ir::Function& kernel, const ir::Module& module, Gauge& gauge,
                 const Counts& budget, const std::set<int>& closing_outputs) {
    return Flattener(kernel, module, gauge, budget, closing_outputs).flow;
}

} // namespace freshet::graph::split
