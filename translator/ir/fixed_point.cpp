#include "ir/fixed_point.h"

#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"

namespace freshet::ir {
namespace {

using Parameters = const std::vector<Value>&;

Value full_scale(const Field& field) { return number(highest(field.type), float_type); }

} // namespace

Expr decoded(Module& module, const Expr& value) {
    if (!value->type.is_fixed()) return value;
    const std::vector<Field>& fields = value->type.record->fields;
    return call_helper(module, "from_" + name_of(value->type), {"raw"}, {value},
                       [&](Writer& out, Parameters p) {
                           out.give(per_component(as_seen(value->type).width, [&](int at) -> Expr {
                               return p[0].axis(at) / full_scale(fields[at]);
                           }));
                       });
}

Expr encoded(Module& module, const Expr& value, const Type& type) {
    if (!type.is_fixed()) return value;
    const auto body = [&](Writer& out, Parameters p) {
        std::vector<Expr> parts;
        for (const Field& field : type.record->fields) {
            const Value level =
                intrinsic("saturate", {component(p[0], static_cast<int>(parts.size()))});
            parts.push_back(
                make(Convert{true}, field.type, {intrinsic("round", {level * full_scale(field)})}));
        }
        out.give(construct(type, std::move(parts)));
    };
    return call_helper(module, "to_" + name_of(type), {"level"}, {value}, body);
}

Function with_stored_types(Module& module, const Function& kernel,
                           const std::vector<Type>& stored) {
    Function wrapper = kernel;
    wrapper.body.clear();
    Writer out(wrapper.body);
    std::vector<Expr> arguments;
    Block stores;
    for (Parameter& parameter : wrapper.parameters) {
        Variable own = *parameter.variable;
        const Type seen = own.type;
        if (parameter.is_declared()) own.type = stored[parameter.bound()];
        parameter.variable = std::make_shared<Variable>(own);
        const Expr raw = use(parameter.variable);
        if (own.type == seen) {
            arguments.push_back(raw);
        } else if (kernel.group_size > 0) {
            arguments.push_back(out.declare(own.name + "_level", decoded(module, raw)));
        } else if (!parameter.is_written()) {
            arguments.push_back(decoded(module, raw));
        } else {
            const std::string name = own.name + "_level";
            arguments.push_back(parameter.keeps_old ? out.declare(name, decoded(module, raw))
                                                    : out.declare(variable(name, seen)));
            stores.push_back({Assign{raw, encoded(module, arguments.back(), own.type)}});
        }
    }
    if (kernel.group_size > 0) {
        // Its barriers must stay where a schedule can see them.
        VarMap<Var> bound;
        for (std::size_t at = 0; at < arguments.size(); ++at)
            bound[kernel.parameters[at].variable] = arguments[at]->variable();
        stores = inlined(kernel.body, std::move(bound));
    } else {
        out.evaluate(call(kernel, std::move(arguments)));
    }
    wrapper.body.insert(wrapper.body.end(), stores.begin(), stores.end());
    return wrapper;
}

} // namespace freshet::ir
