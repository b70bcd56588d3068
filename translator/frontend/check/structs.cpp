// Structs, and the fixed-point elements that are stored like them.
#include "frontend/check/checker.h"
#include "ir/fixed_point.h"
#include "support/limits.h"
#include "support/suggestion.h"

namespace freshet::checking {

ir::Type Checker::structure(const std::string& name, const syntax::Struct& text, Location at) {
    ir::Record record{name, {}, ir::Record::Kind::users};
    for (const syntax::Declaration& member : text.members) {
        const ir::Type own = type(member.type.spelling, member.type.at);
        for (syntax::Declarator declared : member.declarators) {
            if (declared.is_stream) {
                fail(at, "unusable-struct",
                     "a kernel cannot use '{}', because it holds the stream '{}'", name,
                     declared.name);
            }
            declared.initializer.reset();
            const ir::Var variable = declarator(declared, own, ir::Variable::Kind::value).variable;
            if (record.find(declared.name))
                fail(declared.at, "redeclared", "'{}' is already declared", declared.name);
            record.fields.push_back({declared.name, own, variable->dimensions});
            if (std::ssize(record.fields) > limits::struct_fields) {
                fail(at, "unusable-struct",
                     "a kernel cannot use '{}', because it has more than {} fields", name,
                     limits::struct_fields);
            }
        }
    }
    if (record.fields.empty())
        fail(at, "unusable-struct", "a kernel cannot use '{}', because it has no data", name);
    ir::Type made = ir::record_type(std::move(record));
    if (made.bytes() > limits::struct_bytes) {
        fail(at, "unusable-struct", "a kernel cannot use '{}', because it has more than {} bytes",
             name, limits::struct_bytes);
    }
    return made;
}

ir::Expr Checker::member_value(const syntax::Declarator& text, const ir::Field& field) {
    const ir::Declare made = declarator(text, field.type, ir::Variable::Kind::value);
    const Expr value = with_folded_parts(
        field.dimensions.empty() ? made.values[0]
                                 : ir::make(ir::List{field.dimensions}, field.type, made.values));
    if (!value || !function_.body.empty())
        fail(text.at, "unusable-struct", "it is not made of constants");
    return value;
}

ir::Expr Checker::default_field(const ir::Type& type, int number, Location at) {
    if (Expr own = file_->member_value(type, number, at)) return own;
    const ir::Field& field = type.record->fields[number];
    if (field.dimensions.empty()) return default_value(field.type, at);
    const std::int64_t count =
        file_->has_defaults(field.type) ? ir::elements_in(field.dimensions) : 1;
    return ir::make(ir::List{field.dimensions}, field.type,
                    std::vector(static_cast<std::size_t>(count), default_value(field.type, at)));
}

ir::Expr Checker::default_value(const ir::Type& type, Location at) {
    if (!file_->has_defaults(type)) return ir::zero(type);
    require_plain_construction(type, {Expression::Kind::list, {}, at});
    std::vector<Expr> fields;
    fields.reserve(type.record->fields.size());
    for (int number = 0; number < std::ssize(type.record->fields); ++number)
        fields.push_back(default_field(type, number, at));
    return ir::construct(type, std::move(fields));
}

void Checker::give_defaults(ir::Declare& declaration, Location at) {
    const ir::Variable& variable = *declaration.variable;
    if (!file_->has_defaults(variable.type)) return;
    try {
        declaration.values.assign(static_cast<std::size_t>(ir::elements_in(variable.dimensions)),
                                  default_value(variable.type, at));
    } catch (const InputError& error) {
        unconstructed_.emplace_back(declaration.variable, error);
    }
}

void Checker::require_plain_construction(const ir::Type& type, const Expression& list) const {
    const auto found = file_->outline().structs.find(name_of(type));
    if (found == file_->outline().structs.end() ||
        !found->second.computing_constructors.contains(list.operands.size()))
        return;
    fail(list.at, "unusable-struct",
         "C++ would run a constructor of '{}' here, and a kernel cannot; declare the variable and "
         "assign all its fields, or give the fields default values",
         name_of(type));
}

ir::Expr Checker::field(const Expr& record, const Expression& text) {
    if (record->type.record->find(text.text)) return ir::member(record, text.text);
    std::vector<std::string> names;
    for (const ir::Field& each : record->type.record->fields) names.push_back(each.name);
    fail(text.at, "no-such-field", "{} has no field '{}'{}", name_of(record->type), text.text,
         did_you_mean(text.text, names));
}

ir::Expr Checker::opened(const Expr& part, ir::Block* write_back) {
    if (!part->type.is_fixed() || !write_back) return ir::decoded(file_->module, part);
    const Expr stored = pinned(part);
    Expr level = ir::Writer(*out_).declare("level", ir::decoded(file_->module, stored));
    write_back->push_back({ir::Assign{stored, ir::encoded(file_->module, level, part->type)}});
    return level;
}

} // namespace freshet::checking
