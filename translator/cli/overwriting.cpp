#include "cli/overwriting.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "frontend/host/tokens.h"

#include <boost/algorithm/string/case_conv.hpp>

namespace freshet::cli {
namespace {

bool is_named_as_source(const fs::path& file) {
    const fs::path name = boost::to_lower_copy(file.filename().string(), std::locale::classic());
    return host::is_among(name.extension().string(),
                          ".br .bri .brh .brhi .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inc "
                          ".inl .ipp .tpp .cl .cu .cuh .hip .py .sh .cmake") ||
           host::is_among(name.string(), "makefile gnumakefile cmakelists.txt meson.build");
}

} // namespace

void refuse_to_overwrite(const char* option, const fs::path& output,
                         const std::set<fs::path>& inputs) {
    for (const fs::path& input : inputs) {
        if (!same_file(input, output)) continue;
        wrong_call("{} '{}' would overwrite the input '{}'", option, output.string(),
                   input.string());
    }
    if (fs::is_regular_file(output) &&
        (is_named_as_source(output) || is_named_as_source(fs::canonical(output))))
        wrong_call("{} '{}' would overwrite a source file", option, output.string());
}

} // namespace freshet::cli
