#include "emit/host/host_functions.h"

#include "emit/text.h"
#include "frontend/comments.h"
#include "frontend/host/tokens.h"

#include <fmt/format.h>

#include <ranges>

namespace freshet::emit {
namespace {

using host::is_among;
using host::Span;

constexpr std::string_view built_in_words =
    "void bool char short int long float double signed unsigned const volatile";
constexpr std::string_view standard_integers =
    "size_t ptrdiff_t int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t";
constexpr std::string_view standard_templates = "array string vector";

class Declarer {
public:
    explicit Declarer(const HostCode& code)
        : code_(&code), tokens_(code.input.tokens, false), comments_(code.input, code.sources) {
        for (const host::Declaration& each : code.outline.declarations)
            streams_.emplace(each.declarators[0].name, &each);
        find_unusual_linkage();
    }

    std::string run() {
        std::string text;
        std::vector<std::string> others;
        for (const host::Definition& each : code_->outline.definitions) {
            const std::string& name = tokens_[each.head.end].text;
            if (each.is_hidden || name == "main" || unusual_.contains(name) ||
                tokens_[each.head.end].range.file != 0)
                continue;
            const std::string declaration = declared(each);
            if (declaration.empty()) others.push_back(name);
            text += declaration;
        }
        if (!others.empty()) {
            text +=
                comment_lines(0, fmt::format("These have types that this header cannot name: {}.",
                                             fmt::join(others, ", ")));
        }
        for (const std::string& header : std::views::reverse(headers_))
            text.insert(0, "#include <" + header + ">\n");
        return text;
    }

private:
    /// Notes the functions that some declaration makes static, inline or C's.
    void find_unusual_linkage() {
        std::size_t linkage_end = 0;
        bool is_unusual = false;
        for (std::size_t at = 0; at < tokens_.size(); ++at) {
            const Token& token = tokens_[at];
            if (token.is("extern") && tokens_[at + 1].kind == Token::Kind::string) {
                is_unusual = true;
                if (tokens_[at + 2].is("{")) linkage_end = tokens_.partner(at + 2);
            }
            if (is_among(token.text, "static inline constexpr template")) is_unusual = true;
            if (is_among(token.text, "; { }")) is_unusual = false;
            if (token.is("(") && (is_unusual || at < linkage_end))
                unusual_.insert(tokens_[at - 1].text);
            // A body or a value may call anything.
            if (token.is("=") || (token.is("{") && tokens_[at - 1].is(")"))) {
                at = token.is("=") ? tokens_.find({at, tokens_.size()}, ";") - 1
                                   : tokens_.partner(at);
            } else if (token.is("(")) {
                at = tokens_.partner(at);
            }
        }
    }

    /// Nothing, if it has a word that the header does not know. `name` may be one of its tokens.
    std::optional<std::string> spelled(Span span, std::size_t name) {
        std::string text;
        for (std::size_t at = span.first; at < span.end; ++at) {
            std::string word = tokens_[at].text;
            const bool is_standard = tokens_[at - 1].is("::") && tokens_[at - 2].is("std");
            if (word == "extern" || word == "std" || (word == "::" && tokens_[at - 1].is("std")))
                continue;
            if (is_among(word, standard_integers) ||
                (is_standard && is_among(word, standard_templates))) {
                if (is_among(word, standard_templates)) headers_.insert(word);
                word.insert(0, "std::");
            } else if (tokens_[at].is_word() && at != name && !is_among(word, built_in_words)) {
                const auto own = code_->outline.types.find(word);
                const auto type =
                    own == code_->outline.types.end() ? ir::type_named(word) : own->second;
                // Brook does not tell long from long long, as a typedef might.
                const bool is_sure = own == code_->outline.types.end() || (type && type->is_real());
                if (!type || !is_sure || type->record || tokens_[at - 1].is("unsigned")) return {};
                word = host_type(*type);
            }
            const bool is_apart = tokens_[at].is_word() && !text.empty() && !text.ends_with('<') &&
                                  !text.ends_with('(');
            text += (is_apart || text.ends_with(',') ? " " : "") + word;
        }
        return text;
    }

    std::optional<std::string> parameter(Span span) {
        span.end = tokens_.find(span, "=");
        const auto stream = streams_.lower_bound(span.first);
        if (stream == streams_.end() || stream->first >= span.end) {
            const std::size_t last = tokens_.find(span, "[") - 1;
            const bool has_name =
                last > span.first && !is_among(tokens_[last - 1].text, ":: const <");
            return spelled(span, has_name ? last : span.end);
        }
        const host::Declaration& declaration = *stream->second;
        const host::Declaration::Declarator& declarator = declaration.declarators[0];
        const auto element = declaration.element && needs_exact_name(*declaration.element)
                                 ? host_type(*declaration.element)
                                 : spelled(declaration.type, span.end);
        if (!element || !declarator.is_plain || !declarator.sizes.is_empty()) return {};
        return fmt::format("freshet::Stream<{}> {}", *element, tokens_[declarator.name].text);
    }

    std::string declared(const host::Definition& function) {
        const auto result = spelled(function.head, function.head.end);
        if (!result || result->empty()) return {};
        std::vector<std::string> parameters;
        for (const Span& each : tokens_.split(function.parameters)) {
            const auto text = parameter(each);
            if (!text) return {};
            parameters.push_back(*text);
        }
        const std::size_t after = function.parameters.end + 1;
        const bool is_noexcept = tokens_[after].is("noexcept");
        if (!tokens_[after + (is_noexcept ? 1 : 0)].is("{")) return {};
        std::string text = fmt::format("{} {}({}){};", *result, tokens_[function.head.end].text,
                                       fmt::join(parameters, ", "), is_noexcept ? " noexcept" : "");
        if (!function.space.empty()) {
            text = fmt::format("namespace {} {{ {} }}",
                               function.space.substr(0, function.space.size() - 2), text);
        }
        return comment_lines(0, comments_.text_of(comments_.above(function.head.first))) +
               wrapped(0, text);
    }

    const HostCode* code_;
    host::Tokens tokens_;
    Comments comments_;
    std::map<std::size_t, const host::Declaration*> streams_; ///< by their first names' tokens
    std::set<std::string> unusual_;
    std::set<std::string> headers_;
};

} // namespace

std::string host_function_declarations(const HostCode& code) {
    const std::string text = code.unit.options->api == Api::native ? Declarer(code).run() : "";
    if (text.empty()) return {};
    return fmt::format("\n#ifndef {}\n{}#endif\n", code.unit.guard("DEFINES"), text);
}

std::string without_host_functions(const HostCode& code) {
    return "#define " + code.unit.guard("DEFINES") + '\n';
}

} // namespace freshet::emit
