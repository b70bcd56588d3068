// Generated text that knows which parts of it come from the Brook source.
#pragma once

#include "support/source.h"

namespace freshet::emit {

struct Listing {
    /// Holds from the line that starts at `offset` until the next. `at` has no file for Freshet's
    /// own code.
    struct Mark {
        std::size_t offset;
        Location at;
    };

    void mark(Location at) { marks.push_back({text.size(), at}); }
    void append(const Listing& more);
    void insert(std::size_t offset, const std::string& lines);

    /// One for each line.
    [[nodiscard]] std::vector<Location> origins() const;
    /// `name` is the file's own.
    [[nodiscard]] std::string with_line_directives(const Sources& sources,
                                                   const std::string& name) const;

    std::string text = {};
    std::vector<Mark> marks = {};
};

} // namespace freshet::emit
