#include "frontend/host/attributes.h"
#include "frontend/host/escapes.h"
#include "frontend/host/stream_declarations.h"
#include "frontend/host/walker.h"
#include "support/limits.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace freshet::host {

Outline outline(const Preprocessed& input, const Sources& sources, Diagnostics& diagnostics) {
    return Walker(input, sources, diagnostics).run();
}

Walker::Walker(const Preprocessed& input, const Sources& sources, Diagnostics& diagnostics)
    : input_(&input), sources_(&sources), diagnostics_(&diagnostics), tokens_(input.tokens, true),
      declared_otherwise_(declared_otherwise(input)), hidden_(input, sources) {}

void Walker::note_directives() {
    for (const Directive& directive : input_->directives) {
        const Location at = directive.range.start();
        Interruption& own =
            directives_
                .try_emplace(directive.next_token, Interruption{"the #" + directive.name, at})
                .first->second;
        if (directive.name == "include" && directive.included_file < 0) has_unread_headers_ = true;
        if (directive.name != "pragma") continue;
        std::vector<std::string_view> words = words_in(sources_->text(directive.range));
        words.resize(3);
        if (is_among(words[1], "omp acc")) may_be_governed_.insert(directive.next_token);
        if (words[1] != "freshet") continue;
        if (words[2] == "barrier") {
            own = {"the #pragma", at, stream::Edit::remove_barrier};
            continue;
        }
        diagnostics_->reporting([&] {
            if (words[2] != "fuse")
                fail(at, "unknown-pragma", "expected 'fuse' or 'barrier' after #pragma freshet");
            if (!tokens_[directive.next_token].is("{"))
                fail(at, "unknown-pragma",
                     "#pragma freshet fuse must stand before a block in braces");
            fuse_pragmas_[directive.next_token] = at;
        });
    }
    for (const Expansion& macro : input_->expansions) {
        if (macro.has_pragma) may_be_governed_.insert(macro.end);
        if (macro.first != macro.end) continue;
        directives_.try_emplace(macro.first,
                                Interruption{"the empty macro " + macro.name, macro.call.start()});
    }
    for (const SkippedBranch& branch : input_->skipped) {
        if (branch.tokens.empty() || is_among(branch.tokens.back().text, "; { }")) continue;
        may_be_governed_.insert(branch.next_token);
    }
}

/// A domain may be set after a call in the text and yet before it in time.
void Walker::note_kernel_objects() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
        if (!tokens_[at + 1].is(".") || !is_among(tokens_[at + 2].text, "domainOffset domainSize"))
            continue;
        outline_.kernels_as_objects.insert(tokens_[at].text);
        outline_.kernels_as_values.insert(tokens_[at].text);
    }
}

Outline Walker::run() {
    note_directives();
    note_kernel_objects();
    block({0, tokens_.size()});
    note_hidden_mentions(outline_, *input_, hidden_);
    settle_variables();
    note_only_called();
    program_.handovers = find_handovers(outline_, tokens_, function_calls_);
    for (auto& [name, mention] : program_.mentioned_kernels) {
        mention.is_object = outline_.kernels_as_objects.contains(name);
        mention.is_overloaded = outline_.function_names.contains(name) || is_math_function(name);
    }
    for (const KernelText& kernel : outline_.kernels) {
        const Range& first = tokens_[kernel.tokens.first].range;
        const Range& last = tokens_[kernel.tokens.end - 1].range;
        if (first.file == last.file)
            program_.kernel_definitions[kernel.name] = {first.file, first.begin, last.end};
    }
    program_.size = tokens_.size();
    if (!routines_.calls.empty()) {
        for (int file = 0; file < sources_->size(); ++file) {
            for (const std::string_view word : words_in((*sources_)[file].text()))
                program_.words.emplace(word);
        }
        for (const Token& token : input_->tokens) program_.words.insert(token.text);
    }
    outline_.routines = std::make_shared<Routines>(std::move(routines_));
    return std::move(outline_);
}

void Walker::block(Span span) {
    const bool had_labels = has_labels_;
    has_labels_ = function_ != none && program_.functions[function_].may_jump;
    scopes_.open(span);
    // A function's own braces part no calls.
    if (span.end != function_span_.end) suspend_run("the '{'", span.first - 1);
    const stream::Nesting outer = nesting_;
    nesting_.block = ++blocks_;
    if (outer.fused_block == none && fuse_pragmas_.contains(span.first - 1)) {
        nesting_.fused_block = static_cast<int>(program_.fused_blocks.size());
        program_.fused_blocks.push_back(fuse_pragmas_.at(span.first - 1));
    }
    statements(span);
    nesting_ = outer;
    suspend_run("the '}'", span.end);
    scopes_.close();
    has_labels_ = had_labels;
}

void Walker::statements(Span span) {
    while (span.first < span.end) span.first = statement_or_skip(span);
}

std::size_t Walker::statement_or_skip(Span rest) {
    const std::size_t scopes = scopes_.depth();
    const std::size_t loops = recorder_.depth();
    const auto state = std::tuple(context_, function_, depth_, nesting_, function_span_);
    try {
        return statement(rest);
    } catch (const InputError& error) {
        const std::size_t last = tokens_.find(rest, "; {");
        const std::size_t end = tokens_[last].is("{") ? tokens_.after(last) : last + 1;
        // Skipping a kernel would make an error of each use of it.
        for (std::size_t at = rest.first; at < end; ++at) {
            if (tokens_.kernel_name(at)) throw;
        }
        diagnostics_->error(error);
        while (scopes_.depth() > scopes) scopes_.close();
        while (recorder_.depth() > loops) recorder_.close_loop();
        std::tie(context_, function_, depth_, nesting_, function_span_) = state;
        return end;
    }
}

std::size_t Walker::statement(Span rest, bool is_body) {
    const std::size_t at = rest.first;
    if (at >= rest.end) return rest.end;
    if (tokens_[at].is(";")) return at + 1;
    if (++depth_ > 2 * limits::nesting) {
        fail(tokens_[at].location(), "nesting-limit", "statements are nested more than {} deep",
             2 * limits::nesting);
    }
    const auto next = [&]() -> std::size_t {
        if (tokens_[at].is("{")) {
            return keeping_run([&] {
                block(tokens_.inside(at));
                return tokens_.after(at);
            });
        }
        if (tokens_[at].is("[") && tokens_[at + 1].is("[")) {
            return statement({tokens_.after(at), rest.end}, is_body);
        }
        const bool has_attribute = tokens_[at].is("Attribute") && tokens_[at + 1].is("[");
        if (const auto name = tokens_.kernel_name(has_attribute ? tokens_.after(at + 1) : at))
            return kernel(at, *name);
        if (const auto end = control(rest)) return *end;
        if (const auto end = wrapper(rest)) return *end;
        if (const auto end = declare_streams(at, false, true)) return *end + 1;
        const std::size_t close = tokens_.partner(at + 1);
        if (context_ == Context::function && tokens_[at + 1].is("(") &&
            tokens_[close + 1].is(";")) {
            const Span whole{at, close + 2};
            if (kernel_call(whole, is_body) || view_call(whole, is_body) ||
                collective_call(whole, is_body) || stream_operation(whole))
                return whole.end;
        }
        if (const auto end = unknown_macros(rest)) return *end;
        return other_statement(rest, is_body);
    }();
    --depth_;
    return next;
}

/// Reads the header in parentheses, if there is one, and then the statement that it governs.
std::size_t Walker::controlled(std::size_t keyword, Span rest) {
    const std::string cause = fmt::format("the '{}'", tokens_[keyword].text);
    std::size_t header = keyword + (tokens_[keyword + 1].is("constexpr") ? 2 : 1);
    suspend_run(cause, keyword);
    bool is_harmless = is_among(tokens_[keyword].text, "if else for while");
    if (tokens_[header].is("(") && !is_among(tokens_[keyword].text, "else do")) {
        Span inside = tokens_.inside(header);
        if (const auto end = declare_streams(inside.first, false, true)) {
            inside.first = *end;
            is_harmless = false;
        } else {
            const auto declared = declare_plain({inside.first, tokens_.find(inside, ";")});
            is_harmless = is_harmless && note_header(declared, inside);
            // After a first statement, the condition may be a declaration too.
            const Span condition{tokens_.find(inside, ";") + 1, inside.end};
            if (!tokens_[keyword].is("for") && tokens_.find(condition, "=") < inside.end)
                declare_plain(condition);
        }
        scan(inside);
        header = tokens_.after(header);
    }
    if (!is_harmless) end_run(cause, keyword);
    suspend_run(cause, keyword);
    const int outer = std::exchange(nesting_.control, ++blocks_);
    const std::size_t end = statement({header, rest.end}, true);
    nesting_.control = outer;
    suspend_run("the end of " + cause, keyword);
    return end;
}

std::optional<std::size_t> Walker::control(Span rest) {
    std::size_t at = rest.first;
    const std::string& word = tokens_[at].text;
    const auto is_label = [&] {
        return tokens_[at].is("case") || (tokens_[at].is_word() && tokens_[at + 1].is(":"));
    };
    if (is_label() && !is_among(word, "struct class enum")) {
        end_run("the label", at);
        has_labels_ = true;
        nesting_.control = ++blocks_;
        // Labels in a row are not nesting.
        while (at < rest.end && is_label()) at = tokens_.find({at, rest.end}, ":") + 1;
        return statement({at, rest.end}, true);
    }
    if (!is_among(word, "if for while do switch try catch") || function_ == none) return {};
    return keeping_run([&] { return control_chain(rest); });
}

/// With each `else` or `catch` that follows.
std::size_t Walker::control_chain(Span rest) {
    std::size_t at = rest.first;
    const std::string& word = tokens_[at].text;
    if (word == "try") program_.functions[function_].may_catch = true;
    const bool is_loop = is_among(word, "for while do");
    if (is_loop) recorder_.open_loop();
    int scopes = 0;
    for (bool goes_on = true; goes_on; ++scopes) {
        scopes_.open({at, rest.end});
        at += tokens_[at].is("else") && tokens_[at + 1].is("if") ? 1 : 0;
        const std::string& keyword = tokens_[at].text;
        at = controlled(at, rest);
        goes_on = at < rest.end && ((keyword == "if" && tokens_[at].is("else")) ||
                                    (is_among(keyword, "try catch") && tokens_[at].is("catch")));
    }
    if (word == "do") at = scan({at, rest.end}, true);
    for (; scopes > 0; --scopes) scopes_.close();
    if (is_loop) recorder_.close_loop();
    return at;
}

/// What stands around declarations: namespaces, extern "C" and template heads.
std::optional<std::size_t> Walker::wrapper(Span rest) {
    const std::size_t at = rest.first + (tokens_[rest.first].is("inline") ? 1 : 0);
    const bool is_linkage = tokens_[at].is("extern") && tokens_[at + 1].kind == Token::Kind::string;
    if (is_linkage && !tokens_[at + 2].is("{")) return at + 2;
    if (is_linkage || tokens_[at].is("namespace")) {
        const std::size_t open = tokens_.find({at, rest.end}, "{ ;");
        if (!tokens_[open].is("{")) return {};
        if (!is_linkage && at == rest.first) return name_space(at, open);
        statements(tokens_.inside(open));
        return tokens_.after(open);
    }
    if (!tokens_[at].is("template")) return {};
    const std::set<std::string> outer = template_parameters_;
    std::size_t head = at;
    while (tokens_[head].is("template") && tokens_[head + 1].is("<")) {
        const std::size_t close = tokens_.closing_angle(head + 1).value_or(head + 1);
        for (const Span& parameter : tokens_.split({head + 2, std::max(close, head + 2)})) {
            if (tokens_.find(parameter, "class typename") == parameter.end)
                template_values_.push_back({parameter.first, tokens_.find(parameter, "=")});
        }
        for (; head <= close; ++head) {
            if (is_among(tokens_[head].text, "class typename"))
                template_parameters_.insert(tokens_[head + 1].text);
        }
    }
    if (head == at) return {};
    const std::size_t end = other_statement({head, rest.end});
    template_values_.clear();
    // A class's methods are read when it closes.
    if (context_ != Context::record) template_parameters_ = outer;
    return end;
}

/// A macro from a header that Freshet did not open needs no semicolon before Brook's syntax.
std::optional<std::size_t> Walker::unknown_macros(Span rest) {
    constexpr int most_macros = 8;
    std::size_t at = rest.first;
    for (int macros = 0; macros < most_macros; ++macros) {
        if (!looks_like_macro(tokens_[at]) || scopes_.find(tokens_[at].text)) return {};
        at = tokens_[at + 1].is("(") ? tokens_.after(at + 1) : at + 1;
        const std::string& word = tokens_[at].text;
        const bool is_call =
            context_ == Context::function && tokens_[at + 1].is("(") &&
            scopes_.is(word, Symbol::Kind::kernel) &&
            tokens_.split(tokens_.inside(at + 1)).size() == kernels_.at(word).parameters;
        const auto any_type = [](const std::string&) { return std::nullopt; };
        if (!is_call && !tokens_.kernel_name(at) &&
            !is_among(word, "if for while do switch try namespace template") &&
            !stream_declaration(tokens_, at, Place::elsewhere, any_type)) {
            continue;
        }
        // It may be the head of a loop, or say static.
        if (function_ != none) program_.functions[function_].may_jump = true;
        const std::string cause = "the unknown macro " + tokens_[rest.first].text;
        end_run(cause, rest.first);
        scan({rest.first, at});
        const std::size_t end = statement({at, rest.end}, true);
        end_run(cause, rest.first);
        return end;
    }
    return {};
}

std::size_t Walker::other_statement(Span rest, bool is_body) {
    const std::size_t at = rest.first;
    // It may give a routine's words other meanings.
    if (tokens_[at].is("using") && !tokens_[at + 1].is("namespace")) is_in_global_function_ = false;
    if (is_among(tokens_[at].text, "using namespace"))
        using_statement({at, tokens_.find(rest, ";")});
    // The names of a function come before its body, and those of a struct's typedef after it.
    Span head{at, tokens_.find(rest, "; {")};
    const std::size_t tag = after_attributes(tokens_, tokens_.find(head, "struct class union") + 1);
    while (tokens_[head.end].is("{") &&
           (head.end == tag || !is_among(tokens_[head.end - 1].text, ") const noexcept"))) {
        head.end = tokens_.find({tokens_.after(head.end), rest.end}, "; {");
        if (!tokens_[head.end].is("{") || tokens_[head.end - 1].is(")")) break;
    }
    const bool is_simple = context_ == Context::function && tokens_[head.end].is(";");
    if (is_simple && !is_body && routine_call({at, head.end + 1})) return head.end + 1;
    const PlainDeclaration declared = declare_plain(head);
    bool is_harmless = false;
    if (!declared.names.empty()) {
        is_harmless = !has_labels_ && note_initializers(declared, head);
        if (is_harmless) inert_declarations_.insert(at);
        if (is_simple && !is_body) note_plain_locals(declared, head);
    } else if (is_simple && !scopes_.type_named(tokens_[at].text)) {
        is_harmless = note_output(head) || note_expression(head);
    }
    if (!is_harmless && is_simple) note_missed_routine(head);
    if (!is_harmless) end_run("the host statement", at);
    ++epoch_;
    const std::size_t end = scan(rest, true);
    const auto takes_address = [](const Token& token) { return token.is("&"); };
    const auto words = std::span(input_->tokens).subspan(at, std::min(end, tokens_.size()) - at);
    if (context_ == Context::function &&
        (!is_harmless || std::ranges::any_of(words, takes_address))) {
        for (std::size_t each = at; each < end; ++each) {
            if (tokens_[each].is_word()) exposures_[tokens_[each].text] = each;
        }
    }
    if (!is_harmless) end_run("the host statement", at);
    return end;
}

} // namespace freshet::host
