#include "emit/host/token_edits.h"

#include "emit/text.h"

#include <algorithm>
#include <utility>

namespace freshet::emit {

Range TokenEdits::range(std::size_t token) const {
    const int macro = input_->tokens[token].expansion;
    return macro < 0 ? input_->tokens[token].range : input_->expansions[macro].call;
}

std::string TokenEdits::text_of(std::size_t token) const {
    const Token& own = input_->tokens[token];
    if (names_ && names_->contains(own.text) && !input_->tokens[token - 1].is(".") &&
        !input_->tokens[token - 1].is("->"))
        return names_->at(own.text);
    // The output must not depend on the directory.
    if (own.expansion >= 0 && own.kind == Token::Kind::string &&
        own.text == string_literal((*sources_)[own.range.file].path().string())) {
        return "__FILE__";
    }
    const bool is_as_written = own.expansion < 0 || own.range != range(token);
    return own.kind == Token::Kind::string && is_as_written ? std::string(sources_->text(own.range))
                                                            : own.text;
}

std::string TokenEdits::space_before(std::size_t token) const {
    const Token& before = input_->tokens[token - 1];
    const Token& own = input_->tokens[token];
    const bool touch = range(token - 1).end == range(token).begin;
    if (before.expansion < 0 && own.expansion < 0) return touch ? "" : " ";
    // Tokens that a macro brought together must not join into one.
    const bool could_join =
        (before.kind == Token::Kind::punctuation) == (own.kind == Token::Kind::punctuation) &&
        before.text.find_first_of("()[]{},;") == std::string::npos &&
        own.text.find_first_of("()[]{},;") == std::string::npos;
    const bool has_space = before.expansion == own.expansion ? own.after_space : !touch;
    // The lexer takes each of these for two tokens.
    const bool is_one = (own.is("*") && (before.is(".") || before.is("->"))) ||
                        (own.is_word() && before.kind == Token::Kind::string);
    return has_space || (could_join && !is_one) ? " " : "";
}

std::string TokenEdits::spelling(host::Span span) const {
    std::string text;
    for (std::size_t at = span.first; at < span.end;) {
        if (at > span.first) text += space_before(at);
        const int number = input_->tokens[at].expansion;
        const Expansion* macro = number < 0 ? nullptr : &input_->expansions[number];
        if (macro && macro->first == at && macro->end <= span.end &&
            sources_->text(macro->call).find('\n') == std::string_view::npos) {
            text += sources_->text(macro->call);
            at = macro->end;
        } else {
            text += text_of(at++);
        }
    }
    return text;
}

TokenEdits TokenEdits::for_copy(const stream::Renaming& names) const {
    TokenEdits made(*input_, *sources_, *macros_);
    made.names_ = &names;
    return made;
}

std::vector<const TokenEdits::Edit*> TokenEdits::edits_in_force() const {
    std::vector<const Edit*> all;
    for (const Edit& edit : edits_) {
        const auto next = wholes_.upper_bound(edit.span.first);
        if (next == wholes_.begin() || !std::prev(next)->second.span.holds(edit.span.first))
            all.push_back(&edit);
    }
    for (const auto& whole : wholes_) all.push_back(&whole.second);
    return all;
}

std::set<int> TokenEdits::opened_expansions() const {
    std::set<int> opened;
    const auto cut_before = [&](std::size_t token) {
        const int macro = token < input_->tokens.size() ? input_->tokens[token].expansion : -1;
        if (macro >= 0 && input_->expansions[macro].first < token) opened.insert(macro);
    };
    for (const Edit* edit : edits_in_force()) {
        if (edit->place != Place::after) cut_before(edit->span.first);
        if (edit->place != Place::before) cut_before(edit->span.end);
    }
    return opened;
}

std::string TokenEdits::edited(host::Span span) const {
    const std::set<int> opened = opened_expansions();
    std::map<std::size_t, Piece> pieces;
    for (const Edit* edit : edits_in_force()) {
        Piece& first = pieces[edit->span.first];
        if (edit->place != Place::over) {
            (edit->place == Place::before ? first.before : first.after) += edit->text;
            continue;
        }
        for (std::size_t at = edit->span.first; at < edit->span.end; ++at)
            pieces[at].over = at == edit->span.first ? edit->text : "";
    }
    std::string text;
    bool starts_line = false;
    for (std::size_t at = span.first, end = 0; at < span.end; at = end) {
        const int macro = input_->tokens[at].expansion;
        const bool is_whole_macro = macro >= 0 && !opened.contains(macro);
        end = is_whole_macro ? input_->expansions[macro].end : at + 1;
        const std::string own =
            pieces[at].before +
            pieces[at].over.value_or(is_whole_macro ? spelling({at, end}) : text_of(at)) +
            pieces[end - 1].after;
        if (!own.empty() && !text.empty()) text += starts_line ? "\n" : space_before(at);
        text += own;
        starts_line = starts_line && own.empty();
        starts_line = starts_line || input_->tokens[end - 1].is(";");
    }
    return text;
}

void TokenEdits::apply(SourceEdits& source) const {
    const std::set<int> opened = opened_expansions();
    const auto is_opened = [&](std::size_t token) {
        return opened.contains(input_->tokens[token].expansion);
    };
    std::set<std::size_t> after_directives;
    for (const Directive& directive : input_->directives)
        after_directives.insert(directive.next_token);

    std::map<std::size_t, Piece> pieces;
    for (const Edit* each : edits_in_force()) {
        const Edit& edit = *each;
        const std::size_t first = edit.span.first;
        if (edit.place != Place::over) {
            const Range own = range(first);
            const std::size_t at = edit.place == Place::before ? own.begin : own.end;
            if (!is_opened(first)) source.replace({own.file, at, at}, edit.text);
            (edit.place == Place::before ? pieces[first].before : pieces[first].after) += edit.text;
            continue;
        }
        std::string text = edit.text;
        for (std::size_t at = first; at < edit.span.end;) {
            if (is_opened(at)) {
                pieces[at++].over = std::exchange(text, {});
                continue;
            }
            Range covered = range(at);
            for (++at; at < edit.span.end; ++at) {
                if (is_opened(at) || after_directives.contains(at)) break;
                if (range(at).file != covered.file) break;
                covered.end = range(at).end;
            }
            source.replace(covered, std::exchange(text, {}));
        }
    }
    for (const int number : opened) {
        const Expansion& macro = input_->expansions[number];
        std::string text;
        for (std::size_t at = macro.first; at < macro.end; ++at) {
            const Piece& piece = pieces[at];
            const std::string own = piece.before + piece.over.value_or(text_of(at)) + piece.after;
            if (!own.empty()) text += (text.empty() ? "" : space_before(at)) + own;
        }
        source.replace(macro.call, std::move(text));
    }
}

} // namespace freshet::emit
