#include "ir/lanes/rows.h"

#include "ir/build.h"
#include "ir/lanes/jumps.h"
#include "ir/variation.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::ir {
namespace {

class RowJammer {
public:
    RowJammer(const Function& kernel, const Module& module, int rows)
        : module_(&module), variation_(kernel, module, across | down), copies_(rows) {}

    void add_parameter(Function& made, const Parameter& parameter) {
        const bool is_own = parameter.role == Role::input || parameter.role == Role::output ||
                            parameter.role == Role::position;
        if (!is_own) return made.parameters.push_back(parameter);
        copy(parameter.variable);
        for (const VarMap<Var>& row : copies_) {
            made.parameters.push_back(parameter);
            made.parameters.back().variable = row.at(parameter.variable);
        }
    }

    Block jammed(const Block& block, bool is_in_loop) {
        Block out;
        for (const Statement& statement : block) {
            if (blocks_of(statement).empty() || !is_shared_control(statement)) {
                add_for_each_row(out, statement, is_in_loop);
                continue;
            }
            Statement own = statement;
            const std::vector<const Block*> originals = blocks_of(statement);
            auto original = originals.begin();
            const auto* loop = statement.as<Loop>();
            const bool is_long = loop && loop->kind != Loop::Kind::unrolled;
            for (Block* inner : blocks_of(own))
                *inner = jammed(**original++, is_in_loop || is_long);
            // A test may read the parts of a row's variables that all rows have alike.
            for (Expr* root : expressions_of(own)) *root = in_first_row(*root);
            parts_ways_ |=
                loop && std::ranges::any_of(own.as<Loop>()->step, [](const Statement& each) {
                    return each.as<Declare>() != nullptr;
                });
            out.push_back(std::move(own));
        }
        return out;
    }

    [[nodiscard]] bool has_gained() const { return shares_loads_ && rows_differ_ && !parts_ways_; }

private:
    void copy(const Var& variable) {
        for (VarMap<Var>& row : copies_) row[variable] = std::make_shared<Variable>(*variable);
    }

    [[nodiscard]] Expr in_first_row(const Expr& root) const {
        return rewrite(root, [&](const Expr& e) {
            return copies_[0].contains(e->variable()) ? use(copies_[0].at(e->variable())) : e;
        });
    }

    [[nodiscard]] bool is_rows_own(const Expr& e) const {
        return holds_any(e,
                         [&](const Expr& part) { return copies_[0].contains(part->variable()); });
    }

    [[nodiscard]] bool is_shared_control(const Statement& statement) const {
        const auto* loop = statement.as<Loop>();
        const auto is_plain = [&](const Statement& each) {
            return variation_.of(each) == 0 &&
                   std::ranges::none_of(expressions_of(each),
                                        [&](const Expr& e) { return is_rows_own(e); });
        };
        if (loop && (variation_.diverges(statement) || !std::ranges::all_of(loop->start, is_plain)))
            return false;
        return std::ranges::none_of(expressions_of(statement),
                                    [&](const Expr& e) { return variation_.of(e) != 0; });
    }

    void add_for_each_row(Block& out, const Statement& statement, bool is_in_loop) {
        Block own{statement};
        for_each_statement(own, [&](const Statement& each) {
            const std::vector<Expr> roots = expressions_of(each);
            for (const Expr& read : std::span(roots).subspan(each.as<Assign>() ? 1 : 0))
                rows_differ_ |= (variation_.of(read) & down) != 0;
        });
        const auto* declare = statement.as<Declare>();
        if (blocks_of(statement).empty()) {
            const bool differs =
                declare ? (variation_.of(declare->variable) & down) != 0 ||
                              (!declare->is_const && variation_.of(declare->variable) != 0) ||
                              std::ranges::any_of(declare->values,
                                                  [&](const Expr& e) { return is_rows_own(e); })
                        : std::ranges::any_of(expressions_of(statement),
                                              [&](const Expr& e) { return is_rows_own(e); });
            if (!differs) {
                shares_loads_ |=
                    is_in_loop && declare && !declare->values.empty() &&
                    holds_any(declare->values[0], [&](const Expr& e) { return is_shared_load(e); });
                parts_ways_ |= statement.as<Return>() != nullptr;
                return out.push_back(statement);
            }
            for (Expr* root : expressions_of(own[0]))
                *root = with_loads_shared(out, *root, is_in_loop);
        }
        parts_ways_ |= breaks_out(own) || !stays_in_row(own);
        if (declare) copy(declare->variable);
        for (const VarMap<Var>& row : copies_) {
            Block one = declare ? own : inlined(own, {});
            replace_variables(one, row);
            out.push_back(std::move(one[0]));
        }
    }

    /// Whether it changes only this row's variables, and makes no jump past the other rows.
    [[nodiscard]] bool stays_in_row(const Block& own) const {
        VarSet written = variables_written(own, *module_);
        bool jumps = false;
        for_each_statement(own, [&](const Statement& each) {
            if (const auto* declare = each.as<Declare>()) written.erase(declare->variable);
            jumps |= each.as<Continue>() || each.as<Return>();
        });
        return !jumps && std::ranges::all_of(
                             written, [&](const Var& each) { return copies_[0].contains(each); });
    }

    [[nodiscard]] bool is_shared_load(const Expr& e) const {
        return e->as<Subscript>() && root_of(e) && root_of(e)->kind == Variable::Kind::buffer &&
               variation_.of(e) == across;
    }

    /// A choice may be what keeps a load within its stream.
    Expr with_loads_shared(Block& out, const Expr& e, bool is_in_loop) {
        if (is_shared_load(e)) {
            shares_loads_ |= is_in_loop;
            return Writer(out).let(root_of(e)->name + "_value", in_first_row(e));
        }
        if (e->chooses()) return e;
        std::vector<Expr> operands;
        for (const Expr& each : e->operands)
            operands.push_back(with_loads_shared(out, each, is_in_loop));
        return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
    }

    const Module* module_;
    Variation variation_;
    std::vector<VarMap<Var>> copies_; ///< by row
    bool shares_loads_ = false;
    bool rows_differ_ = false;
    bool parts_ways_ = false;
};

} // namespace

const Function* with_rows_together(Module& module, const std::string& kernel, int rows) {
    const std::string name = fmt::format(".{}_rows {} {}", word_of(kernel), kernel, rows);
    if (const Function* known = module.find(name)) return known;
    Function one = renewed(module[kernel]);
    if (one.returned_binding) {
        Statement* last = last_statement(one.body);
        if (!last->as<Return>()) return nullptr;
        const Var result = variable("result", one.result, Variable::Kind::reference);
        one.parameters.push_back({result, Role::output, one.returned_binding});
        last->form = Assign{use(result), last->as<Return>()->value};
        one.result = {};
    }
    Function made{name};
    made.comment = fmt::format("{} for {} rows at once, which share loads.", word_of(kernel), rows);
    made.at = one.at;
    RowJammer jammer(one, module, rows);
    for (const Parameter& each : one.parameters) jammer.add_parameter(made, each);
    made.body = jammer.jammed(one.body, false);
    lanes::enclose_arms(made.body);
    return jammer.has_gained() ? &module.add(std::move(made)) : nullptr;
}

} // namespace freshet::ir
