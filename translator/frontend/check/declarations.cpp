#include "frontend/check/checker.h"
#include "ir/fold.h"
#include "support/limits.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

namespace freshet::checking {

namespace {

using ir::elements_in;
using VariableKind = ir::Variable::Kind;

} // namespace

ir::Expr with_folded_parts(const ir::Expr& value) {
    if (!value->as<ir::List>() && !(value->type.record && value->as<ir::Construct>()))
        return ir::fold(value);
    std::vector<ir::Expr> parts = value->operands;
    for (ir::Expr& part : parts) {
        part = with_folded_parts(part);
        if (!part) return nullptr;
    }
    return ir::make(value->form, value->type, std::move(parts));
}

void Checker::declare(const syntax::Declaration& text) {
    if (text.storage == "enum") return enumerate(text);
    ir::Type declared_type;
    const bool has_type = attempt([&] {
        if (text.storage == "static" && !text.type.is_const) {
            fail(text.type.at, "static-in-kernel", "a static variable in a kernel must be const");
        }
        declared_type = ir::as_seen(type(text.type.spelling, text.type.at));
    });
    for (const syntax::Declarator& declared : text.declarators) {
        if (has_type && attempt([&] { declare_one(text, declared, declared_type); })) continue;
        // A variable whose initial value has an error still has its type.
        const bool is_plain = text.storage.empty() && !text.type.is_const && !declared.is_stream &&
                              declared.dimensions.empty();
        const std::vector<Symbol>& meanings = symbols_[declared.name];
        const bool is_new = meanings.empty() || meanings.back().depth < scopes_.size();
        if (has_type && is_plain && is_new && !declared_type.is_void()) {
            bind(declared, {ir::variable(declared.name, declared_type), declared_type});
        } else {
            bind_failed(declared);
        }
    }
}

void Checker::declare_one(const syntax::Declaration& text, const syntax::Declarator& declared,
                          const ir::Type& declared_type) {
    if (text.storage == "typedef") {
        if (!declared.dimensions.empty()) not_supported(declared.at, "typedefs of arrays");
        return bind(declared, {nullptr, declared_type});
    }
    if (text.storage == "shared") return declare_shared(declared, declared_type);
    ir::Declare made = declarator(declared, declared_type, VariableKind::value);
    if (!declared.initializer) give_defaults(made, declared.at);
    bind(declared, {made.variable, declared_type, text.type.is_const});
    if (text.type.is_const && made.variable->dimensions.empty() && !made.values.empty()) {
        if (const Expr known = folded(made.values[0])) const_values_[made.variable] = known;
    }
    write({std::move(made)});
}

void Checker::enumerate(const syntax::Declaration& text) {
    if (!text.type.spelling.empty())
        bind({text.type.spelling, text.type.at}, {nullptr, ir::int_type});
    std::int64_t base = 0;
    bool has_base = true;
    int steps = 0;
    for (const syntax::Declarator& declared : text.declarators) {
        if (declared.initializer) {
            has_base = attempt([&] { base = whole_constant(*declared.initializer); });
            steps = 0;
        }
        const Expr value = named(enumerator(base, steps++), declared.name);
        if (has_base && attempt([&] { bind(declared, {nullptr, value->type, true, value}); }))
            continue;
        bind_failed(declared);
    }
}

ir::Declare Checker::declarator(const syntax::Declarator& text, const ir::Type& type,
                                VariableKind kind) {
    if (text.is_stream)
        fail(text.at, "stream-in-kernel", "a stream cannot be declared inside a kernel");
    if (type.is_void()) fail(text.at, "void-type", "a variable cannot be void");
    if (std::ssize(text.dimensions) > limits::nesting)
        fail(text.at, "nesting-limit", "an array has at most {} dimensions", limits::nesting);
    ir::Variable variable{text.name, type, kind};
    const auto check_size = [&] {
        if (elements_in(variable.dimensions) <= limits::local_array_elements) return;
        fail(text.at, "array-size", "an array in a kernel has at most {} elements",
             limits::local_array_elements);
    };
    for (const auto& dimension : text.dimensions) {
        const bool is_counted = !dimension && variable.dimensions.empty() && text.initializer;
        const std::int64_t extent = dimension ? whole_constant(*dimension) : 0;
        if (extent < 1 && !is_counted)
            fail(text.at, "array-size", "an array needs a size of at least 1");
        variable.dimensions.push_back(
            static_cast<int>(std::clamp<std::int64_t>(extent, 1, INT32_MAX)));
    }
    check_size();

    std::vector<Expr> initial;
    if (text.initializer && variable.dimensions.empty()) {
        initial.push_back(value_as(*text.initializer, type));
    } else if (text.initializer) {
        if (text.initializer->kind != Expression::Kind::list) {
            fail(text.initializer->at, "bad-initializer", "an array's initial values go in braces");
        }
        const std::int64_t row = elements_in(std::span(variable.dimensions).subspan(1));
        int& rows = variable.dimensions[0];
        if (!text.dimensions[0]) rows = static_cast<int>(limits::local_array_elements / row);
        initial =
            listed_elements(*text.initializer, variable.dimensions, type, !text.dimensions[0]);
        if (!text.dimensions[0]) rows = static_cast<int>((std::ssize(initial) + row - 1) / row);
    }
    return {std::make_shared<ir::Variable>(std::move(variable)), std::move(initial)};
}

ir::Expr Checker::file_constant(const std::string& key, const syntax::Declaration& text) {
    syntax::Declarator declared = text.declarators[0];
    if (!declared.initializer) {
        fail(declared.at, "unusable-constant", "'{}' needs a value here for a kernel to use it",
             declared.name);
    }
    // The IR tells constants apart by name.
    declared.name =
        boost::replace_all_copy(key.starts_with("::") ? "global" + key : key, "::", "_");
    ir::Declare made =
        declarator(declared, type(text.type.spelling, text.type.at), VariableKind::constant);
    for (Expr& initial : made.values) {
        initial = with_folded_parts(initial);
        if (!function_.body.empty() || !initial) {
            fail(declared.at, "unusable-constant",
                 "'{}' must be made of constants for a kernel to use it", declared.name);
        }
    }
    if (made.variable->dimensions.empty() && !made.variable->type.record) return made.values[0];
    // OpenCL has no names for values in the initialiser of a constant array.
    for (Expr& initial : made.values) {
        initial = ir::rewrite(initial, [](const Expr& e) { return named(e, ""); });
    }
    made.is_const = true;
    file_->module.constants.push_back(made);
    return ir::use(made.variable);
}

std::int64_t Checker::whole_constant(const Expression& text) {
    const Expr known = folded(value(text));
    const auto whole = known ? ir::whole_value(known) : std::nullopt;
    if (!whole) fail(text.at, "not-constant", "this must be a constant integer");
    return *whole;
}

ir::Expr Checker::folded(const Expr& value) const {
    return ir::fold(ir::rewrite(value, [&](const Expr& e) {
        return const_values_.contains(e->variable()) ? const_values_.at(e->variable()) : e;
    }));
}

void Checker::bind(const syntax::Declarator& text, Symbol symbol) {
    std::vector<Symbol>& meanings = symbols_[text.name];
    symbol.depth = scopes_.size();
    if (!meanings.empty() && meanings.back().depth == symbol.depth) {
        fail(text.at, "redeclared", "'{}' is already declared", text.name);
    }
    meanings.push_back(std::move(symbol));
    scopes_.back().push_back(text.name);
}

const Checker::Symbol* Checker::find(const std::string& name) const {
    const auto found = symbols_.find(name);
    if (found == symbols_.end() || found->second.empty()) return nullptr;
    if (found->second.back().has_failed) throw AlreadyReported{};
    return &found->second.back();
}

ir::Type Checker::type(const std::string& spelling, Location at) const {
    const Symbol* symbol = find(spelling);
    const bool is_type = symbol && !symbol->variable && !symbol->enumerator;
    if (is_type) return symbol->type;
    const bool is_known =
        ir::type_named(spelling) || file_->outline().types.contains(names_->key_of(spelling));
    if (!is_known && excused_names_.contains(spelling)) throw AlreadyReported{};
    return file_->type(spelling, *names_, at);
}

} // namespace freshet::checking
