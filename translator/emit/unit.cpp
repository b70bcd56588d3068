#include "emit/unit.h"

#include "emit/text.h"
#include "support/banner.h"
#include "support/diagnostics.h"

namespace freshet::emit {
namespace {

/// The FRESHET_INTERFACE that first had all that generated code uses.
constexpr int runtime_interface = 1;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string namespace_for(const std::string& stem) {
    std::string name;
    for (const char c : stem) {
        // Names in other alphabets must still differ from one another.
        if (static_cast<unsigned char>(c) >= 0x80) {
            name += fmt::format("{:x}", static_cast<unsigned char>(c));
        } else if (is_letter(c) || is_digit(c)) {
            name += c;
        } else if (!name.empty() && name.back() != '_') {
            name += '_';
        }
    }
    if (name.empty() || is_digit(name[0])) name.insert(0, "brook_");
    return name + (name.back() == '_' ? "br" : "_br");
}

} // namespace

Unit::Unit(const std::filesystem::path& input, const Options& options)
    : file_name(input.filename().string()), space(namespace_for(input.stem().string())),
      options(&options) {
    if (file_name.find_first_of("\"\\\n\r") == std::string::npos) return;
    fail({}, "bad-file-name",
         "the name {} has a quote, a backslash or a line break, so C++ cannot #include its header",
         string_literal(file_name));
}

std::string Unit::banner(std::string_view holds) const {
    std::string targets;
    if (options->opencl) targets += ",opencl";
    if (options->cuda) targets += ",cuda";
    if (options->hip) targets += ",hip";
    std::string flags = "-t " + (targets.empty() ? "cpu" : targets.substr(1));
    if (options->opencl && options->opencl_schedule != OpenClSchedule::gpu) {
        flags += options->opencl_schedule == OpenClSchedule::cpu ? " --opencl-schedule cpu"
                                                                 : " --opencl-schedule both";
    }
    if (options->api != Api::native) {
        flags += options->api == Api::brookgpu ? " --api brookgpu" : " --api brook+";
    }
    if (options->c_interface) flags += " --api c";
    if (options->line_directives) flags += " --line-directives";
    if (!options->fuse) flags += options->checked ? " --checked" : " --no-fuse";
    if (options->mpi) flags += " --mpi";
    if (options->fast_math) flags += " --fast-math";
    if (options->limits != Counts{}) flags += " --limit " + as_option(options->limits);
    if (!options->tuning_name.empty()) flags += " --tuning " + options->tuning_name;
    for (const std::string& define : options->defines) flags += " -D" + define;
    return fmt::format("{}{}\n// {}. Edit the Brook source, not this file.\n", banner_start,
                       comment_text(file_name + " with " + flags), holds);
}

std::string Unit::interface_check() const {
    return fmt::format("\n#if FRESHET_INTERFACE < {0}\n#error \"this file needs version {0} of "
                       "Freshet's runtime interface, or a later one\"\n#endif\n",
                       runtime_interface);
}

bool starts_with_banner(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return text.starts_with(banner_start) ||
           (text.starts_with('{') && text.substr(0, 64).find(manifest_format) != std::string::npos);
}

} // namespace freshet::emit
