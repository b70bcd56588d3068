#include "core/check_records.h"

#include "freshet/entry.h"

#include <algorithm>
#include <cstdio>

namespace freshet {
namespace {

template <typename T>
std::string printed(const std::string& conversion, T value) {
    std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
}

bool is_one_of(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

double real_in(std::uint64_t bits, char type) {
    const auto low = static_cast<std::uint32_t>(bits);
    return type == 'f' ? unpack<float>(&low) : unpack<double>(&bits);
}

/// The value's own type decides how it is passed, whatever the format says.
std::string converted(std::string flags, char letter, std::uint64_t bits, char type) {
    const bool is_long = flags.find('l') != std::string::npos;
    flags.erase(
        std::remove_if(flags.begin(), flags.end(), [](char c) { return is_one_of(c, "hl"); }),
        flags.end());
    if (is_one_of(type, "fd"))
        return printed(flags + (is_one_of(letter, "aAeEfFG") ? letter : 'g'), real_in(bits, type));
    if (letter == 'c') return printed(flags + letter, static_cast<int>(bits));
    if (!is_one_of(letter, "ouxX")) return printed(flags + "lld", static_cast<long long>(bits));
    const bool is_widened =
        !is_long && static_cast<std::int64_t>(bits) == static_cast<std::int32_t>(bits);
    return printed(flags + "ll" + letter,
                   static_cast<unsigned long long>(is_widened ? bits & 0xffffffffU : bits));
}

} // namespace

std::string Record::value(std::size_t which) const {
    const char type = check->types[which];
    return converted(type == 'f' || type == 'd' ? "%.9" : "%l", type == 'u' ? 'u' : 'd',
                     bits.at(which), type);
}

std::string Record::formatted() const {
    const std::string format = check->subject;
    std::string text;
    std::size_t next = 0;
    for (std::size_t at = 0; at < format.size(); ++at) {
        const std::size_t last =
            format[at] == '%' ? format.find_first_not_of("-+ #0123456789.hl", at + 1) : at;
        if (last == at || last == std::string::npos) {
            text += format[at];
            continue;
        }
        if (format[last] == '%' || next == bits.size()) {
            text += '%';
        } else {
            text += converted(format.substr(at, last - at), format[last], bits[next],
                              check->types[next]);
            ++next;
        }
        at = last;
    }
    return text;
}

std::string describe_position(const std::vector<Index>& coordinates) {
    if (coordinates.size() == 1) return std::to_string(coordinates[0]);
    std::string text;
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis)
        text += std::string(axis == 0 ? "(" : ", ") + "xyzw"[axis] + ' ' +
                std::to_string(coordinates[axis]);
    return text + ')';
}

} // namespace freshet
