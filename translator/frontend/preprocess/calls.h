// Passes the text's tokens on to the output, and records what each outermost macro call gives.
#pragma once

#include "frontend/preprocess/expander.h"

namespace freshet::preprocessing {

class CallRecorder {
public:
    /// Fills the tokens and the expansions of `output`.
    CallRecorder(MacroTable& macros, Preprocessed& output, Diagnostics& diagnostics)
        : macros_(&macros), output_(&output), diagnostics_(&diagnostics) {}

    void add(Token token);
    /// At a directive: a name that has no parenthesis yet is not a call.
    void interrupt();
    /// At the end of a file. Throws InputError if a call is still open.
    void finish();

    [[nodiscard]] bool is_inside_call() const { return expander_ && expander_->is_inside_call(); }

private:
    void emit(Token token);
    void emit_expanded();
    void close_expansion();

    MacroTable* macros_;
    Preprocessed* output_;
    Diagnostics* diagnostics_;
    /// Stays while what it gave ends in a call that the next tokens may finish.
    std::optional<Expander> expander_;
    Expansion expansion_;
    bool is_bare_name_ = false; ///< of a macro that needs arguments
};

} // namespace freshet::preprocessing
