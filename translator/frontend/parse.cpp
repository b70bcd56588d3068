// Parses the kernels, and the host's constants and structs that they and stream operators use.
#include "frontend/parse.h"

#include "frontend/build_tree.h"
#include "frontend/host/tokens.h"

namespace freshet {
namespace {

/// For host code, where one mistake is enough.
template <typename Context>
Context* sound_tree(const Parser& parser) {
    if (!parser.mistakes().empty()) throw InputError(parser.mistakes()[0].error);
    return parser.tree<Context>();
}

/// Leaves out the statements that have errors. Empty if there is one before the body.
std::optional<syntax::Function> parse_kernel(const host::KernelText& kernel,
                                             const Preprocessed& input,
                                             const host::Outline& outline, const Sources& sources,
                                             const Comments& comments, Diagnostics& diagnostics) {
    const Parser parser(input.tokens, kernel.tokens, kernel.names, outline, sources,
                        Parser::Rule::function);
    for (const Parser::Mistake& mistake : parser.mistakes()) diagnostics.error(mistake.error);
    auto* const tree = parser.tree<Grammar::FunctionContext>();
    if (!tree) return {};
    std::vector<Parser::Mistake> mistakes;
    syntax::Function function = build_tree(tree, input, comments, mistakes);
    function.names = kernel.names;
    function.space = kernel.space;
    // A pointer's uses follow from its declaration, and a label from its goto.
    std::set<std::string> said;
    for (const Parser::Mistake& mistake : mistakes) {
        if (said.insert(mistake.error.what()).second) diagnostics.error(mistake.error);
    }
    std::ranges::copy(parser.mistakes(), std::back_inserter(mistakes));
    if (!mistakes.empty()) function.lost_words.emplace();
    for (const Parser::Mistake& mistake : mistakes) {
        for (std::size_t at = mistake.skipped.first; at < mistake.skipped.end; ++at) {
            function.lost_words->insert(input.tokens[at].text);
        }
    }
    return function;
}

/// Adds the constant, and with it those that the same declaration declares.
void parse_constant(const std::string& name, const Preprocessed& input,
                    const host::Outline& outline, const Sources& sources, const Comments& comments,
                    syntax::Unit& unit) {
    const host::Constant& found = outline.constants.at(name);
    syntax::Constant& constant = unit.constants[name];
    constant.steps = found.enumerator_steps.value_or(0);
    if (found.tokens.is_empty()) return;
    try {
        if (found.enumerator_steps) {
            const Parser parser(input.tokens, found.tokens, found.names, outline, sources,
                                Parser::Rule::expression);
            constant.base =
                build_tree(sound_tree<Grammar::ExpressionContext>(parser), input, comments);
            return;
        }
        const Parser parser(input.tokens, found.tokens, found.names, outline, sources,
                            Parser::Rule::declaration);
        syntax::Declaration all =
            build_tree(sound_tree<Grammar::DeclarationContext>(parser), input, comments);
        constant.obstacle =
            InputError(all.type.at, "unusable-constant", "it is not a plain variable");
        // They share a namespace, and so their keys are their names, or else start alike.
        const std::string& qualified = outline.globals.at(name).qualified;
        const std::string space = qualified.substr(0, qualified.rfind(':') + 1);
        for (syntax::Declarator& each : all.declarators) {
            for (const std::string& key : {each.name, space + each.name, "::" + each.name}) {
                const auto own = outline.constants.find(key);
                if (own == outline.constants.end() ||
                    own->second.tokens.first != found.tokens.first)
                    continue;
                unit.constants[key] = {{{all.storage, all.type, {std::move(each)}}}};
                break;
            }
        }
    } catch (const InputError& error) {
        constant.obstacle = error;
    }
}

/// Finds a member's type among those that the struct, or one around it, defines.
void qualify(syntax::Declaration& member, std::string owner, const host::Outline& outline) {
    std::string& type = member.type.spelling;
    if (type == "enum") type = "int";
    // One with no tag goes by the name of its first member.
    if (type.empty() || host::is_among(type, "class union")) type = member.declarators[0].name;
    for (;; owner.resize(owner.rfind("::"))) {
        const std::string qualified = fmt::format("{}::{}", owner, type);
        if (outline.types.contains(qualified)) type = qualified;
        if (type == qualified || owner.find("::") == std::string::npos) return;
    }
}

syntax::Struct parse_struct(const std::string& name, const Preprocessed& input,
                            const host::Outline& outline, const Sources& sources,
                            const Comments& comments) {
    const host::Struct& found = outline.structs.at(name);
    syntax::Struct result;
    try {
        if (!found.obstacle.empty()) fail({}, "unusable-struct", "{}", found.obstacle);
        for (const host::Span& member : found.members) {
            const Parser parser(input.tokens, member, found.names, outline, sources,
                                Parser::Rule::declaration);
            result.members.push_back(
                build_tree(sound_tree<Grammar::DeclarationContext>(parser), input, comments));
            qualify(result.members.back(), name, outline);
        }
    } catch (const InputError& error) {
        result.obstacle = error;
    }
    return result;
}

} // namespace

syntax::Unit parse(const Preprocessed& input, const host::Outline& outline, const Sources& sources,
                   Diagnostics& diagnostics) {
    const Comments comments(input, sources);
    syntax::Unit unit;
    std::vector<std::pair<host::Span, const Names*>> unsearched;
    for (const host::KernelText& kernel : outline.kernels) {
        std::optional<syntax::Function> function;
        diagnostics.reporting([&] {
            function = parse_kernel(kernel, input, outline, sources, comments, diagnostics);
        });
        if (!function) {
            unit.lost_functions.insert(kernel.name);
            continue;
        }
        unit.functions.push_back(std::move(*function));
        unsearched.emplace_back(kernel.tokens, &kernel.names);
    }
    const auto add_struct = [&](const std::string& word) {
        for (std::vector waiting{word}; !waiting.empty();) {
            const auto* record = outline.struct_named(waiting.back());
            waiting.pop_back();
            if (!record || unit.structs.contains(record->first)) continue;
            const syntax::Struct& made = unit.structs[record->first] =
                parse_struct(record->first, input, outline, sources, comments);
            const Names& names = record->second.names;
            for (const auto& member : made.members)
                waiting.push_back(names.key_of(member.type.spelling));
            for (const host::Span& member : record->second.members)
                unsearched.emplace_back(member, &names);
        }
    };
    // A stream operator moves elements that no kernel may name.
    stream::for_each<stream::Apply>(outline.program, [&](const stream::Apply& call) {
        if (!call.is_built_in()) return;
        ir::Type element = call.view ? call.view->element : call.collective.value().element;
        if (element.is_block()) element = ir::Type(element.record->fields[0].type);
        if (element.record) add_struct(name_of(element));
    });
    std::set<std::string> searched;
    while (!unsearched.empty()) {
        const auto [span, names] = unsearched.back();
        unsearched.pop_back();
        for (std::size_t at = span.first; at < span.end; ++at) {
            const std::string& key = names->key_of(input.tokens[at].text);
            if (outline.struct_named(key)) add_struct(key);
            const auto found = outline.constants.find(key);
            if (found == outline.constants.end() || !searched.insert(key).second) continue;
            if (!unit.constants.contains(key))
                parse_constant(key, input, outline, sources, comments, unit);
            unsearched.emplace_back(found->second.own_tokens, &found->second.names);
            unsearched.emplace_back(found->second.type_tokens, &found->second.names);
        }
    }
    return unit;
}

} // namespace freshet
