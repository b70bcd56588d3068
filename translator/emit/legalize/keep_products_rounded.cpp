// Where a * b - c is stored beside d * e + f, as in a complex product, g++ 12.1 and 12.2 use one
// instruction that does not round the products, even when told not to contract. Inlining and
// folding can make that pair from almost any text, so the products themselves are marked. Code that
// never stores reals side by side is safe, and stays as it was written.
#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>
#include <set>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;

bool is_product(const Expr& e) {
    return e->is(Operator::multiply) && e->type.is_real() && e->type.lanes == 0;
}

Expr marked(ir::Module& module, const Expr& product) {
    return call_helper(
        module, with_type("rounded", product->type), {"product"}, {product},
        [&](ir::Writer& out, const std::vector<ir::Value>& p) {
            out.give(ir::make(ir::Native{"freshet::cpu::rounded({0})"}, product->type, {p[0]}));
        });
}

/// The factors of a product need no mark of their own.
Expr with_marks(ir::Module& module, const Expr& e, bool is_factor) {
    std::vector<Expr> operands = e->operands;
    for (Expr& operand : operands) operand = with_marks(module, operand, is_product(e));
    const Expr whole =
        operands == e->operands ? e : ir::make(e->form, e->type, std::move(operands));
    return is_product(e) && !is_factor ? marked(module, whole) : whole;
}

/// The functions that are inlined together with one that puts reals side by side.
class Neighbourhoods {
public:
    explicit Neighbourhoods(const ir::Module& module) : module_(&module) {
        for (const ir::Function& function : module.functions()) {
            if (function.kind == ir::Function::Kind::entry && packs(function)) add(function);
        }
    }

    [[nodiscard]] const std::set<std::string>& functions() const { return functions_; }

private:
    static bool stores_part(const ir::Block& block) {
        return std::ranges::any_of(block, [](const ir::Statement& statement) {
            const auto* loop = statement.as<ir::Loop>();
            const auto* assign = statement.as<ir::Assign>();
            const auto* declare = statement.as<ir::Declare>();
            if (assign) return assign->place->type.is_real() && !assign->place->variable();
            if (declare) return declare->variable->type.is_real() && declare->values.size() > 1;
            // The lanes of such a loop all do the same.
            if (loop && loop->kind == ir::Loop::Kind::simd) return false;
            return std::ranges::any_of(blocks_of(statement),
                                       [](const ir::Block* inner) { return stores_part(*inner); });
        });
    }

    bool packs(const ir::Function& function) {
        if (const auto known = packs_.find(&function); known != packs_.end()) return known->second;
        bool found = (function.kind != ir::Function::Kind::entry || function.group_size > 0) &&
                     stores_part(function.body);
        ir::for_each_expression(function.body, [&](const Expr& e) {
            const ir::Type& type = e->type;
            const bool has_parts = (type.is_real() && type.is_vector()) ||
                                   (type.record && type.record->kind != ir::Record::Kind::geometry);
            found = found || (has_parts && type.lanes == 0) ||
                    (e->as<ir::Call>() && packs((*module_)[e->as<ir::Call>()->function]));
        });
        return packs_[&function] = found;
    }

    void add(const ir::Function& function) {
        if (!functions_.insert(function.name).second) return;
        ir::for_each_expression(function.body, [&](const Expr& e) {
            if (e->as<ir::Call>()) add((*module_)[e->as<ir::Call>()->function]);
        });
    }

    const ir::Module* module_;
    std::unordered_map<const ir::Function*, bool> packs_;
    std::set<std::string> functions_;
};

} // namespace

void keep_products_rounded(ir::Module& module) {
    const Neighbourhoods near(module);
    for (const std::string& name : near.functions()) {
        ir::for_each_block(module.edit(name).body, [&](ir::Block& block) {
            for (ir::Statement& statement : block) {
                for (Expr* root : expressions_of(statement))
                    *root = with_marks(module, *root, false);
            }
        });
    }
}

} // namespace freshet::emit
