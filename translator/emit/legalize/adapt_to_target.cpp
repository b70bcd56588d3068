#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit {
namespace {

using ir::Expr;

bool is_packed_triple(const Expr& e) {
    return e->as<ir::Subscript>() && e->type.width == 3 && e->operands[0]->variable() &&
           e->operands[0]->variable()->kind == ir::Variable::Kind::buffer &&
           !e->operands[0]->variable()->is_tile;
}

/// Assigns some components of a stream's element, and leaves the others alone.
ir::Statement store_components(const ir::Assign& assign) {
    const std::vector<Expr>& element = assign.place->operands[0]->operands;
    const std::vector<int>& components = assign.place->as<ir::Swizzle>()->components;
    ir::Scope scope;
    ir::Writer out(scope.body);
    const Expr value = components.size() > 1 ? Expr(out.let("parts", assign.value)) : assign.value;
    for (int at = 0; at < std::ssize(components); ++at) {
        const ir::Native place{fmt::format("{{0}}[3 * {{1}} + {}]", components[at])};
        out.assign(ir::make(place, value->type.component(), element), ir::component(value, at));
    }
    return scope.body.size() == 1 ? scope.body[0] : ir::Statement{std::move(scope)};
}

/// OpenCL's float3 takes 16 bytes, and a stream's 12.
void pack_triples_in(ir::Block& body) {
    ir::for_each_block(body, [](ir::Block& block) {
        for (ir::Statement& statement : block) {
            const auto* assign = statement.as<ir::Assign>();
            if (assign && assign->place->as<ir::Swizzle>() &&
                is_packed_triple(assign->place->operands[0])) {
                statement = store_components(*assign);
                continue;
            }
            if (!assign || !is_packed_triple(assign->place)) continue;
            std::vector<Expr> operands = assign->place->operands;
            operands.push_back(assign->value);
            statement = {
                ir::Evaluate{ir::make(ir::Native{"vstore3({2}, {1}, {0})"}, {}, operands)}};
        }
    });
    ir::rewrite(body, [](const Expr& e) {
        return is_packed_triple(e) ? ir::make(ir::Native{"vload3({1}, {0})"}, e->type, e->operands)
                                   : e;
    });
}

/// No pragma keeps nvcc from contracting a product into a sum.
Expr rounded_product(const Expr& e) {
    if (!e->is(ir::Operator::multiply) || !e->type.is_real()) return e;
    const bool is_float = e->type == ir::float_type;
    return ir::make(ir::Native{is_float ? "__fmul_rn({0}, {1})" : "__dmul_rn({0}, {1})"}, e->type,
                    e->operands);
}

bool is_named(const Expr& e) { return e->variable() || e->as<ir::Member>(); }

/// C widens an int that meets an Index without being told.
Expr without_needless_cast(const Expr& e) {
    if (!e->as<ir::Operation>() || e->operands.size() != 2 ||
        e->operands[0]->type != ir::index_type)
        return e;
    for (const int side : {0, 1}) {
        const Expr& cast = e->operands[side];
        const Expr& other = e->operands[1 - side];
        if (!cast->as<ir::Convert>() || cast->operands[0]->type != ir::int_type ||
            !is_named(cast->operands[0]) || other->as<ir::Literal>() || other->as<ir::Convert>())
            continue;
        std::vector<Expr> operands = e->operands;
        operands[side] = ir::make(ir::Native{"{0}"}, ir::index_type, cast->operands);
        return ir::make(e->form, e->type, std::move(operands));
    }
    return e;
}

void excuse_unused_parameters(ir::Function& function) {
    ir::VarSet used;
    ir::for_each_expression(function.body, [&](const Expr& e) { used.insert(e->variable()); });
    ir::Block excuses;
    for (const ir::Parameter& parameter : function.parameters) {
        if (used.contains(parameter.variable)) continue;
        excuses.push_back(
            {ir::Evaluate{ir::make(ir::Native{"(void){0}"}, {}, {ir::use(parameter.variable)})}});
    }
    function.body.insert(function.body.begin(), excuses.begin(), excuses.end());
}

/// Compilers take this comment to mean that the user meant it.
void mark_fall_through(ir::Block& block) {
    ir::Block marked;
    ir::Block since_label;
    for (ir::Statement& statement : block) {
        if (statement.as<ir::Case>()) {
            const bool falls = ir::last_statement(since_label) && ir::falls_through(since_label);
            std::ranges::move(since_label, std::back_inserter(marked));
            since_label.clear();
            if (falls) marked.push_back({ir::Comment{"fall through"}});
            marked.push_back(std::move(statement));
        } else {
            since_label.push_back(std::move(statement));
        }
    }
    std::ranges::move(since_label, std::back_inserter(marked));
    block = std::move(marked);
}

bool makes_structs(const ir::Block& body) {
    const auto is_struct = [](const ir::Type& type) {
        return type.is_vector() || (type.record && type.record->kind != ir::Record::Kind::geometry);
    };
    bool found = false;
    ir::for_each_statement(body, [&](const ir::Statement& statement) {
        const auto* declare = statement.as<ir::Declare>();
        found |= declare && is_struct(declare->variable->type);
    });
    ir::for_each_expression(
        body, [&](const Expr& e) { found |= e->as<ir::Construct>() && is_struct(e->type); });
    return found;
}

std::string hint_for(const ir::Loop& loop, const Capabilities& target) {
    if (loop.kind == ir::Loop::Kind::unrolled) return std::string(target.unroll_hint);
    if (loop.kind != ir::Loop::Kind::simd) return {};
    return target.hints_at_structs && makes_structs(loop.body) ? "FRESHET_SIMD_STRUCTS"
                                                               : "FRESHET_SIMD";
}

} // namespace

void pack_triples(ir::Function& function, const Legalizing& /*to*/) {
    pack_triples_in(function.body);
}

void branch_on_clamps(ir::Function& function, const Legalizing& /*to*/) {
    if (!ir::clamps_one_subscript(function)) return;
    const ir::Value layout = function.parameters[0].variable;
    const ir::Value x = function.parameters[1].variable;
    const Expr is_inside = ir::make(ir::Native{"lies_within({0}, {1})"}, ir::bool_type,
                                    {x, layout.field("extent").axis(0)});
    function.body.insert(function.body.begin(),
                         {ir::If{is_inside, {{ir::Return{layout.field("offset") + x}}}, {}}});
}

void refer_to_elements(ir::Function& function, const Legalizing& /*to*/) {
    // What it reads may be what it writes, even under another name.
    const auto is_written = [](const ir::Parameter& each) {
        return each.variable->kind == ir::Variable::Kind::buffer && !each.variable->is_read_only;
    };
    if (function.kind != ir::Function::Kind::kernel ||
        std::ranges::any_of(function.parameters, is_written))
        return;
    ir::VarMap<ir::Var> references;
    ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
        const auto* declare = statement.as<ir::Declare>();
        if (!declare || !declare->is_const || !declare->variable->dimensions.empty()) return;
        const Expr& value = declare->values[0];
        const ir::Var stream = value->as<ir::Subscript>() ? root_of(value) : nullptr;
        if (!stream || stream->kind != ir::Variable::Kind::buffer || !stream->is_read_only ||
            (!value->type.is_vector() && !value->type.record))
            return;
        ir::Variable reference = *declare->variable;
        reference.kind = ir::Variable::Kind::reference;
        references.emplace(declare->variable, std::make_shared<ir::Variable>(reference));
    });
    if (!references.empty()) ir::replace_variables(function.body, references);
}

void round_products(ir::Function& function, const Legalizing& to) {
    if (!to.fast_math) ir::rewrite(function.body, rounded_product);
}

void add_hints(ir::Function& function, const Legalizing& to) {
    if (function.kind == ir::Function::Kind::entry || function.only_counts)
        ir::rewrite(function.body, without_needless_cast);
    excuse_unused_parameters(function);
    ir::for_each_block(function.body, [&](ir::Block& block) {
        mark_fall_through(block);
        for (ir::Statement& statement : block) {
            if (auto* loop = statement.as<ir::Loop>()) loop->hint = hint_for(*loop, to.target);
        }
    });
}

} // namespace freshet::emit
