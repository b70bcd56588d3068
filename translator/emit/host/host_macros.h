// Some generated code stands among the user's, or after it, where the user's macros are in force.
// A macro that has the name of a generated word is put aside around that word.
#pragma once

#include "frontend/preprocess/preprocess.h"

#include <set>

namespace freshet::emit {

class HostMacros {
public:
    HostMacros(const Preprocessed& input, const Sources& sources,
               const std::vector<std::string>& defines);

    [[nodiscard]] const std::set<std::string, std::less<>>& names() const { return names_; }

    /// For text that holds nothing of the user's.
    [[nodiscard]] std::string shield(const std::string& text) const;
    /// For text that does. Only the names qualified by a namespace of Freshet's are shielded.
    [[nodiscard]] std::string shield_qualified(const std::string& text) const;

private:
    std::set<std::string, std::less<>> names_;
};

} // namespace freshet::emit
