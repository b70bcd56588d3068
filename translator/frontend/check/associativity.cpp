#include "frontend/check/associativity.h"

#include "frontend/check/interpreter.h"
#include "frontend/check/scalars.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace freshet::checking {
namespace {

struct Samples {
    std::vector<int> numbers;
    bool varies_parts; ///< so that the components and fields of one operand differ
};

double as_double(const ir::Expr& literal) {
    return ir::fold(ir::convert(literal, ir::Scalar::f64))->as<ir::Literal>()->real;
}

bool differ(const Scalars& a, const Scalars& b) {
    constexpr double rounding = 1e-3;
    for (std::size_t at = 0; at < a.size(); ++at) {
        const double left = as_double(a[at]);
        const double right = as_double(b[at]);
        const double slack = a[at]->type.is_real() ? rounding * (1 + std::abs(left)) : 0;
        if (std::isfinite(left - right) && std::abs(left - right) > slack) return true;
    }
    return false;
}

/// Whether it takes a magnitude, which is pointless unless its operands may be negative.
bool expects_negatives(const ir::Function& reduction, const ir::Module& module) {
    bool has_abs = false;
    bool has_remainder = false;
    std::set<std::string> seen;
    for (std::vector waiting{&reduction}; !waiting.empty();) {
        const ir::Function* function = waiting.back();
        waiting.pop_back();
        ir::for_each_expression(function->body, [&](const ir::Expr& e) {
            has_abs |= e->as<ir::Intrinsic>() && e->as<ir::Intrinsic>()->name == "abs";
            has_remainder |= e->is(ir::Operator::remainder);
            if (e->as<ir::Call>() && seen.insert(e->as<ir::Call>()->function).second)
                waiting.push_back(&module[e->as<ir::Call>()->function]);
        });
    }
    return has_abs && !has_remainder;
}

/// The largest few of the numbers in its text, at which its behaviour may change.
std::set<int> thresholds_in(const ir::Function& reduction) {
    constexpr std::size_t most = 4;
    std::set<int> found;
    ir::for_each_expression(reduction.body, [&](const ir::Expr& e) {
        const double value = e->as<ir::Literal>() && !e->type.is_vector() ? as_double(e) : 0;
        if (value >= 4 && value <= 1e6) found.insert(static_cast<int>(value));
        if (found.size() > most) found.erase(found.begin());
    });
    return found;
}

class Trial {
public:
    Trial(const ir::Function& reduction, const ir::Module& module, int constant)
        : reduction_(&reduction), module_(&module) {
        for (const ir::Parameter& each : reduction.parameters) {
            if (each.role == ir::Role::input) later_ = arguments_.size();
            if (each.role == ir::Role::accumulator) earlier_ = arguments_.size();
            Scalars& values = arguments_.emplace_back();
            for (const ir::Type& type : scalar_types(each.variable->type))
                values.push_back(ir::number(constant, type));
        }
    }

    [[nodiscard]] bool has_parts() const { return arguments_[later_].size() > 1; }

    [[nodiscard]] bool fails_on(const Samples& samples) const {
        const std::size_t count = samples.numbers.size();
        for (std::size_t turn = 0; turn < count * count * count; ++turn) {
            const Scalars a = operand(samples, turn, turn);
            const Scalars b = operand(samples, turn / count, turn + 1);
            const Scalars c = operand(samples, turn / count / count, turn + 2);
            const auto from_left = combined(combined(a, b), c);
            const auto from_right = combined(a, combined(b, c));
            if (!from_left || !from_right) return false;
            if (differ(*from_left, *from_right)) return true;
        }
        return false;
    }

private:
    [[nodiscard]] Scalars operand(const Samples& samples, std::size_t first,
                                  std::size_t step) const {
        Scalars values = arguments_[later_];
        for (ir::Expr& each : values) {
            each = ir::number(samples.numbers[first % samples.numbers.size()], each->type);
            if (samples.varies_parts) first += step /= 2;
        }
        return values;
    }

    [[nodiscard]] std::optional<Scalars> combined(const std::optional<Scalars>& earlier,
                                                  const std::optional<Scalars>& later) const {
        if (!earlier || !later) return {};
        std::vector<Scalars> arguments = arguments_;
        arguments[earlier_] = *earlier;
        arguments[later_] = *later;
        const auto results = interpret(*reduction_, *module_, std::move(arguments));
        return results ? std::optional((*results)[earlier_]) : std::nullopt;
    }

    const ir::Function* reduction_;
    const ir::Module* module_;
    std::vector<Scalars> arguments_;
    std::size_t earlier_ = 0;
    std::size_t later_ = 0;
};

} // namespace

bool is_evidently_not_associative(const ir::Function& reduction, const ir::Module& module) {
    const auto fails_with = [&](int constant) {
        const Trial trial(reduction, module, constant);
        if (trial.has_parts()) {
            return trial.fails_on({{1, 2, 3}, true}) && trial.fails_on({{1, 2, 3}, false}) &&
                   trial.fails_on({{0, 1}, true});
        }
        const auto fails_below = [&](int limit) {
            return trial.fails_on({{1, limit / 2 + 1, limit - 1}, false});
        };
        return trial.fails_on({{1, 2, 3}, false}) ||
               std::ranges::any_of(thresholds_in(reduction), fails_below) ||
               (expects_negatives(reduction, module) && trial.fails_on({{-3, 1, 2}, false}));
    };
    // A constant may be a factor, or a modulus.
    return fails_with(2) && fails_with(100);
}

} // namespace freshet::checking
