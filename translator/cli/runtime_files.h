// `freshet runtime`: the runtime's sources, joined into a few files.
#pragma once

#include "cli/installation.h"
#include "pipeline.h"

namespace freshet::cli {

/// Any `api` but the native one adds the interfaces of both originals.
std::vector<GeneratedFile> runtime_files(const Installation& installation, Api api);

} // namespace freshet::cli
