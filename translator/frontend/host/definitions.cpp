// Finds the functions, lambdas and classes inside statements that the outline does not parse.
#include "frontend/host/attributes.h"
#include "frontend/host/plain_expressions.h"
#include "frontend/host/walker.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace freshet::host {

std::size_t Walker::scan(Span span, bool is_statement) {
    bool may_be_definition = is_statement;
    const auto may_be_declared = [&] { return may_be_definition && context_ != Context::function; };
    for (std::size_t at = span.first; at < span.end;) {
        const Token& token = tokens_[at];
        if (is_statement && token.is(";")) return at + 1;
        if (tokens_.kernel_name(at)) {
            fail(token.location(), "syntax", "expected ';' before this kernel");
        }
        if (token.is("=") && !tokens_[at - 1].is("operator")) may_be_definition = false;
        if (token.is_word()) mention(at);
        if (token.is("{")) {
            const bool is_lambda = is_among(tokens_[at - 1].text, "] mutable");
            const bool is_body = braces(at, span.first) && !is_lambda;
            at = tokens_.after(at);
            if (is_body && may_be_definition && !tokens_[span.first].is("return")) return at;
        } else if (is_among(token.text, "struct class union")) {
            at = after_attributes(tokens_, at + 1);
        } else if (!token.is("(")) {
            ++at;
        } else if (const auto body = body_after(at, span.end, may_be_declared())) {
            const bool is_lambda = tokens_[at - 1].is("]") && !tokens_[at - 3].is("operator");
            function({at, *body});
            at = tokens_.after(*body);
            if (may_be_definition && !is_lambda && !tokens_[span.first].is("return")) return at;
        } else {
            parentheses(at);
            at = tokens_.after(at);
        }
    }
    return span.end;
}

bool Walker::braces(std::size_t open, std::size_t statement_start) {
    const Span inside = tokens_.inside(open);
    constexpr std::size_t longest_head = 64;
    const std::size_t key =
        tokens_.find({statement_start, std::min(open, statement_start + longest_head)},
                     "struct class union enum =");
    // As in `struct P p{1, 2};`
    const bool is_variable =
        open > key + 2 && tokens_[open - 1].is_word() && !tokens_[open - 1].is("final") &&
        tokens_.find({key, open}, ":") == open && tokens_.find(inside, ";") == inside.end &&
        scopes_.is(tokens_[open - 2].text, Symbol::Kind::type);
    const bool has_head = key < open && is_among(tokens_[key].text, "struct class union enum") &&
                          !is_variable && tokens_.find({key, open}, "= {") == open;
    if (has_head && tokens_[key].is("enum")) {
        enumeration(key, open);
    } else if (has_head) {
        record(key, open);
    } else if (is_among(tokens_[open - 1].text, "] mutable") ||
               tokens_.find(inside, ";") != inside.end) {
        function({{}, open});
        return true;
    } else {
        scan(inside);
    }
    return false;
}

void Walker::record(std::size_t key, std::size_t open) {
    const std::size_t tag = after_attributes(tokens_, key + 1);
    const std::string& name = tokens_[tag].text;
    if (tokens_[tag].is_word()) {
        const Symbol* noted = context_ == Context::file ? scopes_.find_own(name) : nullptr;
        declare(tag, {.kind = Symbol::Kind::type,
                      .record = noted ? noted->record : std::nullopt,
                      .form = {Form::Kind::object, 0, false, open}});
    }
    scopes_.open(tokens_.inside(open));
    std::vector<std::size_t> bases;
    for (std::size_t at = tokens_.find({key, open}, ":"); at < open; ++at) {
        if (!tokens_[at].is_word() || !is_among(tokens_[at + 1].text, ", { <")) continue;
        scopes_.enter(bases.emplace_back(scopes_.owner_named(tokens_[at].text)));
    }
    const int outer = std::exchange(function_, none);
    const Context outer_context = std::exchange(context_, Context::record);
    const bool had_labels = has_labels_;
    for (const Span& value : std::exchange(template_values_, {})) declare_plain(value);
    scopes_.mark_as_class();
    std::vector<Body> outer_methods = std::exchange(methods_, {});
    statements(tokens_.inside(open));
    for (const Body& method : std::exchange(methods_, std::move(outer_methods))) {
        read_function(method);
    }
    has_labels_ = had_labels;
    context_ = outer_context;
    function_ = outer;
    scopes_.close_class(name, open, std::move(bases));
}

void Walker::parentheses(std::size_t open) {
    const std::string& callee = tokens_[open - 1].text;
    std::size_t position = 0;
    std::vector<int> given;
    for (const Span& part : tokens_.split(tokens_.inside(open))) {
        const Symbol* symbol =
            part.end == part.first + 1 ? scopes_.find(tokens_[part.first].text) : nullptr;
        Stream* stream =
            symbol && symbol->stream != none ? &program_.streams[symbol->stream] : nullptr;
        if (stream && stream->function != function_) stream = nullptr;
        if (context_ == Context::function) given.push_back(stream ? symbol->stream : none);
        const auto copy = takes_copy_.find({callee, position++});
        const bool is_member = is_among(tokens_[open - 2].text, ". -> ::");
        const bool is_copied = copy != takes_copy_.end() && copy->second && !is_member &&
                               scopes_.is(callee, Symbol::Kind::function) &&
                               signatures_[callee].size() == 1;
        if (stream && is_among(callee, "streamSize streamExtent") && !is_member &&
            !scopes_.find(callee)) {
            stream->is_measured = true;
            recorder_.add_within({symbol->stream});
        } else if (stream && is_copied) {
            stream->escape(fmt::format("line {} passes it to {}()", line_of(open), callee));
        } else if (!declare_streams(part.first, true, false)) {
            scan(part);
        }
    }
    const bool is_prototype = context_ == Context::file && tokens_[tokens_.after(open)].is(";") &&
                              tokens_[open - 2].is_word();
    if (is_prototype || (!given.empty() && scopes_.is(callee, Symbol::Kind::function)))
        function_calls_[open - 1] = std::move(given);
}

/// The body of the function whose parameters open at `open`, if they are that.
std::optional<std::size_t> Walker::body_after(std::size_t open, std::size_t end,
                                              bool may_be_declared) const {
    constexpr int most_qualifiers = 16;
    constexpr std::size_t longest_result_type = 256;
    std::size_t at = tokens_.after(open);
    for (int qualifiers = 0; qualifiers < most_qualifiers; ++qualifiers) {
        const bool is_qualifier =
            is_among(tokens_[at].text, "const volatile noexcept override final mutable constexpr "
                                       "throw & && __attribute__") ||
            (may_be_declared && (tokens_[at].is("try") || looks_like_macro(tokens_[at])));
        if (!is_qualifier) break;
        at = tokens_[at + 1].is("(") ? tokens_.after(at + 1) : at + 1;
    }
    if (tokens_[at].is("->") && (may_be_declared || tokens_[open - 1].is("]"))) {
        at = tokens_.find({at, std::min(end, at + longest_result_type)}, "{ ; =");
    } else if (tokens_[at].is(":") && may_be_declared) {
        // A constructor's initialisers may have braces of their own, after a name.
        at = tokens_.find({at, end}, "{ ; ?");
        while (tokens_[at].is("{") && !is_among(tokens_[at - 1].text, ") } ...")) {
            at = tokens_.find({tokens_.after(at), end}, "{ ; ?");
        }
    }
    return at < end && tokens_[at].is("{") ? std::optional(at) : std::nullopt;
}

/// The first token of a function's own name, such as `operator` or a destructor's `~`.
std::size_t Walker::name_before(std::size_t parameters) const {
    for (std::size_t back = 2; back <= 3; ++back) {
        if (tokens_[parameters - back].is("operator")) return parameters - back;
    }
    return parameters - (tokens_[parameters - 2].is("~") ? 2 : 1);
}

void Walker::function(Body body) {
    body.template_values = std::exchange(template_values_, {});
    if (context_ == Context::record) {
        methods_.push_back(body);
    } else {
        read_function(body);
    }
}

void Walker::declare_captures(std::size_t close) {
    if (!tokens_[close].is("]")) return;
    const Span list = tokens_.inside(tokens_.partner(close));
    for (const Span& capture : tokens_.split(list)) {
        const bool is_reference = tokens_[capture.first].is("&");
        const std::size_t name = capture.first + (is_reference ? 1 : 0);
        if (name + 1 >= capture.end) continue;
        const auto value = read_plain(tokens_, {name + 2, capture.end}, scopes_);
        const bool is_known = value && tokens_[name + 1].is("=");
        declare(name, {.form = is_known ? value->form : Form{}, .is_reference = is_reference});
    }
    capture_lists_.push_back(list);
}

bool Walker::names_parameter(std::size_t word) const {
    const std::string& name = tokens_[word].text;
    const Symbol* symbol = tokens_[word].is_word() ? scopes_.find(name) : nullptr;
    if (!symbol || symbol->form.kind == Form::Kind::number ||
        !(symbol->is_reference ? symbol->refers_to_parameter : symbol->is_parameter))
        return false;
    const auto takes_copy = [&](const Span& list) {
        if (list.first < symbol->token) return false;
        for (const Span& capture : tokens_.split(list)) {
            if (tokens_[capture.first].text == name) return true;
            if (tokens_[capture.first].is("&") && tokens_[capture.first + 1].text == name)
                return false;
        }
        return tokens_[list.first].is("=");
    };
    return std::ranges::none_of(capture_lists_, takes_copy);
}

void Walker::declare_parameters(const Body& body, const stream::Function& function) {
    const std::size_t open = body.parameters.value();
    std::size_t position = 0;
    for (const Span& part : tokens_.split(tokens_.inside(open))) {
        const bool is_stream = declare_streams(part.first, true, true).has_value();
        const bool is_copy = is_stream && outline_.declarations.back().declarators[0].is_plain;
        if (!function.is_lambda)
            takes_copy_.try_emplace({function.name, position++}, true).first->second &= is_copy;
        if (is_stream) continue;
        for (auto& [name, symbol] : plain_declaration(tokens_, part, scopes_, true, {}).names) {
            symbol.is_parameter = true;
            if (template_parameters_.contains(tokens_[name - 1].text)) symbol.form = {};
            declare(name, symbol);
        }
        scan(part);
        // A macro that Freshet did not open, as in FOR_EACH(x, v) {, may declare its argument.
        if (part.end == part.first + 1 &&
            scopes_.is(tokens_[part.first].text, Symbol::Kind::variable))
            declare(part.first, {});
    }
    scan({tokens_.after(open), body.open});
}

void Walker::note_external(std::size_t name) {
    const Span head{head_of(name), name};
    if (!outline_.first_external.empty() || anonymous_namespaces_ > 0 || !tokens_[name].is_word() ||
        tokens_[name].range.file != 0 || tokens_[name].is("operator") ||
        tokens_.find(head, "static inline constexpr template =") != name)
        return;
    const bool is_member = tokens_[name - 1].is("::") && tokens_[name - 2].is_word();
    outline_.first_external =
        scopes_.path() + (is_member ? tokens_[name - 2].text + "::" : "") + tokens_[name].text;
}

void Walker::read_function(const Body& body) {
    const Span inside = tokens_.inside(body.open);
    const std::size_t name = body.parameters ? name_before(*body.parameters) : body.open;
    const Token& last_word = tokens_[tokens_[name].is("~") ? name + 1 : name];
    stream::Function made{last_word.is_word() ? last_word.text : "lambda"};
    if (!last_word.is_word() && function_ != none) {
        made = {program_.functions[function_].name, false, true};
    }
    if (made.name == "main" && context_ == Context::file) outline_.function_names.insert("main");
    for (std::size_t at = inside.first; at < inside.end; ++at) {
        made.may_jump = made.may_jump || is_among(tokens_[at].text, "goto setjmp");
    }
    if (context_ == Context::file && body.parameters) note_external(name);
    const bool is_global = context_ == Context::file && scopes_.depth() == 1 && body.parameters &&
                           name + 1 == *body.parameters && last_word.is_word() &&
                           tokens_.find({head_of(name), name}, ":: template") == name;
    const bool was_global = std::exchange(is_in_global_function_, is_global);
    const std::size_t names_before = declared_.size();
    Recorder outer_recorder = std::exchange(recorder_, {});
    const Span outer_span =
        std::exchange(function_span_, {body.parameters.value_or(body.open), inside.end});
    const std::size_t outer_call_end = std::exchange(last_call_end_, inside.first);
    const int outer = std::exchange(function_, static_cast<int>(program_.functions.size()));
    const Context outer_context = std::exchange(context_, Context::function);
    program_.functions.push_back(made);
    scopes_.open({body.parameters.value_or(body.open), inside.end});
    if (tokens_[name - 1].is("::")) {
        // The owner in `Grid<T>::step` stands before its arguments.
        const bool has_arguments = tokens_[name - 2].is(">") && tokens_[name - 4].is("<");
        scopes_.enter(scopes_.owner_named(tokens_[name - (has_arguments ? 5 : 2)].text));
    }
    for (const Span& value : body.template_values) declare_plain(value);
    const std::size_t head = body.parameters.value_or(body.open);
    const std::size_t outer_lambdas = capture_lists_.size();
    declare_captures(head - (tokens_[head - 1].is("mutable") ? 2 : 1));
    const std::size_t first_stream = program_.streams.size();
    if (body.parameters) declare_parameters(body, made);
    const std::size_t end_of_parameters = program_.streams.size();
    if (outer_context == Context::file && body.parameters && name + 1 == *body.parameters &&
        last_word.is_word() && !tokens_[name - 1].is("::")) {
        std::vector<int> streams(end_of_parameters - first_stream);
        std::iota(streams.begin(), streams.end(), static_cast<int>(first_stream));
        outline_.definitions.push_back({scopes_.path(),
                                        {head_of(name), name},
                                        tokens_.inside(*body.parameters),
                                        std::move(streams),
                                        anonymous_namespaces_ > 0});
    }
    ++effects_;
    recorder_.pending = {};
    const Tally before{names_before, ++epoch_};
    block(inside);
    program_.functions[function_].body =
        std::exchange(recorder_, std::move(outer_recorder)).finish();
    suspend_run("the '}'", inside.end);
    scopes_.close();
    capture_lists_.resize(outer_lambdas);
    // A push to a parameter gives the caller's stream a new shape.
    for (std::size_t at = first_stream; at < end_of_parameters; ++at) {
        if (!program_.streams[at].may_be_rebound) continue;
        const Span list = tokens_.inside(body.parameters.value());
        takes_copy_[{made.name,
                     tokens_.split({list.first, outline_.stream_scopes[at].span.first}).size() -
                         1}] = false;
    }
    if (is_global) note_routine(body, before);
    is_in_global_function_ = was_global;
    context_ = outer_context;
    function_ = outer;
    function_span_ = outer_span;
    last_call_end_ = outer_call_end;
}

} // namespace freshet::host
