// Keeps an option that names an output from replacing the user's work. A slip such as a forgotten
// operand or a completed name can make any source the output, not only one that this command reads.
#pragma once

#include <filesystem>
#include <set>

namespace freshet::cli {

/// Ends the command if `output` is one of `inputs`, or is there already and named as sources are.
void refuse_to_overwrite(const char* option, const std::filesystem::path& output,
                         const std::set<std::filesystem::path>& inputs);

} // namespace freshet::cli
