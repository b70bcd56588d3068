#include "cli/depfile.h"

#include "cli/errors.h"

namespace freshet::cli {
namespace {

std::string escaped(const std::filesystem::path& file) {
    const std::string name =
        file.string().starts_with("./") ? file.string().substr(2) : file.string();
    // Make would run what follows some of these as a command, and neither tool has an escape.
    if (name.find_first_of("\n\r\t;|") != std::string::npos || name.ends_with('\\'))
        give_up("a depfile cannot name '{}'; rename it", name);
    std::string text;
    std::size_t backslashes = 0;
    for (const char c : name) {
        if (c == ' ') text.append(backslashes, '\\');
        if (c == ' ' || c == '#' || c == ':') text += '\\';
        if (c == '$') text += '$';
        text += c;
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return text;
}

} // namespace

std::string depfile_text(const std::vector<std::filesystem::path>& targets,
                         const std::vector<std::filesystem::path>& sources,
                         const std::vector<std::filesystem::path>& includes) {
    std::string rule;
    std::string empty_rules;
    for (const auto& target : targets) rule += (rule.empty() ? "" : " ") + escaped(target);
    rule += ':';
    for (const auto& source : sources) rule += " \\\n  " + escaped(source);
    for (const auto& include : includes) {
        rule += " \\\n  " + escaped(include);
        // Make would read these as a pattern and an assignment.
        if (include.native().find_first_of("%=") == std::string::npos)
            empty_rules += escaped(include) + ":\n";
    }
    return rule + '\n' + empty_rules;
}

std::vector<std::filesystem::path> parse_depfile(std::string_view rule) {
    std::vector<std::filesystem::path> files;
    std::string name;
    const auto end_name = [&] {
        if (!name.empty()) files.emplace_back(name);
        name.clear();
    };
    for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
        const std::string_view pair = rule.substr(at, 2);
        if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "$$") {
            name += rule[++at];
        } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
            end_name();
        } else {
            name += rule[at];
        }
    }
    end_name();
    return files;
}

} // namespace freshet::cli
