// A simd loop tells the compiler that no turn touches another's memory. A local array is one piece
// of memory that all the turns reuse, unless the compiler makes separate variables of its elements,
// and it can do that only if every subscript is a constant once counted loops are unrolled.
#include "ir/counted_loop.h"
#include "ir/passes.h"
#include "ir/walk.h"

namespace freshet::ir {
namespace {

class ArrayFinder {
public:
    explicit ArrayFinder(const Module& module) : module_(&module) {}

    /// Whether the block or its callees keep an array in memory. `own` are the variables that
    /// count, and `counters` those that unrolling makes constants.
    bool in(const Block& block, VarSet& own, VarSet& counters) {
        bool found = false;
        for (const Statement& statement : block) {
            if (const auto* declare = statement.as<Declare>()) {
                own.insert(declare->variable);
                if (declare->is_const && declare->values.size() == 1 &&
                    declare->variable->dimensions.empty() && is_known(declare->values[0], counters))
                    counters.insert(declare->variable);
            }
            const auto visit = [&](const Expr& e) {
                found |= e->as<Call>() && in(e->as<Call>()->function);
                if (!e->as<Subscript>() || (base_of(e) && !own.contains(base_of(e)))) return;
                for (const Expr& index : std::span(e->operands).subspan(1))
                    found |= !is_known(index, counters);
            };
            for (const Expr& root : expressions_of(statement)) for_each_expression(root, visit);
            const auto* loop = statement.as<Loop>();
            const auto count = loop ? counted(*loop, *module_) : std::nullopt;
            if (count) counters.insert(count->counter);
            for (const Block* inner : blocks_of(statement)) found |= in(*inner, own, counters);
            if (count) counters.erase(count->counter);
        }
        return found;
    }

private:
    bool in(const std::string& name) {
        if (const auto known = known_.find(name); known != known_.end()) return known->second;
        const Function& function = (*module_)[name];
        VarSet own;
        for (const Parameter& each : function.parameters) {
            if (each.variable->kind <= Variable::Kind::reference) own.insert(each.variable);
        }
        VarSet counters;
        const bool found = in(function.body, own, counters);
        return known_[name] = found;
    }

    /// Null for a value that is in no variable, which is then in a temporary.
    static Var base_of(const Expr& e) {
        return e->as<Subscript>() || e->as<Member>() ? base_of(e->operands[0]) : e->variable();
    }

    static bool is_known(const Expr& index, const VarSet& counters) {
        bool known = true;
        for_each_expression(index, [&](const Expr& e) {
            known = known && (e->variable() ? counters.contains(e->variable()) : !e->as<Native>());
        });
        return known;
    }

    const Module* module_;
    std::map<std::string, bool> known_;
};

} // namespace

void withdraw_unproved_lanes(Module& module) {
    ArrayFinder arrays(module);
    module.for_each_function([&](Function& function) {
        for_each_block(function.body, [&](Block& block) {
            for (Statement& statement : block) {
                auto* loop = statement.as<Loop>();
                VarSet own;
                VarSet counters;
                if (loop && loop->kind == Loop::Kind::simd && arrays.in(loop->body, own, counters))
                    loop->kind = Loop::Kind::test_first;
            }
        });
    });
}

} // namespace freshet::ir
