#include "emit/host/host_macros.h"

#include "emit/unit.h"
#include "frontend/host/tokens.h"

namespace freshet::emit {

HostMacros::HostMacros(const Preprocessed& input, const Sources& sources,
                       const std::vector<std::string>& defines)
    : names_(defines.begin(), defines.end()) {
    for (const Directive& directive : input.directives) {
        if (directive.name != "define") continue;
        const auto words = host::words_in(sources.text(directive.range));
        if (words.size() > 1) names_.emplace(words[1]);
    }
}

std::string HostMacros::shield(const std::string& text) const {
    std::set<std::string> found;
    for (const std::string_view word : host::words_in(text)) {
        if (names_.contains(word)) found.emplace(word);
    }
    if (found.empty()) return text;
    const std::vector<std::string> clashes(found.begin(), found.end());
    return '\n' + hide_macros(clashes) + text + (text.ends_with('\n') ? "" : "\n") +
           restore_macros(clashes);
}

std::string HostMacros::shield_qualified(const std::string& text) const {
    std::string result;
    std::size_t copied = 0;
    std::size_t path_end = std::string::npos; // where the next name of one of those paths starts
    for (const std::string_view word : host::words_in(text)) {
        const auto start = static_cast<std::size_t>(word.data() - text.data());
        const bool is_ours = start == path_end || word.ends_with("_br") ||
                             host::is_among(word, "freshet brook br_line");
        const std::size_t end = start + word.size();
        if (start == path_end && names_.contains(word)) {
            result += text.substr(copied, start - copied) + shield(std::string(word));
            copied = end;
        }
        path_end = is_ours && text.compare(end, 2, "::") == 0 ? end + 2 : std::string::npos;
    }
    return result + text.substr(copied);
}

} // namespace freshet::emit
