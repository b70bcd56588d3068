#include "ir/lockstep/scalars.h"

#include "ir/components.h"
#include "ir/intrinsics.h"
#include "ir/walk.h"

#include <algorithm>
#include <utility>

namespace freshet::ir::lockstep {
namespace {

using Parts = std::vector<Expr>;

/// The locals that get their values from positions, and can be assigned a component at a time.
VarSet find_coordinates(const Function& kernel, const Module& module) {
    VarSet found;
    VarSet refused;
    const auto is_coordinate = [&](const Expr& e) {
        return e->type == index_type || found.contains(root_of(e));
    };
    const auto is_load = [](const Expr& e) { return e->as<Subscript>() != nullptr; };
    for_each_statement(kernel.body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        const auto* assign = statement.as<Assign>();
        for (const Expr& place : places_written(statement, module)) {
            if (!assign || place != assign->place) refused.insert(root_of(place));
        }
        if (!assign && (!declare || declare->values.size() != 1)) return;
        const Expr place = assign ? assign->place : use(declare->variable);
        const Expr value = assign ? assign->value : declare->values[0];
        if (holds_any(value, is_coordinate) && !holds_any(value, is_load))
            found.insert(root_of(place));
        for (int at = 0; at < place->type.width; ++at) {
            if (place->type.is_vector() && !take_apart(value, at)) refused.insert(root_of(place));
        }
    });
    std::erase_if(found, [&](const Var& each) { return !each || refused.contains(each); });
    return found;
}

class VectorSplitter {
public:
    VectorSplitter(const Function& kernel, const Module& module, bool splits_all)
        : splits_all_(splits_all), coordinates_(find_coordinates(kernel, module)) {}

    void run(Block& block) {
        Block result;
        Writer out(result);
        for (Statement& statement : block) {
            if (const auto* declare = statement.as<Declare>()) choose(declare->variable);
            for (Block* inner : blocks_of(statement)) run(*inner);
            if (auto* loop = statement.as<Loop>()) {
                open(std::move(*loop), out);
            } else if (!split_assignment(statement, out)) {
                for (Expr* root : expressions_of(statement)) *root = whole(*root, out);
                out.add(std::move(statement));
            }
        }
        block = std::move(result);
    }

private:
    void choose(const Var& vector) {
        if (!vector->type.is_vector() || !vector->dimensions.empty()) return;
        if (!splits_all_ && !coordinates_.contains(vector)) return;
        for (int at = 0; at < vector->type.width; ++at) {
            parts_[vector].push_back(
                use(variable(vector->name + '_' + "xyzw"[at], vector -> type.component())));
        }
    }

    /// A header has no room for the statements that its parts may have become.
    void open(Loop loop, Writer& out) {
        const auto is_plain = [](const Statement& each) { return each.as<Assign>() != nullptr; };
        Block before;
        if (loop.start.size() > 1) before = std::exchange(loop.start, {});
        if (!std::ranges::all_of(loop.step, is_plain))
            std::ranges::move(std::exchange(loop.step, {}), std::back_inserter(loop.body));
        Block test;
        Writer tester(test);
        if (loop.test) loop.test = whole(loop.test, tester);
        if (!test.empty()) {
            tester.when(negation(std::exchange(loop.test, nullptr)),
                        [](Writer& then) { then.add({Break{}}); });
            const bool is_last =
                std::exchange(loop.kind, Loop::Kind::test_first) == Loop::Kind::test_last;
            loop.body.insert(is_last ? loop.body.end() : loop.body.begin(), test.begin(),
                             test.end());
        }
        before.push_back({std::move(loop)});
        out.add(before.size() == 1 ? std::move(before[0]) : Statement{Scope{std::move(before)}});
    }

    bool split_assignment(const Statement& statement, Writer& out) {
        if (const auto* declare = statement.as<Declare>()) {
            const auto found = parts_.find(declare->variable);
            if (found == parts_.end()) return false;
            const Parts values =
                declare->values.empty() ? Parts{} : parts_of(declare->values[0], out);
            for (std::size_t at = 0; at < found->second.size(); ++at) {
                out.add({Declare{found->second[at]->variable(),
                                 values.empty() ? Parts{} : Parts{values[at]}, declare->is_const}});
            }
            return true;
        }
        const auto* assign = statement.as<Assign>();
        if (!assign || !parts_.contains(root_of(assign->place))) return false;
        const Parts places = parts_of(assign->place, out);
        Parts values = parts_of(assign->value, out);
        for (auto place = places.begin(); Expr & value : values) {
            const auto is_earlier = [&](const Expr& e) {
                return std::any_of(places.begin(), place,
                                   [&](const Expr& each) { return same(each, e); });
            };
            if (holds_any(value, is_earlier)) value = out.let("next", value);
            ++place;
        }
        for (std::size_t at = 0; at < places.size(); ++at)
            out.add({Assign{places[at], values[at], assign->style}});
        return true;
    }

    static Expr named(const Expr& value, Writer& out) {
        return is_cheap(value) ? value : Expr(out.let("part", value));
    }

    /// The same value, from the new locals.
    Expr whole(const Expr& e, Writer& out) {
        if (is_split(e)) return construct(e->type, parts_of(e, out));
        return with_whole_operands(e, out);
    }

    Expr with_whole_operands(const Expr& e, Writer& out) {
        Parts operands;
        for (const Expr& operand : e->operands) operands.push_back(whole(operand, out));
        return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
    }

    [[nodiscard]] bool is_split(const Expr& e) const {
        if (e->variable()) return parts_.contains(e->variable());
        if (e->as<Swizzle>()) return is_split(e->operands[0]);
        const bool computes = e->as<Operation>() || e->as<Select>() || e->as<Convert>() ||
                              e->as<Intrinsic>() || (e->as<Construct>() && !e->type.record);
        const auto is_vector = [](const Expr& each) { return each->type.is_vector(); };
        return splits_all_ && computes &&
               (is_vector(e) || std::ranges::any_of(e->operands, is_vector));
    }

    Parts parts_of(const Expr& e, Writer& out) {
        if (parts_.contains(e->variable())) return parts_.at(e->variable());
        Parts parts;
        if (!is_split(e)) {
            if (!e->type.is_vector()) return {with_whole_operands(e, out)};
            const Expr source = splits_all_ ? named(with_whole_operands(e, out), out) : e;
            for (int at = 0; at < e->type.width; ++at)
                parts.push_back(splits_all_ ? component(source, at)
                                            : whole(take_apart(e, at), out));
        } else if (const auto* mask = e->as<Swizzle>()) {
            Parts all = parts_of(e->operands[0], out);
            for (const int which : mask->components)
                parts.push_back(all[which] = named(all[which], out));
        } else if (e->as<Construct>()) {
            for (const Expr& operand : e->operands)
                std::ranges::copy(parts_of(operand, out), std::back_inserter(parts));
            if (parts.size() == 1) parts.assign(e->type.width, named(parts[0], out));
        } else {
            parts = computed(e, out);
        }
        return parts;
    }

    Parts computed(const Expr& e, Writer& out) {
        const auto* intrinsic = e->as<Intrinsic>();
        const IntrinsicFacts* facts = intrinsic ? find_intrinsic(intrinsic->name) : nullptr;
        const bool takes_wholes = facts && facts->kind > IntrinsicFacts::Kind::predicate;
        std::vector<Parts> operands;
        for (const Expr& operand : e->operands) {
            Parts& own = operands.emplace_back(parts_of(operand, out));
            if (!takes_wholes && own.size() > 1) continue;
            for (Expr& part : own) part = named(part, out);
        }
        if (takes_wholes) {
            std::vector<Value> arguments;
            arguments.reserve(operands.size());
            for (const Parts& own : operands)
                arguments.emplace_back(
                    construct(own[0]->type.with_width(static_cast<int>(own.size())), own));
            Block steps;
            Writer definition(steps);
            const Value result =
                definition.let(intrinsic->name, facts->definition(definition, arguments));
            run(steps);
            for (Statement& step : steps) out.add(std::move(step));
            return parts_of(result, out);
        }
        Parts parts;
        for (int at = 0; at < e->type.width; ++at) {
            Parts picked;
            for (const Parts& own : operands) picked.push_back(own[own.size() > 1 ? at : 0]);
            parts.push_back(make(e->form, e->type.component(), std::move(picked)));
        }
        return parts;
    }

    bool splits_all_;
    VarSet coordinates_;
    VarMap<Parts> parts_;
};

} // namespace

void split_vectors(Function& kernel, const Module& module, bool splits_all) {
    VectorSplitter(kernel, module, splits_all).run(kernel.body);
}

void expose_positions(Function& kernel, const Module& module) {
    constexpr int most_nodes = 16;
    const VarSet written = variables_written(kernel.body, module);
    VarSet positions;
    for (const Parameter& each : kernel.parameters) {
        if (each.role == Role::position) positions.insert(each.variable);
    }
    const auto is_position = [&](const Expr& e) { return positions.contains(e->variable()); };
    const auto may_change = [&](const Expr& e) {
        return e->as<Subscript>() || written.contains(e->variable());
    };
    VarMap<Expr> values;
    Block reals;
    const auto change = [&](const Expr& e) -> Expr {
        if (const auto found = values.find(e->variable()); found != values.end())
            return found->second;
        const Expr from = e->as<Convert>() && e->type.is_real() ? e->operands[0] : nullptr;
        if (!from || !from->as<Member>() || !is_position(from->operands[0])) return e;
        for (const Statement& known : reals) {
            if (same(known.as<Declare>()->values[0], e)) return use(known.as<Declare>()->variable);
        }
        return Writer(reals).let("at_" + from->as<Member>()->name, e);
    };
    const auto walk = [&](const auto& self, Block& block) -> void {
        for (Statement& statement : block) {
            for (Expr* root : expressions_of(statement)) *root = rewrite(*root, change);
            for (Block* inner : blocks_of(statement)) self(self, *inner);
            const auto* declare = statement.as<Declare>();
            if (!declare || declare->values.size() != 1 || written.contains(declare->variable))
                continue;
            const Expr& value = declare->values[0];
            if ((value->type == index_type || value->type == point_type()) &&
                count_nodes(value) <= most_nodes && holds_any(value, is_position) &&
                !holds_any(value, may_change))
                values[declare->variable] = value;
        }
    };
    walk(walk, kernel.body);
    kernel.body.insert(kernel.body.begin(), reals.begin(), reals.end());
}

} // namespace freshet::ir::lockstep
