// A stencil whose radius or step is a parameter may read anywhere, for all that can be seen of the
// kernel. With the call's literal in its place, it reads a neighbourhood, and so gets an interior,
// tiles and halos. A copy costs code, so a literal is put in only where the summary gains by it.
#include "analysis/accesses.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/passes.h"
#include "stream/passes.h"
#include "support/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::stream {
namespace {

constexpr int most_copies = 8; ///< of one kernel
constexpr int most_tries = 64; ///< likewise

using Literals = std::map<int, ir::Expr>; ///< by argument

/// It has the same parameters, but no longer reads those.
ir::Function with_literals(const ir::Function& original, const Literals& literals,
                           const ir::Module& module) {
    ir::Function kernel = ir::renewed(original);
    const ir::VarSet written = ir::variables_written(kernel.body, module);
    ir::VarMap<ir::Expr> values;
    for (const auto& [number, literal] : literals) {
        ir::Var& parameter = kernel.parameters[number].variable;
        if (written.contains(parameter)) {
            kernel.body.insert(kernel.body.begin(), {ir::Declare{parameter, {literal}}});
        } else {
            values[parameter] = literal;
        }
        parameter = std::make_shared<ir::Variable>(*parameter);
    }
    ir::rewrite(kernel.body, [&](const ir::Expr& e) {
        if (const auto value = values.find(e->variable()); value != values.end())
            return value->second;
        const bool may_fold =
            (e->as<ir::Convert>() || e->as<ir::Operation>() || e->as<ir::Swizzle>()) &&
            std::ranges::all_of(e->operands, ir::is_literal);
        const ir::Expr folded = may_fold ? ir::fold(e) : nullptr;
        return folded ? folded : e;
    });
    return kernel;
}

class Specialiser {
public:
    explicit Specialiser(ir::Module& module) : module_(&module), meter_(module) {}

    void specialise(Apply& call) {
        if (call.is_built_in() || !may_gain((*module_)[call.kernel])) return;
        const ir::Function& kernel = (*module_)[call.kernel];
        Literals literals = literals_in(call, kernel);
        const std::set<int> wanted = steering(kernel, literals);
        std::erase_if(literals, [&](const auto& each) { return !wanted.contains(each.first); });
        if (literals.empty()) return;
        std::string name = '.' + kernel.name;
        for (const auto& each : literals) {
            name += fmt::format(" {}={}", kernel.parameters[each.first].variable->name,
                                call.arguments[each.first].number.value().text);
        }
        if (!module_->find(name)) {
            if (++histories_[kernel.name].copies > most_copies) return;
            ir::Function copy = with_literals(kernel, literals, *module_);
            copy.name = name;
            module_->add(std::move(copy));
        }
        call.kernel = name;
        for (const auto& each : literals) call.arguments[each.first].number.value().is_held = true;
    }

private:
    struct History {
        int copies = 0;
        int tries = 0;
        std::map<std::set<int>, std::set<int>> steering; ///< by the arguments that are literals
    };

    /// The others run through launchers of their own.
    bool may_gain(const ir::Function& kernel) {
        const analysis::Effort& effort = meter_.of(kernel.name);
        return effort.gathers > 0 && effort.size <= analysis::largest_fused &&
               effort.local_bytes <= limits::copied_local_bytes && !kernel.is_reduction() &&
               !kernel.collective && !kernel.scatters() && kernel.group_size == 0;
    }

    static Literals literals_in(const Apply& call, const ir::Function& kernel) {
        Literals literals;
        for (int at = 0; at < std::ssize(call.arguments); ++at) {
            const ir::Parameter& parameter = kernel.parameters[at];
            const std::optional<Number>& number = call.arguments[at].number;
            if (parameter.role != ir::Role::constant || !number) continue;
            if (ir::Expr value = number->as(parameter.variable->type))
                literals[at] = std::move(value);
        }
        return literals;
    }

    /// How many subscripts stay within a known distance of the position.
    int near_subscripts(const ir::Function& kernel, const Literals& literals) {
        ir::Function copy = with_literals(kernel, literals, *module_);
        ir::simplify(copy, *module_);
        int count = 0;
        for (const auto& each :
             find_accesses(*module_, copy, analysis::Borders::far).by_parameter) {
            for (const auto& reach : each.second.subscripts)
                count += reach && reach->scale > 0 ? 1 : 0;
        }
        return count;
    }

    /// The fewest of these that tell the summary as much as all do.
    std::set<int> steering(const ir::Function& kernel, Literals literals) {
        std::set<int> all;
        for (const auto& each : literals) all.insert(each.first);
        History& history = histories_[kernel.name];
        const auto [known, is_new] = history.steering.try_emplace(all);
        if (!is_new || all.empty()) return known->second;
        history.tries += static_cast<int>(all.size());
        if (history.tries > most_tries) return {};
        const int best = near_subscripts(kernel, literals);
        if (best <= near_subscripts(kernel, {})) return {};
        for (const int number : all) {
            auto left_out = literals.extract(number);
            if (near_subscripts(kernel, literals) >= best) continue;
            literals.insert(std::move(left_out));
            known->second.insert(number);
        }
        return known->second;
    }

    ir::Module* module_;
    analysis::Meter meter_;
    std::map<std::string, History> histories_;
};

} // namespace

void specialise_kernels(Program& program, ir::Module& module) {
    Specialiser specialiser(module);
    for_each<Apply>(program, [&](Apply& call) { specialiser.specialise(call); });
}

} // namespace freshet::stream
