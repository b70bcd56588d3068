#include "frontend/preprocess/includes.h"

#include "frontend/preprocess/expander.h"
#include "support/banner.h"
#include "support/limits.h"

#include <algorithm>
#include <fstream>

namespace freshet::preprocessing {
namespace {

namespace fs = std::filesystem;

// Files that each include the next one twice double the work at every level.
constexpr int most_inclusions = 50'000;
constexpr std::size_t most_bytes = 4 * limits::file_bytes;

bool is_brook_file(const fs::path& name) {
    const fs::path extension = name.extension();
    return extension == ".br" || extension == ".bri" || extension == ".brh" || extension == ".brhi";
}

/// It repeats the structs of a Brook file, and whether it is there depends on the order of the
/// build. An .hpp is not one, since it has the declarations of a .brh as the user wrote them.
bool is_translation(const fs::path& path) {
    if (path.extension() == ".hpp") return false;
    std::string start(banner_start.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start == banner_start;
}

/// File 0 need not be on disk.
fs::path identity_of(const fs::path& path) {
    std::error_code failure;
    fs::path canonical = fs::canonical(path, failure);
    return failure ? path : canonical;
}

} // namespace

Includes::Includes(Sources& sources, const Options& options, MacroTable& macros)
    : sources_(&sources), options_(&options), macros_(&macros),
      open_{identity_of(sources[0].path())} {}

int Includes::open(TokenSpan operand, Location at, bool is_next) {
    if (operand.empty()) fail(at, "bad-include", "expected \"FILE\" or <FILE> after #include");
    at = operand.front().location();
    const std::optional<Header> header = header_of(operand, at);
    if (!header || !(header->is_quoted || is_brook_file(header->name))) return -1;

    const std::string name = header->name.string();
    const std::optional<fs::path> path = find(*header, at.file, is_next);
    if (!path) {
        if (!is_brook_file(header->name)) return -1;
        fail(at, "include-not-found", "cannot find '{}'; name its directory with -I", name);
    }
    if (!is_brook_file(header->name) && is_translation(*path)) return -1;
    if (sources_->size() > most_inclusions) {
        fail(at, "include-limit", "more than the limit of {} files are included", most_inclusions);
    }

    fs::path identity = identity_of(*path);
    const bool is_spent = would_give_nothing(identity);
    if (!is_spent && std::ssize(open_) > limits::include_depth) {
        if (is_open(identity))
            fail(at, "include-cycle", "'{}' includes itself without end; add #pragma once", name);
        fail(at, "include-limit", "includes are nested deeper than the limit of {}",
             limits::include_depth);
    }
    const int file = is_spent ? sources_->add(*path, "") : sources_->load(*path, at);
    bytes_read_ += (*sources_)[file].text().size();
    if (bytes_read_ > most_bytes) {
        fail(at, "include-limit", "the included files are larger than the limit of {} MiB in all",
             most_bytes >> 20U);
    }
    open_.push_back(std::move(identity));
    return file;
}

Tokens Includes::with_found_headers(TokenSpan condition, Location at) const {
    Tokens answered;
    for (std::size_t next = 0; next < condition.size(); ++next) {
        answered.push_back(condition[next]);
        const TokenSpan call = condition.subspan(next);
        if (!call[0].is("__has_include") || call.size() < 4 || !call[2].text.starts_with('"') ||
            !call[3].is(")"))
            continue;
        const auto path =
            find({call[2].text.substr(1, call[2].text.size() - 2), true}, at.file, false);
        if (!path || is_translation(*path)) continue;
        answered.back().kind = Token::Kind::number;
        answered.back().text = "1";
        next += 3;
    }
    return answered;
}

/// Gives nothing for a name that is no macro here, since a system header may define it.
std::optional<Includes::Header> Includes::header_of(TokenSpan operand, Location at) {
    Tokens expanded;
    if (operand.front().is_word()) {
        expanded = Expander(*macros_, at).expand_line(operand);
        if (expanded.empty() || expanded.front().is_word()) return std::nullopt;
        operand = expanded;
    }
    const Token& first = operand.front();
    if (first.kind == Token::Kind::string && first.text.starts_with('"')) {
        return Header{first.text.substr(1, first.text.size() - 2), true};
    }
    std::string text;
    for (const Token& token : operand) text.append(token.after_space ? " " : "").append(token.text);
    const std::size_t end = text.find('>');
    if (!first.text.starts_with('<') || end == std::string::npos) {
        fail(at, "bad-include", "expected \"FILE\" or <FILE> after #include");
    }
    const std::size_t begin = text.find('<') + 1;
    return Header{text.substr(begin, end - begin), false};
}

std::optional<fs::path> Includes::find(const Header& header, int from, bool is_next) const {
    std::vector<fs::path> directories = options_->include_directories;
    if (header.is_quoted) {
        directories.insert(directories.begin(), (*sources_)[from].path().parent_path());
    }
    for (const fs::path& directory : directories) {
        fs::path path = directory / header.name;
        std::error_code ignored;
        if (fs::is_regular_file(path, ignored) && !(is_next && is_open(identity_of(path)))) {
            return path;
        }
    }
    return std::nullopt;
}

bool Includes::is_open(const fs::path& identity) const {
    return std::ranges::find(open_, identity) != open_.end();
}

bool Includes::would_give_nothing(const fs::path& identity) const {
    const auto guard = guards_.find(identity);
    return once_.contains(identity) ||
           (guard != guards_.end() && macros_->find(guard->second) != nullptr);
}

} // namespace freshet::preprocessing
