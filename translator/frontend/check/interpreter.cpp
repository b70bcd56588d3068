#include "frontend/check/interpreter.h"

#include "frontend/check/literals.h"
#include "frontend/check/scalars.h"
#include "ir/fold.h"
#include "ir/intrinsics.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::checking {
namespace {

/// Thrown inside this file only.
struct GivenUp {};

class Interpreter {
public:
    explicit Interpreter(const ir::Module& module) : module_(&module) {}

    /// Leaves the parameters' last values in `arguments`, and gives the result.
    Scalars call(const ir::Function& function, std::vector<Scalars>& arguments) {
        for (std::size_t at = 0; at < arguments.size(); ++at)
            values_[function.parameters[at].variable] = arguments[at];
        run(function.body);
        for (std::size_t at = 0; at < arguments.size(); ++at)
            arguments[at] = values_[function.parameters[at].variable];
        return std::move(result_);
    }

private:
    enum class Flow : std::uint8_t { next, broken, continued, returned };

    void spend(std::size_t steps) {
        if (steps > steps_left_) throw GivenUp{};
        steps_left_ -= steps;
    }

    Flow run(std::span<const ir::Statement> statements) {
        for (const ir::Statement& each : statements) {
            if (const Flow flow = run(each); flow != Flow::next) return flow;
        }
        return Flow::next;
    }

    Flow run(const ir::Statement& statement) {
        spend(1);
        if (const auto* declare = statement.as<ir::Declare>()) {
            const ir::Variable& variable = *declare->variable;
            values_[declare->variable] =
                padded(declare->values, variable.type, variable.dimensions);
        }
        if (const auto* assign = statement.as<ir::Assign>())
            store(assign->place, value(assign->value));
        if (const auto* evaluate = statement.as<ir::Evaluate>()) value(evaluate->call);
        if (const auto* fork = statement.as<ir::If>())
            return run(whole(fork->test) != 0 ? fork->then : fork->otherwise);
        if (const auto* scope = statement.as<ir::Scope>()) return run(scope->body);
        if (const auto* loop = statement.as<ir::Loop>()) return run(*loop);
        if (const auto* choice = statement.as<ir::Switch>()) return run(*choice);
        if (const auto* exit = statement.as<ir::Return>()) {
            result_ = exit->value ? value(exit->value) : Scalars();
            return Flow::returned;
        }
        if (statement.as<ir::Break>()) return Flow::broken;
        return statement.as<ir::Continue>() ? Flow::continued : Flow::next;
    }

    Flow run(const ir::Loop& loop) {
        run(loop.start);
        bool skips_test = loop.kind == ir::Loop::Kind::test_last;
        for (; skips_test || !loop.test || whole(loop.test) != 0; skips_test = false) {
            spend(1);
            const Flow flow = run(loop.body);
            if (flow == Flow::returned) return flow;
            if (flow == Flow::broken) break;
            run(loop.step);
        }
        return Flow::next;
    }

    Flow run(const ir::Switch& choice) {
        const std::int64_t chosen = whole(choice.value);
        auto start = choice.body.end();
        for (auto each = choice.body.begin(); each != choice.body.end(); ++each) {
            const auto* label = each->as<ir::Case>();
            if (label &&
                (label->value ? whole(label->value) == chosen : start == choice.body.end()))
                start = each;
        }
        const Flow flow = run({start, choice.body.end()});
        return flow == Flow::broken ? Flow::next : flow;
    }

    std::int64_t whole(const ir::Expr& e) { return value(e)[0]->as<ir::Literal>()->whole; }

    void store(const ir::Expr& place, const Scalars& scalars) {
        const auto selected = scalars_of_place(place, [&](const ir::Expr& e) { return whole(e); });
        Scalars& all = values_.at(ir::root_of(place));
        spend(all.size());
        for (std::size_t at = 0; at < selected.size(); ++at) all[selected[at]] = scalars[at];
    }

    /// The parts' scalars, and then zeros.
    Scalars padded(const std::vector<ir::Expr>& parts, const ir::Type& type,
                   std::span<const int> dimensions) {
        spend(static_cast<std::size_t>(ir::elements_in(dimensions)) * type.bytes() /
              type.alignment());
        Scalars all;
        for (const ir::Expr& part : parts) std::ranges::move(value(part), std::back_inserter(all));
        const std::vector<ir::Type> types = scalar_types(type, dimensions);
        while (all.size() < types.size()) all.push_back(ir::zero(types[all.size()]));
        return all;
    }

    Scalars value(const ir::Expr& e) {
        spend(1);
        if (e->as<ir::Literal>()) return Scalars(e->type.width, ir::component(e, 0));
        if (e->variable()) {
            const auto found = values_.find(e->variable());
            if (found == values_.end()) throw GivenUp{};
            spend(found->second.size());
            return found->second;
        }
        if (e->as<ir::Member>() || e->as<ir::Swizzle>() || e->as<ir::Subscript>()) {
            const Scalars all = value(e->operands[0]);
            Scalars some;
            for (const std::size_t at :
                 scalars_selected(e, [&](const ir::Expr& i) { return whole(i); }))
                some.push_back(all[at]);
            return some;
        }
        if (const auto* list = e->as<ir::List>())
            return padded(e->operands, e->type, list->dimensions);
        if (e->as<ir::Construct>() && (e->type.record || e->operands.size() > 1))
            return padded(e->operands, e->type, {});
        if (e->as<ir::Select>() && !e->operands[0]->type.is_vector() && e->type.record)
            return value(e->operands[whole(e->operands[0]) != 0 ? 1 : 2]);
        std::vector<Scalars> operands;
        for (const ir::Expr& operand : e->operands) operands.push_back(value(operand));
        if (const auto* called = e->as<ir::Call>())
            return call(e, (*module_)[called->function], operands);
        return computed(e, operands);
    }

    Scalars call(const ir::Expr& e, const ir::Function& callee, std::vector<Scalars>& arguments) {
        Scalars result = call(callee, arguments);
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            if (callee.parameters[at].variable->kind == ir::Variable::Kind::reference)
                store(e->operands[at], arguments[at]);
        }
        return result;
    }

    Scalars computed(const ir::Expr& e, const std::vector<Scalars>& operands) {
        const auto* named = e->as<ir::Intrinsic>();
        const ir::IntrinsicFacts* facts = named ? ir::find_intrinsic(named->name) : nullptr;
        if (facts && facts->kind > ir::IntrinsicFacts::Kind::predicate) {
            std::vector<ir::Expr> vectors;
            vectors.reserve(operands.size());
            for (std::size_t at = 0; at < operands.size(); ++at)
                vectors.push_back(ir::construct(e->operands[at]->type, operands[at]));
            return defined(*facts, vectors);
        }
        Scalars results;
        for (int at = 0; at < e->type.width; ++at) {
            Scalars own;
            for (const Scalars& each : operands) own.push_back(each[each.size() == 1 ? 0 : at]);
            const ir::Expr one = ir::make(e->form, e->type.component(), own);
            const ir::Expr known = facts ? library_value(one) : ir::fold(one);
            if (!known && !facts) throw GivenUp{};
            results.push_back(known ? ir::fold(known) : defined(*facts, own)[0]);
        }
        return results;
    }

    Scalars defined(const ir::IntrinsicFacts& facts, const std::vector<ir::Expr>& arguments) {
        if (!facts.definition) throw GivenUp{};
        ir::Block statements;
        ir::Writer out(statements);
        const ir::Expr result = facts.definition(out, {arguments.begin(), arguments.end()});
        run(statements);
        return value(result);
    }

    const ir::Module* module_;
    ir::VarMap<Scalars> values_; ///< of all calls at once, since none is recursive
    Scalars result_;
    std::size_t steps_left_ = 5000;
};

} // namespace

std::optional<std::vector<Scalars>> interpret(const ir::Function& kernel, const ir::Module& module,
                                              std::vector<Scalars> arguments) {
    try {
        Interpreter(module).call(kernel, arguments);
        return arguments;
    } catch (const GivenUp&) {
        return {};
    }
}

} // namespace freshet::checking
