#include "emit/host/source_edits.h"

#include "emit/text.h"
#include "frontend/host/tokens.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <ranges>
#include <utility>

namespace freshet::emit {
namespace {

constexpr std::string_view blanks = " \t";

} // namespace

bool is_brook_file(const SourceFile& file) {
    return host::is_among(file.path().extension().string(), ".br .bri .brh .brhi");
}

void SourceEdits::replace(const Range& range, std::string text) {
    edits_[range.file].push_back({range, std::move(text)});
}

void SourceEdits::insert_lines(const Range& at, const std::string& lines) {
    edits_[at.file].push_back({at, lines + line_directive(at.start()), true});
}

void SourceEdits::replace_directive(const Range& range, std::string lines) {
    lines += line_directive({range.file, range.end});
    if (!keeps_lines_ && lines.ends_with('\n')) lines.pop_back();
    edits_[range.file].push_back({range, std::move(lines), true});
}

std::string SourceEdits::line_directive(Location at) const {
    if (!keeps_lines_) return {};
    return fmt::format("#line {} {}\n", sources_->line_of(at),
                       string_literal((*sources_)[at.file].path().string()));
}

std::set<int> SourceEdits::files_to_copy(const std::vector<Directive>& directives) const {
    // The C++ compiler does not know a copy for the file itself, so #pragma once cannot keep it
    // from reading both. Every #include of a copied file is therefore replaced.
    std::map<std::filesystem::path, std::vector<const Directive*>> includes_of;
    std::map<int, std::vector<int>> included_by;
    std::vector<int> waiting;
    const auto path_of = [&](int file) {
        return std::filesystem::weakly_canonical((*sources_)[file].path());
    };
    for (const Directive& include : directives) {
        const int file = include.included_file;
        if (file < 0) continue;
        includes_of[path_of(file)].push_back(&include);
        included_by[include.range.file].push_back(file);
        if (edits_.contains(file) || is_brook_file((*sources_)[file])) waiting.push_back(file);
    }
    std::set<int> copied{0};
    while (!waiting.empty()) {
        const int file = waiting.back();
        waiting.pop_back();
        if (!copied.insert(file).second) continue;
        // Its own includes were looked for beside it.
        std::ranges::copy(included_by[file], std::back_inserter(waiting));
        if ((*sources_)[file].text().empty()) continue;
        for (const Directive* include : std::exchange(includes_of[path_of(file)], {}))
            waiting.insert(waiting.end(), {include->included_file, include->range.file});
    }
    return copied;
}

std::string SourceEdits::render(const std::vector<Directive>& directives) {
    const std::set<int> copied_in = files_to_copy(directives);
    for (const Directive& directive : std::views::reverse(directives)) {
        const Range& range = directive.range;
        if (directive.name == "pragma") {
            const auto words = host::words_in(sources_->text(range));
            if (words.size() > 1 && host::is_among(words[1], "once freshet")) replace(range, "");
        }
        if (directive.included_file < 0 || !copied_in.contains(directive.included_file)) continue;
        replace_directive(range, render(directive.included_file));
    }
    return render(0);
}

std::string SourceEdits::render(int file) {
    std::vector<Edit>& edits = edits_[file];
    std::ranges::stable_sort(
        edits, {}, [](const Edit& edit) { return std::pair(edit.range.begin, edit.range.end); });
    const std::string& source = (*sources_)[file].text();
    std::string text = line_directive({file, 0});
    std::size_t copied = 0;
    for (const Edit& edit : edits) {
        if (edit.range.begin > copied) text.append(source, copied, edit.range.begin - copied);
        copied = std::max(copied, edit.range.end);
        append(text, edit, copied);
    }
    text.append(source, copied);
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    return text;
}

void SourceEdits::append(std::string& text, const Edit& edit, std::size_t& copied) const {
    const std::string_view source = (*sources_)[edit.range.file].text();
    if (edit.is_whole_lines) {
        text += edit.text;
        return;
    }
    if (edit.text.find("\n#") != std::string::npos) {
        text += edit.text;
        if (keeps_lines_) text += '\n' + line_directive({edit.range.file, edit.range.end});
        return;
    }
    if (keeps_lines_) {
        text += boost::replace_all_copy(edit.text, "\n", " ");
        text.append(std::ranges::count(sources_->text(edit.range), '\n'), '\n');
        return;
    }
    if (edit.text.find('\n') != std::string::npos) {
        const std::string_view line = (*sources_)[edit.range.file].line_text(edit.range.begin);
        text += boost::replace_all_copy(
            edit.text, "\n", "\n" + std::string(line.substr(0, line.find_first_not_of(blanks))));
        return;
    }
    text += edit.text;

    // A line that is left empty goes, and so does the blank line that set it apart.
    const std::size_t kept = text.find_last_not_of(blanks) + 1;
    const std::size_t next = source.find_first_not_of(blanks, copied);
    const bool starts_line = kept == 0 || text[kept - 1] == '\n';
    if (!edit.text.empty() || !starts_line || next == std::string_view::npos) return;
    copied = next;
    if (source[next] != '\n') return;
    text.resize(kept);
    ++copied;
    if ((text.empty() || text.ends_with("\n\n")) && source.substr(copied).starts_with('\n'))
        ++copied;
}

} // namespace freshet::emit
