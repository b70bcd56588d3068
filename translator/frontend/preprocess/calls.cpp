#include "frontend/preprocess/calls.h"

#include "frontend/preprocess/recovering.h"
#include "support/limits.h"

namespace freshet::preprocessing {

void CallRecorder::add(Token token) {
    if (!token.is("(")) interrupt();
    if (expander_) {
        expansion_.has_arguments = true;
        expansion_.call.end = token.range.end;
        is_bare_name_ = false;
    } else if (const Macro* macro = token.is_word() ? macros_->find(token.text) : nullptr) {
        expander_.emplace(*macros_, token.location());
        expansion_ = {.name = token.text, .call = token.range, .first = output_->tokens.size()};
        is_bare_name_ = macro->has_parameters;
    } else {
        emit(std::move(token));
        return;
    }
    const bool is_sound = recovering(*diagnostics_, [&] { expander_->add(std::move(token)); });
    if (is_sound) emit_expanded();
    if (!is_sound || !expander_->callee()) close_expansion();
}

void CallRecorder::interrupt() {
    if (!expander_ || is_inside_call()) return;
    expander_->release_name();
    emit_expanded();
    close_expansion();
}

void CallRecorder::finish() {
    if (is_inside_call()) {
        fail(expansion_.call.start(), "bad-macro-call",
             "this call of macro '{}' has no closing ')'", expander_->callee()->name);
    }
    interrupt();
}

void CallRecorder::emit(Token token) {
    if (output_->tokens.size() == limits::tokens) {
        fail(expander_ ? expansion_.call.start() : token.location(), "size-limit",
             "the program has more than the limit of {} tokens", limits::tokens);
    }
    output_->tokens.push_back(std::move(token));
}

void CallRecorder::emit_expanded() {
    for (Token& token : expander_->take_output()) emit(std::move(token));
}

void CallRecorder::close_expansion() {
    for (const Macro* macro : expander_.value().used()) {
        if (macro->name == "_Pragma") expansion_.has_pragma = true;
        if (macros_->is_doubtful(macro->name)) expansion_.doubtful.insert(macro->name);
    }
    expander_.reset();
    if (is_bare_name_) return;
    expansion_.end = output_->tokens.size();
    for (Token& token : std::span(output_->tokens).subspan(expansion_.first)) {
        token.expansion = static_cast<int>(output_->expansions.size());
        if (token.range.file < 0) token.range = expansion_.call;
    }
    output_->expansions.push_back(std::move(expansion_));
}

} // namespace freshet::preprocessing
