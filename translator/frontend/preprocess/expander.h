// Finds macro calls and replaces them, and then the calls in what they give.
//
// Tokens are pushed in one at a time, whether they come from the file or from a macro's body. So a
// call may start in a body and end after it, and directives may stand between its arguments.
//
// A macro's name is not replaced inside that macro's own replacement. No token carries a hide set
// for this: the set is that of the macros whose replacements are being read, and a name that is
// met while in the set is marked for good. That takes one bit a token. It is also what GCC and
// Clang do where the standard leaves a choice, and they compile the host code.
#pragma once

#include "frontend/preprocess/workspace.h"

#include <unordered_set>

namespace freshet::preprocessing {

/// Serves one outermost call or one directive, and cannot be used after it has thrown InputError.
class Expander {
public:
    /// Errors and __LINE__ refer to `at`.
    Expander(MacroTable& macros, Location at) : macros_(&macros), workspace_(macros, at) {}

    Tokens expand_line(TokenSpan line) &&;
    /// The same, but the operand of `defined` is left as it is.
    Tokens expand_condition(TokenSpan line) &&;

    void add(Token token) { read(outermost_, workspace_.keep(std::move(token))); }
    /// Says that no parenthesis follows. It must not be inside a call.
    void release_name() { outermost_.release_name(); }
    /// What is finished so far. Tokens that did not come from the input are in no file.
    Tokens take_output();

    /// The macro whose call the next tokens may finish, or null.
    [[nodiscard]] const Macro* callee() const { return outermost_.call.macro; }
    [[nodiscard]] bool is_inside_call() const { return outermost_.call.parentheses > 0; }
    /// The macros that have been replaced so far.
    [[nodiscard]] const std::unordered_set<const Macro*>& used() const { return used_; }

private:
    /// A macro's name, and as much of its arguments as has come.
    struct Call {
        const Macro* macro = nullptr;
        Piece name;
        std::vector<Pieces> arguments;
        int parentheses = 0;
    };

    /// Tokens that are expanded apart from any others: the input, or an argument.
    struct Sequence {
        Pieces output;
        Call call;
        bool owes_space = false; ///< to the next token, for one that was replaced

        void release_name();
    };

    void read(Sequence& sequence, Piece piece);
    void add_to_call(Sequence& sequence, const Piece& piece);
    void replace_call(Sequence& sequence);
    void match_parameters(Call& call) const;
    Pieces expand_alone(const Pieces& pieces);

    MacroTable* macros_;
    Workspace workspace_;
    Sequence outermost_;
    std::unordered_set<const Macro*> hidden_;
    std::unordered_set<const Macro*> used_;
    int depth_ = 0;
    bool is_condition_ = false;
};

} // namespace freshet::preprocessing
