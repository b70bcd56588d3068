#include "ir/assignment.h"
#include "ir/checks/checks.h"
#include "ir/fold.h"
#include "ir/indexing.h"

#include <algorithm>
#include <set>
#include <utility>

namespace freshet::ir {
namespace {

using Kind = CheckSite::Kind;
using Parameters = const std::vector<Value>&;

std::vector<Expr> components_of(const Expr& value) {
    std::vector<Expr> parts(value->type.width);
    for (int at = 0; at < value->type.width; ++at) parts[at] = component(value, at);
    return parts;
}

Value is_outside(Module& module, const Value& index, const Value& extent) {
    const Value is_low = index->type.is_real()
                             ? Value(negation(at_least(index, real(-0.5, index->type))))
                             : less(as_index(module, index), 0);
    return either(is_low, at_least(as_index(module, index), extent));
}

/// Rounded as a scatter does, but with its sign.
Expr coordinate(Module& module, const Value& index) {
    if (!index->type.is_real()) return as_index(module, index);
    return choose(at_least(index, real(-0.5, index->type)), as_index(module, index),
                  -1 - Value(as_index(module, unary(Operator::negate, index + 1))));
}

class KernelChecks {
public:
    KernelChecks(Module& module, Function& kernel, const std::set<std::string>& given_positions)
        : module_(&module), kernel_(&kernel), given_positions_(&given_positions),
          name_(word_of(kernel.name)), element_(no_element()), at_(kernel.at) {
        for (const Parameter& each : kernel.parameters) {
            if (each.is_visited_position()) element_ = use(each.variable);
        }
    }

    void run(const Unassigned& unassigned) {
        check(kernel_->body);
        for (const Parameter& each : kernel_->parameters) {
            if (each.is_declared() && each.role == Role::output && each.keeps_old &&
                unassigned.left.contains(each.variable) &&
                !unassigned.read_first.contains(each.variable))
                watch(each.variable);
        }
    }

    /// Only the runtime knows the extent of a streamScatter's destination.
    void record_indices(bool has_operator) {
        const Var index =
            std::ranges::find(kernel_->parameters, Handed::index, &Parameter::handed)->variable;
        name_ = "streamScatter";
        at_ = {};
        std::vector<Expr> coordinates;
        for (const Expr& part : components_of(use(index)))
            coordinates.push_back(coordinate(*module_, part));
        const Kind kind = has_operator ? Kind::combined : Kind::placed;
        kernel_->body.push_back(report(site(kind, "", std::vector(coordinates.size(), index_type)),
                                       element_, coordinates));
    }

private:
    Expr site(Kind kind, const std::string& subject, const std::vector<Type>& values) {
        return add_site(*module_, {kind, at_, name_, subject}, values);
    }

    void check(Block& block) {
        Block result;
        for (Statement& statement : block) {
            if (statement.at.file >= 0) at_ = statement.at;
            const auto* declare = statement.as<Declare>();
            if (declare && declare->variable->is_replaced_value) {
                result.push_back(std::move(statement)); // its assignment checks the subscripts
                continue;
            }
            auto* assign = statement.as<Assign>();
            Expr written = assign ? scattered_element(assign->place) : nullptr;
            if (written) {
                const Expr old = std::exchange(
                    written, noted_write(written, assign->style == Assign::Style::atomic, result));
                for (Expr* each : expressions_of(statement))
                    *each =
                        rewrite(*each, [&](const Expr& e) { return same(e, old) ? written : e; });
            }
            for (Expr* each : expressions_of(statement)) {
                *each = rewrite(*each, [&](const Expr& e) {
                    return written && same(e, written) ? e : checked(e);
                });
            }
            check_number(statement);
            for (Block* inner : blocks_of(statement)) check(*inner);
            result.push_back(std::move(statement));
        }
        block = std::move(result);
    }

    Expr checked(const Expr& e) {
        std::vector<Expr> operands = e->operands;
        if (e->as<Gather>()) {
            check_subscripts(operands);
        } else if (e->as<Subscript>()) {
            const Var array = root_of(operands[0]);
            for (Expr& index : std::span(operands).subspan(1)) index = checked_clamp(index, array);
        } else if (e->as<Call>() && given_positions_->contains(e->as<Call>()->function)) {
            operands.push_back(element_);
        } else if (e->as<Intrinsic>() && e->as<Intrinsic>()->name == "report") {
            operands[1] = element_;
        } else if ((e->is(Operator::divide) || e->is(Operator::remainder)) && e->type.is_whole() &&
                   whole_value(operands[1]).value_or(0) == 0) {
            return checked_division(e);
        }
        return make(e->form, e->type, std::move(operands));
    }

    Expr checked_index(const Expr& index, int axis, const Expr& extent, const Expr& site) {
        const auto body = [&](Writer& out, Parameters p) {
            out.when(is_outside(*module_, p[0], p[2]),
                     [&](Writer& then) { then.add(report(p[3], p[4], {p[0], p[1], p[2]})); });
            out.give(p[0]);
        };
        return call_helper(*module_, "checked_index",
                           {"index", "axis", "extent", "site", "element"},
                           {index, number(axis, int_type), extent, site, element_}, body);
    }

    /// `operands` are a Gather's.
    void check_subscripts(std::vector<Expr>& operands) {
        if (operands[1]->type == point_type()) return;
        const Value extent = extent_of(operands[0]);
        const bool has_one = dimensions_of(operands[0]).size() == 1;
        int axis = 0;
        for (Expr& index : std::span(operands).subspan(1)) {
            const Expr own = site(Kind::gather, operands[0]->variable()->name,
                                  {index->type, int_type, index_type});
            index = per_component(index->type.width, [&, whole = index](int at) {
                const Expr part = checked_index(component(whole, at), has_one ? -1 : axis,
                                                extent.axis(axis), own);
                ++axis;
                return part;
            });
        }
    }

    /// A subscript of an array is clamped unless it is known to be inside.
    Expr checked_clamp(const Expr& index, const Var& array) {
        if (!index->as<Intrinsic>() || index->as<Intrinsic>()->name != "clamp" || !array)
            return index;
        const auto last = whole_value(index->operands[2]);
        if (!last) return index;
        std::vector<Expr> operands = index->operands;
        operands[0] =
            checked_index(operands[0], -1, number(*last + 1, index_type),
                          site(Kind::gather, array->name, {index->type, int_type, index_type}));
        return make(index->form, index->type, std::move(operands));
    }

    /// Gives the same element, with its subscripts in locals.
    Expr noted_write(const Expr& element, bool may_collide, Block& before) {
        std::vector<Expr> operands = element->operands;
        const Var stream = operands[0]->variable();
        const bool is_pushed = std::ranges::any_of(kernel_->parameters, [&](const Parameter& each) {
            return each.variable == stream && each.is_pushed;
        });
        if (is_pushed || operands[1]->type == point_type()) return element;
        const Value extent = extent_of(operands[0]);
        const bool has_one = dimensions_of(operands[0]).size() == 1;
        Writer out(before);
        const Expr is_inside =
            may_collide ? nullptr : Expr(out.declare("is_inside", number(1, bool_type)));
        std::vector<Expr> coordinates;
        for (Expr& index : std::span(operands).subspan(1)) {
            index = out.let("index", rewrite(index, [&](const Expr& e) { return checked(e); }));
            for (const Expr& part : components_of(index)) {
                const int axis = static_cast<int>(coordinates.size());
                out.when(is_outside(*module_, part, extent.axis(axis)), [&](Writer& then) {
                    then.add(
                        report(site(Kind::scatter_outside, stream->name,
                                    {part->type, int_type, index_type}),
                               element_,
                               {part, number(has_one ? -1 : axis, int_type), extent.axis(axis)}));
                    if (is_inside) then.assign(is_inside, zero(bool_type));
                });
                coordinates.push_back(as_index(*module_, part));
            }
        }
        if (may_collide) return make(element->form, element->type, std::move(operands));
        out.when(is_inside, [&](Writer& then) {
            then.add(report(site(Kind::scatter_write, stream->name,
                                 std::vector(coordinates.size(), index_type)),
                            element_, coordinates));
        });
        return make(element->form, element->type, std::move(operands));
    }

    Expr checked_division(const Expr& e) {
        const Operator op = e->as<Operation>()->op;
        const auto body = [&](Writer& out, Parameters p) {
            for (int at = 0; at < e->type.width; ++at) {
                out.when(equal(component(p[1], at), 0), [&](Writer& then) {
                    then.add(report(p[2], p[3], {component(p[0], at)}));
                });
            }
            out.give(binary(op, p[0], p[1]));
        };
        return call_helper(
            *module_, "checked_" + std::string(facts(op).name), {"a", "b", "site", "element"},
            {e->operands[0], e->operands[1], site(Kind::division, "", {e->type}), element_}, body);
    }

    void check_number(Statement& statement) {
        Expr* value = nullptr;
        std::string name;
        if (auto* assign = statement.as<Assign>()) {
            value = &assign->value;
            name = root_of(assign->place)->name;
        } else if (auto* exit = statement.as<Return>(); exit && exit->value) {
            value = &exit->value;
        } else if (auto* declare = statement.as<Declare>();
                   declare && declare->values.size() == 1) {
            value = declare->values.data();
            name = declare->variable->name;
        }
        if (!value || !(*value)->type.is_real() || (*value)->as<Literal>() ||
            !places_written({Evaluate{*value}}, *module_).empty())
            return;
        const auto body = [&](Writer& out, Parameters p) {
            for (const Expr& part : components_of(p[0])) {
                out.when(make(Intrinsic{"isnan"}, bool_type, {part}),
                         [&](Writer& then) { then.add(report(p[1], p[2], {})); });
            }
            out.give(p[0]);
        };
        *value = call_helper(*module_, "checked_number", {"value", "site", "element"},
                             {*value, site(Kind::not_a_number, name, {}), element_}, body);
    }

    /// Keeps a bit for each component that has been assigned.
    void watch(const Var& output) {
        const Var assigned = variable(output->name + "_assigned", int_type);
        const int all = (1 << output->type.width) - 1;
        at_ = kernel_->at;
        const Statement test{If{arithmetic(Operator::not_equal, assigned, all),
                                {report(site(Kind::unassigned, output->name, {}), element_, {})},
                                {}}};
        if (falls_through(kernel_->body)) kernel_->body.push_back(test);
        for_each_block(kernel_->body, [&](Block& block) {
            Block result;
            for (Statement& statement : block) {
                int bits = 0;
                for (const Expr& place : places_written(statement, *module_)) {
                    if (root_of(place) != output) continue;
                    const auto* swizzle = place->as<Swizzle>();
                    if (!swizzle || !place->operands[0]->variable()) bits = all;
                    if (swizzle)
                        for (const int each : swizzle->components) bits |= (1 << each) & all;
                }
                if (bits != 0) Writer(result).update(assigned, Operator::bit_or, bits);
                if (statement.as<Return>()) result.push_back(test);
                result.push_back(std::move(statement));
            }
            block = std::move(result);
        });
        kernel_->body.insert(kernel_->body.begin(), {Declare{assigned, {zero(int_type)}}});
    }

    Module* module_;
    Function* kernel_;
    const std::set<std::string>* given_positions_;
    std::string name_;
    Expr element_;
    Location at_;
};

} // namespace

void add_checks(Module& module, const std::map<std::string, bool>& scatters) {
    std::vector<Function*> kernels;
    std::set<std::string> given_positions;
    std::map<const Function*, Unassigned> unassigned;
    module.for_each_function([&](Function& function) {
        const bool is_built_in = function.collective && function.collective->is_built_in();
        if (function.kind != Function::Kind::kernel || function.is_external ||
            (!scatters.contains(function.name) && (is_built_in || function.at.file < 0)))
            return;
        kernels.push_back(&function);
        unassigned[&function] = find_unassigned(function, module);
    });
    for (Function* kernel : kernels) {
        const bool has_position = std::ranges::any_of(
            kernel->parameters, [](const Parameter& each) { return each.is_visited_position(); });
        if (has_position || kernel->is_reduction()) continue;
        kernel->parameters.push_back({variable("element", point_type()), Role::position});
        given_positions.insert(kernel->name);
    }
    for (Function* kernel : kernels) {
        KernelChecks checks(module, *kernel, given_positions);
        scatters.contains(kernel->name) ? checks.record_indices(scatters.at(kernel->name))
                                        : checks.run(unassigned.at(kernel));
    }
    // Such as the one that converts fixed-point parameters for a kernel.
    module.for_each_function([&](Function& function) {
        if (std::ranges::count(kernels, &function) > 0) return;
        rewrite(function.body, [&](const Expr& e) {
            if (!e->as<Call>() || !given_positions.contains(e->as<Call>()->function)) return e;
            std::vector<Expr> arguments = e->operands;
            arguments.push_back(no_element());
            return make(e->form, e->type, std::move(arguments));
        });
    });
}

} // namespace freshet::ir
