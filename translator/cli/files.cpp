#include "cli/files.h"

#include "cli/errors.h"

#include <sys/time.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

namespace freshet::cli {
namespace {

constexpr std::string_view scratch_prefix = ".freshet-";

std::string read_or_fail(const fs::path& path, std::error_code& failure) {
    const std::uintmax_t size = fs::file_size(path, failure);
    if (failure) return {};
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        failure = std::error_code(errno != 0 ? errno : EIO, std::generic_category());
    }
    return bytes;
}

void write_as(const fs::path& path, std::string_view bytes, const fs::path& known_name) {
    std::ofstream file(path, std::ios::binary);
    file << bytes;
    file.close();
    if (!file) give_up("cannot write '{}': {}", known_name.string(), std::strerror(errno));
}

} // namespace

std::optional<std::string> try_read_file(const fs::path& path) {
    std::error_code failure;
    std::string bytes = read_or_fail(path, failure);
    if (failure) return std::nullopt;
    return bytes;
}

std::string read_file(const fs::path& path) {
    std::error_code failure;
    std::string bytes = read_or_fail(path, failure);
    if (failure) give_up("cannot read '{}': {}", path.string(), failure.message());
    return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) { write_as(path, bytes, path); }

void make_directories(const fs::path& directory) {
    std::error_code failure;
    fs::create_directories(directory, failure);
    if (failure) {
        give_up("cannot create the directory '{}': {}", directory.string(), failure.message());
    }
}

void touch(const fs::path& path) {
    if (utimes(path.c_str(), nullptr) == 0) return;
    give_up("cannot write '{}': {}", path.string(), std::strerror(errno));
}

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code missing;
    return fs::equivalent(a, b, missing);
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
    std::string name = (parent / scratch_prefix).string() + "XXXXXX";
    if (!mkdtemp(name.data())) {
        give_up("cannot write in '{}': {}", parent.string(), std::strerror(errno));
    }
    path_ = fs::canonical(name);
}

ScratchDirectory::~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

bool ScratchDirectory::is_one(const fs::path& path) {
    return path.filename().string().starts_with(scratch_prefix);
}

void ScratchDirectory::remove_abandoned(const fs::path& parent) {
    // A younger one may belong to a translation that is running beside this.
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, gone)) {
        const bool is_staging = is_one(entry.path()) && fs::exists(entry.path() / "new", gone);
        if (is_staging && entry.last_write_time(gone) < long_ago && !gone)
            fs::remove_all(entry.path(), gone);
    }
}

Replacement::Replacement(const fs::path& destination, std::string_view bytes)
    : destination_(fs::weakly_canonical(fs::absolute(destination))),
      staging_(destination_.parent_path()) {
    write_as(staged(), bytes, destination);
    if (fs::exists(destination_)) take_permissions_of(destination_);
}

void Replacement::take_permissions_of(const fs::path& model) const {
    fs::permissions(staged(), fs::status(model).permissions());
}

void Replacement::commit() const {
    std::error_code failure;
    fs::rename(staged(), destination_, failure);
    if (failure) give_up("cannot write '{}': {}", destination_.string(), failure.message());
}

void copy_executable(const fs::path& from, const fs::path& to) {
    const Replacement replacement(to, read_file(from));
    replacement.take_permissions_of(from);
    replacement.commit();
}

} // namespace freshet::cli
