#include "emit/unit.h"

#include "emit/text.h"
#include "support/banner.h"
#include "support/diagnostics.h"

#include <boost/crc.hpp>

#include <set>

namespace freshet::emit {
namespace {

/// The FRESHET_RUNTIME that generated code is written for.
constexpr int runtime_version = 4;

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
    if (options->manifest) flags += " --manifest";
    if (was_asked_to_export) flags += " --export";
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

std::string Unit::interface_check() {
    return fmt::format(
        "static_assert(FRESHET_RUNTIME == {}, \"for this runtime, translate the Brook "
        "source again\");\n",
        runtime_version);
}

void Unit::distinguish(const std::string& own_function, const std::vector<Token>& tokens) {
    if (!own_function.empty()) {
        inner_space = "with_" + namespace_for(own_function);
        return;
    }
    boost::crc_32_type digest;
    for (const Token& token : tokens) {
        // __FILE__ depends on the directory.
        if (token.kind != Token::Kind::string)
            digest.process_bytes(token.text.c_str(), token.text.size() + 1);
    }
    inner_space = fmt::format("text_{:08x}_br", digest.checksum());
}

std::string Unit::open_namespace() const {
    return fmt::format("namespace {} {{\ninline namespace {} {{\n", space, inner_space);
}

std::string Unit::close_namespace() const {
    return fmt::format("}} // namespace {}\n}} // namespace {}\n", inner_space, space);
}

std::string Unit::guard(std::string_view kind) const {
    return fmt::format("FRESHET_{}_{}_{}", space, inner_space, kind);
}

std::vector<std::string> Unit::ordinary_defines() const {
    std::set<std::string> names;
    for (const std::string& define : options->defines) {
        std::string name = define.substr(0, define.find_first_of("=("));
        // These are meant for the headers.
        if (!name.starts_with('_') && !name.starts_with("FRESHET_") && name != "NDEBUG" &&
            name != "NOMINMAX")
            names.insert(std::move(name));
    }
    return {names.begin(), names.end()};
}

std::string hide_macros(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names)
        text += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    return text;
}

std::string restore_macros(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    return text;
}

bool starts_with_banner(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return text.starts_with(banner_start) ||
           (text.starts_with('{') && text.substr(0, 64).find(manifest_format) != std::string::npos);
}

} // namespace freshet::emit
