#include "frontend/preprocess/integers.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace freshet::preprocessing {
namespace {

/// Removes up to `most` digits from the front of `text`. Gives nothing for none, or on overflow.
std::optional<std::uint64_t> take_digits(std::string_view& text, int base,
                                         std::size_t most = std::string_view::npos) {
    std::uint64_t value = 0;
    const char* const begin = text.data();
    const auto [end, error] =
        std::from_chars(begin, begin + std::min(most, text.size()), value, base);
    text.remove_prefix(static_cast<std::size_t>(end - begin));
    return error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<Integer> value_of_number(std::string_view text) {
    int base = text.starts_with('0') ? 8 : 10;
    if (text.starts_with("0x") || text.starts_with("0X")) base = 16;
    if (text.starts_with("0b") || text.starts_with("0B")) base = 2;
    if (base == 16 || base == 2) text.remove_prefix(2);
    const std::optional<std::uint64_t> value = take_digits(text, base);

    const bool starts_with_u = text.starts_with('u') || text.starts_with('U');
    const bool has_u = starts_with_u || text.ends_with('u') || text.ends_with('U');
    if (has_u) text = text.substr(starts_with_u ? 1 : 0, text.size() - 1);
    const bool is_size = text.empty() || text == "l" || text == "L" || text == "ll" || text == "LL";
    if (!value || !is_size) return std::nullopt;
    return Integer{*value, has_u || *value > INT64_MAX};
}

/// `text` starts after the backslash.
std::optional<std::uint64_t> take_escape(std::string_view& text) {
    constexpr std::string_view letters = "abefnrtv\\'\"?";
    constexpr std::string_view meanings = "\a\b\x1B\f\n\r\t\v\\'\"?";
    const char letter = text.front();
    if (letter >= '0' && letter <= '7') return take_digits(text, 8, 3);
    text.remove_prefix(1);
    if (letter == 'x') return take_digits(text, 16);
    if (letter == 'u' || letter == 'U') return take_digits(text, 16, letter == 'u' ? 4 : 8);
    const std::size_t known = letters.find(letter);
    if (known == std::string_view::npos) return std::nullopt;
    return meanings[known];
}

/// Takes an escape, or else a byte, or a whole UTF-8 sequence if the literal is wide.
std::optional<std::uint64_t> take_character(std::string_view& text, bool is_wide) {
    const auto first = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (first == '\\' && !text.empty()) return take_escape(text);
    const int length = std::countl_one(first);
    if (!is_wide || length < 2) return first;
    std::uint64_t value = first & (0xFFU >> length);
    for (int taken = 1; taken < length && !text.empty(); ++taken, text.remove_prefix(1))
        value = (value << 6U) | (static_cast<unsigned char>(text.front()) & 0x3FU);
    return value;
}

std::optional<Integer> value_of_character(std::string_view text) {
    const std::string_view prefix = text.substr(0, text.find('\''));
    const bool is_wide = !prefix.empty() && prefix != "u8";
    text = text.substr(prefix.size() + 1, text.size() - prefix.size() - 2);
    std::uint32_t bits = 0;
    int count = 0;
    for (; !text.empty(); ++count) {
        const std::optional<std::uint64_t> character = take_character(text, is_wide);
        if (!character || *character > (is_wide ? UINT32_MAX : UINT8_MAX)) return std::nullopt;
        bits = (is_wide ? 0 : bits << 8U) | static_cast<std::uint32_t>(*character);
    }
    if (is_wide && prefix != "L") return Integer{bits, true};
    // 'ab' is an int. One character is a char, with the sign that it has on this machine.
    const std::int64_t value =
        is_wide || count > 1 ? static_cast<std::int32_t>(bits) : static_cast<char>(bits);
    return Integer{static_cast<std::uint64_t>(value)};
}

Integer shifted(Integer value, Integer count, bool is_leftward) {
    if (!count.is_unsigned && count.as_signed() < 0) {
        count.bits = -count.bits;
        is_leftward = !is_leftward;
    }
    if (!is_leftward && !value.is_unsigned) {
        const std::uint64_t places = std::min<std::uint64_t>(count.bits, 63);
        return {static_cast<std::uint64_t>(value.as_signed() >> places)};
    }
    if (count.bits > 63) return {0, value.is_unsigned};
    return {is_leftward ? value.bits << count.bits : value.bits >> count.bits, value.is_unsigned};
}

std::uint64_t quotient(Integer left, Integer right) {
    if (right.bits == 0) return 0;
    if (left.is_unsigned || right.is_unsigned) return left.bits / right.bits;
    // Dividing the least integer by -1 would trap.
    if (right.as_signed() == -1) return -left.bits;
    return static_cast<std::uint64_t>(left.as_signed() / right.as_signed());
}

} // namespace

std::optional<Integer> value_of_literal(const Token& token) {
    if (token.kind == Token::Kind::number) return value_of_number(token.text);
    if (token.kind == Token::Kind::character) return value_of_character(token.text);
    return std::nullopt;
}

Integer calculate(Integer left, std::string_view operation, Integer right) {
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const std::uint64_t a = left.bits;
    const std::uint64_t b = right.bits;
    if (operation == "*") return {a * b, is_unsigned};
    if (operation == "/") return {quotient(left, right), is_unsigned};
    if (operation == "%") return {b == 0 ? 0 : a - (quotient(left, right) * b), is_unsigned};
    if (operation == "+") return {a + b, is_unsigned};
    if (operation == "-") return {a - b, is_unsigned};
    if (operation == "&") return {a & b, is_unsigned};
    if (operation == "^") return {a ^ b, is_unsigned};
    if (operation == "|") return {a | b, is_unsigned};
    if (operation == "<<" || operation == ">>") return shifted(left, right, operation == "<<");
    if (operation == "&&") return Integer::from_truth(a != 0 && b != 0);
    if (operation == "||") return Integer::from_truth(a != 0 || b != 0);

    const std::strong_ordering order =
        is_unsigned ? a <=> b : left.as_signed() <=> right.as_signed();
    if (operation == "<") return Integer::from_truth(order < 0);
    if (operation == ">") return Integer::from_truth(order > 0);
    if (operation == "<=") return Integer::from_truth(order <= 0);
    if (operation == ">=") return Integer::from_truth(order >= 0);
    return Integer::from_truth((a == b) == (operation == "=="));
}

} // namespace freshet::preprocessing
