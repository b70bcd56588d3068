// Parses by precedence climbing, and calculates as it goes. An operand that `&&`, `||` or `?:`
// passes over is calculated too, for its signedness, but it may divide by zero.
#include "frontend/preprocess/condition.h"

#include "frontend/preprocess/expander.h"
#include "frontend/preprocess/integers.h"
#include "support/limits.h"

#include <map>

namespace freshet::preprocessing {
namespace {

std::string_view operator_spelled(std::string_view text) {
    static const std::map<std::string_view, std::string_view> alternatives{
        {"and", "&&"}, {"bitand", "&"},  {"bitor", "|"}, {"compl", "~"},
        {"not", "!"},  {"not_eq", "!="}, {"or", "||"},   {"xor", "^"},
    };
    const auto found = alternatives.find(text);
    return found == alternatives.end() ? text : found->second;
}

/// It is 0 for anything but a binary operator.
int precedence_of(std::string_view operation) {
    static const std::map<std::string_view, int> precedences{
        {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
        {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
        {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
    };
    const auto found = precedences.find(operation);
    return found == precedences.end() ? 0 : found->second;
}

class ConditionParser {
public:
    ConditionParser(TokenSpan tokens, Location at, const MacroTable& macros)
        : tokens_(tokens), at_(at), macros_(&macros) {}

    bool holds(Diagnostics& diagnostics) && {
        if (tokens_.empty()) fail(at_, "bad-condition", "expected a condition");
        const Integer value = conditional({});
        if (next_ < tokens_.size()) malformed();
        if (!divides_by_zero_) return value.is_true();
        if (unknown_name_.empty()) fail(at_, "bad-condition", "this condition divides by zero");
        diagnostics.warn(at_, "condition-assumed-false",
                         fmt::format("this condition is taken as false: it divides by zero "
                                     "when '{}', which is not defined here, counts as 0",
                                     unknown_name_));
        return false;
    }

private:
    struct Context {
        int depth = 0;
        bool is_needed = true;

        [[nodiscard]] Context deeper() const { return {depth + 1, is_needed}; }
        [[nodiscard]] Context only_if(bool holds) const { return {depth, is_needed && holds}; }
    };

    [[nodiscard]] std::string_view ahead() const {
        return next_ < tokens_.size() ? operator_spelled(tokens_[next_].text) : "";
    }

    bool accept(std::string_view spelling) {
        if (ahead() != spelling) return false;
        ++next_;
        return true;
    }

    [[noreturn]] void malformed() const {
        fail(at_, "bad-condition", "this condition is not a valid integer expression");
    }

    /// conditional (',' conditional)* closer
    Integer enclosed(Context context, std::string_view closer) {
        Integer value = conditional(context);
        while (accept(",")) value = conditional(context);
        if (!accept(closer)) malformed();
        return value;
    }

    /// binary ('?' enclosed ':' conditional)?
    Integer conditional(Context context) {
        const Integer test = binary(context, 1);
        if (!accept("?")) return test;
        const Integer yes = enclosed(context.deeper().only_if(test.is_true()), ":");
        const Integer no = conditional(context.deeper().only_if(!test.is_true()));
        return {test.is_true() ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
    }

    Integer binary(Context context, int least_precedence) {
        Integer left = unary(context);
        for (;;) {
            const std::string_view operation = ahead();
            const int precedence = precedence_of(operation);
            if (precedence < least_precedence) return left;
            ++next_;
            const bool is_decided = operation == (left.is_true() ? "||" : "&&");
            const Integer right = binary(context.only_if(!is_decided), precedence + 1);
            if ((operation == "/" || operation == "%") && right.bits == 0 && context.is_needed)
                divides_by_zero_ = true;
            left = calculate(left, operation, right);
        }
    }

    Integer unary(Context context) {
        if (context.depth > limits::nesting) {
            fail(at_, "nesting-limit", "this condition is nested deeper than the limit of {}",
                 limits::nesting);
        }
        if (accept("(")) return enclosed(context.deeper(), ")");
        if (accept("+")) return unary(context.deeper());
        if (accept("-")) return calculate({}, "-", unary(context.deeper()));
        if (accept("~")) return calculate({UINT64_MAX}, "^", unary(context.deeper()));
        if (accept("!")) return calculate({}, "==", unary(context.deeper()));
        if (accept("true")) return {1};
        if (accept("false")) return {};
        if (accept("defined")) return Integer::from_truth(is_operand_defined());
        if (next_ == tokens_.size() || precedence_of(ahead()) > 0) malformed();
        const Token& token = tokens_[next_++];
        if (token.is_word()) return unknown(token.text);
        const std::optional<Integer> value = value_of_literal(token);
        if (!value) malformed();
        return *value;
    }

    bool is_operand_defined() {
        const bool has_parentheses = accept("(");
        if (next_ < tokens_.size() && tokens_[next_].is_word()) {
            const bool is_defined = macros_->is_defined(tokens_[next_++].text);
            if (!has_parentheses || accept(")")) return is_defined;
        }
        fail(at_, "bad-macro-call", "'defined' must be followed by the name of a macro");
    }

    Integer unknown(std::string_view name) {
        if (unknown_name_.empty()) unknown_name_ = name;
        if (ahead() == "(") {
            next_ = closing_parenthesis(tokens_, next_);
            if (!accept(")")) fail(at_, "bad-condition", "'{}(' has no closing ')'", name);
        }
        return {};
    }

    TokenSpan tokens_;
    Location at_;
    const MacroTable* macros_;
    std::size_t next_ = 0;
    std::string_view unknown_name_; ///< the first that was taken as 0
    bool divides_by_zero_ = false;
};

} // namespace

bool condition_holds(TokenSpan condition, Location at, MacroTable& macros,
                     Diagnostics& diagnostics) {
    const Tokens expanded = Expander(macros, at).expand_condition(condition);
    return ConditionParser(expanded, at, macros).holds(diagnostics);
}

} // namespace freshet::preprocessing
