// printf and assert, which do something only in a checked build.
#include "frontend/check/checker.h"
#include "ir/checks/checks.h"

namespace freshet::checking {
namespace {

constexpr std::size_t most_printed = 32;

/// The last letter of each conversion that takes an argument.
std::string conversions_in(const syntax::Expression& format) {
    const std::string& text = format.text;
    std::string letters;
    for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
        at = std::min(text.find_first_not_of("-+ #0123456789.hl", at + 1), text.size() - 1);
        if (text[at] == '%') continue;
        if (std::string_view("diouxXcaAeEfFgG").find(text[at]) == std::string_view::npos) {
            fail(format.at, "bad-format",
                 "a kernel's printf prints only numbers and characters, as %d, %g and %c do");
        }
        letters += text[at];
    }
    return letters;
}

} // namespace

ir::Expr Checker::print(const Expression& text) {
    if (!file_->module.is_checked) {
        report_once(text.text);
        fail(text.at, "unknown-function",
             "a kernel can call 'printf' only in a build with --checked");
    }
    if (text.operands.empty() || text.operands[0].kind != Expression::Kind::string ||
        !text.operands[0].text.starts_with('"'))
        fail(text.at, "bad-format", "printf starts with a plain string literal");
    const std::string letters = conversions_in(text.operands[0]);
    if (letters.size() > most_printed)
        fail(text.at, "bad-format", "a kernel's printf prints up to {} values", most_printed);
    require_count(text, letters.size() + 1);
    std::vector<Expr> printed;
    std::vector<ir::Type> types;
    for (const char letter : letters) {
        const Expression& argument = text.operands[printed.size() + 1];
        const Expr given = value(argument);
        const bool wants_real = std::string_view("aAeEfFgG").find(letter) != std::string_view::npos;
        if (given->type.is_vector() || given->type.is_real() != wants_real) {
            fail(argument.at, "bad-format", "%{} cannot print this {}{}", letter,
                 name_of(given->type), given->type.is_vector() ? "; print each component" : "");
        }
        printed.push_back(ir::convert(given, common_scalar(given->type.scalar, ir::Scalar::i32)));
        types.push_back(printed.back()->type);
    }
    const Expr site = ir::add_site(
        file_->module, {ir::CheckSite::Kind::print, text.at, function_.name, text.operands[0].text},
        types);
    write(ir::report(site, ir::no_element(), printed));
    return ir::make(ir::Literal{}, {});
}

ir::Expr Checker::assertion(const Expression& text) {
    require_count(text, 1);
    Expr holds;
    ir::Block effects = capture([&] { holds = value(text.operands[0]); });
    if (file_->module.is_checked) {
        append(std::move(effects));
        if (holds->type.is_vector()) holds = ir::make(ir::Intrinsic{"all"}, ir::bool_type, {holds});
        const Expr site = ir::add_site(
            file_->module, {ir::CheckSite::Kind::assertion, text.at, function_.name}, {});
        write(
            {ir::If{ir::negation(ir::truth(holds)), {ir::report(site, ir::no_element(), {})}, {}}});
    }
    return ir::make(ir::Literal{}, {});
}

} // namespace freshet::checking
