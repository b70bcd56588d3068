// What all the files generated from one .br file agree on.
#pragma once

#include "support/options.h"

#include <string_view>

namespace freshet::emit {

struct Unit {
    /// Throws InputError if C++ could not #include a file of this name.
    Unit(const std::filesystem::path& input, const Options& options);

    /// The first lines of a generated file. `holds` says what is in it.
    [[nodiscard]] std::string banner(std::string_view holds) const;
    /// Stops a build whose runtime is too old. It follows the first of its headers.
    [[nodiscard]] std::string interface_check() const;

    std::string file_name; ///< such as blur.br
    std::string space;     ///< the C++ namespace, such as blur_br
    const Options* options;
};

bool starts_with_banner(std::string_view text);

} // namespace freshet::emit
