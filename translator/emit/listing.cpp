#include "emit/listing.h"

#include "emit/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <sstream>

namespace freshet::emit {

void Listing::append(const Listing& more) {
    for (const Mark& each : more.marks) marks.push_back({text.size() + each.offset, each.at});
    text += more.text;
}

void Listing::insert(std::size_t offset, const std::string& lines) {
    for (Mark& each : marks) each.offset += each.offset >= offset ? lines.size() : 0;
    text.insert(offset, lines);
}

std::vector<Location> Listing::origins() const {
    std::vector<Location> lines;
    Location present;
    auto next = marks.begin();
    for (std::size_t start = 0; start < text.size();) {
        for (; next != marks.end() && next->offset <= start; ++next) present = next->at;
        lines.push_back(present);
        start = std::min(text.find('\n', start), text.size()) + 1;
    }
    return lines;
}

std::string Listing::with_line_directives(const Sources& sources, const std::string& name) const {
    std::string result;
    int written = 0;
    // What the compiler takes the next line for.
    int file = -1;
    int number = 1;
    std::istringstream lines(text);
    for (const Location& at : origins()) {
        std::string line;
        std::getline(lines, line);
        const std::size_t first = line.find_first_not_of(" {}");
        const bool has_code = first != std::string::npos && line.compare(first, 2, "//") != 0;
        if (has_code && (at.file != file || (file >= 0 && sources.line_of(at) != number))) {
            ++written;
            number = at.file < 0 ? written + 1 : sources.line_of(at);
            const std::string path = at.file < 0 ? name : sources[at.file].path().string();
            // A parenthesis could end the raw string that an OpenCL file is to C++.
            const std::string quoted = boost::replace_all_copy(string_literal(path), ")", "\\051");
            result += fmt::format("#line {}{}\n", number, at.file == file ? "" : ' ' + quoted);
            file = at.file;
        }
        result += line + '\n';
        ++written;
        ++number;
    }
    return result;
}

} // namespace freshet::emit
