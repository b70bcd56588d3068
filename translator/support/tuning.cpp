#include "support/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <sstream>
#include <stdexcept>

namespace freshet {
namespace {

constexpr std::string_view format_name = "freshet-tuning";
constexpr std::string_view format_version = "1";

using Words = std::vector<std::string>;

Words words_of(const std::string& line) {
    std::istringstream text(line.substr(0, line.find('#')));
    return {std::istream_iterator<std::string>(text), {}};
}

void check_heading(const Words& words) {
    if (words.size() != 2 || words[0] != format_name) {
        throw std::invalid_argument(
            fmt::format("a tuning file starts with '{} {}'", format_name, format_version));
    }
    if (words[1] == format_version) return;
    throw std::invalid_argument(
        fmt::format("this Freshet reads version {} of tuning files; use a newer one, or tune again",
                    format_version));
}

std::pair<Knob, int> setting_of(const std::string& word) {
    const auto* facts =
        std::ranges::find(knobs(), word.substr(0, word.find('=')), &KnobFacts::name);
    if (facts == knobs().end()) {
        throw std::invalid_argument(
            fmt::format("a setting is NAME=N, where the name is one of {}",
                        fmt::join(knobs() | std::views::transform(&KnobFacts::name), ", ")));
    }
    for (const int value : facts->values) {
        if (word == fmt::format("{}={}", facts->name, value)) return {facts->knob, value};
    }
    throw std::invalid_argument(
        fmt::format("{} is one of {}", facts->name, fmt::join(facts->values, ", ")));
}

void add_line(Tuning& tuning, const Words& words) {
    if (words[0].find("::") == std::string::npos)
        throw std::invalid_argument("a line starts with a kernel's name, such as blur_br::blur");
    for (const std::string& word : words | std::views::drop(1)) {
        const auto [knob, value] = setting_of(word);
        tuning[words[0]][knob] = value;
    }
}

} // namespace

const std::array<KnobFacts, 5>& knobs() {
    static const std::array<KnobFacts, 5> all{{
        {Knob::group, "group", true, {32, 64, 128, 256}},
        {Knob::items, "items", true, {1, 2, 4, 8, 16}},
        {Knob::tile, "tile", true, {0, 8, 16, 32, 64}},
        {Knob::span, "span", false, {256, 2048, 16384, 131072, 1048576}},
        {Knob::lanes, "lanes", false, {16, 32, 64, 128}},
    }};
    return all;
}

Tuning parse_tuning(const std::string& text, const std::string& file_name) {
    std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
    Tuning tuning;
    int number = 1;
    try {
        std::string line;
        std::getline(lines, line);
        check_heading(words_of(line));
        for (++number; std::getline(lines, line); ++number) {
            if (const Words words = words_of(line); !words.empty()) add_line(tuning, words);
        }
    } catch (const std::invalid_argument& mistake) {
        throw std::runtime_error(fmt::format("{}:{}: {}", file_name, number, mistake.what()));
    }
    return tuning;
}

std::string to_text(const Settings& settings) {
    Words words;
    for (const auto& [knob, value] : settings)
        words.push_back(fmt::format("{}={}", knobs().at(static_cast<int>(knob)).name, value));
    return fmt::format("{}", fmt::join(words, " "));
}

std::string to_text(const Tuning& tuning, const std::string& earlier) {
    Tuning unwritten = tuning;
    std::erase_if(unwritten, [](const auto& each) { return each.second.empty(); });
    std::string text = earlier.empty() ? fmt::format("{} {}\n", format_name, format_version) : "";
    std::istringstream lines(earlier);
    for (std::string line; std::getline(lines, line);) {
        const Words words = words_of(line);
        if (text.empty() || words.empty()) {
            text += line + '\n';
            continue;
        }
        const std::string comment = line.substr(std::min(line.find('#'), line.size()));
        if (const auto own = unwritten.extract(words[0])) {
            text += fmt::format("{} {}{}{}\n", own.key(), to_text(own.mapped()),
                                comment.empty() ? "" : " ", comment);
        } else if (!comment.empty()) {
            text += comment + '\n';
        }
    }
    for (const auto& [kernel, settings] : unwritten)
        text += fmt::format("{} {}\n", kernel, to_text(settings));
    return text;
}

} // namespace freshet
