#include "print.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

namespace random_programs {
namespace {

std::string print_literal(const Expression& literal) {
    if (is_integer(literal.type)) return std::to_string(static_cast<int>(literal.number));
    const std::string digits = fmt::format("{}", static_cast<float>(literal.number));
    return digits + (digits.find('.') == std::string::npos ? ".0f" : "f");
}

std::string print_lanes(Type type, const std::vector<int>& lanes) {
    constexpr std::array fields{"tag", "scale", "shift", "weight"};
    if (type == Type::cell) return fields[lanes[0]];
    if (type == Type::packet) {
        return lanes[0] < packet_parts ? fmt::format("parts[{}]", lanes[0]) : "label.code";
    }
    std::string letters;
    for (const int lane : lanes) letters += "xyzw"[lane];
    return letters;
}

std::string_view sign_of(Op op) {
    constexpr std::array signs{"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<"};
    return signs[static_cast<int>(op) - static_cast<int>(Op::add)];
}

bool needs_brackets(Op op) { return op == Op::select || (op >= Op::add && op <= Op::less); }

class KernelPrinter {
public:
    KernelPrinter(const Kernel& kernel, KernelTexts& kernels)
        : kernel_(&kernel), kernels_(&kernels) {}

    /// All that follows the kernel's name.
    std::string text() {
        std::vector<std::string> parameters;
        for (int at = 0; at < std::ssize(kernel_->variables); ++at) {
            if (kernel_->variables[at].role != Role::local) parameters.push_back(parameter(at));
        }
        return fmt::format("({}) {{\n{}}}\n", fmt::join(parameters, ", "),
                           steps(kernel_->body, "    "));
    }

private:
    [[nodiscard]] std::string name(int at) const {
        return "cagorvt"[static_cast<int>(kernel_->variables[at].role)] + std::to_string(at);
    }

    [[nodiscard]] std::string parameter(int at) const {
        const KernelVariable& own = kernel_->variables[at];
        std::string text = fmt::format("{} {}", name_of(own.element.type), name(at));
        if (own.role == Role::constant) return text;
        if (own.role == Role::gather) {
            for (int axis = 0; axis < own.rank; ++axis) text += "[]";
            return text;
        }
        if (own.role == Role::pushed) {
            return fmt::format("vout[{}] {}<>",
                               own.most_pushes > 0 ? std::to_string(own.most_pushes) : "", text);
        }
        const char* mode = own.role == Role::input    ? ""
                           : own.role == Role::output ? "out "
                                                      : "reduce ";
        return mode + text + "<>" + print_window(own.element.window);
    }

    std::string expression(const Expression& each) {
        const auto mention = [&](int at) { return name(*mentioned_.insert(at).first); };
        return print(each, {kernels_, mention});
    }

    std::string step(const Step& each, const std::string& indent) {
        using Kind = Step::Kind;
        if (each.kind == Kind::leave) return "return;";
        if (each.kind == Kind::break_) return "break;";
        if (each.kind == Kind::continue_) return "continue;";
        const std::string value = expression(each.value);
        if (each.kind == Kind::give) return "return " + value + ";";
        if (each.kind == Kind::call) return value + ";";
        if (each.kind == Kind::push) return "push(" + value + ");";
        const std::string body = "{\n" + steps(each.body, indent + "    ") + indent + "}";
        if (each.kind == Kind::branch) {
            const std::string otherwise = steps(each.otherwise, indent + "    ");
            return fmt::format("if ({}) {}{}", value, body,
                               otherwise.empty() ? "" : " else {\n" + otherwise + indent + "}");
        }
        if (each.kind == Kind::while_) return fmt::format("while ({}) {}", value, body);
        if (each.kind == Kind::do_while) return fmt::format("do {} while ({});", body, value);
        const std::string target = expression(each.target);
        const std::string_view type = name_of(each.target.type);
        if (each.kind == Kind::loop) {
            return fmt::format("for ({0} {1} = 0; {1} < {2}; ++{1}) {3}", type, target,
                               needs_brackets(each.value.op) ? "(" + value + ")" : value, body);
        }
        if (each.kind == Kind::declare) return fmt::format("{} {} = {};", type, target, value);
        if (each.kind == Kind::declare_array) {
            const Shape& size = kernel_->variables[each.target.variable].element.window;
            return fmt::format("{} {}{}{};", type, target, print_window(size),
                               each.value.operands.empty() ? "" : " = " + value);
        }
        return fmt::format("{} {}= {};", target, each.kind == Kind::update ? sign_of(each.op) : "",
                           value);
    }

    std::string steps(const std::vector<Step>& all, const std::string& indent) {
        std::string text;
        for (const Step& each : std::views::reverse(all)) {
            const bool is_unused = declares(each) && !mentioned_.contains(each.target.variable);
            if (each.kind == Step::Kind::nothing || is_unused) continue;
            text.insert(0, indent + step(each, indent) + "\n");
        }
        return text;
    }

    const Kernel* kernel_;
    KernelTexts* kernels_;
    std::set<int> mentioned_;
};

} // namespace

std::string print(const Expression& expression, const Names& names) {
    const auto& name = names.of_variable;
    std::vector<std::string> bare;
    std::vector<std::string> parts;
    for (const Expression& operand : expression.operands) {
        bare.push_back(print(operand, names));
        parts.push_back(needs_brackets(operand.op) ? "(" + bare.back() + ")" : bare.back());
    }
    const std::string list = fmt::format("({})", fmt::join(bare, ", "));
    std::string type(name_of(expression.type));
    switch (expression.op) {
    case Op::literal: return print_literal(expression);
    case Op::sample: return fmt::format("{}[{}]", samples_of(expression.type), expression.number);
    case Op::variable: return name(expression.variable);
    case Op::increment: return name(expression.variable) + "++";
    case Op::subscript:
        return fmt::format("{}[{}]", name(expression.variable), fmt::join(bare, "]["));
    case Op::indexof: return "indexof(" + name(expression.variable) + ")";
    case Op::instance: return "instance()." + print_lanes(Type::float4, expression.lanes);
    case Op::swizzle:
        return parts[0] + "." + print_lanes(expression.operands[0].type, expression.lanes);
    case Op::part: return fmt::format("{}.parts[{}]", parts[0], bare[1]);
    case Op::construct: return type + list;
    case Op::list: return fmt::format("{{{}}}", fmt::join(bare, ", "));
    case Op::convert: return "(" + type + ")" + parts[0];
    case Op::select: return parts[0] + " ? " + parts[1] + " : " + parts[2];
    case Op::call: return names.kernels->name_for(*expression.callee) + list;
    case Op::invoke: return names.of_invocation(expression.variable, parts.empty() ? "" : parts[0]);
    case Op::extent:
        return fmt::format("(int)streamExtent({}, {})", name(expression.variable),
                           expression.number);
    case Op::min: return "min" + list;
    case Op::max: return "max" + list;
    default: return fmt::format("{} {} {}", parts[0], sign_of(expression.op), parts[1]);
    }
}

std::string samples_of(Type type) {
    if (is_struct(type)) return type == Type::cell ? "cells" : "packets";
    return fmt::format("{}s", name_of(type));
}

std::string print_window(const Shape& window) {
    std::string text;
    for (int axis = window.rank - 1; axis >= 0; --axis) {
        text += fmt::format("[{}]", window.extent[axis]);
    }
    return text;
}

std::string KernelTexts::name_for(const Kernel& kernel) {
    const std::string head = fmt::format("{} {} ", kernel.family == "reduce" ? "reduce" : "kernel",
                                         kernel.result ? name_of(*kernel.result) : "void");
    const std::string rest = KernelPrinter(kernel, *this).text();
    const auto [known, is_new] =
        names_.emplace(head + rest, fmt::format("{}{}", kernel.family, names_.size()));
    if (is_new) text_ += head + known->second + rest + "\n";
    return known->second;
}

} // namespace random_programs
