#include "ir/assignment.h"

#include "ir/build.h"

#include <bit>
#include <utility>

namespace freshet::ir {
namespace {

using Mask = std::uint64_t; ///< a bit for each component, or for each array in a struct
constexpr int most_bits = 64;

/// More than `most_bits`, if its parts cannot be told apart.
int bits_for(const Type& type) {
    if (!type.record) return type.width;
    int bits = 0;
    for (const Field& field : type.record->fields) {
        bits += field.dimensions.empty() ? bits_for(field.type) : 1;
        if (bits > most_bits) break;
    }
    return bits;
}

Mask low_bits(int count) {
    return count >= most_bits ? ~Mask{0} : (Mask{1} << static_cast<unsigned>(count)) - 1;
}

struct Part {
    Var variable; ///< null if it is no part that is followed
    Mask mask = 0;
};

Part part_of(const Expr& e) {
    if (e->variable()) return {e->variable(), low_bits(bits_for(e->type))};
    if (!e->as<Swizzle>() && !e->as<Member>()) return {};
    const Type& type = e->operands[0]->type;
    const Part whole = part_of(e->operands[0]);
    if (!whole.variable || bits_for(type) > most_bits) return {};
    auto first = static_cast<unsigned>(std::countr_zero(whole.mask));
    Mask mask = 0;
    if (const auto* swizzled = e->as<Swizzle>()) {
        for (const int which : swizzled->components)
            mask |= Mask{1} << static_cast<unsigned>(which);
        return {whole.variable, mask << first};
    }
    for (const Field& field : type.record->fields) {
        const int bits = field.dimensions.empty() ? bits_for(field.type) : 1;
        if (field.name == e->as<Member>()->name) mask = low_bits(bits) << first;
        first += bits;
    }
    return {whole.variable, mask};
}

/// What a path assigned. Empty if nothing comes out of the path's end.
using Gains = std::optional<VarMap<Mask>>;

Gains common(Gains a, const Gains& b) {
    if (!a || !b) return a ? a : b;
    for (auto& [variable, mask] : *a) mask &= b->contains(variable) ? b->at(variable) : 0;
    std::erase_if(*a, [](const auto& entry) { return entry.second == 0; });
    return a;
}

// A branch is undone from a log, because copying the state at each one would be quadratic.
class Analysis {
public:
    Analysis(const Function& function, const Module& module) : module_(&module) {
        for (const Parameter& parameter : function.parameters) {
            if (!parameter.is_written()) continue;
            outputs_.push_back(parameter.variable);
            assigned_[parameter.variable] = 0;
        }
        walk(function.body);
        leave();
    }

    Unassigned unassigned;

private:
    /// Where a break or a continue leads, and what all that have led there assigned since `mark`.
    struct Landing {
        std::size_t mark;
        Gains gains;
    };

    void read(const Expr& e) {
        const Part part = part_of(e);
        const auto found = assigned_.find(part.variable);
        if (found == assigned_.end()) {
            for (const Expr& operand : e->operands) read(operand);
        } else if (is_reachable_ && (part.mask & ~found->second) != 0) {
            unassigned.read_first.insert(found->first);
        }
    }

    void gain(const Var& variable, Mask mask) {
        const auto found = assigned_.find(variable);
        if (found == assigned_.end() || (mask & ~found->second) == 0) return;
        log_.emplace_back(variable, mask & ~found->second);
        found->second |= mask;
    }

    void write(const Expr& place) {
        if (const Part part = part_of(place); part.variable) {
            gain(part.variable, part.mask);
        } else {
            read(place);
        }
    }

    void evaluate(const Expr& value) {
        if (!value->as<Call>()) return read(value);
        const auto& parameters = (*module_)[value->as<Call>()->function].parameters;
        for (std::size_t at = 0; at < parameters.size(); ++at) {
            const Parameter& parameter = parameters[at];
            if (!parameter.is_written() || parameter.keeps_old) read(value->operands[at]);
        }
        for (std::size_t at = 0; at < parameters.size(); ++at) {
            if (parameters[at].is_written()) write(value->operands[at]);
        }
    }

    void leave() {
        for (const Var& output : outputs_) {
            const bool has_gaps = (part_of(use(output)).mask & ~assigned_.at(output)) != 0;
            if (is_reachable_ && has_gaps) unassigned.left.insert(output);
        }
        is_reachable_ = false;
    }

    [[nodiscard]] Gains gains_since(std::size_t mark) const {
        if (!is_reachable_) return {};
        VarMap<Mask> gains;
        for (; mark < log_.size(); ++mark) gains[log_[mark].first] |= log_[mark].second;
        return gains;
    }

    void undo(std::size_t mark) {
        for (; log_.size() > mark; log_.pop_back()) {
            assigned_[log_.back().first] &= ~log_.back().second;
        }
        is_reachable_ = true;
    }

    void apply(const Gains& gains) {
        is_reachable_ = gains.has_value();
        if (!gains) return;
        for (const auto& [variable, mask] : *gains) gain(variable, mask);
    }

    void jump(Landing& to) { to.gains = common(std::move(to.gains), gains_since(to.mark)); }

    void land(const Landing& at) {
        undo(at.mark);
        apply(at.gains);
    }

    Gains branch(const Block& block) {
        const std::size_t mark = log_.size();
        walk(block);
        Gains gains = gains_since(mark);
        undo(mark);
        return gains;
    }

    void walk_loop(const Loop& loop) {
        walk(loop.start);
        const bool tests_first = loop.test && loop.kind != Loop::Kind::test_last;
        if (tests_first) read(loop.test);
        Landing after{log_.size(), {}};
        Landing next_turn = after;
        Landing* const outer_after = std::exchange(breaks_to_, &after);
        Landing* const outer_next = std::exchange(continues_to_, &next_turn);
        walk(loop.body);
        jump(next_turn);
        breaks_to_ = outer_after;
        continues_to_ = outer_next;
        land(next_turn);
        walk(loop.step);
        if (loop.test) {
            read(loop.test);
            jump(after);
        }
        if (tests_first) after.gains.emplace();
        land(after);
    }

    void walk_switch(const Switch& statement) {
        read(statement.value);
        Landing after{log_.size(), {}};
        Landing* const outer = std::exchange(breaks_to_, &after);
        bool has_default = false;
        for (const Statement& inner : statement.body) {
            if (const auto* label = inner.as<Case>()) {
                has_default = has_default || !label->value;
                undo(after.mark);
            }
            if (is_reachable_) walk(inner);
        }
        jump(after);
        breaks_to_ = outer;
        if (!has_default) after.gains.emplace();
        land(after);
    }

    void walk(const Block& block) {
        for (const Statement& statement : block) {
            if (is_reachable_) walk(statement);
        }
    }

    void walk(const Statement& statement) {
        if (const auto* loop = statement.as<Loop>()) return walk_loop(*loop);
        if (const auto* choice = statement.as<Switch>()) return walk_switch(*choice);
        if (const auto* assign = statement.as<Assign>()) {
            evaluate(assign->value);
            return write(assign->place);
        }
        for (const Expr& value : expressions_of(statement)) evaluate(value);
        if (const auto* declare = statement.as<Declare>()) {
            if (declare->values.empty()) assigned_[declare->variable] = 0;
        } else if (const auto* fork = statement.as<If>()) {
            Gains then = branch(fork->then);
            apply(common(std::move(then), branch(fork->otherwise)));
        } else if (const auto* scope = statement.as<Scope>()) {
            walk(scope->body);
        } else if (statement.as<Return>()) {
            leave();
        } else if (statement.as<Break>() || statement.as<Continue>()) {
            if (Landing* to = statement.as<Break>() ? breaks_to_ : continues_to_) jump(*to);
            is_reachable_ = false;
        }
    }

    const Module* module_;
    std::vector<Var> outputs_;
    VarMap<Mask> assigned_;
    std::vector<std::pair<Var, Mask>> log_;
    Landing* breaks_to_ = nullptr;
    Landing* continues_to_ = nullptr;
    bool is_reachable_ = true;
};

} // namespace

Unassigned find_unassigned(const Function& function, const Module& module) {
    return Analysis(function, module).unassigned;
}

Expr scattered_element(Expr place) {
    while (!place->as<Gather>() && !place->variable()) place = place->operands[0];
    return place->variable() ? nullptr : place;
}

} // namespace freshet::ir
