#include "graph/extent.h"

#include "ir/build.h"
#include "ir/fold.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace freshet::graph {
namespace {

using AxisSizes = std::array<std::int64_t, 4>;

// Many numbers divide them, as they do the sizes that programs choose.
constexpr std::array<std::int64_t, 2> sample_values{24, 20160};

AxisSizes through_view(const ir::View& view, AxisSizes sizes) {
    using enum ir::View::Kind;
    if (view.kind == transpose) std::swap(sizes[0], sizes[1]);
    for (std::size_t axis = 0; axis < view.sizes.size(); ++axis) {
        const std::int64_t block = view.sizes[view.sizes.size() - 1 - axis];
        const std::int64_t overhang = view.bounds == ir::View::Bounds::halo ? 0 : block - 1;
        std::int64_t& size = sizes.at(axis);
        if (view.kind == stencil) size = std::max<std::int64_t>(size - block + 1, 0);
        if (view.kind == group) size = (size + overhang) / block;
        if (view.kind == flatten) size = std::min<std::int64_t>(size * block, INT32_MAX);
    }
    return sizes;
}

} // namespace

bool Extent::differs(const Extent& other) const {
    if (samples && other.samples && samples->unknowns == other.samples->unknowns &&
        std::ranges::equal(samples->sizes, other.samples->sizes, std::not_equal_to()))
        return true;
    if (!sizes || !other.sizes) return false;
    return !std::ranges::equal(*sizes, *other.sizes, [](std::int64_t a, std::int64_t b) {
        return a == b || (a == 0 && b > 1) || (b == 0 && a > 1);
    });
}

std::optional<double> Extent::count() const {
    if (!sizes || std::ranges::count(*sizes, 0) > 0) return {};
    double product = 1;
    for (const std::int64_t size : *sizes) product *= static_cast<double>(size);
    return product;
}

double Extent::times(const Extent& other) const {
    constexpr double guessed_size = 1024;
    double ratio = 1;
    for (std::size_t axis = 0; sizes && other.sizes && axis < sizes->size(); ++axis) {
        const auto own = static_cast<double>(sizes->at(axis));
        const auto theirs = static_cast<double>(other.sizes->at(axis));
        if (own > 0 && theirs > 0) ratio *= own / theirs;
        if (own == 0 && theirs == 1) ratio *= guessed_size;
        if (own == 1 && theirs == 0) ratio /= guessed_size;
    }
    return ratio;
}

Extent declared_extent(std::string key, const std::vector<int>& sizes) {
    std::array<std::int64_t, 4> all{1, 1, 1, 1};
    std::ranges::reverse_copy(sizes, all.begin());
    return {std::move(key), all};
}

std::optional<Extent::Samples> samples_of(const std::vector<ir::Expr>& extents) {
    if (extents.empty() || extents.size() > 4) return {};
    Extent::Samples samples{};
    std::set<std::string> unknowns;
    for (std::size_t at = 0; at < sample_values.size(); ++at) {
        samples.sizes.at(at).fill(1);
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            const ir::Expr extent = stream::substituted(
                extents.rbegin()[static_cast<int>(axis)], [&](const ir::Variable& each) {
                    unknowns.insert(each.name);
                    return ir::number(sample_values.at(at), each.type);
                });
            const auto size = extent ? ir::whole_value(extent) : std::nullopt;
            if (!size) return {};
            samples.sizes.at(at).at(axis) = std::clamp<std::int64_t>(*size, 0, INT32_MAX);
        }
    }
    samples.unknowns = fmt::format("{}", fmt::join(unknowns, " "));
    return samples;
}

Extent declared_extent(const stream::Shape& shape) {
    Extent made = declared_extent(shape.key(), shape.sizes());
    made.samples = samples_of(shape.extents);
    return made;
}

Extent unknown_extent(std::string key) {
    Extent::Samples samples{key, {}};
    for (std::size_t at = 0; at < sample_values.size(); ++at)
        samples.sizes.at(at).fill(sample_values.at(at));
    return {std::move(key), {}, std::move(samples)};
}

Extent covering(const std::vector<Extent>& extents, std::string key) {
    if (extents.empty()) return {std::move(key)};
    Extent largest = extents[0];
    for (const Extent& each : extents) {
        if (!each.is_same(extents[0])) {
            largest.key = key;
            largest.samples.reset();
        }
        if (!each.sizes) largest.sizes.reset();
        for (std::size_t axis = 0; largest.sizes && each.sizes && axis < 4; ++axis) {
            std::int64_t& size = largest.sizes->at(axis);
            const std::int64_t other = each.sizes->at(axis);
            size = size == 0 || other == 0 ? 0 : std::max(size, other);
        }
    }
    return largest;
}

Extent extent_of_view(const ir::View& view, const Extent& source, std::string key) {
    if (view.keeps_shape()) return source;
    Extent made{std::move(key)};
    if (view.kind == ir::View::Kind::reshape) return made;
    if (source.sizes) made.sizes = through_view(view, *source.sizes);
    made.samples = source.samples;
    if (!made.samples) return made;
    for (AxisSizes& each : made.samples->sizes) each = through_view(view, each);
    return made;
}

} // namespace freshet::graph
