#include "emit/text.h"

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace freshet::emit {
namespace {

constexpr std::size_t indent_width = 4;
constexpr std::size_t most_margins = 8;

/// A space that a line may break at.
struct Gap {
    std::size_t at;
    int cost;
    std::size_t bracket;                 ///< the innermost that is open, or npos
    std::vector<std::size_t> outer = {}; ///< the outermost few that are open
};

/// The looser the operator after a space, the better a break. Negative if there is none.
int cost_of_break(std::string_view code, std::size_t space) {
    if (code[space - 1] == ';') return 0;
    if (code[space - 1] == ',') return 1;
    constexpr std::array<std::string_view, 14> operators{
        "? ", ": ", "|| ", "&& ", "| ", "^ ", "& ", "== ", "< ", "> ", "+ ", "- ", "* ", "/ "};
    const auto* found = std::ranges::find_if(operators, [&](std::string_view symbol) {
        return code.substr(space + 1).starts_with(symbol);
    });
    return found == operators.end() ? -1 : 2 + static_cast<int>(found - operators.begin()) / 2;
}

std::vector<Gap> find_gaps(std::string_view code) {
    std::vector<Gap> gaps;
    std::vector<Gap> open{{0, 0, std::string_view::npos}};
    const auto is_in_template = [&] { return open.size() > 1 && code[open.back().bracket] == '<'; };
    char quote = 0;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const char c = code[at];
        if (quote != 0) {
            if (c == quote) quote = 0;
            if (c == '\\') ++at;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == '(' || c == '[' || c == '{') {
            // A subscript reads best in one piece.
            open.push_back({at, open.back().cost + (c == '[' ? 25 : 10), at});
        } else if (c == '<' && at > 0 && code[at - 1] != ' ' && code[at - 1] != '<') {
            open.push_back({at, open.back().cost + 25, at}); // a template's arguments
        } else if (c == '>' && is_in_template()) {
            open.pop_back();
        } else if (c == ')' || c == ']' || c == '}') {
            while (is_in_template()) open.pop_back();
            if (open.size() > 1) open.pop_back();
        } else if (c == ' ' && at > 0 && cost_of_break(code, at) >= 0) {
            gaps.push_back({at, open.back().cost + cost_of_break(code, at), open.back().bracket});
            for (std::size_t depth = 1; depth < std::min(open.size(), most_margins); ++depth)
                gaps.back().outer.push_back(open[depth].bracket);
        }
    }
    return gaps;
}

/// Breaks at the outermost, loosest gaps first, and inside a piece only if it is still too long.
class Wrapper {
public:
    Wrapper(std::size_t indent, std::size_t width, std::string_view code)
        : text(indent, ' '), code_(code), indent_(indent), width_(width), column_(indent),
          columns_(code.size()) {}

    void lay_out(std::size_t begin, std::size_t end, std::span<const Gap> gaps) {
        if (gaps.empty() || column_ + end - begin <= width_) return append(begin, end);
        const int least = std::ranges::min(gaps, {}, &Gap::cost).cost;
        const Gap* before = nullptr;
        bool is_broken = false;
        for (auto first = gaps.begin();;) {
            const auto next = std::ranges::find(first, gaps.end(), least, &Gap::cost);
            const std::size_t stop = next == gaps.end() ? end : next->at;
            if (before && (is_broken || column_ + 1 + stop - begin > width_)) {
                start_line(*before);
            } else if (before) {
                append(before->at, begin);
            }
            is_broken = column_ + stop - begin > width_;
            lay_out(begin, stop, {first, next});
            if (next == gaps.end()) return;
            before = &*next;
            begin = stop + 1;
            first = next + 1;
        }
    }

    std::string text;
    int cost = 0;           ///< of all its breaks
    bool is_ragged = false; ///< some line starts under an outer bracket, and not its own
    bool hangs = false;     ///< every line starts after the outermost bracket, in the first column

private:
    void append(std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; ++at) columns_[at] = column_++;
        text += code_.substr(begin, end - begin);
    }

    void start_line(const Gap& gap) {
        constexpr std::size_t deepest_margin = 64;
        cost += gap.cost;
        const bool aligns =
            gap.bracket != std::string_view::npos && columns_[gap.bracket] < deepest_margin;
        column_ = aligns ? columns_[gap.bracket] + 1 : indent_ + (hangs ? 0 : indent_width);
        for (const std::size_t bracket : gap.outer) {
            if (aligns || columns_[bracket] >= deepest_margin) break;
            column_ = columns_[bracket] + 1 + indent_width;
            is_ragged = true;
        }
        text += '\n' + std::string(column_, ' ');
    }

    std::string_view code_;
    std::size_t indent_;
    std::size_t width_;
    std::size_t column_;
    std::vector<std::size_t> columns_;
};

Wrapper laid_out(std::size_t indent, std::size_t width, std::string_view code) {
    Wrapper wrapper(indent, width, code);
    wrapper.lay_out(0, code.size(), find_gaps(code));
    return wrapper;
}

auto count_lines(const std::string& text) { return std::ranges::count(text, '\n'); }

/// With a break after the bracket that opens a list, or nothing if the code is no such list.
std::string hanging(std::size_t indent, std::string_view code) {
    const std::vector<Gap> gaps = find_gaps(code);
    if (gaps.empty()) return {};
    const Gap loosest = std::ranges::min(gaps, {}, &Gap::cost);
    const std::size_t start = loosest.bracket + 1;
    if (start == 0 || code[loosest.at - 1] != ',' || indent + start > line_width) return {};
    // Parameters stand apart from the body below them.
    Wrapper list(indent + (code.ends_with('{') ? 2 : 1) * indent_width, line_width,
                 code.substr(start));
    list.hangs = true;
    list.lay_out(0, code.size() - start, find_gaps(code.substr(start)));
    return fmt::format("{:{}}{}\n{}", "", indent, code.substr(0, start), list.text);
}

Wrapper aligned(std::size_t indent, std::string_view code) {
    Wrapper whole = laid_out(indent, line_width, code);
    // Starting the value on a line of its own is better than breaking deep within it.
    constexpr int cost_of_own_line = 15;
    const std::size_t equals = code.find(" = ");
    const std::string_view place = code.substr(0, equals);
    if (equals != std::string_view::npos && indent + equals + 2 <= line_width &&
        place.find_first_of("\"'{") == std::string_view::npos &&
        std::ranges::count(place, '(') == std::ranges::count(place, ')')) {
        Wrapper value = laid_out(indent + indent_width, line_width, code.substr(equals + 3));
        value.text = fmt::format("{:{}}{} =\n{}", "", indent, place, value.text);
        if (value.cost + cost_of_own_line < whole.cost || (whole.is_ragged && !value.is_ragged))
            return value;
    }
    return whole;
}

} // namespace

std::string wrapped(int depth, std::string_view code) {
    const std::size_t indent = static_cast<std::size_t>(depth) * indent_width;
    if (indent + code.size() <= line_width) return std::string(indent, ' ').append(code) + '\n';
    const Wrapper usual = aligned(indent, code);
    const std::string other = count_lines(usual.text) > 1 ? hanging(indent, code) : "";
    const bool hangs =
        !other.empty() && (usual.is_ragged || count_lines(other) < count_lines(usual.text));
    return (hangs ? other : usual.text) + '\n';
}

std::string wrapped_within(std::size_t width, std::string_view code) {
    return laid_out(0, width, code).text;
}

std::string comment_text(std::string_view text) {
    // An OpenCL file is also a string literal, in which compilers object to bytes that are not
    // UTF-8.
    std::string safe =
        boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
    std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    // g++ warns of the marks that turn text right to left, and they could disguise code.
    for (const std::string_view mark : {"\x80\xAA", "\x80\xAB", "\x80\xAC", "\x80\xAD", "\x80\xAE",
                                        "\x81\xA6", "\x81\xA7", "\x81\xA8", "\x81\xA9"}) {
        boost::replace_all(safe, "\xE2" + std::string(mark), " ");
    }
    // A final backslash, or its trigraph, would swallow the next line.
    boost::replace_all(safe, "?\?/", "?? /");
    boost::trim_right_if(safe, boost::is_any_of(" \\"));
    return safe;
}

std::string comment_lines(int depth, std::string_view text) {
    if (text.empty()) return {};
    std::vector<std::string> lines;
    boost::split(lines, text, [](char c) { return c == '\n'; });
    const std::string start =
        std::string(static_cast<std::size_t>(depth) * indent_width, ' ') + "//";
    std::string result;
    for (const std::string& line : lines) {
        std::string_view rest = line;
        do {
            const std::size_t room =
                std::max(line_width, start.size() + line_width / 2) - start.size() - 1;
            const std::size_t end =
                rest.size() <= room ? std::string_view::npos : rest.rfind(' ', room);
            const std::string piece = comment_text(rest.substr(0, end));
            result += fmt::format("{}{}{}\n", start, piece.empty() ? "" : " ", piece);
            rest = end == std::string_view::npos ? "" : rest.substr(end + 1);
        } while (!rest.empty());
    }
    return result;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || byte >= 0x7F) {
            literal += fmt::format("\\{:03o}", byte);
            continue;
        }
        if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
        literal += c;
    }
    return literal + '"';
}

} // namespace freshet::emit
