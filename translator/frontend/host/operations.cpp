// The statements that use streams, and the runs that they form.
#include "frontend/host/arguments.h"
#include "frontend/host/library_names.h"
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
    return is_stream(argument) ? program_.streams[argument.stream].element : std::nullopt;
}

void Walker::follow(const Argument& argument) {
    if (is_stream(argument) && program_.streams[argument.stream].function == function_) {
        scan({argument.tokens.first + 1, argument.tokens.end});
    } else {
        scan(argument.tokens);
    }
}

/// Arguments are written out again on one line, and unedited.
bool Walker::is_in_doubtful_macro(std::size_t token) const {
    const int macro = tokens_[token].expansion;
    return macro >= 0 && input_->expansions[macro].may_differ();
}

bool Walker::can_be_moved(Span statement, std::size_t open) const {
    const int macro = tokens_[statement.first].expansion;
    if (macro >= 0 && input_->expansions[macro].has_pragma) return false;
    if (directive_in(statement.first + 1, statement.end - 1)) return false;
    const Span arguments = tokens_.inside(open);
    for (std::size_t at = arguments.first; at < arguments.end; ++at) {
        const Token& token = tokens_[at];
        const bool is_of_lambda = token.is(";") || (token.is("]") && tokens_[at + 1].is("("));
        const bool has_lines = token.kind == Token::Kind::string && token.expansion < 0 &&
                               sources_->text(token.range).find('\n') != std::string_view::npos;
        if (is_of_lambda || has_lines) return false;
    }
    return true;
}

/// If so, the statement stays as it is, and C++ chooses among the overloads.
bool Walker::may_mean_other_function(const std::string& name,
                                     const std::vector<Argument>& given) const {
    const std::size_t count = given.size();
    const auto is_pack = [&](const Argument& each) {
        return tokens_[each.tokens.end - 1].is("...");
    };
    const auto& rivals = scopes_.find(name)->rivals;
    if (std::ranges::any_of(given, is_pack) || (count < rivals.size() && rivals[count]))
        return true;
    const bool has_count = count == kernels_.at(name).parameters;
    const bool has_stream = std::ranges::any_of(given, &Argument::is_sure_stream);
    if (outline_.function_names.contains(name)) return !has_count || !has_stream;
    return !has_stream && (is_library_function(name) || (!has_count && has_unread_headers_));
}

void Walker::note_pushed_parameters(std::size_t kernel) {
    const std::vector<Span> given = tokens_.split(tokens_.inside(kernel + 1));
    for (const std::size_t which : kernels_.at(tokens_[kernel].text).pushed) {
        if (which >= given.size()) continue;
        // It may be in parentheses, or be one arm of a choice.
        for (std::size_t at = given[which].first; at < given[which].end; ++at) {
            const bool is_argument = at == given[which].first ||
                                     is_among(tokens_[at - 1].text, "? :") ||
                                     (tokens_[at - 1].is("(") && !tokens_[at - 2].is_word());
            if (is_argument && is_among(tokens_[at + 1].text, ", ) :") && names_parameter(at))
                outline_.pushed_parameters.insert(at);
        }
    }
}

bool Walker::kernel_call(Span statement, bool is_body) {
    const std::string& name = tokens_[statement.first].text;
    if (!scopes_.is(name, Symbol::Kind::kernel) || outline_.kernels_as_objects.contains(name))
        return false;
    // Left as it is written, it runs whatever the macro means to the C++ compiler.
    if (is_in_doubtful_macro(statement.first)) return false;
    if (!can_be_moved(statement, statement.first + 1)) return false;
    std::vector<Argument> given = arguments(statement.first + 1);
    const KernelFacts& kernel = kernels_.at(name);
    if (may_mean_other_function(name, given)) return false;
    note_pushed_parameters(statement.first);
    for (const std::size_t which : kernel.pushed) {
        if (which >= given.size()) continue;
        given[which].pushes_to_caller = outline_.has_pushed_parameter(given[which].tokens);
        if (!is_stream(given[which])) continue;
        Stream& stream = program_.streams[given[which].stream];
        const bool was_private = !stream.escapes || stream.is_only_pushed;
        stream.escape(fmt::format("line {} gives it new storage", line_of(statement.first)));
        stream.is_only_pushed = was_private;
        stream.may_be_rebound = true;
    }
    if (kernel.is_reduction || !kernel.pushed.empty()) ++epoch_;
    add_call({name, {}, {}}, std::move(given), statement, is_body);
    return true;
}

bool Walker::names_stream(Span span) const {
    for (std::size_t at = span.first; at < span.end; ++at) {
        if (scopes_.is(tokens_[at].text, Symbol::Kind::stream)) return true;
    }
    return false;
}

stream::Argument Walker::operand(const Argument& argument) {
    stream::Argument made = described(argument, tokens_, scopes_);
    if (made.is_one_word) made.variable = variable_at(argument.tokens.first);
    return made;
}

void Walker::note_directives_before(Span statement) {
    const auto directive =
        directive_in(std::exchange(last_call_end_, statement.end), statement.first);
    if (!directive || recorder_.pending.barrier) return;
    const Interruption& own = directives_.at(*directive);
    recorder_.pending.barrier = {
        fmt::format("{} on line {} comes between them", own.what, sources_->line_of(own.at)),
        own.edit};
}

void Walker::add_call(stream::Apply call, std::vector<Argument> given, Span statement,
                      bool is_body) {
    const auto kernel = kernels_.find(call.collective ? call.collective->op : call.kernel);
    for (std::size_t which = 0; which < given.size(); ++which) {
        // An object is only copied if a struct is wanted. Otherwise its conversion is called.
        Argument& argument = given[which];
        const bool takes_struct = kernel != kernels_.end() &&
                                  kernel->second.structs.contains(call.collective ? 0 : which);
        if (!argument.is_object || takes_struct) continue;
        argument.calls_function = argument.has_effects = argument.mentions.may_be_any = true;
    }
    call.name = tokens_[statement.first].text;
    call.at = tokens_[statement.first].location();
    call.line = line_of(statement.first);
    call.nesting = nesting_;
    call.source = outline_.calls.size();
    note_directives_before(statement);
    stream::Refusal& barrier = recorder_.pending.barrier;
    const auto calling = std::ranges::find_if(given, &Argument::calls_function);
    if (!barrier && calling != given.end()) {
        barrier = {fmt::format("an argument on line {} may run host code that uses the streams",
                               call.line),
                   names_stream(calling->tokens) ? stream::Edit::nothing
                                                 : stream::Edit::hoist_argument};
    }
    const bool may_be_body = may_be_governed_.contains(statement.first);
    outline_.calls.push_back({statement, {}, is_body || may_be_body || has_labels_});
    for (const Argument& argument : given) {
        follow(argument);
        call.arguments.push_back(operand(argument));
        outline_.calls[call.source].arguments.push_back(argument.tokens);
    }
    for (std::size_t at = statement.first; at < statement.end; ++at) {
        if (tokens_[at].is_word()) call.words.insert(tokens_[at].text);
    }
    if (std::ranges::any_of(given, &Argument::has_effects)) ++epoch_;
    ++effects_;
    recorder_.add({std::move(call)});
    if (may_be_body) {
        recorder_.pending.barrier = {fmt::format(
            "the directive before line {} may apply to that call alone", line_of(statement.first))};
    }
}

bool Walker::stream_operation(Span statement) {
    const std::string& name = tokens_[statement.first].text;
    const bool is_indexed = is_among(name, "streamGatherOp streamScatterOp");
    if (!is_indexed && !is_among(name, "streamRead streamWrite streamPrint streamSwap"))
        return false;
    if (scopes_.find(name) || is_in_doubtful_macro(statement.first)) return false;
    if (directive_in(statement.first + 1, statement.end - 1)) return false;
    if (tokens_[statement.end - 3].is("...")) return false;
    const std::vector<Argument> given = arguments(statement.first + 1);
    if (is_indexed) {
        if (given.size() != 4) {
            fail(tokens_[statement.first].location(), "argument-count",
                 "{} takes a destination, an index, a source and a reduce function", name);
        }
        // It is left to the worst assumptions, and only told where it stands.
        outline_.transfers.push_back({statement, given[0].stream, function_});
        return false;
    }
    if (given.size() != 2 && (name != "streamPrint" || given.size() != 1)) {
        fail(tokens_[statement.first].location(), "argument-count", "{} takes {}", name,
             name == "streamPrint"  ? "a stream"
             : name == "streamSwap" ? "two streams"
                                    : "a stream and a pointer to host memory");
    }
    if (!is_stream(given[0])) {
        if (name != "streamSwap") outline_.transfers.push_back({statement, none, function_});
        return false;
    }
    if (name == "streamSwap") {
        if (given[0].kind != Argument::Kind::stream || given[1].kind != given[0].kind) return false;
        follow(given[0]);
        follow(given[1]);
        end_run(name, statement.first);
        recorder_.add({stream::Swap{given[0].stream, given[1].stream}});
        return true;
    }
    stream::Transfer transfer{name, given[0].stream, line_of(statement.first)};
    Stream& stream = program_.streams[transfer.stream];
    (transfer.fills() ? stream.is_filled_by_host : stream.is_read_by_host) = true;
    stream.is_iterator = false;
    outline_.transfers.push_back({statement, transfer.stream, function_});
    if (given.size() == 2) {
        transfer.memory = given[1].mentions;
        scan(given[1].tokens);
    }
    follow(given[0]);
    ++effects_;
    ++epoch_;
    recorder_.add({transfer});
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
             "{} must be a statement of its own, with no directive, _Pragma or lambda", token.text);
    }
    if (!symbol && is_called && context_ == Context::function &&
        is_among(token.text, "streamScan streamScanExclusive streamScatter streamSort")) {
        fail(token.location(), "bad-operator",
             "{} must be a statement of its own, with no directive, _Pragma or lambda", token.text);
    }
    if (!symbol && is_called && is_among(token.text, "streamGatherOp streamScatterOp")) {
        if (token.is("streamScatterOp")) outline_.scatter_ops.push_back(token.location());
        outline_.host_operators.insert(tokens_[tokens_.partner(word + 1) - 1].text);
    }
    if (!symbol && token.is("fixed") && tokens_[word - 1].is("<<") && !is_called)
        outline_.manipulators.push_back(word);
    if (symbol && symbol->kind == Symbol::Kind::stream) {
        Stream& stream = program_.streams[symbol->stream];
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
    std::optional<Location>& first_call = program_.mentioned_kernels[name].first_call;
    if (is_certain && is_called && !first_call && context_ == Context::function) {
        first_call = tokens_[word].location();
    }
    if (is_called) note_pushed_parameters(word);
    // Only a function that takes the user's own struct can be given a list for one.
    const auto is_list = [&](Span argument) { return tokens_[argument.first].is("{"); };
    if (is_called ? std::ranges::any_of(tokens_.split(tokens_.inside(word + 1)), is_list)
                  : is_among(tokens_[word - 1].text, "= , ( { & ? : :: return")) {
        outline_.kernels_as_values.insert(name);
    }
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
    if (function_ == none || recorder_.pending.barrier) return;
    recorder_.pending.barrier = {
        fmt::format("{} on line {} comes between them", cause, line_of(token)),
        stream::Edit::move_statement};
}

int Walker::line_of(std::size_t token) const {
    return sources_->line_of(tokens_[token].location());
}

} // namespace freshet::host
