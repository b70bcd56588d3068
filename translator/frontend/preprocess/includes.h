// Finds and loads the files that #include names.
#pragma once

#include "frontend/preprocess/macro_table.h"

#include <map>

namespace freshet::preprocessing {

class Includes {
public:
    /// File 0 of `sources` is open to begin with.
    Includes(Sources& sources, const Options& options, MacroTable& macros);

    /// Adds the file that `operand` names to the sources, and gives its number, or -1 if it is left
    /// to the C++ compiler. For #include_next, files that are open are passed over.
    int open(TokenSpan operand, Location at, bool is_next);
    /// Puts 1 in place of each __has_include of a quoted name that open() would find.
    [[nodiscard]] Tokens with_found_headers(TokenSpan condition, Location at) const;
    /// For each file that was opened, innermost first.
    void close() { open_.pop_back(); }

    /// The innermost open file has #pragma once.
    void read_only_once() { once_.insert(open_.back()); }
    /// The innermost open file is all inside `#ifndef macro`.
    void set_guard(const std::string& macro) { guards_[open_.back()] = macro; }

private:
    struct Header {
        std::filesystem::path name;
        bool is_quoted = false;
    };

    std::optional<Header> header_of(TokenSpan operand, Location at);
    [[nodiscard]] std::optional<std::filesystem::path> find(const Header& header, int from,
                                                            bool is_next) const;
    [[nodiscard]] bool is_open(const std::filesystem::path& identity) const;
    [[nodiscard]] bool would_give_nothing(const std::filesystem::path& identity) const;

    Sources* sources_;
    const Options* options_;
    MacroTable* macros_;
    std::size_t bytes_read_ = 0;
    // These hold canonical paths.
    std::vector<std::filesystem::path> open_;
    std::set<std::filesystem::path> once_;
    std::map<std::filesystem::path, std::string> guards_;
};

} // namespace freshet::preprocessing
