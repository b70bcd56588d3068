// A file is named after a digest of its key, and holds a digest of the rest, the key and the
// binary.
#include "opencl/binary_cache.h"

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

namespace freshet::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_cached_bytes = std::uintmax_t{256} << 20U;
constexpr std::size_t digest_length = 20;
constexpr const char* binary_suffix = ".clbin";

std::string digest_of(std::string_view bytes) {
    std::string digits = std::to_string(std::hash<std::string_view>()(bytes));
    return digits.insert(0, digest_length - digits.size(), '0');
}

fs::path named_by(const char* variable) {
    const char* value = std::getenv(variable);
    return value ? value : "";
}

fs::path cache_folder() {
    const fs::path chosen = named_by("FRESHET_OPENCL_CACHE");
    if (!chosen.empty()) return chosen == "off" ? fs::path() : chosen;
    for (const fs::path& root :
         {named_by("XDG_CACHE_HOME"), named_by("LOCALAPPDATA"), named_by("HOME") / ".cache"}) {
        if (root.is_absolute()) return root / "freshet" / "opencl";
    }
    return {};
}

} // namespace

BinaryCache::BinaryCache() : folder_(cache_folder()) {
    std::error_code failure;
    if (!is_off()) fs::create_directories(folder_, failure);
    if (failure) folder_.clear();
}

std::string BinaryCache::load(const std::string& key) const {
    if (is_off()) return {};
    const fs::path file = folder_ / (digest_of(key) + binary_suffix);
    std::ostringstream contents;
    contents << std::ifstream(file, std::ios::binary).rdbuf();
    const std::string bytes = contents.str();
    if (bytes.size() <= digest_length + key.size()) return {};
    const std::string_view rest = std::string_view(bytes).substr(digest_length);
    if (bytes.substr(0, digest_length) != digest_of(rest) || rest.substr(0, key.size()) != key)
        return {};
    std::error_code read_only;
    fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);
    return std::string(rest.substr(key.size()));
}

void BinaryCache::store(const std::string& key, const std::string& binary) const {
    if (is_off() || binary.empty()) return;
    // Renamed into place, so that another process sees all of it or none.
    const fs::path staged =
        folder_ / ("new-" + std::to_string(std::random_device()()) + binary_suffix);
    const std::string rest = key + binary;
    std::ofstream file(staged, std::ios::binary);
    file << digest_of(rest) << rest;
    file.close();
    std::error_code failure;
    if (file) fs::rename(staged, folder_ / (digest_of(key) + binary_suffix), failure);
    fs::remove(staged, failure);
    make_room();
}

/// Removes the least recently used.
void BinaryCache::make_room() const {
    std::error_code failure;
    std::error_code gone;
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
    for (fs::directory_iterator at(folder_, failure), end; at != end; at.increment(failure)) {
        if (at->path().extension() == binary_suffix)
            newest_first.emplace(at->last_write_time(gone), at->path());
    }
    std::uintmax_t total = 0;
    for (const auto& [time, file] : newest_first) {
        const std::uintmax_t size = fs::file_size(file, gone);
        if (!gone) total += size;
        if (total > most_cached_bytes) fs::remove(file, gone);
    }
}

} // namespace freshet::opencl
