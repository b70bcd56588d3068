#include "emit/legalize/legalize.h"
#include "ir/build.h"

namespace freshet::emit {

ir::Expr spelled(std::string pattern, const ir::Expr& e) {
    return ir::make(ir::Native{std::move(pattern)}, e->type, e->operands);
}

std::string call_pattern(const std::string& name, const ir::Expr& e,
                         const std::vector<std::string>& leading) {
    std::string pattern = name + '(';
    for (std::size_t at = 0; at < e->operands.size(); ++at) {
        pattern += at == 0 ? "" : ", ";
        pattern += at < leading.size() ? leading[at] : '{' + std::to_string(at) + '}';
    }
    return pattern + ')';
}

std::string with_type(std::string_view name, const ir::Type& type) {
    if (type.lanes > 0) return with_type(name, type.of_one_lane()) + "_lanes";
    if (type == ir::float_type) return std::string(name);
    return std::string(name) + "_" + (type == ir::index_type ? "index" : name_of(type));
}

ir::Expr by_components(ir::Module& module, const std::string& name,
                       const std::vector<std::string>& parameters, const ir::Expr& e) {
    const auto* operation = e->as<ir::Operation>();
    const bool is_logical = operation && ir::is_logical(operation->op);
    const auto* named = e->as<ir::Intrinsic>();
    const bool gives_truth = is_logical || (operation && ir::is_comparison(operation->op)) ||
                             (named && named->name.starts_with("is"));
    const auto body = [&](ir::Writer& out, const std::vector<ir::Value>& whole) {
        out.give(ir::per_component(e->type.width, [&](int at) {
            std::vector<ir::Expr> parts;
            for (const ir::Value& operand : whole) {
                const bool is_test = is_logical || (e->as<ir::Select>() && parts.empty());
                const ir::Expr part = ir::component(operand, at);
                parts.push_back(is_test ? ir::truth(part) : part);
            }
            const ir::Type type = gives_truth ? ir::bool_type : e->type.component();
            const ir::Expr one = ir::make(e->form, type.of_one_lane(), std::move(parts));
            return ir::spread(ir::convert(one, e->type.scalar), e->type.lanes);
        }));
    };
    return call_helper(module, name, parameters, e->operands, body);
}

} // namespace freshet::emit
