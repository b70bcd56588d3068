#include "frontend/preprocess/scanner.h"

#include <BrookLexer.h>

namespace freshet::preprocessing {
namespace {

using freshet_grammar::BrookLexer;

Token::Kind kind_of(std::size_t lexer_type, char first) {
    switch (lexer_type) {
    case BrookLexer::IDENTIFIER: return Token::Kind::word;
    case BrookLexer::NUMBER: return Token::Kind::number;
    case BrookLexer::CHARACTER: return Token::Kind::character;
    case BrookLexer::STRING: return Token::Kind::string;
    default: return first >= 'a' && first <= 'z' ? Token::Kind::word : Token::Kind::punctuation;
    }
}

} // namespace

struct Scanner::Lexer {
    explicit Lexer(const std::string& text) : input(text), lexer(&input) {}

    antlr4::ANTLRInputStream input;
    BrookLexer lexer;
};

Scanner::Scanner(std::string_view original, int file)
    : sanitized_(sanitize(original, file)), file_(file),
      lexer_(std::make_unique<Lexer>(sanitized_.lexable)) {
    look_ahead();
}

Scanner::~Scanner() = default;

/// Whether the `>=` that ends here is that of `float b<>= a` or `iter float i<4>= iter(0, 4)`.
bool Scanner::closes_shape(std::size_t end) const {
    if (ahead_type_ == BrookLexer::LT) return true;
    const std::size_t next = sanitized_.text.find_first_not_of(" \t\r\n", end);
    if (!is_in_iterator_ || next == std::string::npos ||
        sanitized_.text.compare(next, 4, "iter") != 0)
        return false;
    const std::size_t after = sanitized_.text.find_first_not_of(" \t\r\n", next + 4);
    return after != std::string::npos && sanitized_.text[after] == '(';
}

void Scanner::look_ahead() {
    const std::unique_ptr<antlr4::Token> lexed = lexer_->lexer.nextToken();
    if (lexed->getType() == antlr4::Token::EOF) {
        ahead_.reset();
        return;
    }
    const std::size_t begin = lexed->getStartIndex();
    std::size_t last = lexed->getStopIndex();
    std::size_t type = lexed->getType();
    if (type == BrookLexer::GE && closes_shape(last + 1)) {
        type = BrookLexer::GT;
        lexer_->input.seek(last--);
    }
    const Token::Kind kind = kind_of(type, sanitized_.text[begin]);
    if (ahead_type_ == BrookLexer::ITER && kind == Token::Kind::word) is_in_iterator_ = true;
    if (type == BrookLexer::SEMI) is_in_iterator_ = false;
    ahead_type_ = type;
    ahead_ = Token{
        .kind = kind,
        .lexer_type = type,
        .text = sanitized_.text.substr(begin, last + 1 - begin),
        .range = {file_, sanitized_.origin[begin], std::size_t{sanitized_.origin[last]} + 1},
        .after_space = begin != ahead_end_,
    };
    ahead_begin_ = begin;
    ahead_end_ = last + 1;
}

bool Scanner::next_line() {
    if (!ahead_) return false;
    const std::size_t previous_newline = sanitized_.text.rfind('\n', ahead_begin_);
    line_begin_ = previous_newline == std::string::npos ? 0 : previous_newline + 1;
    newline_ = sanitized_.text.find('\n', ahead_begin_);
    return true;
}

std::optional<Token> Scanner::next_token() {
    if (!ahead_ || ahead_begin_ > newline_) return std::nullopt;
    Token token = std::move(*ahead_);
    look_ahead();
    return token;
}

std::size_t Scanner::line_begin() const {
    return line_begin_ == 0 ? 0 : std::size_t{sanitized_.origin[line_begin_ - 1]} + 1;
}

std::vector<Range> Scanner::take_comments_before(std::size_t offset) {
    const std::vector<Range>& all = sanitized_.comments;
    std::vector<Range> taken;
    while (comments_taken_ < all.size() && all[comments_taken_].begin < offset) {
        taken.push_back(all[comments_taken_++]);
    }
    return taken;
}

Tokens scan(std::string_view text) {
    Scanner scanner(text, -1);
    Tokens tokens;
    while (scanner.next_line()) {
        while (std::optional<Token> token = scanner.next_token()) {
            tokens.push_back(std::move(*token));
        }
    }
    return tokens;
}

} // namespace freshet::preprocessing
