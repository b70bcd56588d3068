#include "ir/lockstep/homes.h"

#include "ir/indexing.h"

#include <algorithm>

namespace freshet::ir::lockstep {
namespace {

using Visit = std::function<void(const Expr& part, const std::string& name)>;

void for_each_scalar(const Expr& whole, const std::string& name, const Visit& visit) {
    if (!dimensions_of(whole).empty()) throw Unsuitable{};
    if (whole->type.record) {
        for (const Field& field : whole->type.record->fields)
            for_each_scalar(member(whole, field.name), name + '_' + field.name, visit);
    } else if (whole->type.is_vector()) {
        for (int at = 0; at < whole->type.width; ++at)
            visit(component(whole, at), name + '_' + "xyzw"[at]);
    } else {
        visit(whole, name);
    }
}

/// Takes the scalars from `next` on.
Expr assembled(const Type& type, std::vector<Expr>::const_iterator& next) {
    if (!type.record)
        return per_component(type.width, [&](int /*at*/) { return convert(*next++, type.scalar); });
    std::vector<Expr> fields;
    for (const Field& field : type.record->fields) fields.push_back(assembled(field.type, next));
    return make(Construct{}, type, std::move(fields));
}

/// A variable that a loop over lanes shares with others.
struct Shared {
    Var variable;
    Statement* definition; ///< the statement that gives it a value before any other mentions it
};

bool defines(const Statement& statement, const Var& variable) {
    const auto* assign = statement.as<Assign>();
    if (!assign || assign->place->variable() != variable) return false;
    bool reads = false;
    for_each_expression(assign->value, [&](const Expr& e) { reads |= e->variable() == variable; });
    return !reads;
}

} // namespace

int Homes::length(Axes axes) const {
    return ((axes & across) != 0 ? block_.lanes : 1) * ((axes & down) != 0 ? block_.rows : 1);
}

Var Homes::add_parameter(const Parameter& parameter, Axes axes) {
    const Var& own = parameter.variable;
    Var all = std::make_shared<Variable>(Variable{own->name + "_lanes",
                                                  own->type,
                                                  Variable::Kind::reference,
                                                  {length(axes)},
                                                  parameter.role == Role::input});
    homes_[own] = {axes, {all}, true};
    return all;
}

Expr Homes::add_local(Writer& out, const Var& variable, Axes axes) {
    Home& home = homes_[variable] = {axes, {}, false};
    for_each_scalar(use(variable), variable->name, [&](const Expr& part, const std::string& name) {
        // Bytes would make compilers want four times the lanes.
        const Type type = part->type == bool_type ? int_type : part->type;
        home.arrays.push_back(
            array(name + (axes == down ? "_rows" : "_lanes"), type, length(axes)));
        out.declare(home.arrays.back());
    });
    return use(home.arrays[0]);
}

std::vector<Expr> Homes::slots(const Home& home, const Counters& at) const {
    Value index = home.axes == down ? at.row : at.lane;
    if (home.axes == (across | down)) index = Value(at.row) * block_.lanes + index;
    std::vector<Expr> found;
    found.reserve(home.arrays.size());
    for (const Var& each : home.arrays) found.push_back(Value(each)[index]);
    return found;
}

Expr Homes::at_position(const Expr& e, const Counters& at) const {
    const auto along = [&](const Value& first, int axis) -> Value {
        if (axis == 0) return first.axis(0) + at.lane;
        if (axis > 1 || !at.row) return first.axis(axis);
        return first.axis(1) + minimum(at.row, Value(rows_) - 1);
    };
    if (positions_.contains(e->variable())) return point([&](int axis) { return along(e, axis); });
    if (const auto* field = e->as<Member>();
        field && positions_.contains(e->operands[0]->variable()))
        return along(e->operands[0], static_cast<int>(std::string_view("xyzw").find(field->name)));
    std::vector<Expr> operands;
    for (const Expr& operand : e->operands) operands.push_back(at_position(operand, at));
    return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
}

void Homes::fill(Writer& out, const Counters& at, Block body, const Module& module) const {
    VarSet changed = variables_written(body, module);
    std::vector<Shared> shared;
    VarMap<Var> copies{{lane_, at.lane ? at.lane->variable() : lane_}};
    const auto note = [&](const Var& each, Statement* definition) {
        if (!homes_.contains(each) || copies.contains(each)) return;
        copies[each] = variable(each->name, each->type);
        shared.push_back({each, definition});
    };
    for (Statement& statement : body) {
        for_each_expression(Block{statement}, [&](const Expr& e) {
            note(e->variable(), defines(statement, e->variable()) ? &statement : nullptr);
        });
        if (const auto* declare = statement.as<Declare>()) note(declare->variable, &statement);
    }
    VarMap<int> mentions = mentions_in(body);
    VarMap<Expr> direct;
    Block stores;
    for (const auto& [own, definition] : shared) {
        const Home& home = homes_.at(own);
        const std::vector<Expr> places = slots(home, at);
        auto next = places.begin();
        const bool is_plain = home.is_whole || (places.size() == 1 && places[0]->type == own->type);
        const bool is_set_once = definition && mentions[own] == (definition->as<Assign>() ? 1 : 0);
        if (is_plain && (is_set_once || (!definition && !changed.contains(own)))) {
            // A local would add nothing.
            direct[copies[own]] = places[0];
            if (const auto* declare = definition ? definition->as<Declare>() : nullptr)
                *definition = {Assign{use(own), declare->values.empty() ? zero(own->type)
                                                                        : declare->values[0]}};
            continue;
        }
        if (!definition) {
            out.add({Declare{copies[own],
                             {home.is_whole ? *next : assembled(own->type, next)},
                             !changed.contains(own)}});
        } else if (const auto* assign = definition->as<Assign>()) {
            *definition = {Declare{own, {assign->value}}};
        } else if (definition->as<Declare>()->values.empty()) {
            definition->as<Declare>()->values = {zero(own->type)};
        }
        if (!definition && !changed.contains(own)) continue;
        next = places.begin();
        const auto store = [&](const Expr& part, const std::string& /*name*/) {
            Writer(stores).assign(*next++, part);
        };
        home.is_whole ? store(use(own), {}) : for_each_scalar(use(own), {}, store);
    }
    std::ranges::move(stores, std::back_inserter(body));
    replace_variables(body, copies);
    rewrite(body, [&](const Expr& e) {
        return direct.contains(e->variable()) ? direct[e->variable()] : e;
    });
    for_each_block(body, [&](Block& block) {
        for (Statement& statement : block) {
            for (Expr* root : expressions_of(statement)) *root = at_position(*root, at);
        }
    });
    for (Statement& statement : body) out.add(std::move(statement));
}

void Homes::sweep(Writer& out, Axes axes, Block body, const Module& module) const {
    const auto along_row = [&](Writer& writer, const Expr& row) {
        if ((axes & across) == 0) return fill(writer, {row, nullptr}, std::move(body), module);
        writer.count("lane", 0, block_.lanes, Loop::Kind::simd,
                     [&](Writer& inner, const Value& lane) {
                         fill(inner, {row, lane}, std::move(body), module);
                     });
    };
    if ((axes & down) == 0) return along_row(out, nullptr);
    out.count("row", 0, block_.rows, Loop::Kind::unrolled, along_row);
}

} // namespace freshet::ir::lockstep
