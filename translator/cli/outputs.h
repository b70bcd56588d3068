// Generated files in the user's folder.
#pragma once

#include "pipeline.h"

namespace freshet::cli {

/// Writes nothing if a file that Freshet did not generate is in the way, and leaves alone those
/// that are already right, so that a build system has nothing to redo.
void write_outputs(const std::vector<GeneratedFile>& files, const std::filesystem::path& directory);

/// Prints a diff and throws unless the folder has these files.
void check_outputs(const std::vector<GeneratedFile>& files, const std::filesystem::path& directory);

} // namespace freshet::cli
