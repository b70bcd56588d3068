// Several namespaces may each have a `Real` or an `N`. So everything that is declared outside
// functions and classes gets a key of its own, and each kernel, constant and struct remembers which
// of them its words meant where it stood.
#pragma once

#include <map>
#include <string>

namespace freshet {

/// The keys of the words that C++ would find. The first thing of each name has that as its key.
struct Names {
    std::map<std::string, std::string> keys;

    [[nodiscard]] bool sees(const std::string& word) const { return keys.contains(word); }
    /// A kernel may also name what is declared after it.
    [[nodiscard]] const std::string& key_of(const std::string& word) const {
        const auto found = keys.find(word);
        return found == keys.end() ? word : found->second;
    }
};

} // namespace freshet
