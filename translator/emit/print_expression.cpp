#include "emit/print_expression.h"
#include "emit/reserved.h"
#include "ir/indexing.h"
#include "ir/lanes/words.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;

constexpr int choice = 1;
constexpr int prefix = 12;
constexpr int postfix = 13;

struct Text {
    std::string code;
    int precedence = postfix;
};

Text text_of(const Expr& e, const Printing& printing);
std::string element_text(const Expr& value, const Printing& printing);
std::string rows_text(std::span<const Expr> values, std::span<const int> dimensions,
                      const Printing& printing);

std::string at_least(int precedence, const Text& text) {
    return text.precedence < precedence ? "(" + text.code + ")" : text.code;
}

std::string list_of(std::span<const Expr> items, const Printing& printing) {
    std::string text;
    for (const Expr& item : items) text += (text.empty() ? "" : ", ") + print(item, printing);
    return text;
}

std::string fields_of(const Expr& record, const Printing& printing) {
    std::string text;
    for (const Expr& field : record->operands)
        text += (text.empty() ? "" : ", ") + element_text(field, printing);
    return text;
}

Text unary_text(std::string_view symbol, const Text& operand) {
    const bool would_join = operand.code.starts_with(symbol) && symbol == "-";
    return {std::string(symbol) + at_least(would_join ? postfix : prefix, operand), prefix};
}

// Adds the parentheses that compilers ask for, as well as those that C needs.
Text binary_text(Operator op, const Text& left, const Text& right) {
    const int own = facts(op).precedence;
    int least = own;
    if (ir::is_shift(op) || (op >= Operator::bit_and && op <= Operator::bit_or)) {
        least = prefix;
    } else if (ir::is_comparison(op)) {
        least = facts(Operator::shift_left).precedence;
    } else if (ir::is_logical(op)) {
        least = facts(Operator::equal).precedence;
    }
    const bool continues_chain = left.precedence == own && !ir::is_comparison(op);
    return {fmt::format("{} {} {}", continues_chain ? left.code : at_least(least, left),
                        facts(op).symbol, at_least(std::max(least, own + 1), right)),
            own};
}

bool widens_int(const Expr& e) {
    return e->as<ir::Convert>() && e->type == ir::index_type &&
           e->operands[0]->type == ir::int_type;
}

/// Whether C gives it the type Index. A literal, or a choice between literals, is an int there.
bool is_wide(const Expr& e) {
    if (e->type != ir::index_type) return false;
    const auto* operation = e->as<ir::Operation>();
    if (!operation) return e->variable() || e->as<ir::Member>() || e->as<ir::Call>();
    return !ir::is_shift(operation->op) && std::ranges::any_of(e->operands, is_wide);
}

Text call_text(const Expr& e, const Printing& printing) {
    const ir::Function& callee = printing.module[e->as<ir::Call>()->function];
    const std::string& name = printing.names.of_function(callee.name);
    std::vector<Text> arguments;
    for (const Expr& operand : e->operands) {
        const bool by_address = !printing.dialect.has_references &&
                                callee.parameters[arguments.size()].variable->is_scalar_reference();
        arguments.push_back(text_of(operand, printing));
        std::string& code = arguments.back().code;
        if (!by_address) continue;
        if (code.starts_with('*')) {
            code.erase(0, 1);
        } else {
            code.insert(0, "&");
        }
    }
    if (callee.name.starts_with(".operator")) {
        const std::string symbol = name.substr(std::string_view("operator").size());
        if (arguments.size() == 1) return unary_text(symbol, arguments[0]);
        if (const auto op = ir::binary_operator(symbol))
            return binary_text(*op, arguments[0], arguments[1]);
        return {fmt::format("{} {} {}", arguments[0].code, symbol, arguments[1].code), 0};
    }
    std::string code;
    for (const Text& argument : arguments) code += (code.empty() ? "" : ", ") + argument.code;
    if (printing.names.is_for_any_entry(callee.name)) {
        code += fmt::format(", \"{}\", {}", callee.instance.value().combiner,
                            callee.parameters[1].variable->type.bytes());
    }
    return {name + "(" + code + ")"};
}

struct Visitor {
    const Expr& e;
    const Printing& printing;

    [[nodiscard]] Text operand(std::size_t which) const {
        return text_of(e->operands[which], printing);
    }
    [[nodiscard]] std::string type() const { return type_text(e->type, printing.dialect); }

    Text operator()(const ir::Literal& literal) const {
        if (!literal.name.empty()) return {printing.names.of_literal(e)};
        std::string code = literal_text(e, printing.dialect);
        const bool has_prefix = code.starts_with('-') || code.starts_with("(double)");
        return {std::move(code), has_prefix ? prefix : postfix};
    }
    Text operator()(const ir::Use& use) const {
        const std::string& name = printing.names.of(use.variable);
        const bool is_pointer =
            use.variable->is_scalar_reference() && !printing.dialect.has_references;
        return is_pointer ? Text{"*" + name, prefix} : Text{name};
    }
    Text operator()(const ir::Operation& operation) const {
        if (e->operands.size() == 1) return unary_text(facts(operation.op).symbol, operand(0));
        // C widens an int that meets an Index.
        const auto side = [&](std::size_t which) {
            const Expr& own = e->operands[which];
            const bool is_implied =
                widens_int(own) && !ir::is_shift(operation.op) && is_wide(e->operands[1 - which]);
            return text_of(is_implied ? own->operands[0] : own, printing);
        };
        return binary_text(operation.op, side(0), side(1));
    }
    Text operator()(const ir::Select& /*select*/) const {
        // Compilers ask for parentheses around a bitwise test.
        const ir::Expr& test = e->operands[0];
        const bool is_bitwise = test->is(ir::Operator::bit_and) || test->is(ir::Operator::bit_or);
        return {fmt::format("{} ? {} : {}", at_least(is_bitwise ? prefix : choice + 1, operand(0)),
                            at_least(choice + 1, operand(1)), operand(2).code),
                choice};
    }
    Text operator()(const ir::Convert& /*convert*/) const {
        return {"(" + type() + ")" + at_least(prefix, operand(0)), prefix};
    }
    Text operator()(const ir::Construct& /*construct*/) const {
        const bool is_struct =
            e->type.record || (e->type.lanes > 0 && printing.dialect.target == Target::opencl);
        const auto pattern =
            is_struct ? printing.dialect.record_literal : printing.dialect.vector_literal;
        return {
            fmt::format(fmt::runtime(pattern), type(),
                        e->type.record ? fields_of(e, printing) : list_of(e->operands, printing)),
            pattern.starts_with('(') ? prefix : postfix};
    }
    Text operator()(const ir::List& list) const {
        return {rows_text(e->operands, list.dimensions, printing)};
    }

    Text operator()(const ir::Swizzle& mask) const {
        std::string letters;
        for (const int which : mask.components) letters += "xyzw"[which];
        return {at_least(postfix, operand(0)) + "." + letters};
    }
    Text operator()(const ir::Member& member) const {
        return {at_least(postfix, operand(0)) + "." +
                field_name(*e->operands[0]->type.record, member.name)};
    }
    Text operator()(const ir::Subscript& /*subscript*/) const {
        std::string code = operand(0).code;
        for (std::size_t at = 1; at < e->operands.size(); ++at)
            code += "[" + operand(at).code + "]";
        return {code};
    }
    Text operator()(const ir::Gather& /*gather*/) const {
        return {operand(0).code + "[" + list_of(std::span(e->operands).subspan(1), printing) + "]"};
    }
    Text operator()(const ir::Indexing& indexing) const {
        return {ir::name_of(indexing) + "(" + list_of(e->operands, printing) + ")"};
    }
    Text operator()(const ir::Call& /*call*/) const { return call_text(e, printing); }
    Text operator()(const ir::Intrinsic& intrinsic) const {
        return {intrinsic.name + "(" + list_of(e->operands, printing) + ")"};
    }
    Text operator()(const ir::LaneWord& word) const {
        return {fmt::format("{}{}({})", ir::lanes::name_of(word.kind),
                            word.step == 1 ? "" : fmt::format("<{}>", word.step),
                            list_of(e->operands, printing))};
    }
    Text operator()(const ir::Request& request) const {
        const std::string operands = list_of(e->operands, printing);
        return {fmt::format(
            fmt::runtime(request.takes_list ? "sweep.{}({}{{{}}})" : "sweep.{}({}{})"),
            request.name,
            request.entry.empty() ? "" : printing.names.of_entry(request.entry) + ", ", operands)};
    }

    Text operator()(const ir::Native& native) const {
        fmt::dynamic_format_arg_store<fmt::format_context> operands;
        for (const Expr& each : e->operands) operands.push_back(print(each, printing));
        return {fmt::vformat(native.pattern, operands)};
    }
};

Text text_of(const Expr& e, const Printing& printing) {
    return std::visit(Visitor{e, printing}, e->form);
}

std::string element_text(const Expr& value, const Printing& printing) {
    if (value->as<ir::Construct>() && value->type.record)
        return "{" + fields_of(value, printing) + "}";
    const bool takes_braces = value->as<ir::Construct>() && printing.dialect.target == Target::cuda;
    return takes_braces ? "{" + list_of(value->operands, printing) + "}" : print(value, printing);
}

std::string rows_text(std::span<const Expr> values, std::span<const int> dimensions,
                      const Printing& printing) {
    if (dimensions.empty()) return element_text(values[0], printing);
    const std::size_t row =
        std::accumulate(dimensions.begin() + 1, dimensions.end(), 1, std::multiplies<>());
    std::string text;
    for (std::size_t at = 0; at < values.size(); at += row) {
        text +=
            (at == 0 ? "" : ", ") + rows_text(values.subspan(at, std::min(row, values.size() - at)),
                                              dimensions.subspan(1), printing);
    }
    return "{" + text + "}";
}

} // namespace

std::string print(const Expr& e, const Printing& printing) { return text_of(e, printing).code; }

std::string print_initializer(const ir::Declare& declare, const Printing& printing) {
    const ir::Variable& variable = *declare.variable;
    if (variable.dimensions.empty() && !variable.type.record)
        return print(declare.values[0], printing);
    return rows_text(declare.values, variable.dimensions, printing);
}

} // namespace freshet::emit
