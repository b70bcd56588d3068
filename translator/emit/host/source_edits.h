// Copies the user's files with some of their bytes replaced.
#pragma once

#include "frontend/preprocess/preprocess.h"

#include <map>

namespace freshet::emit {

bool is_brook_file(const SourceFile& file);

class SourceEdits {
public:
    /// With `keeps_lines`, every line keeps its number, and #line says what that is.
    SourceEdits(const Sources& sources, bool keeps_lines)
        : sources_(&sources), keeps_lines_(keeps_lines) {}

    /// Insertions at one place come out in the order that they were made. Later lines of `text`
    /// get the indentation of the first.
    void replace(const Range& range, std::string text);

    /// `lines` ends with a newline.
    void replace_directive(const Range& range, std::string lines);

    /// The same, before the line that starts at `at`.
    void insert_lines(const Range& at, const std::string& lines);

    /// File 0, with the Brook files that it includes, and any others that were edited, in place.
    [[nodiscard]] std::string render(const std::vector<Directive>& directives);

private:
    struct Edit {
        Range range;
        std::string text;
        bool is_whole_lines = false;
    };

    [[nodiscard]] std::set<int> files_to_copy(const std::vector<Directive>& directives) const;
    [[nodiscard]] std::string render(int file);
    void append(std::string& text, const Edit& edit, std::size_t& copied) const;
    [[nodiscard]] std::string line_directive(Location at) const;

    const Sources* sources_;
    bool keeps_lines_;
    std::map<int, std::vector<Edit>> edits_;
};

} // namespace freshet::emit
