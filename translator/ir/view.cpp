#include "ir/view.h"

#include "ir/fold.h"
#include "ir/indexing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace freshet::ir {
namespace {

using ViewKind = View::Kind;
using Bounds = View::Bounds;

constexpr std::array<std::string_view, 5> view_operations{
    "streamStencil", "streamGroup", "streamFlatten", "streamReshape", "streamTranspose"};

Expr plus(const Expr& index, int step) {
    if (const auto known = whole_value(index)) return number(*known + step, index_type);
    const Value wide = convert(index, Scalar::index);
    if (step == 0) return wide;
    return step > 0 ? wide + step : wide - -step;
}

Expr bounded(Bounds bounds, const Expr& source, const Expr& at) {
    const Expr extent = extent_of(source);
    switch (bounds) {
    case Bounds::clamp: return element_at(source, clamped(at, extent));
    case Bounds::periodic: return element_at(source, wrapped(at, extent));
    case Bounds::zero:
        return select(is_inside(at, extent), element_at(source, at), zero(source->type));
    case Bounds::halo: break;
    }
    return element_at(source, at);
}

Expr window_element(const View& view, const Expr& source, const Expr& at,
                    const std::vector<Expr>& subscripts) {
    std::vector<Expr> steps;
    for (std::size_t dimension = subscripts.size(); dimension-- > 0;) {
        steps.push_back(
            plus(subscripts[dimension], view.bounds == Bounds::halo ? 0 : view.lows[dimension]));
    }
    const bool is_centre =
        std::ranges::all_of(steps, [](const Expr& step) { return whole_value(step) == 0; });
    if (!is_centre) return bounded(view.bounds, source, moved(at, std::move(steps)));
    return element_at(source, at);
}

/// The index into `sizes` of an axis, which is negative if the arrays lack it.
int dimension_of(const View& view, int axis) {
    return static_cast<int>(view.sizes.size()) - 1 - axis;
}

Expr position_in_group(const View& view, const Value& at, const std::vector<Expr>& subscripts) {
    return point([&](int axis) -> Value {
        const int dimension = dimension_of(view, axis);
        if (dimension < 0) return at.axis(axis);
        const Value first = at.axis(axis) * view.sizes[dimension];
        return whole_value(subscripts[dimension]) == 0 ? first : first + subscripts[dimension];
    });
}

/// All of an element, unless there are subscripts into its array.
Expr part_of(const Expr& element, const std::vector<Expr>& subscripts) {
    if (subscripts.empty()) return element;
    std::vector<Expr> operands{member(element, "at")};
    operands.insert(operands.end(), subscripts.begin(), subscripts.end());
    const Type type = operands[0]->type;
    return make(Subscript{}, type, std::move(operands));
}

Expr flat_element(const View& view, const Expr& source, const Value& at) {
    const Expr block =
        element_at(source, point([&](int axis) {
                       const int dimension = dimension_of(view, axis);
                       return dimension < 0 ? at.axis(axis) : at.axis(axis) / view.sizes[dimension];
                   }));
    std::vector<Expr> operands{member(block, "at")};
    for (int dimension = 0; dimension < std::ssize(view.sizes); ++dimension)
        operands.push_back(at.axis(dimension_of(view, dimension)) % view.sizes[dimension]);
    return make(Subscript{}, view.element, std::move(operands));
}

} // namespace

std::optional<ViewKind> view_named(std::string_view operation) {
    const auto* found = std::ranges::find(view_operations, operation);
    if (found == view_operations.end()) return {};
    return static_cast<ViewKind>(found - view_operations.begin());
}

std::string operation_of(const View& view) {
    return std::string(view_operations.at(static_cast<std::size_t>(view.kind)));
}

std::string word_of(const View& view) {
    constexpr std::array words{"stencil", "group", "flatten", "reshape", "transpose"};
    return words.at(static_cast<std::size_t>(view.kind));
}

std::string kernel_name(const View& view) {
    return fmt::format(".{} {} {} {} {}", word_of(view), name_of(view.element),
                       static_cast<int>(view.bounds), fmt::join(view.sizes, "x"),
                       fmt::join(view.lows, ","));
}

Expr view_element(const View& view, const std::vector<Expr>& arguments, const Expr& at,
                  const std::vector<Expr>& subscripts) {
    const Expr& source = arguments[0];
    switch (view.kind) {
    case ViewKind::stencil: return window_element(view, source, at, subscripts);
    case ViewKind::group:
        return bounded(view.bounds, source, position_in_group(view, at, subscripts));
    case ViewKind::flatten: return flat_element(view, source, at);
    case ViewKind::transpose: {
        const Expr swapped =
            point([&](int axis) { return Value(at).axis(axis < 2 ? 1 - axis : axis); });
        return part_of(element_at(source, swapped), subscripts);
    }
    case ViewKind::reshape: break;
    }
    const Value extent = point([&](int axis) -> Value {
        const int dimension = dimension_of(view, axis);
        if (dimension < 0) return 1;
        return arguments[dimension + 1];
    });
    return part_of(element_at(source, position(ordinal(at, extent), extent_of(source))),
                   subscripts);
}

Expr iterator_element(Module& module, int rank, const Expr& at, const Expr& extent, const Expr& low,
                      const Expr& high) {
    const Type& type = low->type;
    const auto real = [&](const Expr& index) -> Value {
        // SIMD units convert only 32 bits, which hold any extent of an iterator of floats.
        if (type.scalar == Scalar::f64) return convert(index, Scalar::f64);
        return convert(convert(index, Scalar::i32), Scalar::f32);
    };
    const auto body = [&](Writer& out, const std::vector<Value>& p) {
        out.give(per_component(type.width, [&](int which) -> Expr {
            const int axis = rank > 1 ? which : 0;
            const Value from = component(p[2], which);
            return from + real(p[0].axis(axis)) * (Value(component(p[3], which)) - from) /
                              real(p[1].axis(axis));
        }));
    };
    return call_helper(module, rank > 1 ? "iterate_axes" : "iterate",
                       {"at", "extent", "low", "high"}, {at, extent, low, high}, body);
}

Function spreading_kernel(const View& flatten) {
    const Var flat =
        std::make_shared<Variable>(Variable{"flat", flatten.element, Variable::Kind::scatter, {0}});
    const Var block = variable("block", block_type(flatten.element, flatten.sizes));
    const Var at = variable("at", point_type());
    Function kernel{kernel_name(flatten) + " spreading"};
    kernel.is_static = true;
    kernel.parameters = {{flat, Role::scatter, 0}, {block, Role::input, 1}, {at, Role::position}};
    Writer out(kernel.body);
    for_each_element(
        out, use(block),
        [&](Writer& body, const Expr& element, const std::vector<Expr>& subscripts) {
            body.assign(element_at(use(flat), position_in_group(flatten, at, subscripts)), element);
        });
    return kernel;
}

Function view_kernel(const View& view) {
    const auto type = [&](bool is_block) {
        return is_block ? block_type(view.element, view.sizes) : view.element;
    };
    const Var result = variable("view", type(view.makes_blocks()), Variable::Kind::reference);
    const Var source = std::make_shared<Variable>(
        Variable{"source", type(view.kind == ViewKind::flatten), Variable::Kind::gather, {0}});
    Function kernel{kernel_name(view)};
    kernel.is_static = true;
    kernel.parameters = {{result, Role::output, 0}, {source, Role::gather, 1}};
    std::vector<Expr> arguments{use(source)};
    for (int axis = view.kind == ViewKind::reshape ? dimension_of(view, 0) : -1; axis >= 0;
         --axis) {
        const Var extent = variable(fmt::format("extent_{}", "xyzw"[axis]), Type{Scalar::i64});
        kernel.parameters.push_back(
            {extent, Role::constant, static_cast<int>(kernel.parameters.size())});
        arguments.push_back(use(extent));
    }
    const Var at = variable("at", point_type());
    kernel.parameters.push_back({at, Role::position});
    Writer out(kernel.body);
    for_each_element(out, use(result),
                     [&](Writer& body, const Expr& place, const std::vector<Expr>& subscripts) {
                         body.assign(place, view_element(view, arguments, use(at), subscripts));
                     });
    return kernel;
}

} // namespace freshet::ir
