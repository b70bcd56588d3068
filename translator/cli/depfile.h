#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace freshet::cli {

/// The prerequisites in the make rule that a compiler wrote for -MD.
std::vector<std::filesystem::path> parse_depfile(std::string_view rule);

/// A rule for Make and Ninja. `includes` also get empty rules, so that one may be deleted.
std::string depfile_text(const std::vector<std::filesystem::path>& targets,
                         const std::vector<std::filesystem::path>& sources,
                         const std::vector<std::filesystem::path>& includes);

} // namespace freshet::cli
