#include "schedule/facts.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using Extents = nest::Forecast::Sizes;
using Choices = std::vector<std::int64_t>;

ir::Datum datum_of(const Extents& sizes) {
    return {0, {{sizes[0]}, {sizes[1]}, {sizes[2]}, {sizes[3]}}};
}

std::int64_t count_of(const Extents& sizes) { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }

/// Whether `holds` for any way of taking one of the choices along each axis.
bool any_extents(const std::function<Choices(std::size_t axis)>& choices,
                 const std::function<bool(const Extents&)>& holds, Extents taken = {},
                 std::size_t axis = 0) {
    if (axis == taken.size()) return holds(taken);
    return std::ranges::any_of(choices(axis), [&](std::int64_t each) {
        taken.at(axis) = each;
        return any_extents(choices, holds, taken, axis + 1);
    });
}

/// An extent that is not known is tried as single, as small, and as larger than any threshold.
bool any_sample(const nest::Forecast::Case& expected,
                const std::function<bool(const ir::Datum&)>& holds) {
    const auto swept = [&](std::size_t axis) -> Choices {
        if (expected.swept.at(axis) > 0) return {expected.swept.at(axis)};
        if (axis < 2) return {std::int64_t{1} << 24U, 4, 1};
        return axis == 2 ? Choices{1, 4} : Choices{1};
    };
    return any_extents(swept, [&](const Extents& whole) {
        double count = 1;
        for (const std::int64_t size : whole) count *= static_cast<double>(size);
        if (count > 0x1p60) return false;
        const auto results = [&](std::size_t axis) -> Choices {
            const std::int64_t known = expected.results.at(axis);
            const std::int64_t all = whole.at(axis);
            if (known > 0) return {std::min(known, all)};
            if (all >= 8) return {1, all, all / 2, all / 8};
            return all == 1 ? Choices{1} : Choices{1, all, all / 2};
        };
        return any_extents(results, [&](const Extents& made) {
            return (expected.may_be_aligned && holds(facts_of(whole, made, true))) ||
                   (expected.may_be_unaligned && holds(facts_of(whole, made, false)));
        });
    });
}

} // namespace

const ir::Var& sweep_variable() {
    static const ir::Var sweep =
        ir::variable("sweep",
                     ir::record_type({"Sweep",
                                      {{"box", ir::box_type()},
                                       {"swept", ir::box_type()},
                                       {"finished", ir::box_type()},
                                       {"elements", ir::index_type},
                                       {"results", ir::index_type},
                                       {"length", ir::index_type},
                                       {"cores", ir::index_type},
                                       {"is_dense", ir::bool_type},
                                       {"groups_may_wait", ir::bool_type}}}),
                     ir::Variable::Kind::reference);
    return sweep;
}

Value fact(std::string_view name) { return Value(sweep_variable()).field(name); }

ir::Datum facts_of(const Extents& swept, const Extents& results, bool is_dense) {
    Extents block = swept;
    for (std::size_t axis = 0; axis < block.size(); ++axis) block.at(axis) /= results.at(axis);
    const auto box = [](const Extents& size, const Extents& extent) {
        return ir::Datum{0, {datum_of({}), datum_of(size), datum_of(extent)}};
    };
    return {0,
            {box(block, swept),
             box(swept, swept),
             box(results, results),
             {count_of(swept)},
             {count_of(results)},
             {count_of(block)},
             {1},
             {is_dense ? 1 : 0},
             {0}}};
}

bool may_hold(const nest::Forecast& forecast, const Value& test, const ir::Module& module) {
    ir::Evaluator evaluator(module);
    return std::ranges::any_of(forecast.cases, [&](const nest::Forecast::Case& each) {
        return any_sample(each, [&](const ir::Datum& facts) {
            evaluator.set(sweep_variable(), facts);
            return evaluator.value_of(test).number != 0;
        });
    });
}

} // namespace freshet::schedule
