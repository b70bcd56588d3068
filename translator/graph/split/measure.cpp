#include "graph/split/measure.h"

#include "ir/walk.h"

#include <algorithm>
#include <set>

namespace freshet::graph::split {
namespace {

using ir::Role;

constexpr std::int64_t widest_alignment = 16; // CUDA's, for vectors

std::int64_t rounded_up(std::int64_t bytes, std::int64_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

/// Lays a function's operations out in time. An input is loaded when it is first needed, and an
/// output is stored once nothing more needs it. A value that crosses into a loop lasts through it.
class Lifetimes {
public:
    Lifetimes(const ir::Function& function, Gauge& gauge, bool is_called) : gauge_(&gauge) {
        for (const ir::Parameter& parameter : function.parameters) {
            const bool is_value = parameter.role == Role::input || parameter.is_written() ||
                                  (is_called && parameter.role == Role::constant);
            if (is_value) declare(parameter.variable);
        }
        walk(function.body);
        for (auto& each : lives_) close(each.second);
    }

    [[nodiscard]] std::int64_t peak() const {
        std::int64_t live = 0;
        std::int64_t most = 0;
        for (const std::int64_t change : changes_) most = std::max(most, live += change);
        return most;
    }

private:
    static constexpr std::size_t never = SIZE_MAX;

    struct Life {
        std::int64_t registers;
        int depth;         ///< of its declaration, in blocks
        std::size_t loops; ///< around its declaration
        std::size_t first = never;
        std::size_t last = 0;
    };
    struct OpenLoop {
        std::size_t start;
        ir::VarSet crossing = {};
    };

    void occupy(std::size_t first, std::size_t last, std::int64_t registers) {
        if (changes_.size() < last + 2) changes_.resize(last + 2);
        changes_[first] += registers;
        changes_[last + 1] -= registers;
    }

    void close(Life& life) {
        if (life.first != never) occupy(life.first, life.last, life.registers);
        life.first = never;
    }

    void declare(const ir::Var& variable) {
        lives_.emplace(variable, Life{registers_for(variable->type, variable->dimensions), depth_,
                                      loops_.size()});
    }

    void touch(const ir::Var& variable) {
        const auto found = lives_.find(variable);
        if (found == lives_.end()) return;
        Life& life = found->second;
        life.first = std::min(life.first, now_);
        life.last = now_;
        if (life.loops == loops_.size()) return;
        life.first = std::min(life.first, loops_[life.loops].start);
        loops_[life.loops].crossing.insert(variable);
    }

    /// What an operation has worked out before it runs.
    struct Operands {
        std::vector<ir::Var> variables;
        std::vector<std::pair<std::size_t, std::int64_t>> temporaries; ///< since when, how large
    };

    void prepare(const ir::Expr& e, Operands& operands) {
        if (e->variable()) return operands.variables.push_back(e->variable());
        if (analysis::only_moves(e)) {
            for (const ir::Expr& part : e->operands) prepare(part, operands);
            return;
        }
        consume(e->operands);
        if (const auto* called = e->as<ir::Call>()) {
            occupy(now_, now_, gauge_->registers_in(called->function));
            ++now_;
        }
        operands.temporaries.emplace_back(now_, registers_for(e->type, {}));
    }

    void consume(const std::vector<ir::Expr>& values) {
        Operands operands;
        for (const ir::Expr& value : values) prepare(value, operands);
        ++now_;
        for (const ir::Var& variable : operands.variables) touch(variable);
        for (const auto& [since, registers] : operands.temporaries) occupy(since, now_, registers);
        ++now_;
    }

    void walk_assignment(const ir::Assign& assign) {
        const ir::Var whole = assign.place->variable();
        if (!whole) return consume({assign.place, assign.value});
        consume({assign.value});
        const auto found = lives_.find(whole);
        if (found != lives_.end() && found->second.depth == depth_) close(found->second);
        touch(whole);
    }

    void walk_loop(const ir::Loop& loop) {
        walk_inner(loop.start);
        loops_.push_back({++now_});
        ++depth_;
        if (loop.test) consume({loop.test});
        walk_inner(loop.body);
        walk_inner(loop.step);
        --depth_;
        for (const ir::Var& variable : loops_.back().crossing) lives_.at(variable).last = now_;
        loops_.pop_back();
        ++now_;
    }

    void walk_inner(const ir::Block& block) {
        ++depth_;
        walk(block);
        --depth_;
    }

    void walk(const ir::Block& block) {
        for (const ir::Statement& statement : block) {
            if (const auto* assign = statement.as<ir::Assign>()) {
                walk_assignment(*assign);
            } else if (const auto* loop = statement.as<ir::Loop>()) {
                walk_loop(*loop);
            } else {
                consume(ir::expressions_of(statement));
                for (const ir::Block* inner : ir::blocks_of(statement)) walk_inner(*inner);
            }
            if (const auto* declaration = statement.as<ir::Declare>()) {
                declare(declaration->variable);
                if (!declaration->values.empty()) touch(declaration->variable);
            }
        }
    }

    Gauge* gauge_;
    ir::VarMap<Life> lives_;
    std::vector<OpenLoop> loops_;
    std::vector<std::int64_t> changes_; ///< in the number of live values, at each moment
    std::size_t now_ = 0;
    int depth_ = 0;
};

} // namespace

Counts cost_of(const ir::Parameter& parameter) {
    const ir::Type& type = parameter.variable->type;
    switch (parameter.role) {
    case Role::constant: {
        // A vector of three travels as four, and OpenCL may count any argument as a pointer.
        const std::int64_t bytes = type.with_width(type.width == 3 ? 4 : type.width).bytes();
        return {.argument_bytes = rounded_up(bytes, pointer_bytes)};
    }
    case Role::input:
    case Role::gather: return {.inputs = 1, .argument_bytes = pointer_bytes};
    case Role::output:
    case Role::scatter:
        return {
            .inputs = parameter.keeps_old ? 1 : 0, .outputs = 1, .argument_bytes = pointer_bytes};
    default: return {};
    }
}

std::int64_t registers_for(const ir::Type& type, std::span<const int> dimensions) {
    std::int64_t each = 1;
    if (type.is_block() || (type.record && type.record->kind == ir::Record::Kind::users)) {
        each = 0;
        for (const ir::Field& field : type.record->fields) {
            each += registers_for(field.type, field.dimensions);
        }
    }
    return each * ir::elements_in(dimensions);
}

Counts Gauge::counts(const ir::Function& element) {
    Counts total{.instructions = effort(element.body).instructions,
                 .registers = Lifetimes(element, *this, false).peak(),
                 .argument_bytes = schedule_bytes};
    std::set<std::optional<int>> taken;
    for (const ir::Parameter& parameter : element.parameters) {
        const Counts cost = cost_of(parameter);
        const bool is_aligned =
            parameter.variable->type.is_vector() && cost.argument_bytes >= widest_alignment;
        if (is_aligned) total.argument_bytes = rounded_up(total.argument_bytes, widest_alignment);
        total += cost;
        if (parameter.role != Role::position) taken.insert(parameter.binding);
    }
    // A position in a stream that it does not take needs that stream's extent.
    for (const ir::Parameter& parameter : element.parameters) {
        if (parameter.binding && !taken.contains(parameter.binding))
            total += {.argument_bytes = ir::point_type().bytes()};
    }
    return total;
}

std::int64_t Gauge::registers_in(const std::string& function) {
    if (const auto known = registers_.find(function); known != registers_.end())
        return known->second;
    const std::int64_t found = Lifetimes((*module_)[function], *this, true).peak();
    return registers_[function] = found;
}

} // namespace freshet::graph::split
