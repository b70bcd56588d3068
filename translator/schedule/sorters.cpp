#include "schedule/sorters.h"

#include "support/ascii.h"

#include <cctype>

namespace freshet::schedule {
namespace {

/// A scatter sorts its bins with its values, and streamGatherOp its bins with their places.
std::string sorted_types(const ir::Collective& collective) {
    using Kind = ir::Collective::Kind;
    const std::string values =
        collective.element.is_void() ? "" : " " + name_of(collective.element);
    if (collective.kind == Kind::sort) return name_of(collective.index) + values;
    return "uint" + (collective.kind == Kind::scatter ? values : " " + name_of(ir::index_type));
}

} // namespace

const std::string& SorterNames::of(const ir::Collective& collective) {
    const std::string types = sorted_types(collective);
    std::string& name = by_types_[types];
    if (!name.empty()) return name;
    name = "radix_sort";
    for (const unsigned char c : in_ascii(" " + types)) {
        if (std::isalnum(c) != 0 || name.back() != '_')
            name += std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
    }
    if (name.back() == '_') name.pop_back();
    while (!taken_.insert(name).second) name += "_2";
    return name;
}

} // namespace freshet::schedule
