#include "explain/arithmetic.h"

#include "ir/counted_loop.h"
#include "ir/walk.h"

#include <algorithm>
#include <ranges>

namespace freshet::explain {
namespace {

using ir::Expr;

struct Counted {
    Arithmetic arithmetic;
    std::vector<bool> is_data; ///< for each parameter
};

class Counts {
public:
    explicit Counts(const ir::Module& module) : module(&module) {}
    const Counted& of(const std::string& function);

    const ir::Module* module;

private:
    std::map<std::string, Counted> known_;
};

/// A variable holds data if a result, or the way that a branch takes, is made from it.
class Counter {
public:
    Counter(Counts& counts, const ir::Function& function) : counts_(&counts) {
        for (const ir::Parameter& each : function.parameters) {
            if (each.is_written() || each.variable->is_indexed_stream())
                data_.insert(each.variable);
        }
        // Walking backwards finds all in one round, but for what loops carry.
        constexpr int most_rounds = 8;
        std::size_t before = 0;
        for (int round = 0; round == 0 || (round < most_rounds && data_.size() > before); ++round) {
            before = data_.size();
            result.arithmetic.operations = count(function.body);
        }
        for (const ir::Parameter& each : function.parameters)
            result.is_data.push_back(data_.contains(each.variable));
    }

    Counted result;

private:
    double count(const Expr& e) {
        if (e->variable()) data_.insert(e->variable());
        if (e->as<ir::Gather>() || e->as<ir::Indexing>()) return 0;
        if (e->as<ir::Subscript>()) return count(e->operands[0]);
        const Counted* callee =
            e->as<ir::Call>() ? &counts_->of(e->as<ir::Call>()->function) : nullptr;
        double total = callee ? callee->arithmetic.operations : 0;
        if (callee) result.arithmetic.has_open_loop |= callee->arithmetic.has_open_loop;
        int width = e->type.width;
        bool is_constant = !callee;
        for (std::size_t at = 0; at < e->operands.size(); ++at) {
            const Expr& operand = e->operands[at];
            if (!callee || callee->is_data[at]) total += count(operand);
            width = std::max(width, operand->type.width);
            is_constant = is_constant && operand->as<ir::Literal>();
        }
        const bool computes =
            e->as<ir::Operation>() || e->as<ir::Select>() || e->as<ir::Intrinsic>();
        return computes && !is_constant && e->type != ir::index_type ? total + width : total;
    }

    double count(const ir::Loop& loop) {
        const auto known = ir::counted(loop, *counts_->module);
        double turn = count(loop.body);
        // A counter is no data, even where the body converts it to some.
        for (const ir::Statement& each : loop.step) {
            if (!each.as<ir::Assign>() ||
                !ir::step_of(each, each.as<ir::Assign>()->place->variable()))
                turn += count(each);
        }
        if (!known && turn > 0) result.arithmetic.has_open_loop = true;
        return (turn * static_cast<double>(known ? known->turns : 1)) + count(loop.start);
    }

    double count(const ir::Statement& statement) {
        if (const auto* loop = statement.as<ir::Loop>()) return count(*loop);
        if (const auto* assign = statement.as<ir::Assign>())
            return data_.contains(root_of(assign->place)) ? count(assign->value) : 0;
        const auto* declare = statement.as<ir::Declare>();
        if (declare && !data_.contains(declare->variable)) return 0;
        double total = 0;
        for (const ir::Block* inner : blocks_of(statement)) total = std::max(total, count(*inner));
        for (const Expr& each : expressions_of(statement)) total += count(each);
        return total;
    }

    double count(const ir::Block& block) {
        constexpr double most = 1e15;
        double total = 0;
        for (const ir::Statement& each : std::views::reverse(block)) total += count(each);
        return std::min(total, most);
    }

    Counts* counts_;
    ir::VarSet data_;
};

const Counted& Counts::of(const std::string& function) {
    if (const auto known = known_.find(function); known != known_.end()) return known->second;
    Counted counted = Counter(*this, (*module)[function]).result;
    return known_[function] = std::move(counted);
}

} // namespace

std::map<std::string, Arithmetic> count_arithmetic(const ir::Module& module) {
    Counts counts(module);
    std::map<std::string, Arithmetic> all;
    for (const ir::Function& function : module.functions())
        all[function.name] = counts.of(function.name).arithmetic;
    return all;
}

} // namespace freshet::explain
