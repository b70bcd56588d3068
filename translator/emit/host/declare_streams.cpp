#include "emit/host/rewrites.h"
#include "frontend/host/stream_declarations.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using Declarator = host::Declaration::Declarator;

/// Ends a declaration at a comma, and starts one of another type.
void split(std::size_t comma, const std::string& type, TokenEdits& edits, const Sources& sources) {
    const Range own = edits.range(comma);
    const Range next = edits.range(comma + 1);
    if (own.file == next.file && sources.line_of(own.start()) != sources.line_of(next.start())) {
        edits.replace({comma, comma + 1}, ";");
        edits.insert_before(comma + 1, type + " ");
    } else {
        edits.replace({comma, comma + 1}, ";\n" + type + (own.end < next.begin ? "" : " "));
    }
}

/// The type of a stream, and what stands around its extents.
struct StreamSpelling {
    std::string type;
    std::string open = "{";
    std::string close = "}";
};

StreamSpelling stream_of(const std::string& element, bool is_iterator, Api api) {
    switch (api) {
    case Api::native: break;
    case Api::brookgpu:
        return {is_iterator ? "brook::iter" : "brook::stream",
                " = brook::stream::create<" + element + ">(", ")"};
    case Api::brook_plus: return {"brook::Stream<" + element + ">", "{freshet::Shape{", "}}"};
    }
    return {"freshet::Stream<" + element + ">"};
}

std::string with_sizes(const std::string& element, const Declarator& declarator,
                       const TokenEdits& edits) {
    if (declarator.sizes.is_empty()) return element;
    std::string text = "freshet::Block<" + element;
    for (const host::Span& size : declarator.each_size) {
        const std::string spelling = edits.spelling(size);
        text += ", " + (spelling.find('>') == std::string::npos ? spelling : "(" + spelling + ")");
    }
    return text + ">";
}

void make_iterators(const host::Declaration& declaration, TokenEdits& edits) {
    if (!declaration.iterator_word.is_empty()) edits.replace(declaration.iterator_word, "");
    for (const Declarator& each : declaration.declarators) {
        if (each.bounds.is_empty()) continue;
        edits.replace({each.bounds.first, each.bounds.first + 2},
                      fmt::format("freshet::iterator<{}>(freshet::Shape({}), ",
                                  declaration.element ? host_type(*declaration.element)
                                                      : edits.spelling(declaration.type),
                                  edits.spelling({each.shape.first + 1, each.shape.end - 1})));
    }
}

/// What has become of the names that a function's text, or one copy of it, declares.
struct Fates {
    const HostCode* code = nullptr; ///< null for a skipped branch
    const stream::Instance* instance = nullptr;

    [[nodiscard]] bool is_only_shape(const Declarator& declarator) const {
        if (!code || declarator.stream == host::none) return false;
        return code->plan.shapes_only.contains(instance ? instance->streams.at(declarator.stream)
                                                        : declarator.stream);
    }

    [[nodiscard]] bool stays_on_device(const Declarator& declarator) const {
        if (!code || !code->outline.locals.contains(declarator.name)) return false;
        int variable = code->outline.locals.at(declarator.name).variable;
        if (instance)
            variable = instance->variables.contains(variable) ? instance->variables.at(variable)
                                                              : host::none;
        return variable != host::none &&
               code->graph.program->variables[variable].stream != host::none;
    }
};

/// `value` is what follows the name of a variable that becomes a stream.
void hold_initial_value(host::Span value, const std::string& element, bool is_struct,
                        TokenEdits& edits) {
    const std::string holding = fmt::format("freshet::holding<{}>(", element);
    if (value.is_empty()) {
        edits.insert_after(value.first - 1, is_struct ? " = " + holding + "{})" : "{1}");
        return;
    }
    if (edits.spelling({value.first, value.first + 1}) == "=") {
        edits.insert_before(value.first + 1, holding);
    } else {
        edits.insert_before(value.first, " = " + holding +
                                             (element.find(' ') == std::string::npos
                                                  ? element
                                                  : "std::decay_t<" + element + ">"));
    }
    edits.insert_after(value.end - 1, ")");
}

void rewrite(const host::Declaration& declaration, const Fates& fates, Api api, TokenEdits& edits,
             const Sources& sources) {
    const bool is_two_words = declaration.element && declaration.element->is_vector() &&
                              declaration.type.end - declaration.type.first == 2;
    const std::string written = edits.spelling(declaration.type);
    const std::string plain = is_two_words ? name_of(*declaration.element) : written;
    const bool is_renamed = declaration.element && needs_exact_name(*declaration.element);
    const std::string specifiers =
        declaration.specifiers.is_empty() ? "" : edits.spelling(declaration.specifiers) + " ";
    if (!declaration.direction.is_empty()) edits.replace(declaration.direction, "/* out */");
    make_iterators(declaration, edits);
    std::string previous;
    const std::vector<Declarator>& all = declaration.declarators;
    for (std::size_t at = 0; at < all.size(); ++at) {
        const Declarator& declarator = all[at];
        const bool is_resident = fates.stays_on_device(declarator);
        const Api own_api = is_resident ? Api::native : api;
        const std::string element =
            is_renamed && own_api == Api::native ? host_type(*declaration.element) : plain;
        const StreamSpelling own = fates.is_only_shape(declarator)
                                       ? StreamSpelling{"freshet::Shape"}
                                       : stream_of(with_sizes(element, declarator, edits),
                                                   !declaration.iterator_word.is_empty(), own_api);
        const std::string type = declarator.shape.is_empty() && !is_resident ? plain : own.type;
        if (previous.empty()) {
            if (type != written) edits.replace(declaration.type, type);
        } else if (type != previous) {
            split(declarator.first - 1, specifiers + type, edits, sources);
        }
        previous = type;
        if (is_resident) {
            const std::size_t end = at + 1 < all.size() ? all[at + 1].first - 1 : declaration.end;
            hold_initial_value({declarator.name + 1, end}, element,
                               declaration.element.value().record != nullptr, edits);
        }
        if (!declarator.sizes.is_empty()) edits.replace(declarator.sizes, "");
        if (declarator.creates && declarator.shape.end - declarator.shape.first == 2) {
            edits.replace(declarator.shape, own.open + "freshet::shapeless" + own.close);
        } else if (declarator.creates) {
            edits.replace({declarator.shape.first, declarator.shape.first + 1}, own.open);
            edits.replace({declarator.shape.end - 1, declarator.shape.end}, own.close);
        } else if (!declarator.shape.is_empty()) {
            edits.replace(declarator.shape, "");
        }
    }
}

/// Edits the declarations in any part of the host code.
class DeclarationEditor {
public:
    explicit DeclarationEditor(const HostCode& code)
        : code_(&code), tokens_(code.input.tokens, false) {
        for (const auto& each : code.outline.declarations) {
            of_streams_.emplace(each.type.first, &each);
            ends_[each.type.first] = each.type.end;
        }
        for (const auto& each : code.outline.plain_declarations) plain_[each.type.first] = &each;
        for (const auto& kernel : code.outline.kernels)
            ends_[kernel.tokens.first] = kernel.tokens.end;
        for (const auto& call : code.outline.calls)
            ends_[call.statement.first] = call.statement.end;
    }

    void declare(host::Span span, const Fates& fates, TokenEdits& edits) const {
        const Api api = code_->unit.options->api;
        for (auto at = of_streams_.lower_bound(span.first); at != of_streams_.lower_bound(span.end);
             ++at)
            rewrite(*at->second, fates, api, edits, code_->sources);
        for (auto at = plain_.lower_bound(span.first); at != plain_.lower_bound(span.end); ++at) {
            const auto stays = [&](const Declarator& each) { return fates.stays_on_device(each); };
            if (std::ranges::any_of(at->second->declarators, stays))
                rewrite(*at->second, fates, api, edits, code_->sources);
        }
    }

    /// `unsigned int4` outside declarations of streams, kernels and calls, which are written anew.
    void respell_vectors(host::Span span, TokenEdits& edits) const {
        for (std::size_t at = span.first; at < span.end;
             at = ends_.contains(at) ? ends_.at(at) : at + 1) {
            if (ends_.contains(at) || !is_unsigned_vector(tokens_, at)) continue;
            edits.replace({at, at + 2}, "u" + tokens_[at + 1].text);
        }
    }

private:
    const HostCode* code_;
    host::Tokens tokens_;
    // By their first tokens.
    std::multimap<std::size_t, const host::Declaration*> of_streams_;
    std::map<std::size_t, const host::Declaration*> plain_;
    std::map<std::size_t, std::size_t> ends_;
};

} // namespace

void declare_streams(const HostCode& code, Copies& copies, SourceEdits& source) {
    const Api api = code.unit.options->api;
    const DeclarationEditor editor(code);
    TokenEdits& tokens = copies.edits(host::none);
    const host::Span file{0, code.input.tokens.size()};
    editor.declare(file, {&code}, tokens);
    editor.respell_vectors(file, tokens);
    for (const int instance : copies.instances()) {
        const host::Routine& routine = copies.routine_of(instance);
        editor.declare(routine.body, {&code, &code.graph.program->instances[instance]},
                       copies.edits(instance));
        editor.respell_vectors({routine.definition.first, routine.body.end},
                               copies.edits(instance));
    }
    for (const SkippedBranch& branch : code.input.skipped) {
        Preprocessed alone;
        alone.tokens = branch.tokens;
        TokenEdits edits(alone, code.sources, tokens.macros());
        for (const auto& declaration :
             stream_declarations_in(host::Tokens(alone.tokens, false), code.outline)) {
            rewrite(declaration, {}, api, edits, code.sources);
        }
        edits.apply(source);
    }
}

} // namespace freshet::emit
