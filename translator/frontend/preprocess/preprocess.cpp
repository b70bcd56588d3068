// Reads the files line by line and obeys the directives.
#include "frontend/preprocess/preprocess.h"

#include "frontend/preprocess/calls.h"
#include "frontend/preprocess/condition.h"
#include "frontend/preprocess/includes.h"
#include "frontend/preprocess/lookalikes.h"
#include "frontend/preprocess/recovering.h"
#include "support/limits.h"
#include "support/suggestion.h"

#include <algorithm>
#include <array>

namespace freshet::preprocessing {
namespace {

// Directives, skipped branches and macro arguments are read too, and may give no tokens.
constexpr std::size_t most_tokens_read = 2 * limits::tokens;
constexpr std::size_t most_tokens_defined = 500'000;

constexpr auto predefined = std::to_array<std::string_view>({
    "__FRESHET__ 1",
    "__cplusplus 201703L",
    "_Pragma(text)",
});

constexpr auto left_to_the_compiler = std::to_array<std::string_view>({
    "",
    "assert",
    "embed",
    "error",
    "ident",
    "import",
    "line",
    "sccs",
    "unassert",
    "using",
    "warning",
});

bool opens_conditional(std::string_view name) {
    return name == "if" || name == "ifdef" || name == "ifndef";
}

bool ends_branch(std::string_view name) {
    return name == "elif" || name == "elifdef" || name == "elifndef" || name == "else" ||
           name == "endif";
}

struct DirectiveLine {
    std::string name;
    Range range;
    Tokens operands;

    [[nodiscard]] Location location() const { return range.start(); }

    [[nodiscard]] const std::string& macro_name() const {
        if (operands.empty() || !operands.front().is_word()) {
            fail(location(), "bad-macro-name", "expected the name of a macro after #{}", name);
        }
        return operands.front().text;
    }
};

struct Conditional {
    std::string name;
    Location at;
    bool has_taken_branch = false;
    bool has_else = false;
};

struct OpenFile {
    OpenFile(const Sources& sources, int number)
        : size(sources[number].text().size()), scanner(sources[number].text(), number) {}

    std::size_t size;
    Scanner scanner;
    std::vector<Conditional> conditionals;
    std::optional<SkippedBranch> skipped; ///< the one being read
    int conditionals_in_skipped = 0;
    /// The macro of the #ifndef that encloses all that was read so far, if one does.
    std::string guard;
    bool is_first_line = true;
};

class Preprocessor {
public:
    Preprocessor(Sources& sources, const Options& options, Diagnostics& diagnostics)
        : sources_(&sources), diagnostics_(&diagnostics), macros_(sources),
          includes_(sources, options, macros_), calls_(macros_, output_, diagnostics) {
        for (const std::string_view text : predefined) macros_.define(parse_macro(scan(text), {}));
        for (const std::string& option : options.defines) define_from_option(option);
    }

    Preprocessed run() && {
        read_file(0);
        return std::move(output_);
    }

private:
    void define_from_option(const std::string& option) {
        const std::size_t equals = option.find('=');
        try {
            Tokens definition = scan(option.substr(0, equals));
            if (!parse_macro(definition, {}).body.empty())
                fail({}, "bad-define-option", "write NAME or NAME=VALUE");
            const std::string value = equals == std::string::npos ? "1" : option.substr(equals + 1);
            std::ranges::move(scan(" " + value), std::back_inserter(definition));
            note_words(definition);
            define(definition, {});
        } catch (const InputError& error) {
            fail({}, "bad-define-option", "-D '{}': {}", option, error.what());
        }
    }

    void read_file(int number) {
        OpenFile file(*sources_, number);
        for (; file.scanner.next_line(); file.is_first_line = false) {
            if (file.conditionals.empty()) file.guard.clear();
            std::optional<Token> first = next_token(file);
            if (first && first->is("#")) {
                handle(file, read_directive(file, first->range));
            } else {
                read_text(file, std::move(first));
            }
        }
        if (!file.conditionals.empty()) {
            diagnostics_->error(
                {file.conditionals.back().at, "unbalanced-conditional",
                 fmt::format("this #{} has no #endif", file.conditionals.back().name)});
        }
        calls_.finish();
        keep_comments_before(file, file.size);
        if (!file.guard.empty()) includes_.set_guard(file.guard);
        includes_.close();
    }

    std::optional<Token> next_token(OpenFile& file) {
        std::optional<Token> token = file.scanner.next_token();
        if (token && ++tokens_read_ > most_tokens_read) {
            fail(token->location(), "size-limit",
                 "with its directives and skipped branches, the program has more than the limit "
                 "of {} tokens",
                 most_tokens_read);
        }
        return token;
    }

    void read_text(OpenFile& file, std::optional<Token> token) {
        for (; token; token = next_token(file)) {
            if (file.skipped) {
                file.skipped->tokens.push_back(std::move(*token));
            } else {
                refuse_lookalike(*token);
                calls_.add(std::move(*token));
            }
        }
    }

    /// Pasted text has many, so each kind is reported once.
    void refuse_lookalike(const Token& token) {
        const std::optional<Lookalike> found = find_lookalike(token);
        if (!found || !lookalikes_reported_.insert(found->name).second) return;
        diagnostics_->error({found->at, "stray-character",
                             fmt::format("this is {}, as in text copied from a web page; {}",
                                         found->name, found->remedy)});
    }

    DirectiveLine read_directive(OpenFile& file, const Range& hash) {
        DirectiveLine line;
        line.range = {hash.file, hash.begin, file.scanner.line_end()};
        if (const std::optional<Token> name = next_token(file)) {
            // `# 12 "file"` is how compilers write #line.
            line.name = name->kind == Token::Kind::number ? "line" : name->text;
        }
        while (std::optional<Token> token = next_token(file)) {
            line.operands.push_back(std::move(*token));
        }
        return line;
    }

    void keep_comments_before(OpenFile& file, std::size_t offset) {
        std::ranges::copy(file.scanner.take_comments_before(offset),
                          std::back_inserter(output_.comments));
    }

    void handle(OpenFile& file, const DirectiveLine& line) {
        if (line.name == "define") note_words(line.operands);
        if (file.skipped) {
            if (file.conditionals_in_skipped > 0 || !ends_branch(line.name)) {
                if (line.name == "define" && !line.operands.empty())
                    macros_.doubt(*file.skipped->defined.insert(line.operands[0].text).first);
                if (opens_conditional(line.name)) ++file.conditionals_in_skipped;
                if (line.name == "endif") --file.conditionals_in_skipped;
                return;
            }
            file.skipped->range.end = file.scanner.line_begin();
            file.scanner.take_comments_before(file.skipped->range.end);
            output_.skipped.push_back(std::move(*file.skipped));
            file.skipped.reset();
        }
        calls_.interrupt();
        keep_comments_before(file, line.range.begin);
        file.scanner.take_comments_before(line.range.end);
        output_.directives.push_back({line.name, line.range, output_.tokens.size()});
        recovering(*diagnostics_, [&] { obey(file, line); });
        const int included = output_.directives.back().included_file;
        if (included >= 0) read_file(included);
    }

    void obey(OpenFile& file, const DirectiveLine& line) {
        const std::string& name = line.name;
        if (opens_conditional(name)) {
            if (file.is_first_line && name == "ifndef" && !line.operands.empty()) {
                file.guard = line.operands.front().text;
            }
            file.conditionals.push_back({name, line.location()});
            start_branch(file, line);
        } else if (ends_branch(name)) {
            end_branch(file, line);
        } else if (name == "define") {
            define(line.operands, line.location());
        } else if (name == "undef") {
            macros_.undefine(line.macro_name());
        } else if (name == "include" || name == "include_next") {
            include(line);
        } else if (name == "pragma") {
            pragma(line);
        } else if (std::ranges::find(left_to_the_compiler, name) == left_to_the_compiler.end()) {
            fail(line.location(), "unknown-directive", "unknown directive #{}{}", name,
                 did_you_mean(name, {"define", "elif", "else", "endif", "error", "if", "ifdef",
                                     "ifndef", "include", "pragma", "undef"}));
        }
    }

    void start_branch(OpenFile& file, const DirectiveLine& line) {
        Conditional& conditional = file.conditionals.back();
        conditional.has_else = line.name == "else";
        if (!conditional.has_taken_branch) {
            // After a condition that has an error, no branch is taken.
            bool is_taken = false;
            const bool is_sound = recovering(*diagnostics_, [&] { is_taken = holds(line); });
            conditional.has_taken_branch = is_taken || !is_sound;
            if (is_taken) return;
        }
        const std::size_t begin = line.range.end + 1;
        file.skipped = {{line.range.file, begin, begin}, output_.tokens.size(), {}};
    }

    void end_branch(OpenFile& file, const DirectiveLine& line) {
        if (file.conditionals.empty())
            fail(line.location(), "unbalanced-conditional", "this #{} has no #if", line.name);
        if (line.name == "endif") {
            file.conditionals.pop_back();
            return;
        }
        if (file.conditionals.back().has_else) {
            fail(line.location(), "unbalanced-conditional", "this #{} comes after the #else",
                 line.name);
        }
        if (file.conditionals.size() == 1) file.guard.clear();
        start_branch(file, line);
    }

    bool holds(const DirectiveLine& line) {
        if (line.name == "else") return true;
        if (line.name.ends_with("def")) {
            return macros_.is_defined(line.macro_name()) != line.name.ends_with("ndef");
        }
        return condition_holds(includes_.with_found_headers(line.operands, line.location()),
                               line.location(), macros_, *diagnostics_);
    }

    void note_words(TokenSpan definition) {
        for (std::string& word : free_words(definition)) {
            output_.words_in_macro_bodies.insert(std::move(word));
        }
    }

    void define(TokenSpan definition, Location at) {
        tokens_defined_ += definition.size();
        if (tokens_defined_ > most_tokens_defined) {
            fail(at, "macro-limit", "the macros' definitions have more than the limit of {} tokens",
                 most_tokens_defined);
        }
        for (const Token& token : definition) refuse_lookalike(token);
        Macro macro = parse_macro(definition, at);
        const Macro* earlier = macros_.find(macro.name);
        if (earlier != nullptr && !earlier->is_like(macro)) {
            diagnostics_->warn(definition.front().location(), "macro-redefined",
                               fmt::format("macro '{}' is redefined", macro.name));
        }
        macros_.define(std::move(macro));
    }

    void include(const DirectiveLine& line) {
        const int file = includes_.open(line.operands, line.location(), line.name != "include");
        if (file < 0) return;
        if (calls_.is_inside_call()) {
            includes_.close();
            fail(line.location(), "bad-include",
                 "a file cannot be included inside the arguments of a macro");
        }
        output_.directives.back().included_file = file;
    }

    void pragma(const DirectiveLine& line) {
        const Tokens& words = line.operands;
        if (!words.empty() && words[0].is("once")) includes_.read_only_once();
        if (words.size() < 3 || words[2].kind != Token::Kind::string) return;

        const std::string name = words[2].text.substr(1, words[2].text.size() - 2);
        if (words[0].is("push_macro")) {
            pushed_[name].push_back(macros_.find(name));
        } else if (words[0].is("pop_macro") && !pushed_[name].empty()) {
            macros_.undefine(name);
            if (const Macro* macro = pushed_[name].back()) macros_.restore(*macro);
            pushed_[name].pop_back();
        }
    }

    Sources* sources_;
    Diagnostics* diagnostics_;
    Preprocessed output_;
    MacroTable macros_;
    Includes includes_;
    CallRecorder calls_;
    std::map<std::string, std::vector<const Macro*>> pushed_;
    std::set<std::string_view> lookalikes_reported_;
    std::size_t tokens_read_ = 0;
    std::size_t tokens_defined_ = 0;
};

} // namespace
} // namespace freshet::preprocessing

namespace freshet {

Preprocessed preprocess(Sources& sources, const Options& options, Diagnostics& diagnostics) {
    return preprocessing::Preprocessor(sources, options, diagnostics).run();
}

std::string to_text(const Preprocessed& input) {
    std::string text;
    for (const Token& token : input.tokens) {
        text += token.text + (token.is(";") || token.is("{") || token.is("}") ? '\n' : ' ');
    }
    return text;
}

} // namespace freshet
