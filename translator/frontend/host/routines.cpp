// Finds the functions that are routines.
#include "frontend/host/arguments.h"
#include "frontend/host/walker.h"

#include <algorithm>

namespace freshet::host {
namespace {

using ArgumentKind = Argument::Kind;

constexpr std::size_t largest_routine = 4000;

bool is_parameter(const Routine& routine, const std::string& word, const Tokens& tokens) {
    return std::ranges::any_of(routine.parameters, [&](const Routine::Parameter& each) {
        return tokens[each.name].is(word);
    });
}

bool is_local(const Routine& routine, std::size_t word, const Tokens& tokens) {
    const auto local = routine.locals.find(tokens[word].text);
    return local != routine.locals.end() && local->second <= word;
}

/// Whether its last statement is the first to name the result, but for a bare declaration.
bool is_assigned_last(const Routine& routine, const Call& last, const Tokens& tokens) {
    const std::string& name = tokens[routine.result.value().name].text;
    const std::size_t declared = routine.locals.at(name);
    if (last.statement.end != routine.body.end || !tokens[declared + 1].is(";")) return false;
    for (std::size_t at = declared + 1; at < last.statement.first; ++at) {
        if (tokens[at].is(name)) return false;
    }
    return true;
}

void take_in(Routine& routine, const Routine& callee) {
    routine.outer_words.insert(callee.outer_words.begin(), callee.outer_words.end());
    routine.size += callee.size;
    routine.earliest = std::min(routine.earliest, callee.earliest);
    routine.has_macros |= callee.has_macros;
    routine.assigns_others |= callee.assigns_others;
    routine.reads_through_pointers |= callee.reads_through_pointers;
}

} // namespace

void Walker::note_routine(const Body& body, const Tally& before) {
    const std::size_t name = *body.parameters - 1;
    const std::size_t close = tokens_.partner(body.open);
    Routine routine{
        tokens_[name].text, function_, {head_of(name), close + 1}, tokens_.inside(body.open)};
    if (Routine head = routine; !tokens_[name].is("main") &&
                                tokens_.find({head.definition.first, name}, "static") == name &&
                                read_routine_head(head, body, before))
        routines_.callable.push_back(std::move(head));
    routine.earliest = routine.definition.first;
    routine.size = close - routine.definition.first;
    const auto is_call = [](const stream::Operation& each) {
        return each.as<stream::Apply>() || each.as<stream::Call>();
    };
    if (std::ranges::none_of(program_.functions[function_].body, is_call)) return;
    functions_with_calls_.insert(routine.name);
    if (routine.size > largest_routine || directive_in(routine.definition.first + 1, close)) return;
    for (const auto& [token, symbol] : std::span(declared_).subspan(before.names)) {
        if (token < body.open) continue;
        // It might be another name for a parameter.
        if (symbol.is_reference || tokens_[token - 1].is("*")) return;
        routine.locals.emplace(tokens_[token].text, token);
    }
    if (!read_routine_head(routine, body, before) || !read_routine_body(routine, before) ||
        !read_routine_words(routine, {*body.parameters, close}) || routine.size > largest_routine)
        return;
    program_.functions[function_].routine = facts_of(routine, before);
    routines_.by_name[routine.name] = routines_.all.size();
    routines_.all.push_back(std::move(routine));
}

void Walker::note_only_called() {
    if (routines_.calls.empty()) return;
    std::map<std::string_view, int> others; // than its definition and its calls
    for (const Routine& each : routines_.all) others[each.name] = -1;
    for (const auto& each : routines_.calls) --others[routines_.all[each.second.routine].name];
    for (const Token& token : input_->tokens) {
        if (const auto found = others.find(token.text); found != others.end()) ++found->second;
    }
    std::size_t last_unread = 0;
    for (const Directive& each : input_->directives) {
        if (each.name == "include" && each.included_file < 0) last_unread = each.next_token;
    }
    // The C++ compiler may see more of a head than its tokens.
    std::set<std::size_t> continued = may_be_governed_;
    for (const Expansion& each : input_->expansions) {
        if (each.first == each.end) continued.insert(each.first);
    }
    for (const Routine& each : routines_.all) {
        const Span head{each.definition.first, each.body.first};
        const bool may_be_named = others[each.name] != 0 || last_unread > head.first ||
                                  hidden_.is_in_directive("include", {head.end, tokens_.size()}) ||
                                  hidden_.may_name(each.name, {0, tokens_.size()}) ||
                                  input_->words_in_macro_bodies.contains(each.name);
        program_.functions[each.function].routine.value().is_only_called =
            !may_be_named && !continued.contains(head.first) &&
            tokens_.find(head, "static") != head.end;
    }
}

std::size_t Walker::head_of(std::size_t name) const {
    std::size_t first = name;
    while (first > 0 && !is_among(tokens_[first - 1].text, "; { }") &&
           tokens_[first - 1].kind != Token::Kind::string)
        --first;
    return first;
}

const Symbol* Walker::declared_at(std::size_t name, const Tally& before) const {
    const auto since = std::span(declared_).subspan(before.names);
    const auto found = std::ranges::find(since, name, &std::pair<std::size_t, Symbol>::first);
    return found == since.end() ? nullptr : &found->second;
}

bool Walker::read_routine_head(Routine& routine, const Body& body, const Tally& before) const {
    Span type{routine.definition.first, *body.parameters - 1};
    while (is_among(tokens_[type.first].text, "static inline")) ++type.first;
    if (const std::string words = tokens_.joined(type); words != "void") {
        const auto result = scopes_.type_named(words);
        if (!result) return false;
        routine.result = {*result};
    }
    if (tokens_.after(*body.parameters) != body.open) return false;
    const Span list = tokens_.inside(*body.parameters);
    if (tokens_.joined(list) == "void") return true;
    for (const Span& part : tokens_.split(list)) {
        if (tokens_.find(part, "= * & && iter volatile") != part.end) return false;
        const std::size_t name = tokens_.find(part, "<") - 1;
        const Symbol* symbol = declared_at(name, before);
        if (!symbol) return false;
        const bool is_stream = symbol->stream != none;
        const auto held = is_stream ? program_.streams[symbol->stream].element : symbol->holds;
        if (!held) return false;
        routine.parameters.push_back(
            {part, name, *held, is_stream, tokens_.find(part, "const") != part.end});
    }
    return true;
}

bool Walker::read_routine_body(Routine& routine, const Tally& before) const {
    std::map<std::size_t, const stream::Apply*> calls; // by their first tokens
    stream::for_each_in<stream::Apply>(
        program_.functions[function_].body, [&](const stream::Apply& each) {
            calls[outline_.calls[each.source].statement.first] = &each;
        });
    std::map<std::string, Span> declared_alone;
    for (std::size_t at = routine.body.first, end = 0; at < routine.body.end; at = end + 1) {
        end = tokens_.find({at, routine.body.end}, ";");
        if (calls.contains(at)) {
            const stream::Apply& call = *calls.at(at);
            // A push would give new storage to the caller's handle, and not to a copy.
            if (!call.is_built_in() && !kernels_.at(call.kernel).pushed.empty()) return false;
            const bool assigns = !call.is_built_in() && kernels_.at(call.kernel).is_reduction;
            for (std::size_t which = 0; which < call.arguments.size(); ++which) {
                const stream::Argument& each = call.arguments[which];
                if (each.has_effects) return false;
                const std::size_t word = outline_.calls[call.source].arguments[which].first;
                const bool is_own = each.stream != none || each.kind == ArgumentKind::literal ||
                                    (each.type && is_local(routine, word, tokens_));
                routine.assigns_others |= assigns && !is_own;
            }
        } else if (const auto inner = routines_.calls.find(at); inner != routines_.calls.end()) {
            const Span receiver = inner->second.receiver;
            if (inner->second.has_effects) return false;
            take_in(routine, routines_.all[inner->second.routine]);
            routine.assigns_others |=
                !receiver.is_empty() && !is_local(routine, receiver.end - 2, tokens_);
        } else if (inert_declarations_.contains(at)) {
            const std::size_t name = tokens_.find({at, end}, "=") - 1;
            if (tokens_.find({at, end}, ", const constexpr") == end)
                declared_alone[tokens_[name].text] = {at, name};
        } else if (routine.result && tokens_[at].is("return") && end == at + 2 &&
                   end + 1 == routine.body.end && is_local(routine, at + 1, tokens_)) {
            const std::string& name = tokens_[at + 1].text;
            routine.result->name = at + 1;
            routine.result->declaration = declared_alone[name];
            routine.body.end = at;
            routine.result->is_assigned_last =
                !calls.empty() &&
                is_assigned_last(routine, outline_.calls[calls.rbegin()->second->source], tokens_);
            return is_type(declared_at(routine.locals.at(name), before)->holds,
                           routine.result->type);
        } else {
            return false;
        }
    }
    return !routine.result;
}

bool Walker::read_routine_words(Routine& routine, Span span) const {
    std::set<std::string> parameters_used;
    const auto is_own = [&](std::string_view word) {
        const std::string text(word);
        return routine.locals.contains(text) || is_parameter(routine, text, tokens_);
    };
    for (std::size_t at = span.first; at < span.end; ++at) {
        const Token& token = tokens_[at];
        if (token.kind == Token::Kind::string || token.text.starts_with("__") ||
            is_among(token.text, "static thread_local extern typedef volatile enum"))
            return false;
        if (token.expansion >= 0) {
            // A macro is written out by its name, so nothing in it can be renamed.
            if (is_own(token.text)) return false;
            if (is_in_doubtful_macro(at) && input_->expansions[token.expansion].has_arguments)
                return false;
            routine.has_macros = true;
            const Range call = input_->expansions[token.expansion].call;
            for (const std::string_view word : words_in(sources_->text(call))) {
                if (is_own(word) || word.starts_with("__")) return false;
                routine.outer_words.try_emplace(std::string(word));
            }
        }
        if (!token.is_word() || is_among(tokens_[at - 1].text, ". ->")) continue;
        if (tokens_[at - 1].is("::") && is_own(token.text)) return false;
        if (is_parameter(routine, token.text, tokens_)) {
            if (at >= routine.body.first) parameters_used.insert(token.text);
        } else if (!is_local(routine, at, tokens_)) {
            // A copy renames a local wherever it stands.
            if (routine.locals.contains(token.text)) return false;
            const Symbol* symbol = scopes_.find(token.text);
            routine.outer_words[token.text] = symbol ? std::optional(symbol->token) : std::nullopt;
            routine.reads_through_pointers |=
                symbol && (symbol->is_reference || symbol->kind == Symbol::Kind::array ||
                           symbol->kind == Symbol::Kind::other);
        }
    }
    // The compiler would warn of a variable that only such a parameter had used.
    return parameters_used.size() == routine.parameters.size();
}

stream::Routine Walker::facts_of(const Routine& routine, const Tally& before) {
    stream::Routine facts{.epoch = before.epoch, .size = routine.size};
    for (const Routine::Parameter& each : routine.parameters) {
        const Symbol& symbol = *declared_at(each.name, before);
        facts.parameters.push_back(
            {tokens_[each.name].text, symbol.stream, each.is_stream ? none : variable_for(symbol)});
    }
    for (const auto& local : routine.locals) facts.locals.push_back(local.first);
    if (routine.result) {
        const std::size_t name = routine.result->name;
        variable_uses_.insert(name);
        facts.result = variable_for(*declared_at(routine.locals.at(tokens_[name].text), before));
    }
    return facts;
}

} // namespace freshet::host
