#include "frontend/preprocess/expander.h"

#include "frontend/preprocess/substitution.h"
#include "support/limits.h"

#include <utility>

namespace freshet::preprocessing {
namespace {

bool awaits_operand_of_defined(const Pieces& before) {
    const std::size_t size = before.size();
    return (size >= 1 && before[size - 1].is("defined")) ||
           (size >= 2 && before[size - 2].is("defined") && before[size - 1].is("("));
}

} // namespace

Tokens Expander::expand_line(TokenSpan line) && {
    Pieces pieces;
    for (const Token& token : line) pieces.push_back({&token, token.after_space});
    outermost_.output = expand_alone(pieces);
    return take_output();
}

Tokens Expander::expand_condition(TokenSpan line) && {
    is_condition_ = true;
    return std::move(*this).expand_line(line);
}

Tokens Expander::take_output() {
    Tokens tokens;
    tokens.reserve(outermost_.output.size());
    for (const Piece& piece : outermost_.output)
        tokens.emplace_back(*piece.token).after_space = piece.after_space;
    outermost_.output.clear();
    return tokens;
}

void Expander::Sequence::release_name() {
    if (call.macro) output.push_back(std::exchange(call, {}).name);
}

void Expander::read(Sequence& sequence, Piece piece) {
    piece.after_space = piece.after_space || sequence.owes_space;
    sequence.owes_space = piece.after_space && !piece.token;
    if (!piece.token) return;

    const Macro* macro = piece.token->is_word() ? macros_->find(piece.token->text) : nullptr;
    if (macro && hidden_.contains(macro)) piece.is_hidden = true;
    if (sequence.call.parentheses > 0 || (sequence.call.macro && piece.is("("))) {
        add_to_call(sequence, piece);
        return;
    }
    sequence.release_name();
    if (!macro || piece.is_hidden ||
        (is_condition_ && awaits_operand_of_defined(sequence.output))) {
        sequence.output.push_back(piece);
        return;
    }
    sequence.call.macro = macro;
    sequence.call.name = piece;
    if (!macro->has_parameters) replace_call(sequence);
}

void Expander::add_to_call(Sequence& sequence, const Piece& piece) {
    Call& call = sequence.call;
    const bool is_in_variadic =
        call.macro->is_variadic && call.arguments.size() == call.macro->parameter_count;
    const bool starts_argument =
        call.parentheses == 0 || (call.parentheses == 1 && piece.is(",") && !is_in_variadic);
    if (piece.is("(") && ++call.parentheses > limits::nesting) {
        fail(piece.token->range.file < 0 ? workspace_.location() : piece.token->location(),
             "nesting-limit", "parentheses are nested deeper than the limit of {}",
             limits::nesting);
    }
    if (piece.is(")") && --call.parentheses == 0) {
        replace_call(sequence);
    } else if (starts_argument) {
        call.arguments.emplace_back();
    } else {
        call.arguments.back().push_back(piece);
    }
}

void Expander::replace_call(Sequence& sequence) {
    Call call = std::exchange(sequence.call, {});
    if (depth_ == 0) workspace_.blame(*call.macro);
    if (++depth_ > limits::nesting) {
        fail(workspace_.location(), "nesting-limit",
             "macro calls are nested deeper than the limit of {}", limits::nesting);
    }
    used_.insert(call.macro);
    match_parameters(call);
    for (const Pieces& argument : call.arguments) workspace_.spend_on(argument);
    const Pieces replacement = substitute(
        *call.macro, call.arguments,
        [this](const Pieces& argument) { return expand_alone(argument); }, workspace_);

    sequence.owes_space = call.name.after_space;
    hidden_.insert(call.macro);
    for (const Piece& piece : replacement) read(sequence, piece);
    hidden_.erase(call.macro);
    --depth_;
}

/// Leaves one argument for each parameter. `F()` has one empty argument or none, as F needs.
void Expander::match_parameters(Call& call) const {
    const std::size_t wanted = call.macro->parameter_count;
    std::vector<Pieces>& arguments = call.arguments;
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (call.macro->is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
    if (arguments.size() == wanted) return;
    fail(workspace_.location(), "bad-macro-call", "too {} arguments for macro '{}'",
         arguments.size() < wanted ? "few" : "many", call.macro->name);
}

Pieces Expander::expand_alone(const Pieces& pieces) {
    Sequence sequence;
    for (const Piece& piece : pieces) read(sequence, piece);
    if (sequence.call.parentheses > 0) {
        fail(workspace_.location(), "bad-macro-call",
             "a macro call inside this one has no closing ')'");
    }
    sequence.release_name();
    return std::move(sequence.output);
}

} // namespace freshet::preprocessing
