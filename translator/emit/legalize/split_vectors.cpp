#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Value;
using Parameters = const std::vector<Value>&;

std::string letters_of(const ir::Swizzle& mask) {
    std::string letters;
    for (const int which : mask.components) letters += "xyzw"[which];
    return letters;
}

/// Whether OpenCL's operator on vectors gives Brook's result.
bool opencl_has(Operator op, const ir::Type& type) {
    if (ir::is_comparison(op) || ir::is_logical(op)) return false;
    if (type.is_real() || op == Operator::complement || op >= Operator::bit_and) return true;
    return type.is_unsigned() && op != Operator::divide && op != Operator::remainder &&
           !ir::is_shift(op);
}

Expr from_scalars(const ir::Type& type, const std::vector<Expr>& parts) {
    std::vector<Expr> scalars;
    for (const Expr& part : parts) {
        for (int at = 0; at < part->type.width; ++at) scalars.push_back(ir::component(part, at));
    }
    scalars.resize(type.width, scalars[0]);
    return ir::construct(type, std::move(scalars));
}

class Splitter {
public:
    Splitter(ir::Module& module, bool has_vectors) : module_(&module), has_vectors_(has_vectors) {}

    /// Assignments that C++ needs a function for.
    void split(ir::Statement& statement) const {
        auto* assign = statement.as<ir::Assign>();
        if (!assign || !assign->place->type.is_vector() || is_native(assign->place)) return;
        if (const auto* mask = assign->place->as<ir::Swizzle>()) {
            const auto body = [&](ir::Writer& out, Parameters p) {
                for (int at = 0; at < p[1]->type.width; ++at) {
                    out.assign(ir::component(p[0], mask->components[at]), ir::component(p[1], at));
                }
            };
            statement = {
                ir::Evaluate{call_helper(*module_, "set_" + letters_of(*mask), {"&v", "to"},
                                         {assign->place->operands[0], assign->value}, body)}};
            return;
        }
        if (has_vectors_) assign->style = ir::Assign::Style::plain;
        const auto* operation = assign->value->as<ir::Operation>();
        if (assign->style == ir::Assign::Style::plain || !operation ||
            assign->value->operands.size() != 2 ||
            !same(assign->value->operands[0], assign->place)) {
            return;
        }
        if (is_in_vocabulary(assign->value)) return;
        if (same(assign->value->operands[1], assign->place)) return; // clang warns of `v -= v`
        const auto body = [&](ir::Writer& out, Parameters p) {
            out.assign(p[0], ir::binary(operation->op, p[0], p[1]));
        };
        const std::string name = "operator" + std::string(facts(operation->op).symbol) + "=";
        statement = {
            ir::Evaluate{call_helper(*module_, name, {"&a", "b"}, assign->value->operands, body)}};
    }

    [[nodiscard]] Expr split(const Expr& e) const {
        if (!e->type.is_vector()) return e;
        const ir::Type& type = e->type;
        if (const auto* operation = e->as<ir::Operation>()) {
            const Operator op = operation->op;
            if ((is_native(e) && opencl_has(op, type)) || is_in_vocabulary(e)) return e;
            const bool overloads = !has_vectors_ && !ir::is_comparison(op) && !ir::is_logical(op);
            return by_components(*module_,
                                 overloads ? "operator" + std::string(facts(op).symbol)
                                           : with_type(facts(op).name, type),
                                 {"a", "b"}, e);
        }
        const bool lanes_choose =
            has_vectors_ && e->as<ir::Select>() && e->operands[0]->type.lanes > 0;
        if (e->as<ir::Select>() && (e->operands[0]->type.is_vector() || lanes_choose)) {
            return by_components(*module_, with_type("choose", type), {"test", "a", "b"}, e);
        }
        if (e->as<ir::Convert>()) {
            const bool saturates = e->operands[0]->type.is_real() && type.is_whole();
            if (saturates || !is_native(e))
                return by_components(*module_, "to_" + name_of(type), {"v"}, e);
            return ir::make(ir::Native{"convert_" + name_of(type) + "({0})"}, type, e->operands);
        }
        if (has_vectors_ && e->is(ir::LaneWord::Kind::spread)) {
            return call_helper(
                *module_, with_type("spread", type) + ' ' + std::to_string(type.lanes), {"v"},
                e->operands,
                [&](ir::Writer& out, Parameters p) { out.give(from_scalars(type, {p[0]})); });
        }
        return is_native(e) ? e : rearrange(e);
    }

private:
    /// C++ has the arithmetic of reals for vectors in lanes.
    [[nodiscard]] bool is_in_vocabulary(const Expr& e) const {
        return !has_vectors_ && e->type.lanes > 0 && e->type.is_real() &&
               (e->is(Operator::add) || e->is(Operator::subtract) || e->is(Operator::multiply) ||
                e->is(Operator::divide));
    }

    /// In lanes, a vector is a struct in every target.
    [[nodiscard]] bool is_native(const Expr& e) const { return has_vectors_ && e->type.lanes == 0; }

    [[nodiscard]] Expr rearrange(const Expr& e) const {
        if (const auto* mask = e->as<ir::Swizzle>()) {
            const auto picked_from = [&](const Expr& vector) {
                return ir::per_component(e->type.width, [&](int at) {
                    return ir::component(vector, mask->components[at]);
                });
            };
            // Passing a variable would read components that may have no value yet.
            if (e->operands[0]->variable()) return picked_from(e->operands[0]);
            return call_helper(*module_, letters_of(*mask), {"v"}, e->operands,
                               [&](ir::Writer& out, Parameters p) { out.give(picked_from(p[0])); });
        }
        if (!e->as<ir::Construct>() || std::ssize(e->operands) == e->type.width) return e;
        const bool can_repeat = std::ranges::all_of(e->operands, [&](const Expr& part) {
            return ir::is_cheap(part) || (!part->type.is_vector() && e->operands.size() > 1);
        });
        if (can_repeat) return from_scalars(e->type, e->operands);
        return call_helper(*module_, with_type(e->operands.size() == 1 ? "splat" : "join", e->type),
                           {"a", "b", "c"}, e->operands, [&](ir::Writer& out, Parameters p) {
                               out.give(from_scalars(e->type, {p.begin(), p.end()}));
                           });
    }

    ir::Module* module_;
    bool has_vectors_;
};

} // namespace

void split_vectors(ir::Function& function, const Legalizing& to) {
    const Splitter splitter(to.module, to.target.has_vector_arithmetic);
    ir::for_each_block(function.body, [&](ir::Block& block) {
        for (ir::Statement& statement : block) splitter.split(statement);
    });
    ir::rewrite(function.body, [&](const Expr& e) { return splitter.split(e); });
}

} // namespace freshet::emit
