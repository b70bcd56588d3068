// Names, and the parts of things.
#include "frontend/check/checker.h"
#include "ir/fold.h"
#include "support/suggestion.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using Kind = syntax::Expression::Kind;

std::optional<std::vector<int>> components_named(std::string_view letters) {
    for (const std::string_view alphabet : {"xyzw", "rgba"}) {
        if (letters.size() > 4 || letters.find_first_not_of(alphabet) != std::string_view::npos) {
            continue;
        }
        std::vector<int> components;
        for (const char letter : letters)
            components.push_back(static_cast<int>(alphabet.find(letter)));
        return components;
    }
    return {};
}

bool has_elements(const ir::Expr& e) { return !ir::dimensions_of(e).empty(); }

const std::string& array_name(const ir::Expr& e) {
    if (e->variable()) return e->variable()->name;
    return e->operands[0]->type.is_block() ? ir::root_of(e)->name : e->as<ir::Member>()->name;
}

ir::Expr is_up_to(const ir::Expr& index, int limit) {
    const bool is_lowest = limit == 0 && index->type.is_unsigned();
    return is_lowest ? ir::equal(index, 0) : ir::at_most(index, limit);
}

void require_single(const ir::Expr& e, const syntax::Expression& text) {
    if (e->type.is_void()) fail(text.at, "no-value", "'{}' gives no value", text.text);
    if (!has_elements(e)) return;
    fail(text.at, "subscript-count", "'{0}' needs a subscript here, as in {0}[i]", array_name(e));
}

} // namespace

ir::Expr Checker::value(const Expression& text) {
    Expr result = any_value(text);
    if (!result->type.record) return result;
    fail(text.at, "struct-mismatch",
         "a number is needed here, but this is the struct {}; name one of its fields",
         name_of(result->type));
}

ir::Expr Checker::any_value(const Expression& text) {
    Expr result = unchecked_value(text);
    require_single(result, text);
    result = opened(result, nullptr);
    has_double_ = has_double_ || result->type.scalar == ir::Scalar::f64;
    const bool keeps_name = !text.macro.empty() && !standard_constant(text.macro, real_);
    if (!keeps_name) return result;
    Expr by_name = named(result, text.macro);
    if (truncated_.contains(result)) truncated_.emplace(by_name, truncated_.at(result));
    return by_name;
}

ir::Expr Checker::value_as(const Expression& text, const ir::Type& type) {
    if (text.kind == Kind::list) return listed_value(text, type);
    return full_value([&] { return coerce(any_value(text), type, text.at); });
}

std::vector<ir::Expr> Checker::values(std::span<const Expression> texts) {
    std::vector<Expr> results;
    for (const Expression& text : texts) results.push_back(value(text));
    return results;
}

void Checker::full_expression(const std::function<void()>& check) {
    if (is_in_expression_ || is_host_code_) return check();
    is_in_expression_ = true;
    has_double_ = false;
    ir::Block statements = capture(check);
    if (has_double_) {
        real_ = ir::Scalar::f64;
        statements = capture(check);
        real_ = ir::Scalar::f32;
    }
    is_in_expression_ = false;
    append(std::move(statements));
}

ir::Expr Checker::full_value(const std::function<Expr()>& check) {
    Expr result;
    full_expression([&] { result = check(); });
    return result;
}

ir::Expr Checker::unchecked_value(const Expression& text) {
    switch (text.kind) {
    case Kind::number: return number_literal(text.text, real_, text.at);
    case Kind::character: return character_literal(text.text, text.at);
    case Kind::string: fail(text.at, "string-in-kernel", "a kernel cannot use strings");
    case Kind::designated:
    case Kind::list:
        fail(text.at, "bad-initializer", "a list in braces can only initialise a variable");
    case Kind::name: return name(text);
    case Kind::call: return call(text);
    case Kind::construction: return construction(ir::as_seen(type(text.text, text.at)), text);
    case Kind::index_of: return index_of(text);
    case Kind::subscript: return subscript(text);
    case Kind::member: return member(text);
    case Kind::prefix: return prefix(text);
    case Kind::postfix:
    case Kind::assignment: return assignment(text, true);
    case Kind::conditional: return conditional(text);
    case Kind::cast: {
        const ir::Type to = ir::as_seen(type(text.text, text.at));
        if (to.is_void()) fail(text.at, "no-value", "a cast to void gives no value");
        if (text.operands[0].kind == Kind::list) return listed_value(text.operands[0], to);
        return coerce(any_value(text.operands[0]), to, text.at, true);
    }
    case Kind::size_of: {
        if (text.operands.empty())
            return ir::number(type(text.text, text.at).bytes(), ir::int_type);
        Expr measured;
        capture([&] { measured = unchecked_value(text.operands[0]); });
        const std::int64_t bytes =
            measured->type.bytes() * ir::elements_in(ir::dimensions_of(measured));
        if (bytes == 0)
            fail(text.at, "unknown-size", "this has no size that is known when translating");
        return ir::number(bytes, ir::int_type);
    }
    case Kind::sequence: return sequence(text);
    case Kind::binary: break;
    }
    const ir::Operator op = *ir::binary_operator(text.text);
    return ir::is_logical(op) ? logical(text) : operate(op, values(text.operands), text.at);
}

ir::Expr Checker::sequence(const Expression& text) {
    const std::size_t statements = out_->size();
    std::for_each(text.operands.begin(), text.operands.end() - 1,
                  [&](const Expression& earlier) { discard(earlier); });
    if (out_->size() == statements) {
        file_->warn(text.at, "unused-value",
                    "only the last of these values is used; write a vector as float2(x, y)");
    }
    return any_value(text.operands.back());
}

ir::Expr Checker::name(const Expression& text) {
    const Symbol* symbol = find(text.text);
    if (symbol && symbol->variable && symbol->type.is_block())
        return ir::member(ir::use(symbol->variable), "at");
    if (symbol && symbol->variable) return ir::use(symbol->variable);
    if (symbol && symbol->enumerator) return symbol->enumerator;
    if (symbol) fail(text.at, "not-a-value", "'{}' is a type", text.text);
    if (Expr constant = file_->constant(text.text, *names_, text.at)) return constant;
    if (Expr constant = standard_constant(text.text, real_)) return constant;
    report_once(text.text);
    if (file_->outline().variables.contains(text.text)) {
        fail(text.at, "host-variable",
             "a kernel cannot use the host variable '{}'; pass it as a parameter, or make "
             "it const",
             text.text);
    }
    if (text.text == "discard")
        fail(text.at, "discard-in-kernel", "a kernel cannot use discard; return instead");
    if (file_->has_kernel(text.text))
        fail(text.at, "not-a-value", "the kernel '{}' needs arguments", text.text);
    fail(text.at, "undeclared-name", "'{}' is not declared{}", text.text,
         did_you_mean(text.text, variable_names()));
}

ir::Expr Checker::part(const Expression& text, ir::Block* write_back) {
    if (text.kind == Kind::member) return member(text, write_back);
    if (text.kind == Kind::subscript) return subscript(text, write_back);
    return unchecked_value(text);
}

ir::Expr Checker::member(const Expression& text, ir::Block* write_back) {
    Expr whole = part(text.operands[0], write_back);
    require_single(whole, text.operands[0]);
    whole = opened(whole, write_back);
    if (whole->type.record) return field(whole, text);
    if (write_back && std::set(text.text.begin(), text.text.end()).size() < text.text.size()) {
        fail(text.at, "bad-swizzle", "'.{}' would assign a component twice", text.text);
    }
    const auto components = components_named(text.text);
    if (!components) {
        fail(text.at, "bad-swizzle",
             "'.{}' is not a swizzle, which is one to four letters of xyzw or of rgba", text.text);
    }
    for (std::size_t at = 0; at < components->size(); ++at) {
        if ((*components)[at] < whole->type.width) continue;
        fail(text.at, "no-such-component", "{} has no component '{}'", name_of(whole->type),
             text.text[at]);
    }
    // There are no vectors of bool.
    const bool is_spread = whole->type == ir::bool_type && components->size() > 1;
    return ir::swizzle(is_spread ? ir::convert(whole, ir::Scalar::i32) : whole, *components);
}

ir::Expr Checker::subscript(const Expression& text, ir::Block* write_back) {
    std::vector<const Expression*> subscripts;
    const Expression* base = &text;
    for (; base->kind == Kind::subscript; base = base->operands.data()) {
        subscripts.push_back(&base->operands[1]);
    }
    std::ranges::reverse(subscripts);

    Expr result = part(*base, write_back);
    std::span<const Expression* const> rest = subscripts;
    if (has_elements(result)) {
        result = element(result, rest, text.at);
        rest = rest.subspan(result->operands.size() - 1);
    }
    for (const Expression* index : rest) {
        result = opened(result, write_back);
        if (!result->type.is_vector()) {
            fail(index->at, "subscript-count",
                 "too many subscripts: this one would apply to a single {}", name_of(result->type));
        }
        result = vector_component(result, *index, write_back);
    }
    return result;
}

/// Takes as many of the subscripts as it needs, and has an operand for each.
ir::Expr Checker::element(const Expr& array, std::span<const Expression* const> subscripts,
                          Location at) {
    const std::span<const int> dimensions = ir::dimensions_of(array);
    const int rank = static_cast<int>(dimensions.size());
    const bool is_gather = array->variable() && array->variable()->is_indexed_stream();
    const Expr first = value(*subscripts[0]);
    std::vector<Expr> operands{array};
    if (is_gather && (subscripts.size() == 1 || first->type.is_vector())) {
        std::vector<int> used{0, 1, 2, 3};
        used.resize(std::min(rank, first->type.width));
        operands.push_back(ir::swizzle(first, used));
        return ir::make(ir::Gather{}, array->type, std::move(operands));
    }
    if (std::ssize(subscripts) < rank)
        fail(at, "subscript-count", "'{}' needs {} subscripts", array_name(array), rank);
    for (int dimension = 0; dimension < rank; ++dimension) {
        const Expression& text = *subscripts[dimension];
        Expr index = dimension == 0 ? first : value(text);
        index = coerce(index, index->type.component(), text.at);
        if (is_gather) {
            operands.insert(operands.begin() + 1, index);
            continue;
        }
        const int last = dimensions[dimension] - 1;
        const bool is_wide = index->type.is_whole() && index->type.scalar > ir::Scalar::i32;
        if (!is_wide) index = ir::convert(index, ir::Scalar::i32);
        const auto known = ir::whole_value(index);
        if (!known || *known < 0 || *known > last) {
            // No error, since the code may never run, as under `if (N > 2)`.
            if (known) {
                file_->warn(text.at, "subscript-range",
                            fmt::format("'{}' has no element {}, so the nearest is used",
                                        array_name(array), *known));
            }
            index = ir::intrinsic("clamp",
                                  {index, ir::zero(index->type), ir::number(last, index->type)});
        }
        operands.push_back(index);
    }
    return is_gather ? ir::make(ir::Gather{}, array->type, std::move(operands))
                     : ir::make(ir::Subscript{}, array->type, std::move(operands));
}

/// With `write_back`, something to assign.
ir::Expr Checker::vector_component(const Expr& vector, const Expression& text,
                                   ir::Block* write_back) {
    Expr index = value(text);
    index = coerce(index, index->type.component(), text.at);
    if (index->type.is_real() || index->type.scalar < ir::Scalar::i32)
        index = ir::convert(index, ir::Scalar::i32);
    if (const Expr known = folded(index)) {
        const std::int64_t which = *ir::whole_value(known);
        if (which < 0 || which >= vector->type.width) {
            fail(text.at, "no-such-component", "{} has no component {}", name_of(vector->type),
                 which);
        }
        return ir::component(vector, static_cast<int>(which));
    }
    ir::Writer out(*out_);
    const Expr whole = write_back ? pinned(vector) : kept(vector, "vector");
    const Expr which = write_back ? Expr(out.let("which", index)) : kept(index, "which");
    const int last = vector->type.width - 1;
    Expr result = ir::component(whole, last);
    for (int at = last - 1; at >= 0; --at) {
        result = ir::choose(is_up_to(which, at), ir::component(whole, at), result);
    }
    if (!write_back) return result;
    Expr chosen = out.declare("component", result);
    ir::Statement store{ir::Assign{ir::component(whole, last), chosen}};
    for (int at = last - 1; at >= 0; --at) {
        store = {
            ir::If{is_up_to(which, at), {{ir::Assign{ir::component(whole, at), chosen}}}, {store}}};
    }
    write_back->insert(write_back->begin(), std::move(store));
    return chosen;
}

ir::Expr Checker::index_of(const Expression& text) {
    if (function_.is_reduction())
        fail(text.at, "position-in-reduction", "a reduce function cannot use indexof");
    const Expr stream = name(text);
    const auto parameter =
        std::ranges::find(function_.parameters, ir::root_of(stream), &ir::Parameter::variable);
    if (parameter == function_.parameters.end() || parameter->role == ir::Role::constant ||
        parameter->role == ir::Role::gather) {
        fail(text.at, "indexof-operand",
             "indexof needs an input or output stream, and '{}' is neither", text.text);
    }
    const ir::Value at = position(parameter->binding);
    return ir::per_component(4,
                             [&](int axis) { return ir::convert(at.axis(axis), ir::Scalar::f32); });
}

} // namespace freshet::checking
