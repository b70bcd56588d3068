// Reading files, and writing them so that nobody sees half of one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::cli {

namespace fs = std::filesystem;

/// Nothing, unless `path` is a regular file that can be read.
std::optional<std::string> try_read_file(const fs::path& path);
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);
void make_directories(const fs::path& directory);
/// Gives it the time that writing it now would.
void touch(const fs::path& path);

/// Whether both exist and are one file, under whatever names.
bool same_file(const fs::path& a, const fs::path& b);

/// A new directory that is removed with everything in it.
class ScratchDirectory {
public:
    explicit ScratchDirectory(const fs::path& parent);
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    [[nodiscard]] const fs::path& path() const { return path_; }
    static bool is_one(const fs::path& path);
    /// Those that killed processes have left in `parent`.
    static void remove_abandoned(const fs::path& parent);

private:
    fs::path path_;
};

/// New contents for a file, kept beside it until commit() renames them over it.
/// A symbolic link stays one, and its target is replaced.
class Replacement {
public:
    /// Keeps the permissions of the file that is there.
    Replacement(const fs::path& destination, std::string_view bytes);

    void take_permissions_of(const fs::path& model) const;
    void commit() const;

private:
    [[nodiscard]] fs::path staged() const { return staging_.path() / "new"; }

    fs::path destination_;
    ScratchDirectory staging_;
};

void copy_executable(const fs::path& from, const fs::path& to);

} // namespace freshet::cli
