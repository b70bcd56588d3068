// Finds routines, and the calls where their statements would mean what they do in the routine.
#include "frontend/host/arguments.h"
#include "frontend/host/walker.h"

#include <algorithm>

namespace freshet::host {
namespace {

using ArgumentKind = Argument::Kind;

constexpr std::size_t largest_routine = 4000;

bool same(const std::optional<ir::Type>& a, const ir::Type& b) {
    return a && name_of(*a) == name_of(b);
}

bool is_parameter(const Routine& routine, const std::string& word, const Tokens& tokens) {
    return std::ranges::any_of(routine.parameters, [&](const Routine::Parameter& each) {
        return tokens[each.name].is(word);
    });
}

bool is_local(const Routine& routine, std::size_t word, const Tokens& tokens) {
    const auto local = routine.locals.find(tokens[word].text);
    return local != routine.locals.end() && local->second <= word;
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
    Routine routine{tokens_[name].text, head_of(name), tokens_.inside(body.open)};
    if (Routine head = routine; !tokens_[name].is("main") &&
                                tokens_.find({head.first, name}, "static") == name &&
                                read_routine_head(head, body, before))
        routines_.callable.push_back(std::move(head));
    routine.earliest = routine.first;
    routine.size = close - routine.first;
    if (outline_.calls.size() == before.calls &&
        routines_.calls.lower_bound(body.open) == routines_.calls.end())
        return;
    if (routine.size > largest_routine || directive_in(routine.first + 1, close)) return;
    for (const auto& [token, symbol] : std::span(declared_).subspan(before.names)) {
        if (token < body.open) continue;
        // It might be another name for a parameter.
        if (symbol.is_reference || tokens_[token - 1].is("*")) return;
        routine.locals.emplace(tokens_[token].text, token);
    }
    if (!read_routine_head(routine, body, before) || !read_routine_body(routine, before) ||
        !read_routine_words(routine, {*body.parameters, close}) || routine.size > largest_routine)
        return;
    routines_.by_name[routine.name] = routines_.all.size();
    routines_.all.push_back(std::move(routine));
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
    Span type{routine.first, *body.parameters - 1};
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
        const auto held = is_stream ? outline_.streams[symbol->stream].element : symbol->holds;
        if (!held) return false;
        routine.parameters.push_back({part, name, *held, is_stream});
    }
    return true;
}

bool Walker::read_routine_body(Routine& routine, const Tally& before) const {
    auto call = outline_.calls.begin() + static_cast<std::ptrdiff_t>(before.calls);
    std::map<std::string, Span> declared_alone;
    for (std::size_t at = routine.body.first, end = 0; at < routine.body.end; at = end + 1) {
        end = tokens_.find({at, routine.body.end}, ";");
        if (call != outline_.calls.end() && call->statement.first == at) {
            // A push would give new storage to the caller's handle, and not to a copy.
            if (!call->is_built_in() && !kernels_.at(call->kernel).pushed.empty()) return false;
            const bool assigns = !call->is_built_in() && kernels_.at(call->kernel).is_reduction;
            for (const Argument& each : (call++)->arguments) {
                if (each.has_effects) return false;
                const bool is_own = each.stream != none || each.kind == ArgumentKind::literal ||
                                    (each.type && is_local(routine, each.tokens.first, tokens_));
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
            return same(declared_at(routine.locals.at(name), before)->holds, routine.result->type);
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

void Walker::note_routine_call(Span statement) {
    const std::size_t open = tokens_.partner(statement.end - 2);
    if (!is_in_global_function_ || has_labels_ || !tokens_[open].is("(")) return;
    const std::string& name = tokens_[open - 1].text;
    const auto number = routines_.by_name.find(name);
    if (number == routines_.by_name.end() || !scopes_.is(name, Symbol::Kind::function) ||
        signatures_[name].size() != 1 || hidden_.may_name(name, {0, statement.first}))
        return;
    if (may_be_governed_.contains(statement.first) ||
        directive_in(statement.first + 1, statement.end - 1) || !can_be_moved(tokens_.inside(open)))
        return;
    for (const std::size_t token : {statement.first, open - 1, statement.end - 1}) {
        if (tokens_[token].expansion >= 0) return;
    }
    RoutineCall call{number->second, function_, statement, {}, {statement.first, open - 1}};
    if (bind_arguments(call, open) && bind_result(call, open) &&
        means_the_same_here(routines_.all[call.routine], statement.first))
        routines_.calls.emplace(statement.first, std::move(call));
}

bool Walker::bind_arguments(RoutineCall& call, std::size_t open) const {
    const Routine& routine = routines_.all[call.routine];
    const std::vector<Span> parts = tokens_.split(tokens_.inside(open));
    if (parts.size() != routine.parameters.size()) return false;
    int computed = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const Routine::Parameter& parameter = routine.parameters[at];
        if (parts[at].is_empty()) return false;
        const Argument given = classify(tokens_, parts[at], scopes_);
        const Token& first = tokens_[given.tokens.first];
        if (parameter.is_stream) {
            if (given.kind != ArgumentKind::stream || first.expansion >= 0 ||
                !same(outline_.streams[given.stream].element, parameter.type))
                return false;
            call.arguments.push_back({given.tokens, true});
            continue;
        }
        if (given.stream != none) return false;
        computed += given.kind == ArgumentKind::literal ? 0 : 1;
        call.has_effects = call.has_effects || given.has_effects;
        const bool is_substituted = same(given.type, parameter.type) && !routine.assigns_others &&
                                    first.expansion < 0 && !scopes_.find(first.text)->is_volatile;
        call.arguments.push_back({is_substituted ? given.tokens : parts[at], is_substituted});
    }
    // The compiler chooses the order in which arguments are evaluated.
    return !call.has_effects || computed <= 1;
}

bool Walker::bind_result(RoutineCall& call, std::size_t open) const {
    const Routine& routine = routines_.all[call.routine];
    if (!routine.result || call.receiver.is_empty())
        return !routine.result && call.receiver.is_empty();
    const std::size_t name = call.receiver.end - 2;
    if (name < call.receiver.first || !tokens_[name].is_word() || !tokens_[name + 1].is("="))
        return false;
    const std::string& word = tokens_[name].text;
    std::optional<ir::Type> type;
    if (name > call.receiver.first) {
        const std::size_t first = call.receiver.first;
        type = scopes_.type_named(
            tokens_.joined({first + (tokens_[first].is("const") ? 1 : 0), name}));
        if (!type) return false;
    } else {
        const Symbol* symbol = scopes_.find(word);
        if (!symbol || symbol->kind != Symbol::Kind::variable) return false;
        if (!symbol->is_reference && !symbol->is_volatile) type = symbol->holds;
    }
    bool is_read = routine.outer_words.contains(word) || routine.reads_through_pointers;
    for (std::size_t at = open; at < call.statement.end; ++at) is_read |= tokens_[at].is(word);
    // A substituted argument is read late, and a reference may be to the receiver.
    for (const RoutineCall::Value& each : call.arguments) {
        is_read |=
            each.is_substituted && scopes_.find(tokens_[each.tokens.first].text)->is_reference;
    }
    call.receives_in_place = same(type, routine.result->type) && !is_read &&
                             !routine.assigns_others && tokens_[name].expansion < 0 &&
                             !routine.result->declaration.is_empty() &&
                             (name > call.receiver.first || !outline_.variables.contains(word));
    return true;
}

bool Walker::means_the_same_here(const Routine& routine, std::size_t call) const {
    const Span between{routine.earliest + 1, call};
    if (routine.has_macros && hidden_.may_change_macros(between)) return false;
    return std::ranges::all_of(routine.outer_words, [&](const auto& outer) {
        const Symbol* symbol = scopes_.find(outer.first);
        if (!symbol) return !outer.second && !hidden_.is_in_directive(outer.first, between);
        return outer.second == symbol->token && !hidden_.may_name(outer.first, between);
    });
}

} // namespace freshet::host
