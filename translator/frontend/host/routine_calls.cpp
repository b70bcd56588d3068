// Finds the calls where a routine's statements would mean what they do in the routine.
#include "frontend/host/constants.h"
#include "frontend/host/stream_declarations.h"
#include "frontend/host/walker.h"

#include <algorithm>

namespace freshet::host {

bool Walker::routine_call(Span statement) {
    const std::size_t open = tokens_.partner(statement.end - 2);
    if (!is_in_global_function_ || has_labels_ || !tokens_[open].is("(")) return false;
    const std::string& name = tokens_[open - 1].text;
    const auto number = routines_.by_name.find(name);
    if (number == routines_.by_name.end() || !scopes_.is(name, Symbol::Kind::function) ||
        signatures_[name].size() != 1 || hidden_.may_name(name, {0, statement.first}))
        return false;
    if (may_be_governed_.contains(statement.first) || !can_be_moved(statement, open)) return false;
    for (const std::size_t token : {statement.first, open - 1, statement.end - 1}) {
        if (tokens_[token].expansion >= 0) return false;
    }
    for (std::size_t at = statement.first; at < statement.end; ++at) {
        if (is_unsigned_vector(tokens_, at)) return false; // which needs an edit of its own
    }
    RoutineCall call{number->second, statement, {}, {statement.first, open - 1}};
    const Routine& routine = routines_.all[call.routine];
    if (!bind_arguments(call, open) || !bind_result(call, open) ||
        !means_the_same_here(routine, statement.first))
        return false;
    note_directives_before(statement);
    recorder_.add({call_for(call)});
    function_calls_[open - 1];
    ++effects_;
    if (routine.assigns_others || routine.result || call.has_effects) ++epoch_;
    routines_.calls.emplace(statement.first, std::move(call));
    return true;
}

stream::Call Walker::call_for(const RoutineCall& call) {
    const Routine& routine = routines_.all[call.routine];
    const std::size_t first = call.statement.first;
    stream::Call made{routine.function, {},   {}, line_of(first), nesting_, epoch_,
                      region_at(first), first};
    for (std::size_t at = 0; at < call.arguments.size(); ++at) {
        const auto [span, is_substituted] = call.arguments[at];
        const Routine::Parameter& parameter = routine.parameters[at];
        const Argument given = classify(tokens_, span, scopes_);
        stream::Call::Value& value = made.arguments.emplace_back();
        value.argument = operand(given);
        value.is_substituted = is_substituted;
        if (!parameter.is_stream) {
            value.is_harmless = is_inert(span) && !parameter.type.record;
            if (parameter.type.is_whole()) value.extent = symbolic_value(tokens_, span, scopes_);
        }
        // The routine may give its copy of the handle to code that Freshet cannot follow.
        const bool is_followed = parameter.is_stream && takes_copy_.at({routine.name, at});
        is_followed ? follow(given) : void(scan(span));
    }
    if (routine.result) made.receiver = receiver_for(call);
    return made;
}

stream::Call::Receiver Walker::receiver_for(const RoutineCall& call) {
    const std::size_t name = call.receiver.end - 2;
    stream::Call::Receiver receiver{tokens_[name].text};
    receiver.is_declared = name > call.receiver.first;
    receiver.is_in_place = call.receives_in_place;
    if (receiver.is_declared) {
        const Span declaration{call.statement.first, call.statement.end - 1};
        note_plain_locals(declare_plain(declaration), declaration);
    }
    receiver.variable = variable_at(name);
    receiver.mentions = classify(tokens_, {name, name + 1}, scopes_).mentions;
    receiver.is_harmless = is_plain({name, name + 1});
    return receiver;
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
            if (given.kind != Argument::Kind::stream || first.expansion >= 0 ||
                !is_type(program_.streams[given.stream].element, parameter.type))
                return false;
            call.arguments.push_back({given.tokens, true});
            continue;
        }
        if (given.stream != none) return false;
        computed += given.kind == Argument::Kind::literal ? 0 : 1;
        call.has_effects = call.has_effects || given.has_effects;
        const bool is_substituted = is_type(given.type, parameter.type) &&
                                    !routine.assigns_others && first.expansion < 0 &&
                                    !scopes_.find(first.text)->is_volatile;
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
    call.receives_in_place =
        is_type(type, routine.result->type) && !is_read && !routine.assigns_others &&
        tokens_[name].expansion < 0 && !routine.result->declaration.is_empty() &&
        (name > call.receiver.first ||
         (!outline_.variables.contains(word) && !may_show_early_result(routine, name)));
    return true;
}

bool Walker::may_show_early_result(const Routine& routine, std::size_t receiver) const {
    if (routine.result.value().is_assigned_last) return false;
    const Symbol& symbol = *scopes_.find(tokens_[receiver].text);
    const stream::Function& caller = program_.functions[function_];
    // A destructor may hold a reference to it.
    const auto exposure = exposures_.find(tokens_[receiver].text);
    return caller.may_catch || caller.may_jump ||
           (!symbol.is_parameter && !outline_.locals.contains(symbol.token)) ||
           (exposure != exposures_.end() && exposure->second > symbol.token);
}

void Walker::note_missed_routine(Span statement) {
    const std::size_t open = tokens_.partner(statement.end - 1);
    const std::string& name = tokens_[open - 1].text;
    if (recorder_.pending.barrier || !tokens_[open].is("(") ||
        !functions_with_calls_.contains(name) || !scopes_.is(name, Symbol::Kind::function) ||
        !names_stream(tokens_.inside(open)))
        return;
    recorder_.pending.barrier = {
        fmt::format("the call of {}() on line {} comes between them, and cannot be inlined", name,
                    line_of(statement.first)),
        stream::Edit::make_inlinable};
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
