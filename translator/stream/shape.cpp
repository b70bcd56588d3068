#include "stream/shape.h"

#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <fmt/format.h>

namespace freshet::stream {

std::string Shape::key() const {
    return words.empty() ? "" : fmt::format("{} at {} in {}", fmt::join(words, " "), epoch, region);
}

std::vector<int> Shape::sizes() const {
    std::vector<int> all;
    for (const ir::Expr& each : extents) {
        const std::int64_t size = each ? ir::whole_value(each).value_or(0) : 0;
        all.push_back(size < 0 || size > INT32_MAX ? 0 : static_cast<int>(size));
    }
    return all;
}

ir::Expr substituted(const ir::Expr& extent,
                     const std::function<ir::Expr(const ir::Variable&)>& value_of) {
    if (!extent) return nullptr;
    bool is_known = true;
    const ir::Expr result = ir::rewrite(extent, [&](const ir::Expr& e) {
        const ir::Expr value = e->variable() ? value_of(*e->variable()) : e;
        is_known = is_known && value;
        return value && value != e ? ir::convert(value, e->type.scalar) : e;
    });
    // Calls within calls could otherwise double it again and again.
    constexpr int most_nodes = 256;
    return is_known && ir::count_nodes(result) <= most_nodes ? result : nullptr;
}

} // namespace freshet::stream
