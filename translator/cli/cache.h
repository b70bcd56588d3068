// The programs that `freshet run` has built.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace freshet::cli {

/// Files whose contents, or absence, a program depends on.
using Dependencies = std::set<std::filesystem::path>;

/// The place of one program in the cache. One process at a time can hold any such place, until it
/// lets go or replaces itself with the program, so nothing is evicted just before it runs.
class CacheEntry {
public:
    /// `recipe` is all that decides the program and is known before compiling.
    explicit CacheEntry(const std::string& recipe);
    CacheEntry(const CacheEntry&) = delete;
    CacheEntry& operator=(const CacheEntry&) = delete;
    ~CacheEntry();

    [[nodiscard]] const std::filesystem::path& program() const { return program_; }

    /// Whether the program is there and all that it depends on is unchanged. Counts as a use.
    [[nodiscard]] bool is_current() const;

    /// Those that were stored with it.
    [[nodiscard]] Dependencies dependencies() const;

    /// Without `dependencies` the program can run, but is never current.
    void store(const std::filesystem::path& built,
               const std::optional<Dependencies>& dependencies) const;

private:
    [[nodiscard]] std::filesystem::path manifest() const { return program_.string() + ".inputs"; }

    std::filesystem::path program_;
    int lock_;
};

} // namespace freshet::cli
