// What all the files generated from one .br file agree on.
#pragma once

#include "frontend/preprocess/preprocess.h"
#include "support/options.h"

#include <string_view>

namespace freshet::emit {

struct Unit {
    /// Throws InputError if C++ could not #include a file of this name.
    Unit(const std::filesystem::path& input, const Options& options);

    /// The first lines of a generated file. `holds` says what is in it.
    [[nodiscard]] std::string banner(std::string_view holds) const;
    /// Stops a build whose runtime is of another version. It follows the first of its headers.
    [[nodiscard]] static std::string interface_check();

    /// Two files of one name may be linked together, so its symbols need more to tell them apart.
    /// That is a function which only it can define, if it has one, or else a digest of its text.
    void distinguish(const std::string& own_function, const std::vector<Token>& tokens);
    [[nodiscard]] std::string open_namespace() const;
    [[nodiscard]] std::string close_namespace() const;
    /// A macro that no other file's header defines.
    [[nodiscard]] std::string guard(std::string_view kind) const;

    /// The -D macros that could clash with the names in generated code or the runtime's headers.
    [[nodiscard]] std::vector<std::string> ordinary_defines() const;

    std::string file_name;   ///< such as blur.br
    std::string space;       ///< the C++ namespace, such as blur_br
    std::string inner_space; ///< the inline namespace in that
    const Options* options;
    bool was_asked_to_export = false; ///< and would not have done otherwise
};

/// The lines that undefine some macros, and those that bring them back.
std::string hide_macros(const std::vector<std::string>& names);
std::string restore_macros(const std::vector<std::string>& names);

bool starts_with_banner(std::string_view text);

} // namespace freshet::emit
