// A file that is open in an editor.
#pragma once

#include "explain/analysis.h"

namespace freshet::lsp {

/// Both count from 0, and the second in UTF-16 code units.
struct Position {
    int line;
    int character;
};

Position position_of(const SourceFile& file, std::size_t offset);
/// Where the word or other token at `offset` ends.
std::size_t end_of_word(const SourceFile& file, std::size_t offset);

class Document {
public:
    Document(std::filesystem::path path, const Options& options)
        : path_(std::move(path)), options_(&options) {}

    void change(std::string text) { pending_ = std::move(text); }
    [[nodiscard]] bool is_analysed() const { return !pending_; }
    void analyse();
    /// After a file that it may include has changed.
    void invalidate();

    [[nodiscard]] const explain::Analysis& analysis() const { return *latest_; }
    /// The sources that symbols refer to.
    [[nodiscard]] const Sources& symbol_sources() const { return parsed_->sources; }

    [[nodiscard]] std::string word_at(Position position) const;
    [[nodiscard]] bool follows_dot(Position position) const;
    /// For each name, the one that it means there.
    [[nodiscard]] std::map<std::string, const explain::Symbol*> visible_at(Position position) const;

private:
    [[nodiscard]] std::size_t offset_of(Position position) const;
    [[nodiscard]] std::size_t start_of_word(Position position) const;

    std::filesystem::path path_;
    const Options* options_;
    std::optional<std::string> pending_;
    std::string text_;
    std::shared_ptr<const explain::Analysis> latest_;
    /// The last whose brackets matched, which serves while something is half typed.
    std::shared_ptr<const explain::Analysis> parsed_;
};

} // namespace freshet::lsp
