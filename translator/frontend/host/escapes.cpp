#include "frontend/host/escapes.h"

#include "frontend/host/tokens.h"

#include <algorithm>

namespace freshet::host {
namespace {

bool has_any(const std::set<std::size_t>& places, Span span) {
    const auto first = places.lower_bound(span.first);
    return first != places.end() && *first <= span.end;
}

} // namespace

HiddenWords::HiddenWords(const Preprocessed& input, const Sources& sources) {
    const auto add_from_directive = [&](std::string_view word, std::size_t at) {
        in_directives_[std::string(word)].insert(at);
        if (input.words_in_macro_bodies.contains(word)) macro_changes_.insert(at);
    };
    for (const Directive& directive : input.directives) {
        if (!is_among(directive.name, "define undef pragma")) continue;
        std::vector<std::string_view> words = words_in(sources.text(directive.range));
        if (directive.name != "pragma") words.resize(2);
        for (const std::string_view word : words) add_from_directive(word, directive.next_token);
    }
    for (const SkippedBranch& branch : input.skipped) {
        for (const Token& token : branch.tokens) {
            if (token.is_word()) in_code_[token.text].insert(branch.next_token);
        }
        const std::string_view text = sources.text(branch.range);
        if (text.find('#') == std::string_view::npos) continue;
        for (const std::string_view word : words_in(text.substr(text.find('#'))))
            add_from_directive(word, branch.next_token);
    }
    // Another definition of a macro might use an argument that this one drops.
    for (const Expansion& macro : input.expansions) {
        if (!macro.has_arguments) continue;
        std::set<std::string_view> kept;
        for (std::size_t at = macro.first; at < macro.end; ++at) kept.insert(input.tokens[at].text);
        for (const std::string_view word : words_in(sources.text(macro.call))) {
            if (!kept.contains(word)) in_code_[std::string(word)].insert(macro.first);
        }
    }
}

bool HiddenWords::is_in_code(const std::string& word, Span span) const {
    const auto found = in_code_.find(word);
    return found != in_code_.end() && has_any(found->second, span);
}

bool HiddenWords::is_in_directive(const std::string& word, Span span) const {
    const auto found = in_directives_.find(word);
    return found != in_directives_.end() && has_any(found->second, span);
}

bool HiddenWords::may_change_macros(Span span) const { return has_any(macro_changes_, span); }

void note_hidden_mentions(Outline& outline, const Preprocessed& input, const HiddenWords& hidden) {
    for (std::size_t number = 0; number < outline.stream_scopes.size(); ++number) {
        Stream& stream = outline.program.streams[number];
        const auto [scope, block] = outline.stream_scopes[number];
        const bool is_in_macro = input.words_in_macro_bodies.contains(stream.name);
        // An earlier branch may declare it otherwise.
        if (is_in_macro || hidden.is_in_code(stream.name, {block, scope.end})) {
            stream.escape(is_in_macro ? "a #define has its name"
                                      : "a skipped branch or a macro's unused argument names it");
            stream.may_be_rebound = true;
        }
        for (const char* jump : {"for", "while", "do", "goto"}) {
            if (stream.function == none || !hidden.is_in_code(jump, scope)) continue;
            outline.program.functions[stream.function].may_jump = true;
        }
    }
    for (const KernelText& kernel : outline.kernels) {
        if (input.words_in_macro_bodies.contains(kernel.name) ||
            hidden.is_in_code(kernel.name, {0, input.tokens.size()})) {
            outline.program.mentioned_kernels.try_emplace(kernel.name);
        }
    }
}

} // namespace freshet::host
