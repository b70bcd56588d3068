#include "ir/changes.h"

#include "ir/components.h"
#include "ir/fold.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir {
namespace {

using Operands = std::span<const Change>;

Change unevenly_with(Operands operands) {
    Axes axes = 0;
    bool is_loaded = false;
    for (const Change& each : operands) {
        axes |= each.axes;
        is_loaded = is_loaded || each.is_loaded;
    }
    return Change::unevenly(axes, is_loaded);
}

Change scaled_by(Change change, double factor) {
    for (double& step : change.steps) {
        if (step != 0 && !std::isinf(step)) step *= factor;
    }
    return change;
}

Change added(const Change& a, const Change& b) {
    if ((a.wraps || b.wraps) && (a.axes & b.axes) != 0) return unevenly_with(std::array{a, b});
    Change sum{a.axes | b.axes, {}, a.wraps || b.wraps, a.is_loaded || b.is_loaded};
    std::ranges::transform(a.steps, b.steps, sum.steps.begin(), std::plus());
    return sum;
}

Change wrapping(Change change) {
    change.wraps = change.axes != 0;
    return change;
}

std::optional<double> factor_in(const Expr& e) {
    const Expr folded = fold(e);
    const auto* literal = folded ? folded->as<Literal>() : nullptr;
    if (!literal) return {};
    const double value = e->type.is_real() ? literal->real : static_cast<double>(literal->whole);
    return std::isfinite(value) && value != 0 ? std::optional(value) : std::nullopt;
}

Change of_operator(const Expr& e, Operands operands) {
    const Operator op = e->as<Operation>()->op;
    const Change& a = operands.front();
    const Change& b = operands.back();
    if (op == Operator::negate) return scaled_by(a, -1);
    if (op == Operator::add) return added(a, b);
    if (op == Operator::subtract) return added(a, scaled_by(b, -1));
    const bool is_swapped = a.axes == 0 && (op == Operator::multiply || op == Operator::bit_and);
    const Change& varying = is_swapped ? b : a;
    if (operands.size() < 2 || (is_swapped ? a : b).axes != 0 || varying.axes == 0)
        return unevenly_with(operands);
    if (op == Operator::remainder || op == Operator::bit_and) return wrapping(varying);
    const std::optional<double> factor = factor_in(e->operands[is_swapped ? 0 : 1]);
    if (!factor) return unevenly_with(operands);
    if (op == Operator::multiply) return scaled_by(varying, *factor);
    if (op == Operator::divide) return scaled_by(varying, 1 / *factor);
    constexpr int widest = 64;
    if (!is_shift(op) || std::abs(*factor) >= widest) return unevenly_with(operands);
    return scaled_by(varying, std::exp2(op == Operator::shift_left ? *factor : -*factor));
}

/// A test on the position that picks between a shifted position and a fixed one, or another shift,
/// is a border.
Change of_choice(Operands operands) {
    const Change& test = operands[0];
    if (test.axes == 0) return operands[1].joined(operands[2]);
    const Change moving = operands[1].axes == 0   ? operands[2]
                          : operands[2].axes == 0 ? operands[1]
                                                  : operands[1].joined(operands[2]);
    return !test.is_loaded && test.axes == moving.axes ? wrapping(moving) : unevenly_with(operands);
}

Change of_gentle(std::string_view name, Operands operands) {
    const auto varies = [](const Change& each) { return each.axes != 0; };
    if (std::ranges::count_if(operands, varies) != 1) return unevenly_with(operands);
    const Change& varying = *std::ranges::find_if(operands, varies);
    return name == "fmod" ? wrapping(varying) : varying;
}

bool works_by_component(const Expr& e) {
    return e->as<Operation>() || e->as<Select>() || e->as<Convert>() || is_gentle(e);
}

Changes of_parts(const Expr& e, const std::vector<Changes>& operands) {
    if (operands.size() == 1) return operands[0];
    Changes result{};
    std::size_t next = 0;
    for (std::size_t at = 0; at < operands.size(); ++at) {
        for (int each = 0; each < e->operands[at]->type.width; ++each)
            result.at(next++) = operands[at].at(each);
    }
    return result;
}

std::optional<Changes> of_point(const Indexing& indexing, const std::vector<Changes>& operands) {
    using enum Indexing::Kind;
    Changes result = operands[0];
    if (indexing.kind == moved) {
        for (std::size_t axis = 0; axis + 1 < operands.size(); ++axis)
            result.at(axis) = added(result.at(axis), operands[axis + 1][0]);
        return result;
    }
    const bool is_border =
        indexing.kind == clamped || indexing.kind == wrapped || indexing.kind == resized;
    if (!is_border || operands[1] != Changes{} || operands.back() != Changes{}) return {};
    if (indexing.kind == wrapped) std::ranges::transform(result, result.begin(), wrapping);
    return result;
}

} // namespace

Change Change::unevenly(Axes axes, bool is_loaded) {
    Change change{.axes = axes, .is_loaded = is_loaded && axes != 0};
    for (std::size_t axis = 0; axis < change.steps.size(); ++axis) {
        if ((axes >> axis & 1U) != 0) change.steps.at(axis) = uneven;
    }
    return change;
}

Change Change::joined(const Change& other) const {
    Change both{axes | other.axes, {}, wraps || other.wraps, is_loaded || other.is_loaded};
    std::ranges::transform(steps, other.steps, both.steps.begin(),
                           [](double a, double b) { return a == b ? a : uneven; });
    return both;
}

Changes changes_from(const Expr& e, const std::vector<Changes>& operands) {
    if (std::ranges::all_of(operands, [](const Changes& each) { return each == Changes{}; }))
        return {};
    if (const auto* swizzle = e->as<Swizzle>()) {
        Changes result = in_all_components(operands[0].at(swizzle->components[0]));
        for (std::size_t at = 1; at < swizzle->components.size(); ++at)
            result.at(at) = operands[0].at(swizzle->components[at]);
        return result;
    }
    if (e->as<Member>() && e->operands[0]->type == point_type())
        return in_all_components(
            operands[0].at(std::string_view("xyzw").find(e->as<Member>()->name)));
    if (e->as<Construct>() && (e->type.is_vector() || e->type == point_type()))
        return of_parts(e, operands);
    if (const auto* indexing = e->as<Indexing>()) {
        if (const auto point = of_point(*indexing, operands)) return *point;
    }
    std::vector<Change> own;
    if (!works_by_component(e)) {
        for (const Changes& each : operands) own.insert(own.end(), each.begin(), each.end());
        Change change = unevenly_with(own);
        change.is_loaded |= e->as<Gather>() || e->as<Subscript>() || e->as<Call>();
        return in_all_components(change);
    }
    Changes result{};
    const int components = e->type == point_type() ? 4 : e->type.width;
    for (int at = 0; at < components; ++at) {
        own.clear();
        for (const Changes& each : operands) own.push_back(each.at(at));
        const auto* named = e->as<Intrinsic>();
        result.at(at) = e->as<Convert>()  ? own[0]
                        : e->as<Select>() ? of_choice(own)
                        : named           ? of_gentle(named->name, own)
                                          : of_operator(e, own);
    }
    return components == 1 ? in_all_components(result[0]) : result;
}

} // namespace freshet::ir
