// The statements that use streams, and the runs that they form.
#include "frontend/host/arguments.h"
#include "frontend/host/walker.h"

#include <algorithm>
#include <utility>

namespace freshet::host {
namespace {

bool is_stream(const Argument& argument) { return argument.stream != none; }

} // namespace

std::vector<Argument> Walker::arguments(std::size_t open) const {
    std::vector<Argument> found;
    for (const Span& part : tokens_.split(tokens_.inside(open))) {
        if (part.is_empty())
            fail(tokens_[part.first].location(), "syntax", "expected an argument here");
        found.push_back(classify(tokens_, part, scopes_));
    }
    return found;
}

std::optional<ir::Type> Walker::element_of(const Argument& argument) const {
    return is_stream(argument) ? outline_.streams[argument.stream].element : std::nullopt;
}

void Walker::follow(const Argument& argument) {
    if (is_stream(argument) && outline_.streams[argument.stream].function == function_) {
        scan({argument.tokens.first + 1, argument.tokens.end});
    } else {
        scan(argument.tokens);
    }
}

/// Arguments are written out again on one line, and unedited.
bool Walker::can_be_moved(Span arguments) const {
    for (std::size_t at = arguments.first; at < arguments.end; ++at) {
        const Token& token = tokens_[at];
        const bool is_of_lambda = token.is(";") || (token.is("]") && tokens_[at + 1].is("("));
        const bool has_lines = token.kind == Token::Kind::string && token.expansion < 0 &&
                               sources_->text(token.range).find('\n') != std::string_view::npos;
        if (is_of_lambda || has_lines) return false;
    }
    return true;
}

bool Walker::kernel_call(Span statement, bool is_body) {
    const std::string& name = tokens_[statement.first].text;
    if (!scopes_.is(name, Symbol::Kind::kernel) || outline_.kernels_as_objects.contains(name))
        return false;
    if (directive_in(statement.first + 1, statement.end - 1)) return false;
    if (!can_be_moved(tokens_.inside(statement.first + 1))) return false;
    Call call{name, statement, arguments(statement.first + 1), function_, loops_};
    const KernelFacts& kernel = kernels_.at(name);
    const auto& rivals = scopes_.find(name)->rivals;
    if (call.arguments.size() < rivals.size() && rivals[call.arguments.size()]) return false;
    if (outline_.function_names.contains(name) &&
        (call.arguments.size() != kernel.parameters ||
         std::ranges::none_of(call.arguments, is_stream))) {
        return false;
    }
    for (const std::size_t port : kernel.pushed) {
        if (port >= call.arguments.size() || !is_stream(call.arguments[port])) continue;
        Stream& stream = outline_.streams[call.arguments[port].stream];
        const bool was_private = !stream.escapes || stream.is_only_pushed;
        stream.escape(fmt::format("line {} gives it new storage", line_of(statement.first)));
        stream.is_only_pushed = was_private;
        stream.may_be_rebound = true;
    }
    if (kernel.is_reduction || !kernel.pushed.empty()) ++epoch_;
    add_call(std::move(call), is_body);
    return true;
}

void Walker::add_call(Call call, bool is_body) {
    const Span statement = call.statement;
    const std::size_t previous = outline_.calls.empty() ? 0 : outline_.calls.back().statement.end;
    if (const auto directive = directive_in(previous, statement.first);
        directive && separator_.empty()) {
        separator_ =
            fmt::format("{} on line {} comes between them", directives_.at(*directive).what,
                        sources_->line_of(directives_.at(*directive).at));
    }
    if (separator_.empty() && std::ranges::any_of(call.arguments, &Argument::calls_function)) {
        separator_ = fmt::format("an argument on line {} runs host code that might use the streams",
                                 line_of(statement.first));
    }
    if (!separator_.empty()) words_in_run_.clear();
    for (const Argument& argument : call.arguments) follow(argument);
    for (std::size_t at = statement.first; at < statement.end; ++at) {
        if (tokens_[at].is_word()) words_in_run_.insert(tokens_[at].text);
    }
    if (std::ranges::any_of(call.arguments, &Argument::has_effects)) ++epoch_;
    call.at = tokens_[statement.first].location();
    call.fused_block = fused_block_;
    call.mentions_before = std::exchange(mentions_, {});
    call.assigned_before = std::exchange(assigned_, {});
    ++effects_;
    call.separator = std::exchange(separator_, {});
    const bool may_be_body = may_be_governed_.contains(statement.first);
    call.needs_braces = is_body || may_be_body || has_labels_;
    outline_.calls.push_back(std::move(call));
    if (may_be_body) {
        separator_ = fmt::format("the directive before line {} may apply to that call alone",
                                 line_of(statement.first));
    }
}

bool Walker::stream_operation(Span statement) {
    const std::string& name = tokens_[statement.first].text;
    const bool is_indexed = is_among(name, "streamGatherOp streamScatterOp");
    if (!is_indexed && !is_among(name, "streamRead streamWrite streamPrint streamSwap"))
        return false;
    if (scopes_.find(name)) return false;
    if (directive_in(statement.first + 1, statement.end - 1)) return false;
    const std::vector<Argument> given = arguments(statement.first + 1);
    if (is_indexed) {
        if (given.size() != 4) {
            fail(tokens_[statement.first].location(), "argument-count",
                 "{} takes a destination, an index, a source and a reduce function", name);
        }
        // It is left to the worst assumptions, and only told where it stands.
        if (is_stream(given[0]))
            outline_.transfers.push_back({statement, given[0].stream, function_});
        return false;
    }
    if (given.size() != 2 && (name != "streamPrint" || given.size() != 1)) {
        fail(tokens_[statement.first].location(), "argument-count", "{} takes {}", name,
             name == "streamPrint"  ? "a stream"
             : name == "streamSwap" ? "two streams"
                                    : "a stream and a pointer to host memory");
    }
    if (!is_stream(given[0])) return false;
    if (name == "streamSwap") {
        if (given[0].kind != Argument::Kind::stream || given[1].kind != given[0].kind) return false;
        swaps_.emplace_back(given[0].stream, given[1].stream);
        follow(given[1]);
    } else {
        Stream& stream = outline_.streams[given[0].stream];
        stream.is_filled_by_host = stream.is_filled_by_host || name == "streamRead";
        // Filling a stream needs the shape that its last writer gave it.
        if (name != "streamRead" || stream.shaping == Stream::Shaping::shapeless)
            stream.other_reads.push_back(statement.first);
        outline_.transfers.push_back({statement, given[0].stream, function_});
        if (given.size() == 2) scan(given[1].tokens);
    }
    follow(given[0]);
    end_run(name, statement.first);
    return true;
}

void Walker::mention(std::size_t word) {
    const Token& token = tokens_[word];
    if (is_among(tokens_[word - 1].text, ". ->")) return;
    const Symbol* symbol = scopes_.find(token.text);
    const bool is_called = tokens_[word + 1].is("(");
    if (kernels_.contains(token.text)) mention_kernel(word);
    // A qualified name is no local, and every other stream has escaped already.
    if (tokens_[word - 1].is("::")) return;
    if (!symbol && is_called && ir::view_named(token.text) && context_ == Context::function) {
        fail(token.location(), "bad-view",
             "{} must be a statement of its own, with no directive or lambda inside", token.text);
    }
    if (!symbol && is_called && context_ == Context::function &&
        is_among(token.text, "streamScan streamScanExclusive streamScatter streamSort")) {
        fail(token.location(), "bad-operator",
             "{} must be a statement of its own, with no directive or lambda inside", token.text);
    }
    if (!symbol && is_called && token.is("streamScatterOp")) {
        diagnostics_->warn(
            token.location(), "scatter-op-gathers",
            "as in BrookGPU, streamScatterOp reads source[index[i]] into destination[i]; "
            "to scatter, use streamScatter or an 'out float d[]' parameter");
    }
    if (!symbol && token.is("fixed") && tokens_[word - 1].is("<<") && !is_called)
        outline_.manipulators.push_back(word);
    if (symbol && symbol->kind == Symbol::Kind::stream) {
        Stream& stream = outline_.streams[symbol->stream];
        stream.escape(
            fmt::format("line {} uses it in a way that Freshet cannot follow", line_of(word)));
        stream.may_be_rebound = true;
    }
}

void Walker::mention_kernel(std::size_t word) {
    const std::string& name = tokens_[word].text;
    const bool is_called = tokens_[word + 1].is("(");
    const bool is_qualified = tokens_[word - 1].is("::");
    const bool is_certain = !is_qualified && scopes_.is(name, Symbol::Kind::kernel);
    if (!is_certain && !is_qualified && !is_called) return;
    std::optional<Location>& first_call = outline_.kernels_mentioned[name];
    if (is_certain && is_called && !first_call && context_ == Context::function) {
        first_call = tokens_[word].location();
    }
    if (!is_called && is_among(tokens_[word - 1].text, "= , ( { & ? : :: return")) {
        outline_.kernels_as_values.insert(name);
    }
}

/// Whether evaluating it can neither change anything nor see a stream.
bool Walker::is_inert(Span expression) const {
    for (std::size_t at = expression.first; at < expression.end; ++at) {
        if (scopes_.is(tokens_[at].text, Symbol::Kind::stream)) return false;
    }
    return !classify(tokens_, expression, scopes_).has_effects;
}

std::optional<std::size_t> Walker::directive_in(std::size_t first, std::size_t last) const {
    const auto found = directives_.lower_bound(first);
    return found != directives_.end() && found->first <= last ? std::optional(found->first)
                                                              : std::nullopt;
}

void Walker::end_run(std::string_view cause, std::size_t token) {
    ++effects_;
    suspend_run(cause, token);
}

void Walker::suspend_run(std::string_view cause, std::size_t token) {
    ++epoch_;
    words_in_run_.clear();
    if (!separator_.empty()) return;
    separator_ = fmt::format("{} on line {} comes between them", cause, line_of(token));
}

int Walker::line_of(std::size_t token) const {
    return sources_->line_of(tokens_[token].location());
}

} // namespace freshet::host
