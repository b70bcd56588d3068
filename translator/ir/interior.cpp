#include "ir/interior.h"

#include "ir/indexing.h"
#include "ir/offsets.h"
#include "ir/passes.h"

#include <algorithm>

namespace freshet::ir {

class Interiors::Simplifier {
public:
    Simplifier(Interiors& all, Function& function)
        : all_(&all), walker_(function, *all.module_, false) {
        const VarSet written = variables_written(function.body, *all.module_);
        for (int at = 0; at < std::ssize(function.parameters); ++at) {
            const Var& parameter = function.parameters[at].variable;
            if (!written.contains(parameter)) numbers_[parameter] = at;
        }
        for_each_statement(function.body, [&](const Statement& statement) {
            const auto* declare = statement.as<Declare>();
            if (!declare || declare->values.size() != 1 || written.contains(declare->variable))
                return;
            const auto stream = stream_of(declare->values[0]);
            if (stream && declare->variable->type == point_type())
                numbers_[declare->variable] = *stream;
        });
        walker_.walk(function.body, [&](const Expr& e) {
            if (e->as<Gather>()) return gather(e);
            if (e->as<Indexing>()) return indexing(e);
            return e->as<Call>() ? call(e) : e;
        });
    }

    Copy copy;

private:
    /// The parameter that is this gather or extent, or whose extent this is.
    [[nodiscard]] std::optional<int> stream_of(const Expr& e) const {
        const auto found = numbers_.find(is(e, Indexing::Kind::extent) ? e->operands[0]->variable()
                                                                       : e->variable());
        return found == numbers_.end() ? std::nullopt : std::optional(found->second);
    }

    void require_narrow(const Var& base, std::int64_t scale) {
        std::int64_t& largest = copy.narrow_scales[numbers_.at(base)];
        largest = std::max(largest, scale);
    }

    void require_inside(const Offset& x, int stream) {
        Range& range =
            copy.margins.try_emplace({numbers_.at(x.base), stream, x.scale}, Range{x.low, x.high})
                .first->second;
        range = {std::min(range.low, x.low), std::max(range.high, x.high)};
        if (x.is_narrow) require_narrow(x.base, x.scale);
    }

    Expr gather(const Expr& e) {
        const Expr& first = e->operands[1];
        const auto stream = stream_of(e->operands[0]);
        const auto x = first->type == point_type() ? std::nullopt : walker_.of(first);
        if (!stream || !x || !x->base || e->operands[0]->variable()->kind != Variable::Kind::gather)
            return e;
        require_inside(*x, *stream);
        std::vector<Expr> operands{e->operands[0], x->exact};
        for (int axis = 1; axis < first->type.width; ++axis) {
            const auto known = walker_.of(first, axis);
            operands.push_back(known && !known->base ? known->exact : component(first, axis));
        }
        operands.insert(operands.end(), e->operands.begin() + 2, e->operands.end());
        return make(Gather{true}, e->type, std::move(operands));
    }

    Expr indexing(const Expr& e) {
        using enum Indexing::Kind;
        const Indexing::Kind kind = e->as<Indexing>()->kind;
        if (kind == extent || kind == moved || kind == ordinal || kind == position) return e;
        const auto x = walker_.of(e->operands[0]);
        const auto own = stream_of(e->operands[1]);
        const auto swept = stream_of(e->operands.back());
        if (!x || !x->base || !own || !swept) return e;
        if (kind == resized) {
            // With no division in it, compilers hoist it out of the row's loop.
            copy.aligned.emplace(*own, *swept);
            return make(Indexing{clamped, true}, e->type, {e->operands[0], e->operands[1]});
        }
        require_inside(*x, *own);
        return make(Indexing{kind, true}, e->type, e->operands);
    }

    /// What the callee needs becomes what this function needs, if the arguments can say it.
    Expr call(const Expr& e) {
        const Copy& callee = all_->copy_of(e->as<Call>()->function);
        if (callee.name.empty()) return e;
        const auto offset = [&](int parameter) {
            const auto x = walker_.of(e->operands[parameter]);
            return x && x->base ? x : std::nullopt;
        };
        const auto stream = [&](int parameter) { return stream_of(e->operands[parameter]); };
        const Copy before = copy;
        bool can_say = true;
        for (const auto& [key, range] : callee.margins) {
            const auto [position, gather, scale] = key;
            const auto x = offset(position);
            const auto own = stream(gather);
            constexpr std::int64_t limit = std::int64_t{1} << 24U;
            can_say = can_say && x && own && scale * (x->scale + x->high - x->low) < limit &&
                      std::abs(range.low) + std::abs(range.high) < limit;
            if (!can_say) break;
            require_inside({x->base, scale * x->scale, (scale * x->low) + range.low,
                            (scale * x->high) + range.high, nullptr, x->is_narrow},
                           *own);
            if (callee.narrow_scales.contains(position))
                require_narrow(x->base, x->scale * callee.narrow_scales.at(position));
        }
        for (const auto& [a, b] : callee.aligned) {
            const auto first = stream(a);
            const auto second = stream(b);
            can_say = can_say && first && second;
            if (can_say) copy.aligned.emplace(*first, *second);
        }
        if (!can_say) copy = before;
        return can_say ? make(Call{callee.name}, e->type, e->operands) : e;
    }

    Interiors* all_;
    OffsetWalker walker_;
    VarMap<int> numbers_;
};

const Interiors::Copy& Interiors::copy_of(const std::string& function) {
    if (const auto known = copies_.find(function); known != copies_.end()) return known->second;
    const Function& original = (*module_)[function];
    const bool has_position =
        std::ranges::count(original.parameters, Role::position, &Parameter::role) > 0;
    if (!has_position || original.group_size > 0) return copies_[function];

    Function own = renewed(original);
    Copy copy = Simplifier(*this, own).copy;
    if (!copy.margins.empty() || !copy.aligned.empty()) {
        own.name = copy.name = "." + word_of(function) + "_interior " + function;
        own.comment = "The same, away from the ends of a row.";
        remove_dead_locals(own, *module_);
        // The passes of a split kernel may call what the whole one did.
        if (!module_->find(own.name)) module_->add(std::move(own));
    }
    return copies_[function] = std::move(copy);
}

std::optional<Interior> Interiors::of(const std::string& kernel) {
    const Copy& copy = copy_of(kernel);
    if (copy.name.empty()) return {};
    const auto port = [&](int parameter) {
        return (*module_)[kernel].parameters[parameter].bound();
    };
    Interior interior{copy.name};
    for (const auto& [key, range] : copy.margins)
        interior.margins.push_back(
            {port(std::get<1>(key)), std::get<2>(key), range.low, range.high});
    for (const auto& [a, b] : copy.aligned) {
        if (a != b) interior.aligned.emplace(port(a), port(b));
    }
    for (const auto& narrow : copy.narrow_scales) {
        const std::int64_t end = (std::int64_t{1} << 30U) / narrow.second;
        interior.end = std::min(interior.end.value_or(end), end);
    }
    return interior;
}

} // namespace freshet::ir
