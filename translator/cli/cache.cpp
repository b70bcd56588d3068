// An entry is two files: the program, named after a digest of its recipe, and a manifest that
// lists it and its dependencies, each as a path and a digest that end in a zero byte.
#include "cli/cache.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "cli/process.h"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <cstring>
#include <fstream>
#include <map>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace freshet::cli {
namespace {

constexpr std::uintmax_t most_bytes = std::uintmax_t{256} << 20U;

std::string digest(const std::string& bytes) {
    const boost::uuids::name_generator_sha1 sha1(boost::uuids::uuid{});
    return to_string(sha1(bytes.data(), bytes.size()));
}

std::string digest_of_file(const fs::path& path) {
    const std::optional<std::string> bytes = try_read_file(path);
    return bytes ? digest(*bytes) : "absent";
}

fs::path cache_directory() {
    fs::path root = environment_variable("XDG_CACHE_HOME");
    if (!root.is_absolute()) {
        const fs::path home = environment_variable("HOME");
        if (home.empty()) give_up("run needs a cache directory; set XDG_CACHE_HOME or HOME");
        root = fs::absolute(home) / ".cache";
    }
    return root / "freshet" / "programs";
}

int lock(const fs::path& directory) {
    make_directories(directory);
    // NFS locks only what is open for writing, which rules out the directory itself.
    const std::string file = directory.string() + ".lock";
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0 || flock(descriptor, LOCK_EX) != 0) {
        give_up("cannot lock '{}': {}", file, std::strerror(errno));
    }
    return descriptor;
}

/// Removes the least recently used files until `incoming` more bytes fit.
void make_room(const fs::path& directory, std::uintmax_t incoming) {
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        if (entry.is_regular_file()) {
            newest_first.emplace(entry.last_write_time(), entry.path());
        } else if (ScratchDirectory::is_one(entry.path())) {
            fs::remove_all(entry.path()); // its process was killed, or it would hold the lock
        }
    }
    std::uintmax_t total = incoming;
    for (const auto& [time, file] : newest_first) {
        total += fs::file_size(file);
        if (total > most_bytes) fs::remove(file);
    }
}

} // namespace

CacheEntry::CacheEntry(const std::string& recipe)
    : program_(cache_directory() / digest(recipe)), lock_(lock(program_.parent_path())) {}

CacheEntry::~CacheEntry() { close(lock_); }

bool CacheEntry::is_current() const {
    std::ifstream list(manifest(), std::ios::binary);
    std::string path;
    std::string expected;
    while (std::getline(list, path, '\0') && std::getline(list, expected, '\0')) {
        if (digest_of_file(path) != expected) return false;
        // The program comes last, so a manifest that was cut short does not pass.
        if (path == program_) {
            std::error_code read_only;
            for (const fs::path& file : {program_, manifest()}) {
                fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
            }
            return true;
        }
    }
    return false;
}

Dependencies CacheEntry::dependencies() const {
    std::ifstream list(manifest(), std::ios::binary);
    Dependencies files;
    for (std::string path, expected;
         std::getline(list, path, '\0') && std::getline(list, expected, '\0');)
        files.insert(path);
    return files;
}

void CacheEntry::store(const fs::path& built,
                       const std::optional<Dependencies>& dependencies) const {
    std::string list;
    const auto add = [&](const fs::path& listed, const fs::path& file) {
        list += listed.string() + '\0' + digest_of_file(file) + '\0';
    };
    if (dependencies) {
        for (const fs::path& file : *dependencies) add(file, file);
        add(program_, built);
    }
    make_room(program_.parent_path(), fs::file_size(built) + list.size());
    copy_executable(built, program_);
    write_file(manifest(), list);
}

} // namespace freshet::cli
