#include "ir/clean/uniforms.h"

#include "ir/build.h"
#include "ir/clean/expressions.h"
#include "ir/clean/statements.h"
#include "ir/clean/tables.h"
#include "ir/fold.h"
#include "ir/variation.h"

#include <algorithm>

namespace freshet::ir::cleaning {
namespace {

bool holds_loop(const Block& block) {
    bool found = false;
    for_each_statement(block, [&](const Statement& each) { found = found || each.as<Loop>(); });
    return found;
}

/// What has to stay in the element function, since it varies or cannot move past what does.
struct Staying {
    std::vector<bool> statements; ///< for each of the outermost
    VarSet variables;
};

/// Whether it has to stay even if it is the same for all elements.
bool is_immovable(const Statement& statement) {
    // An array cannot be handed on by value.
    const auto* declare = statement.as<Declare>();
    bool found = declare && !declare->variable->dimensions.empty();
    for_each_expression(Block{statement}, [&](const Expr& e) { found = found || is_volatile(e); });
    return found;
}

Staying what_stays(const Function& function, const Module& module) {
    const Block& body = function.body;
    Staying staying{std::vector<bool>(body.size()), {}};
    std::vector<VarSet> mentions;
    VarMap<std::size_t> last_writes;
    bool may_be_skipped = false;
    for (std::size_t at = 0; at < body.size(); ++at) {
        const Block alone{body[at]};
        VarSet& seen = mentions.emplace_back(variables_changing(alone, module));
        for (const Var& variable : seen) last_writes[variable] = at;
        for (const auto& each : mentions_in(alone)) seen.insert(each.first);
        may_be_skipped = may_be_skipped || may_leave(body[at]);
        staying.statements[at] = may_be_skipped || is_immovable(body[at]);
    }
    VarSet more;
    for (const Parameter& each : function.parameters) {
        if (each.role != Role::constant || last_writes.contains(each.variable))
            more.insert(each.variable);
    }
    Variation variation(function, module, all_axes,
                        [](const Variation&, const Statement&) { return false; });
    // A variable also stays if a statement that stays sees it before it has its last value.
    do {
        variation.assume_varying(more);
        staying.variables.merge(more);
        more.clear();
        for (std::size_t at = 0; at < body.size(); ++at) {
            if (!staying.statements[at] && variation.of(body[at]) == 0) continue;
            staying.statements[at] = true;
            for (const Var& variable : mentions[at]) {
                const auto last = last_writes.find(variable);
                if (last != last_writes.end() && last->second >= at &&
                    !staying.variables.contains(variable))
                    more.insert(variable);
            }
        }
    } while (!more.empty());
    return staying;
}

class Taker {
public:
    Taker(Function& function, const Module& module)
        : module_(&module), staying_(what_stays(function, module)),
          written_(variables_written(function.body, module)) {
        Block& body = function.body;
        for (std::size_t at = 0; at < body.size(); ++at) {
            if (body[at].as<Comment>()) continue;
            if (staying_.statements[at]) {
                take_parts(body[at], !has_left_);
                has_left_ = has_left_ || may_leave(body[at]);
            } else {
                take(body, at);
            }
        }
        erase_taken(body);
        tabulate(body, is_uniform(), [this](const Expr& e) { return may_loop(e); }, work, module);
        if (!is_worthwhile()) work.values.clear();
    }

    UniformWork work;

private:
    [[nodiscard]] VariableTest is_uniform() const {
        return [this](const Var& variable) { return !staying_.variables.contains(variable); };
    }

    bool may_loop(const std::string& function) {
        const auto known = loops_.find(function);
        if (known != loops_.end()) return known->second;
        const Block& body = (*module_)[function].body;
        bool loops = holds_loop(body);
        for_each_expression(body, [&](const Expr& e) {
            loops = loops || (e->as<Call>() && may_loop(e->as<Call>()->function));
        });
        return loops_[function] = loops;
    }

    /// A branch may be all that keeps a loop from running for ever.
    bool may_loop(const Expr& root) {
        return holds_any(root, [&](const Expr& e) {
            return e->as<Call>() && may_loop(e->as<Call>()->function);
        });
    }

    /// A cheap constant is computed on both sides rather than handed on.
    [[nodiscard]] bool is_repeated(const Statement& statement) const {
        const auto* declare = statement.as<Declare>();
        if (!declare || !declare->is_const || writes_through_call(statement, *module_))
            return false;
        return !holds_any(declare->values[0], [&](const Expr& e) {
            return written_.contains(e->variable()) || (is_worth_naming(e) && !fold(e));
        });
    }

    void take(const Block& block, std::size_t at) {
        if (is_repeated(block[at])) return work.statements.push_back(block[at]);
        std::size_t next = at;
        while (has_users_comment_above(block, next, *module_)) --next;
        for (; next <= at; ++next) {
            work.statements.push_back(block[next]);
            taken_.insert(&block[next]);
        }
        if (has_trailing_comment(block, at)) work.statements.push_back(block[next]);
        if (const auto* declare = block[at].as<Declare>()) work.values.push_back(declare->variable);
    }

    void take_parts(Statement& statement, bool is_certain) {
        rewrite_reads(statement, *module_, [&](const Expr& root) {
            return replace_fixed_parts(root, is_uniform(), [&](const Expr& e, bool may_be_skipped) {
                if ((may_be_skipped || !is_certain) && may_loop(e)) return Expr();
                Expr value = Writer(work.statements).let(name_for(e), e);
                work.values.push_back(value->variable());
                return value;
            });
        });
        for (Block* inner : blocks_of(statement)) {
            for (std::size_t at = 0; at < inner->size(); ++at) {
                if (is_uniform_constant((*inner)[at])) {
                    staying_.variables.erase((*inner)[at].as<Declare>()->variable);
                    take(*inner, at);
                } else {
                    take_parts((*inner)[at], false);
                }
            }
            erase_taken(*inner);
        }
    }

    bool is_uniform_constant(const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        return declare && declare->is_const && declare->variable->dimensions.empty() &&
               !writes_through_call(statement, *module_) &&
               depends_only_on(declare->values[0], is_uniform()) && !may_loop(declare->values[0]);
    }

    void erase_taken(Block& block) {
        erase_statements(block, *module_,
                         [&](const Statement& each) { return taken_.erase(&each) > 0; });
    }

    /// Compilers hoist plain arithmetic themselves.
    [[nodiscard]] bool is_worthwhile() const {
        bool found = holds_loop(work.statements);
        for_each_expression(work.statements, [&](const Expr& e) {
            found = found || e->as<Call>() || is_library_call(e) || is_guarded_division(e);
        });
        return found;
    }

    const Module* module_;
    Staying staying_;
    VarSet written_;
    std::map<std::string, bool> loops_; ///< by function
    std::unordered_set<const Statement*> taken_;
    bool has_left_ = false; ///< control may have, before the current statement
};

} // namespace

UniformWork take_uniform_work(Function& function, const Module& module) {
    return Taker(function, module).work;
}

} // namespace freshet::ir::cleaning
