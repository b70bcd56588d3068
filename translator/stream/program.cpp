#include "stream/program.h"

#include "ir/build.h"
#include "ir/fold.h"

#include <algorithm>

namespace freshet::stream {

bool may_alias(const Stream& a, const Stream& b) {
    const auto is_plain = [](const Stream& stream) {
        return stream.element && !stream.element->record;
    };
    if (!a.escapes || !b.escapes || (is_plain(a) && is_plain(b) && a.element != b.element))
        return false;
    const bool one_is_new = a.home == Stream::Home::local || b.home == Stream::Home::local;
    return a.may_be_rebound || b.may_be_rebound || !one_is_new;
}

void Mentions::add(const Mentions& other) {
    variables.insert(other.variables.begin(), other.variables.end());
    printers.insert(other.printers.begin(), other.printers.end());
    may_be_any = may_be_any || other.may_be_any;
}

bool Mentions::may_meet(const Mentions& other) const {
    if (may_be_any) return other.may_be_any || !other.variables.empty();
    return std::ranges::any_of(variables, [&](const std::string& name) {
        return other.may_be_any || other.variables.contains(name);
    });
}

int Program::outermost(int instance) const {
    while (instance != none && instances[instance].parent != none)
        instance = instances[instance].parent;
    return instance;
}

ir::Expr Number::as(const ir::Type& wanted) const {
    if (wanted.is_vector() || value->type.is_vector())
        return wanted == value->type ? value : nullptr;
    if (wanted.record || (value->type.is_real() && !wanted.is_real())) return nullptr;
    return ir::fold(ir::convert(value, wanted.scalar));
}

} // namespace freshet::stream
