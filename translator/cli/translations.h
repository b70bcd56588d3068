// Translating all of a call's inputs.
#pragma once

#include "cli/request.h"
#include "pipeline.h"

namespace freshet::cli {

/// One for each of Request::brook_files. Prints every input's diagnostics, and then throws
/// TranslationFailed unless all of them translated.
std::vector<Translation> translate_inputs(const Request& request, Targets targets);

std::vector<GeneratedFile> files_of(const std::vector<Translation>& translations);

/// The files that the command names or its translations have read.
std::set<std::filesystem::path> inputs_of(const Request& request,
                                          const std::vector<Translation>& translations);

} // namespace freshet::cli
