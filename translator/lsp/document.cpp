#include "lsp/document.h"

#include "pipeline.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace freshet::lsp {
namespace {

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

int utf16_units(unsigned char byte) { return byte >= 0xf0 ? 2 : (byte & 0xc0U) != 0x80 ? 1 : 0; }

/// Where a place in the new text was in the old, taking the edit to be in one piece.
std::size_t before_edit(std::size_t offset, std::string_view now, std::string_view then) {
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(now, then).in1 - now.begin());
    if (offset <= same) return offset;
    return offset + then.size() < same + now.size() ? same : offset + then.size() - now.size();
}

} // namespace

Position position_of(const SourceFile& file, std::size_t offset) {
    offset = std::min(offset, file.text().size());
    Position position{file.line_of(offset) - 1, 0};
    for (std::size_t at = file.line_start(offset); at < offset; ++at)
        position.character += utf16_units(file.text()[at]);
    return position;
}

std::size_t end_of_word(const SourceFile& file, std::size_t offset) {
    std::size_t end = offset;
    while (end < file.text().size() && is_in_word(file.text()[end])) ++end;
    return std::max(end, offset + 1);
}

void Document::analyse() {
    if (!pending_) return;
    text_ = *std::exchange(pending_, {});
    try {
        latest_ = translate_text(path_, text_, *options_).analysis;
    } catch (const std::exception& fault) {
        auto failed = std::make_shared<explain::Analysis>();
        failed->messages.push_back({{}, "internal-error", fault.what(), true});
        latest_ = failed;
    }
    if (!parsed_ || latest_->has_kernels_parsed) parsed_ = latest_;
    text_ = SourceFile(path_, text_, {}).text();
}

void Document::invalidate() {
    if (!pending_) pending_ = text_;
}

std::size_t Document::offset_of(Position position) const {
    std::size_t at = 0;
    for (int line = 0; line < position.line && at < text_.size(); ++line)
        at = std::min(text_.find('\n', at), text_.size() - 1) + 1;
    for (int units = 0; at < text_.size() && text_[at] != '\n'; ++at) {
        units += utf16_units(text_[at]);
        if (units > position.character) break;
    }
    return at;
}

std::size_t Document::start_of_word(Position position) const {
    std::size_t start = offset_of(position);
    while (start > 0 && is_in_word(text_[start - 1])) --start;
    return start;
}

std::string Document::word_at(Position position) const {
    const auto start = text_.begin() + static_cast<std::ptrdiff_t>(start_of_word(position));
    return {start, std::find_if_not(start, text_.end(), is_in_word)};
}

bool Document::follows_dot(Position position) const {
    const std::size_t start = start_of_word(position);
    return start > 0 && text_[start - 1] == '.';
}

std::map<std::string, const explain::Symbol*> Document::visible_at(Position position) const {
    std::map<std::string, const explain::Symbol*> visible;
    if (parsed_->sources.size() == 0) return visible;
    const std::size_t at = before_edit(offset_of(position), text_, parsed_->sources[0].text());
    for (const explain::Symbol& symbol : parsed_->symbols) {
        const Range& scope = symbol.scope;
        const bool is_local = scope.file == 0;
        if (is_local && (at < scope.begin || at > scope.end)) continue;
        if (scope.file > 0 && symbol.kind == explain::Symbol::Kind::variable) continue;
        const explain::Symbol*& known = visible[symbol.name];
        const bool hides =
            !known ||
            (known->scope.file == 0 ? is_local && known->scope.begin <= scope.begin
                                    : is_local || symbol.kind == explain::Symbol::Kind::kernel);
        if (hides) known = &symbol;
    }
    return visible;
}

} // namespace freshet::lsp
