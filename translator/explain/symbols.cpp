#include "explain/symbols.h"

#include "frontend/host/tokens.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::explain {
namespace {

using Kind = Symbol::Kind;

Range range_of(const Preprocessed& input, host::Span span) {
    if (span.is_empty() || span.first >= input.tokens.size()) return {};
    const Range& first = input.tokens[span.first].range;
    const Range& last = input.tokens[std::min(span.end, input.tokens.size()) - 1].range;
    return first.file == last.file && first.begin <= last.end
               ? Range{first.file, first.begin, last.end}
               : first;
}

std::string text_of(const Preprocessed& input, const Sources& sources, host::Span span) {
    return span.is_empty() ? "" : std::string(sources.text(range_of(input, span)));
}

void add_named(std::vector<Symbol>& symbols, const std::string& name, Kind kind, host::Span span,
               const Preprocessed& input, const Sources& sources) {
    for (std::size_t at = span.first; at < span.end; ++at) {
        if (!input.tokens[at].is(name)) continue;
        symbols.push_back(
            {name, kind, input.tokens[at].location(), {}, text_of(input, sources, span)});
        return;
    }
}

/// Those that the outline knows just by name are where a file-scope token first has it.
void add_file_scope(std::vector<Symbol>& symbols, const host::Outline& outline,
                    const Preprocessed& input, const Sources& sources) {
    std::set<std::string> seen;
    int depth = 0;
    for (const Token& token : input.tokens) {
        depth +=
            (token.is("{") || token.is("(") ? 1 : 0) - (token.is("}") || token.is(")") ? 1 : 0);
        if (!token.is_word()) continue;
        const bool is_constant = outline.constants.contains(token.text);
        const bool is_function = outline.function_names.contains(token.text);
        const bool is_known = is_function || outline.variables.contains(token.text) ||
                              outline.types.contains(token.text);
        if ((!is_constant && (depth > 0 || !is_known)) || !seen.insert(token.text).second) continue;
        const Kind kind = is_constant                          ? Kind::constant
                          : is_function                        ? Kind::function
                          : outline.types.contains(token.text) ? Kind::type
                                                               : Kind::variable;
        const std::string_view line = sources[token.range.file].line_text(token.range.begin);
        symbols.push_back({token.text,
                           kind,
                           token.location(),
                           {},
                           std::string(is_function ? line.substr(0, line.find('{')) : line)});
    }
}

/// The innermost braces around each place.
class Blocks {
public:
    explicit Blocks(const Preprocessed& input) {
        std::vector<std::vector<Location>> open;
        for (const Token& token : input.tokens) {
            if (token.is("{")) open.emplace_back();
            if (open.empty()) continue;
            if (token.is_word() || token.is("{")) open.back().push_back(token.range.start());
            if (!token.is("}")) continue;
            for (const Location at : open.back()) ends_[at] = token.range.end;
            open.pop_back();
        }
    }

    /// From `at` to the end of the block that holds `inside`.
    [[nodiscard]] Range scope(Location at, Location inside) const {
        const auto found = ends_.find({inside.file, inside.offset});
        return {at.file, at.offset, found == ends_.end() ? at.offset : found->second};
    }

private:
    std::map<Location, std::size_t> ends_;
};

std::string declaration_of(const syntax::TypeName& type, const syntax::Declarator& declared) {
    std::string text = fmt::format("{}{} {}{}", type.is_const ? "const " : "", type.spelling,
                                   declared.name, declared.is_stream ? "<>" : "");
    for (const auto& size : declared.dimensions)
        text += '[' + (size && size->operands.empty() ? size->text : "") + ']';
    return text;
}

void add_locals(std::vector<Symbol>& symbols, const syntax::Statement& statement,
                const Blocks& blocks) {
    if (const auto& declaration = statement.declaration) {
        for (const syntax::Declarator& each : declaration->declarators)
            symbols.push_back({each.name, Kind::variable, each.at, blocks.scope(each.at, each.at),
                               declaration_of(declaration->type, each)});
    }
    for (const syntax::Statement& child : statement.children) add_locals(symbols, child, blocks);
}

const char* description_of(const syntax::Parameter& parameter) {
    const syntax::Declarator& declared = parameter.declarator;
    if (!declared.is_stream && !declared.dimensions.empty())
        return parameter.direction.empty()
                   ? "A gather: any element can be read, and indices are clamped."
                   : "A scatter: any element can be written.";
    if (parameter.direction == "out") return "An output: this element of the result.";
    if (parameter.direction == "reduce") return "The result so far.";
    if (parameter.direction == "vout") return "The value that push appends.";
    return declared.is_stream ? "An input: this element of the stream."
                              : "A constant: the same for every element.";
}

} // namespace

void find_symbols(std::vector<Symbol>& symbols, const host::Outline& outline,
                  const Preprocessed& input, const Sources& sources) {
    for (const Directive& directive : input.directives) {
        if (directive.name != "define" || directive.range.file < 0) continue;
        const std::string_view text = sources.text(directive.range);
        const auto words = host::words_in(text);
        if (words.size() < 2) continue;
        const Location at{directive.range.file,
                          directive.range.begin +
                              text.find(words[1], text.find("define") + words[0].size())};
        symbols.push_back({std::string(words[1]), Kind::constant, at, {}, std::string(text)});
    }
    for (const auto& [name, record] : outline.structs)
        add_named(symbols, name, Kind::type, record.tokens, input, sources);
    add_file_scope(symbols, outline, input, sources);
    for (const auto* declarations : {&outline.declarations, &outline.plain_declarations}) {
        for (const host::Declaration& declaration : *declarations) {
            for (const auto& each : declaration.declarators) {
                const Token& name = input.tokens[each.name];
                const auto local = outline.locals.find(each.name);
                if (each.stream == host::none && local == outline.locals.end()) continue;
                const bool is_stream = !each.shape.is_empty();
                symbols.push_back(
                    {name.text,
                     is_stream ? Kind::stream : Kind::variable,
                     name.location(),
                     range_of(input, {each.name, (each.stream == host::none
                                                      ? local->second.scope
                                                      : outline.stream_scopes[each.stream].span)
                                                     .end}),
                     text_of(input, sources, declaration.type) + ' ' + name.text +
                         text_of(input, sources, each.shape) + text_of(input, sources, each.sizes),
                     {},
                     each.stream});
            }
        }
    }
}

void find_symbols(std::vector<Symbol>& symbols, const syntax::Unit& unit,
                  const Preprocessed& input) {
    const Blocks blocks(input);
    for (const syntax::Function& function : unit.functions) {
        std::vector<std::string> parameters;
        for (const syntax::Parameter& each : function.parameters) {
            const Location at = each.declarator.at;
            parameters.push_back((each.direction.empty() ? "" : each.direction + ' ') +
                                 declaration_of(each.type, each.declarator));
            if (function.body)
                symbols.push_back({each.declarator.name, Kind::variable, at,
                                   blocks.scope(at, function.body->at), parameters.back(),
                                   description_of(each)});
        }
        symbols.push_back(
            {function.name,
             Kind::kernel,
             function.at,
             {},
             fmt::format("{} {} {}({})", function.is_reduction ? "reduce" : "kernel",
                         function.result.spelling, function.name, fmt::join(parameters, ", ")),
             function.comment});
        if (function.body) add_locals(symbols, *function.body, blocks);
    }
}

void describe_streams(std::vector<Symbol>& symbols, const graph::Graph& graph,
                      const graph::Plan& plan) {
    std::map<int, std::array<std::int64_t, 4>> shapes;
    for (const graph::Node& node : graph.nodes) {
        for (const graph::Operand& each : node.own_operands()) {
            const auto& sizes =
                each.role() == ir::Role::output ? node.extent.sizes : each.extent.sizes;
            if (each.stream != graph::none && sizes && std::ranges::count(*sizes, 0) == 0)
                shapes.try_emplace(each.stream, *sizes);
        }
    }
    for (Symbol& symbol : symbols) {
        if (symbol.kind != Kind::stream) continue;
        std::string& text = symbol.description = "A stream";
        if (const auto shape = shapes.find(symbol.stream); shape != shapes.end()) {
            std::vector extents(shape->second.rbegin(), shape->second.rend());
            while (extents.size() > 1 && extents[0] == 1) extents.erase(extents.begin());
            text += fmt::format(" of shape `<{}>`", fmt::join(extents, ", "));
        }
        text += plan.shapes_only.contains(symbol.stream)
                    ? ". It is never stored: its elements stay inside a fused kernel."
                    : ".";
    }
}

} // namespace freshet::explain
