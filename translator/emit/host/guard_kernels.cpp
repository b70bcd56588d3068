// Freshet and the C++ compiler each preprocess the file, and may be given other definitions.
#include "emit/host/rewrites.h"
#include "emit/text.h"
#include "frontend/check/literals.h"
#include "frontend/host/library_names.h"
#include "frontend/host/plain_expressions.h"
#include "frontend/host/tokens.h"

#include "ir/fold.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit {
namespace {

using Words = std::set<std::string_view>;

constexpr std::string_view other_branch =
    "#error \"the kernels were translated without this branch; give freshet the same -D options "
    "as the compiler\"";

constexpr std::string_view other_definition =
    "#error \"a macro that holds Brook was written out without this branch; give freshet the same "
    "-D options as the compiler\"";

/// The C++ compiler has its own definitions of these, from headers that Freshet does not open.
bool is_standard(std::string_view name) {
    if (name == "__VA_ARGS__" || name == "__VA_OPT__") return false;
    return name.starts_with("__") || name == "_Pragma" ||
           checking::standard_constant(std::string(name), ir::Scalar::f32);
}

class MacroGuards {
public:
    explicit MacroGuards(const HostCode& code) : code_(&code) {
        Words defined;
        for (const Directive& directive : code.input.directives) {
            if (directive.name != "define" && directive.name != "undef") continue;
            definitions_.insert(directive.next_token);
            const auto words = host::words_in(code.sources.text(directive.range));
            if (words.size() < 2) continue;
            if (!defined.insert(words[1]).second) redefined_.insert(words[1]);
            for (const std::string_view word : words) {
                users_[word].insert(words[1]);
                if (is_standard(word)) standard_.insert(word);
            }
        }
        add_users(standard_);
        add_users(redefined_);
    }

    /// For the macros in a kernel's own text.
    std::vector<std::string> of(host::Span kernel) {
        // A guard stands where the kernel began, so it cannot see definitions inside it.
        const auto definition = definitions_.upper_bound(kernel.first);
        const std::size_t end =
            definition == definitions_.end() ? kernel.end : std::min(*definition + 1, kernel.end);
        std::vector<std::string> guards;
        add({kernel.first + 1, end - 1}, {}, guards);
        return guards;
    }

    /// For those in a declaration, to stand anywhere after it.
    void add_declaration(host::Span declaration, std::vector<std::string>& guards) {
        if (declarations_.insert(declaration.first).second) add(declaration, redefined_, guards);
    }

private:
    void add_users(Words& macros) {
        for (std::vector waiting(macros.begin(), macros.end()); !waiting.empty();) {
            const Words& users = users_[waiting.back()];
            waiting.pop_back();
            for (const std::string_view user : users) {
                if (macros.insert(user).second) waiting.push_back(user);
            }
        }
    }

    void add(host::Span span, const Words& left_out, std::vector<std::string>& guards) {
        const auto& all = code_->input.expansions;
        auto macro = std::ranges::lower_bound(all, span.first, {}, &Expansion::first);
        for (; macro != all.end() && macro->end <= span.end; ++macro) {
            const std::string_view call = code_->sources.text(macro->call);
            const bool is_left_out = std::ranges::any_of(host::words_in(call), [&](auto word) {
                return is_standard(word) || standard_.contains(word) || left_out.contains(word);
            });
            // An empty macro at either end may belong to a neighbour.
            const bool is_outside = macro->first == macro->end && macro->first == span.end;
            if (is_left_out || is_outside || call.find('\n') != std::string_view::npos) continue;
            const auto expansion = checkable_text(*macro);
            if (!expansion) continue;
            std::string guard =
                fmt::format("FRESHET_GUARD_MACRO({}, {});", string_literal(*expansion), call);
            if (made_.insert(guard).second) guards.push_back(std::move(guard));
        }
    }

    [[nodiscard]] std::optional<std::string> checkable_text(const Expansion& macro) const {
        // A constexpr loop compares the two, and compilers limit those.
        constexpr std::size_t longest = 8000;
        std::string text;
        int depth = 0;
        for (std::size_t at = macro.first; at < macro.end; ++at) {
            const Token& token = code_->input.tokens[at];
            depth += (token.is("(") ? 1 : 0) - (token.is(")") ? 1 : 0);
            if (depth < 0 || text.size() > longest || is_standard(token.text)) return {};
            text += (at > macro.first && token.after_space ? " " : "") + token.text;
        }
        return depth == 0 ? std::optional(text) : std::nullopt;
    }

    const HostCode* code_;
    std::set<std::size_t> definitions_;
    std::map<std::string_view, Words> users_; ///< the macros whose definitions have each word
    Words standard_;
    Words redefined_;
    std::set<std::size_t> declarations_;
    std::set<std::string> made_;
};

/// Empty for a typedef, which its type says all about.
host::Span declaration_of(const Assumption& assumed, const host::Outline& outline) {
    if (assumed.value) return outline.constants.at(assumed.key).tokens;
    const auto* record = outline.struct_named(assumed.key);
    return record ? record->second.tokens : host::Span{};
}

/// What must stand before a tag, which a function or a variable may hide.
std::string keyword_for(const std::string& name, const HostCode& code) {
    const std::string tag = name.substr(name.find_last_of(": ") + 1);
    const bool may_be_hidden =
        code.outline.function_names.contains(tag) || code.outline.variables.contains(tag) ||
        std::ranges::count(code.outline.kernels, tag, &host::KernelText::name) > 0 ||
        host::is_library_function(tag) || host::is_math_function(tag);
    const std::vector<Token>& tokens = code.input.tokens;
    for (std::size_t at = 1; may_be_hidden && at + 1 < tokens.size(); ++at) {
        const std::string& before = tokens[at - 1].text;
        if (tokens[at].text != tag || !host::is_among(tokens[at + 1].text, "{ :") ||
            !host::is_among(before, "struct class enum"))
            continue;
        return at > 1 && tokens[at - 2].is("enum") ? "enum " : before + ' ';
    }
    return "";
}

/// That `name` means to the C++ compiler what it meant to the kernels.
std::optional<std::string> meaning_guard(const Assumption& assumed, const std::string& name,
                                         const HostCode& code) {
    if (assumed.type.is_void()) return {};
    const std::string type = host_type(assumed.type, code.unit.space + "::");
    if (!assumed.value)
        return fmt::format("FRESHET_GUARD_TYPE({}{}, {});", keyword_for(name, code), name, type);
    if (!ir::dimensions_of(assumed.value).empty()) return {};
    const auto whole = assumed.type.is_vector() ? std::nullopt : ir::whole_value(assumed.value);
    // A real is no constant expression to C++, and the guards of its parts must do.
    if (!assumed.type.is_whole() || !whole || *whole == INT64_MIN) return {};
    const bool is_enumerator = code.outline.constants.at(assumed.key).enumerator_steps.has_value();
    return fmt::format("FRESHET_GUARD_{}({}, {});", is_enumerator ? "ENUMERATOR" : "CONSTANT", name,
                       *whole);
}

bool is_inside_kernel(const HostCode& code, std::size_t next_token) {
    const auto& kernels = code.outline.kernels;
    const auto kernel = std::ranges::upper_bound(
        kernels, next_token, {}, [](const host::KernelText& text) { return text.tokens.end; });
    return kernel != kernels.end() && kernel->tokens.first < next_token;
}

/// From an #if to its #endif.
struct Conditional {
    host::Span tokens; ///< of the branch that was taken
    bool has_else = false;
    Range endif = {};
};

struct Conditionals {
    explicit Conditionals(const Preprocessed& input) {
        std::vector<std::size_t> open;
        for (const Directive& directive : input.directives) {
            if (directive.name.starts_with("if")) {
                open.push_back(all.size());
                all.push_back({{directive.next_token, directive.next_token}});
            }
            if (open.empty()) continue;
            around[directive.range.start()] = open.back();
            Conditional& innermost = all[open.back()];
            if (directive.name == "else") innermost.has_else = true;
            if (directive.name != "endif") continue;
            innermost.tokens.end = directive.next_token;
            innermost.endif = directive.range;
            open.pop_back();
        }
    }

    [[nodiscard]] const Conditional& of(const SkippedBranch& branch) const {
        return all[std::prev(around.lower_bound(branch.range.start()))->second];
    }

    std::vector<Conditional> all;
    std::map<Location, std::size_t> around; ///< each directive
};

/// The declarations that have given values to kernels, which no guard can compare.
class GivenValues {
public:
    explicit GivenValues(const HostCode& code) {
        for (const Assumption& assumed : code.assumptions) {
            const auto* record = assumed.value ? nullptr : code.outline.struct_named(assumed.key);
            if (assumed.value)
                add(declaration_of(assumed, code.outline),
                    assumed.key.substr(assumed.key.find_last_of(':') + 1));
            if (!record) continue;
            for (const host::Span member : record->second.members) {
                for (std::size_t at = member.first + 1; at < member.end; ++at) {
                    if (host::is_among(code.input.tokens[at].text, "= {"))
                        add(member, code.input.tokens[at - 1].text);
                }
            }
        }
    }

    [[nodiscard]] bool surround(std::size_t token) const {
        const auto next = ends_.lower_bound(token);
        return next != ends_.begin() && token < std::prev(next)->second;
    }

    /// The names of those that start in `span`.
    [[nodiscard]] std::set<std::string> within(host::Span span) const {
        std::set<std::string> found;
        for (auto at = names_.lower_bound(span.first); at != names_.end() && at->first < span.end;
             ++at)
            found.insert(at->second.begin(), at->second.end());
        return found;
    }

private:
    void add(host::Span declaration, const std::string& name) {
        ends_[declaration.first] = declaration.end;
        names_[declaration.first].insert(name);
    }

    std::map<std::size_t, std::size_t> ends_;
    std::map<std::size_t, std::set<std::string>> names_;
};

void refuse_other_branches(const HostCode& code, SourceEdits& source) {
    const Conditionals conditionals(code.input);
    const GivenValues values(code);
    for (const SkippedBranch& branch : code.input.skipped) {
        const std::set<std::string> declared = values.within(conditionals.of(branch).tokens);
        const std::vector<std::string_view> words = host::words_in(code.sources.text(branch.range));
        // Its own header may declare them otherwise.
        bool shapes_kernel = !declared.empty() && std::ranges::count(words, "include") > 0;
        const host::Tokens tokens(branch.tokens, false);
        for (std::size_t at = 0; at < tokens.size() && !shapes_kernel; ++at) {
            shapes_kernel = is_inside_kernel(code, branch.next_token) ||
                            values.surround(branch.next_token) || tokens.kernel_name(at) ||
                            (declared.contains(tokens[at].text) &&
                             host::is_among(tokens[at + 1].text, "= [ { ("));
        }
        if (!shapes_kernel) continue;
        const Range start{branch.range.file, branch.range.begin, branch.range.begin};
        source.insert_lines(start, fmt::format("{}\n", other_branch));
    }
    // An #if with no #else has a second branch all the same.
    for (const auto& [tokens, has_else, endif] : conditionals.all) {
        if (has_else || tokens.is_empty()) continue;
        if (!is_inside_kernel(code, tokens.first) && !values.surround(tokens.first)) continue;
        source.replace_directive(endif, fmt::format("#else\n{}\n#endif\n", other_branch));
    }
}

} // namespace

void guard_opened_macros(const HostCode& code, const TokenEdits& tokens, SourceEdits& source) {
    std::set<std::string> names;
    for (const int number : tokens.opened_expansions()) {
        const Expansion& macro = code.input.expansions[number];
        names.insert(macro.doubtful.begin(), macro.doubtful.end());
    }
    for (const SkippedBranch& branch : code.input.skipped) {
        if (std::ranges::none_of(branch.defined,
                                 [&](const std::string& name) { return names.contains(name); }))
            continue;
        const Range start{branch.range.file, branch.range.begin, branch.range.begin};
        source.insert_lines(start, fmt::format("{}\n", other_definition));
    }
}

GuardLines guard_kernels(const HostCode& code, SourceEdits& source) {
    MacroGuards macros(code);
    GuardLines lines;
    std::map<std::string_view, std::size_t> numbers; // of each kernel's last declaration
    for (const host::KernelText& kernel : code.outline.kernels) {
        numbers[kernel.name] = lines.by_kernel.size();
        lines.by_kernel.push_back(macros.of(kernel.tokens));
    }
    for (const Assumption& assumed : code.assumptions) {
        const auto global = code.outline.globals.find(assumed.key);
        const host::Span declaration = declaration_of(assumed, code.outline);
        std::vector<std::string>* home = &lines.last;
        std::string name = global == code.outline.globals.end() ? "" : global->second.qualified;
        // The first kernel that names it itself is where its name must have that meaning.
        for (const auto& [kernel, word] : assumed.words) {
            std::vector<std::string>* const own = &lines.by_kernel[numbers.at(kernel)];
            if (home != &lines.last && home < own) continue;
            home = own;
            name = word;
        }
        macros.add_declaration(declaration, *home);
        if (auto guard = name.empty() ? std::nullopt : meaning_guard(assumed, name, code))
            home->push_back(std::move(*guard));
    }
    refuse_other_branches(code, source);
    return lines;
}

} // namespace freshet::emit
