#pragma once

#include "support/options.h"
#include "support/source.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

namespace freshet {

/// The stable name of a kind of mistake, such as "undeclared-name". Each has an entry in
/// docs/errors.md.
class Code {
public:
    consteval Code(const char* name) : name_(name) {
        if (name_.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string_view::npos) {
            throw std::logic_error("a code is lower-case words with hyphens between");
        }
    }
    [[nodiscard]] std::string_view name() const { return name_; }

private:
    std::string_view name_;
};

/// A mistake in the user's input. A mistake of Freshet's own is a std::logic_error.
class InputError : public std::runtime_error {
public:
    InputError(Location at, Code code, const std::string& text)
        : std::runtime_error(text), at_(at), code_(code) {}
    [[nodiscard]] Location location() const { return at_; }
    [[nodiscard]] Code code() const { return code_; }

private:
    Location at_;
    Code code_;
};

template <typename... Values>
[[noreturn]] void fail(Location at, Code code, fmt::format_string<Values...> text,
                       Values&&... values) {
    throw InputError(at, code, fmt::format(text, std::forward<Values>(values)...));
}

/// For what Brook has and Freshet lacks. `what` is plural.
[[noreturn]] inline void not_supported(Location at, std::string_view what) {
    fail(at, "not-supported", "{} are not supported yet", what);
}

/// Thrown in place of a second error with the same cause.
struct AlreadyReported {};

/// Ends a translation that has more errors than anyone would read.
struct TooManyErrors {};

class Diagnostics {
public:
    static constexpr int most_errors = 20;

    Diagnostics(const Sources& sources, const Options& options)
        : sources_(&sources), options_(&options) {}

    /// May throw TooManyErrors.
    void error(const InputError& error);
    void warn(Location at, Code code, const std::string& text);

    /// Runs `work` and reports the error that ends it, if one does. Gives whether none did.
    template <typename Work>
    bool reporting(const Work& work) {
        try {
            work();
            return true;
        } catch (const InputError& mistake) {
            error(mistake);
            return false;
        } catch (const AlreadyReported&) {
            return false;
        }
    }

    /// Warnings do not count, even as errors, since later passes can still run.
    [[nodiscard]] bool has_errors() const { return errors_ > 0; }
    [[nodiscard]] bool refuses_program() const;
    /// In the order of the source, each as `file:line:column: error: text [code]`, with the source
    /// line and a caret.
    [[nodiscard]] std::string text() const;

    struct Message {
        Location at;
        Code code;
        std::string text;
        bool is_error;
    };
    [[nodiscard]] const std::vector<Message>& messages() const { return messages_; }

private:
    /// Gives whether it is new.
    bool add(Message message);

    const Sources* sources_;
    const Options* options_;
    std::vector<Message> messages_;
    int errors_ = 0;
    int warnings_ = 0;
};

} // namespace freshet
