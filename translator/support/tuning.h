// The sizes that `freshet tune` has found, and their file. docs/tuning.md gives its format.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

enum class Knob : std::uint8_t { group, items, tile, span, lanes };

struct KnobFacts {
    Knob knob;
    std::string_view name;
    bool is_for_gpu;
    std::vector<int> values; ///< all that it may have
};

const std::array<KnobFacts, 5>& knobs();

/// Of one kernel. A knob that is absent has its default.
using Settings = std::map<Knob, int>;
/// By a kernel's full name, such as blur_br::blur_across.
using Tuning = std::map<std::string, Settings>;

/// Throws std::runtime_error, whose text starts with `file_name` and a line number.
Tuning parse_tuning(const std::string& text, const std::string& file_name);
/// Keeps the comments and the order of `earlier`, a tuning file that parses or else nothing.
std::string to_text(const Tuning& tuning, const std::string& earlier);
std::string to_text(const Settings& settings);

} // namespace freshet
