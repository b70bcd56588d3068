#include "frontend/host/constants.h"

#include "frontend/check/literals.h"
#include "ir/build.h"
#include "ir/fold.h"

namespace freshet::host {
namespace {

using ir::Expr;
using ir::Operator;

/// Each function gives null for what is no such expression.
class Evaluator {
public:
    Evaluator(const Tokens& tokens, Span span, const Scopes& scopes)
        : tokens_(&tokens), rest_(span), scopes_(&scopes) {}

    Expr whole() {
        Expr value = binary(0);
        return rest_.is_empty() ? value : nullptr;
    }

private:
    Expr binary(int weakest) {
        Expr left = operand();
        while (left && !rest_.is_empty()) {
            const auto op = ir::binary_operator((*tokens_)[rest_.first].text);
            if (!op || facts(*op).precedence < weakest) break;
            if (ir::is_logical(*op) || ir::is_comparison(*op)) return nullptr;
            ++rest_.first;
            const Expr right = binary(facts(*op).precedence + 1);
            if (!right) return nullptr;
            left = ir::arithmetic(*op, left, right);
            if (const Expr folded = ir::fold(left)) left = folded;
        }
        return left;
    }

    Expr operand() {
        if (rest_.is_empty()) return nullptr;
        const std::size_t at = rest_.first;
        const Token& token = (*tokens_)[at];
        rest_.first = tokens_->after(at);
        if (token.is("(")) return Evaluator(*tokens_, tokens_->inside(at), *scopes_).whole();
        if (is_among(token.text, "+ -")) {
            const Expr value = operand();
            return value && token.is("-") ? ir::unary(Operator::negate, value) : value;
        }
        if (token.kind == Token::Kind::number) {
            try {
                const Expr value = checking::number_literal(token.text, ir::Scalar::f64, {});
                return value->type.is_whole() ? value : nullptr;
            } catch (const InputError&) {
                return nullptr; // The C++ compiler judges host code's literals.
            }
        }
        const Symbol* symbol = scopes_->find(token.text);
        if (!symbol) return nullptr;
        const ir::Type type =
            symbol->holds && symbol->holds->bits() >= 32 ? *symbol->holds : ir::int_type;
        if (symbol->value) return ir::number(*symbol->value, type);
        const bool is_integer = symbol->kind == Symbol::Kind::variable && symbol->holds &&
                                symbol->holds->is_whole() && !symbol->holds->is_vector();
        return is_integer ? ir::use(ir::variable(token.text, type)) : nullptr;
    }

    const Tokens* tokens_;
    Span rest_;
    const Scopes* scopes_;
};

} // namespace

ir::Expr symbolic_value(const Tokens& tokens, Span span, const Scopes& scopes) {
    constexpr std::size_t most_tokens = 256;
    return span.end - span.first > most_tokens ? nullptr : Evaluator(tokens, span, scopes).whole();
}

std::optional<std::int64_t> wide_constant_value(const Tokens& tokens, Span span,
                                                const Scopes& scopes) {
    const Expr value = symbolic_value(tokens, span, scopes);
    return value ? ir::whole_value(value) : std::nullopt;
}

std::optional<int> constant_value(const Tokens& tokens, Span span, const Scopes& scopes) {
    const auto whole = wide_constant_value(tokens, span, scopes);
    if (!whole || *whole < INT32_MIN || *whole > INT32_MAX) return {};
    return static_cast<int>(*whole);
}

} // namespace freshet::host
