// Runs drivers while translating. So whatever wants to know how a call will be launched asks the
// driver itself, and no rule for launches is written twice.
#pragma once

#include "ir/walk.h"

namespace freshet::ir {

/// An integer, or a struct of such. A buffer holds nothing.
struct Datum {
    std::int64_t number = 0;
    std::vector<Datum> fields = {};
};

/// For code that works only on integers and structs of them, and has no jump but `return`.
class Evaluator {
public:
    explicit Evaluator(const Module& module) : module_(&module) {}
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    virtual ~Evaluator() = default;

    void set(const Var& variable, Datum value) { variables_[variable] = std::move(value); }
    Datum value_of(const Expr& e);
    Datum call(const Function& function, std::vector<Datum> arguments);

protected:
    // These stand for the runtime, which by default has nothing to say.
    virtual Datum answer(const Expr& /*request*/) { return {}; }
    virtual void allocate(std::int64_t /*count*/) {}
    virtual void launch(const Launch& /*launch*/) {}

private:
    /// Gives the result, if the block returns.
    std::optional<Datum> run(const Block& block);
    std::optional<Datum> run(const Loop& loop);
    std::optional<Datum> run(const Statement& statement);
    /// Where a variable or a part of one is held. Null for any other value.
    const Datum* find(const Expr& e);
    std::int64_t operate(const Expr& e);

    const Module* module_;
    VarMap<Datum> variables_;
};

} // namespace freshet::ir
