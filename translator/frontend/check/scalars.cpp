#include "frontend/check/scalars.h"

#include <numeric>

namespace freshet::checking {
namespace {

std::size_t count_scalars(const ir::Type& type, std::span<const int> dimensions = {}) {
    std::size_t count = type.record ? 0 : type.width;
    if (type.record) {
        for (const ir::Field& field : type.record->fields)
            count += count_scalars(field.type, field.dimensions);
    }
    return count * ir::elements_in(dimensions);
}

std::vector<std::size_t> counting_from(std::size_t first, std::size_t count) {
    std::vector<std::size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

} // namespace

std::vector<ir::Type> scalar_types(const ir::Type& type, std::span<const int> dimensions) {
    std::vector<ir::Type> one(type.record ? 0 : type.width, type.component());
    if (type.record) {
        for (const ir::Field& field : type.record->fields)
            std::ranges::copy(scalar_types(field.type, field.dimensions), std::back_inserter(one));
    }
    std::vector<ir::Type> all;
    for (std::int64_t left = ir::elements_in(dimensions); left > 0; --left)
        all.insert(all.end(), one.begin(), one.end());
    return all;
}

std::vector<std::size_t>
scalars_selected(const ir::Expr& part,
                 const std::function<std::optional<std::int64_t>(const ir::Expr&)>& value_of) {
    const ir::Expr& whole = part->operands[0];
    if (const auto* mask = part->as<ir::Swizzle>())
        return {mask->components.begin(), mask->components.end()};
    std::size_t first = 0;
    if (const auto* member = part->as<ir::Member>()) {
        for (const ir::Field& field : whole->type.record->fields) {
            const std::size_t count = count_scalars(field.type, field.dimensions);
            if (field.name == member->name) return counting_from(first, count);
            first += count;
        }
    }
    const std::span<const int> dimensions = ir::dimensions_of(whole);
    for (std::size_t at = 0; at < dimensions.size(); ++at) {
        const auto index = value_of(part->operands[at + 1]);
        if (!index) return counting_from(0, count_scalars(whole->type, dimensions));
        first = (first * dimensions[at]) + *index;
    }
    const std::size_t count = count_scalars(part->type);
    return counting_from(first * count, count);
}

std::vector<std::size_t>
scalars_of_place(const ir::Expr& place,
                 const std::function<std::optional<std::int64_t>(const ir::Expr&)>& value_of) {
    if (place->variable())
        return counting_from(0, count_scalars(place->type, ir::dimensions_of(place)));
    const ir::Expr& whole = place->operands[0];
    const std::vector<std::size_t> outer = scalars_of_place(whole, value_of);
    const std::vector<std::size_t> own = scalars_selected(place, value_of);
    // The whole may stand for all the elements of an array.
    const std::size_t step = count_scalars(whole->type, ir::dimensions_of(whole));
    std::vector<std::size_t> selected;
    for (std::size_t start = 0; start < outer.size(); start += step) {
        for (const std::size_t each : own) selected.push_back(outer[start + each]);
    }
    return selected;
}

} // namespace freshet::checking
