// The host statements that a run may hold: they work on plain variables, or print them, and
// always go on to the next statement.
#include "frontend/host/arguments.h"
#include "frontend/host/walker.h"

#include <utility>

#include <fmt/core.h>

namespace freshet::host {

std::size_t Walker::keeping_run(const std::function<std::size_t()>& read) {
    const int effects = effects_;
    stream::Opaque& code = recorder_.pending;
    stream::Refusal barrier = code.barrier;
    auto declares = std::exchange(code.declares, {});
    const std::size_t end = read();
    if (effects_ == effects && context_ == Context::function) {
        code.barrier = std::move(barrier);
        code.declares = std::move(declares);
    }
    return end;
}

bool Walker::note_initializers(const PlainDeclaration& declared, Span span) {
    for (const auto& [name, symbol] : declared.names) {
        const Form::Kind kind = symbol.form.kind;
        const bool is_value = kind == Form::Kind::number || kind == Form::Kind::vector ||
                              kind == Form::Kind::enumeration;
        if (!is_value || symbol.form.is_contained) return false;
        recorder_.pending.declares[tokens_[name].text] = line_of(name);
        const std::size_t end = tokens_.end_of_item({name, span.end}, ",");
        // Its first `=` assigns nothing that exists already.
        const std::size_t equals = tokens_.find({name, end}, "= : ( {");
        if (equals < end && !tokens_[equals].is("=")) return false;
        for (const Span part : {Span{name + 1, equals}, Span{std::min(equals + 1, end), end}}) {
            if (!is_inert(part)) return false;
            recorder_.pending.uses.add(classify(tokens_, part, scopes_).mentions);
        }
    }
    return true;
}

bool Walker::is_plain(Span expression) const {
    const auto plain = read_plain(tokens_, expression, scopes_);
    return plain && !plain->names_stream && !plain->form.is(Form::Kind::object);
}

bool Walker::is_inert(Span expression) const {
    return is_plain(expression) && !classify(tokens_, expression, scopes_).has_effects;
}

bool Walker::note_expression(Span span) {
    if (!is_plain(span)) return false;
    const Argument value = classify(tokens_, span, scopes_);
    recorder_.pending.uses.add(value.mentions);
    if (value.has_effects) recorder_.pending.assigns.add(value.mentions);
    recorder_.pending.has_effects |= value.has_effects;
    return true;
}

bool Walker::note_output(Span span) {
    const bool is_qualified = tokens_[span.first].is("std") && tokens_[span.first + 1].is("::");
    const std::size_t name = span.first + (is_qualified ? 2 : 0);
    const std::string& word = tokens_[name].text;
    if (!is_among(word, "printf fprintf puts putchar") || scopes_.find(word) ||
        !tokens_[name + 1].is("(") || tokens_.after(name + 1) != span.end)
        return false;
    Span values = tokens_.inside(name + 1);
    if (word == "fprintf") {
        // A pointer to anything is a FILE*, and an object may convert to one.
        const std::string& file = tokens_[values.first].text;
        const Symbol* symbol = scopes_.find(file);
        if (!(symbol ? symbol->form.depth > 0 : is_among(file, "stdout stderr")) ||
            !tokens_[values.first + 1].is(","))
            return false;
        values.first += 2;
    }
    // %n assigns through a pointer.
    const Mentions mentions = classify(tokens_, values, scopes_).mentions;
    if (mentions.may_be_any || tokens_.joined(values).find('&') != std::string::npos)
        recorder_.pending.assigns.add(mentions);
    for (const std::string& variable : mentions.variables)
        recorder_.pending.uses.printers.try_emplace(
            variable, fmt::format("the {} on line {}", word, line_of(name)));
    recorder_.pending.has_effects = true;
    return note_expression(values);
}

bool Walker::note_header(const PlainDeclaration& declared, Span inside) {
    for (bool is_first = true; inside.first < inside.end; is_first = false) {
        const Span part{inside.first, tokens_.find(inside, ";")};
        const bool declares = is_first && !declared.names.empty();
        if (declares ? !note_initializers(declared, part) : !note_expression(part)) return false;
        inside.first = part.end + 1;
    }
    return true;
}

} // namespace freshet::host
