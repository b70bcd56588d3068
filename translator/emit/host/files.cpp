#include "emit/host/files.h"

#include "emit/host/brook_plus.h"
#include "emit/host/c_interface.h"
#include "emit/host/host_file.h"
#include "emit/host/host_functions.h"
#include "emit/kernel_files.h"
#include "emit/manifest.h"
#include "frontend/host/tokens.h"

#include <boost/crc.hpp>

namespace freshet::emit {
namespace {

/// The checksum makes the host file change with the OpenCL, for builds that watch only the former.
std::string including(const std::string& name, const std::string& text) {
    boost::crc_32_type digest;
    digest.process_bytes(text.data(), text.size());
    return fmt::format("#include \"{}\" // checksum {:08x}\n", name, digest.checksum());
}

std::vector<NamedText> own_files(const HostCode& code, const Modules& modules) {
    const Unit& unit = code.unit;
    const Options& options = *unit.options;
    const std::string& name = unit.file_name;
    const std::string include = fmt::format("#include \"{}.h\"\n\n", name);
    const std::string functions = host_function_declarations(code);
    std::vector<NamedText> files{{name + ".h", code.launchers.header(functions)},
                                 {name + ".cpp", ""}};
    std::string opencl;
    const auto add_kernels = [&](Target target, const char* suffix) {
        const ir::Module module = modules.kernels(target);
        Listing listing = kernel_file(module, target, unit);
        if (code.manifest && target != Target::cpp)
            code.manifest->add(name + suffix, module, target);
        if (options.line_directives) {
            files.push_back(
                {name + suffix, listing.with_line_directives(code.sources, name + suffix)});
        } else {
            listing.mark({});
            files.push_back({name + suffix, std::move(listing.text), std::move(listing.marks)});
        }
        if (target == Target::opencl) opencl = including(name + suffix, files.back().text);
    };
    add_kernels(Target::cpp, ".cpu.cpp");
    if (options.opencl) add_kernels(Target::opencl, ".cl");
    if (options.cuda) add_kernels(Target::cuda, ".cu");
    if (options.hip) add_kernels(Target::hip, ".hip");
    files[1].text = unit.banner("Host code, with launches in place of kernel calls") + '\n' +
                    (functions.empty() ? "" : without_host_functions(code)) + include +
                    hide_macros(unit.ordinary_defines()) + host_file(code, modules.drivers, opencl);
    if (options.c_interface) files.push_back({name + ".c.h", c_interface::header(code)});
    if (code.manifest) files.push_back({name + ".json", code.manifest->text(modules.drivers)});
    if (unit.options->api == Api::brook_plus) {
        files.push_back({std::filesystem::path(name).stem().string() + ".h",
                         unit.banner("The kernels, as Brook+ objects") + '\n' + include +
                             brook_plus::header(code)});
    }
    return files;
}

std::string without_banner(const std::string& file) {
    std::size_t start = 0;
    while (file.compare(start, 2, "//") == 0) start = file.find('\n', start) + 1;
    return file.substr(start);
}

std::vector<NamedText> original_files(const HostCode& code, const Modules& modules) {
    const Unit& unit = code.unit;
    const std::string& stem = unit.options->original_stem;
    if (unit.options->api == Api::brookgpu &&
        host::is_among(code.sources[0].path().extension().string(), ".brh .brhi")) {
        return {{stem + ".hpp", unit.banner("Declarations for C++") + '\n' + host_header(code)}};
    }
    const std::string launchers = without_banner(code.launchers.header()) + '\n';
    const auto text_for = [&](Target target) {
        return without_banner(kernel_file(modules.kernels(target), target, unit).text);
    };
    const std::string hidden = hide_macros(unit.ordinary_defines());
    const std::string cpu =
        (hidden.empty() ? "" : "#ifndef FRESHET_HAS_WIDER_COPY\n" + hidden + "#endif\n") +
        "#include <brook/detail/kernels.h>\n" +
        embedded_cpu_kernels(modules.kernels(Target::cpp), unit);
    const std::string opencl = unit.options->opencl ? text_for(Target::opencl) : "";
    const std::string cuda = unit.options->cuda ? text_for(Target::cuda) : "";
    std::vector<NamedText> files{
        {stem + ".cpp", unit.banner("CPU kernels, launchers, host code and OpenCL kernels") + '\n' +
                            cpu + "\n#ifndef FRESHET_IN_COPY\n" + launchers +
                            host_file(code, modules.drivers, opencl) + "\n#endif\n"},
    };
    if (unit.options->cuda) files.push_back({stem + ".cu", unit.banner("CUDA kernels") + cuda});
    if (unit.options->api == Api::brook_plus) {
        files.push_back({stem + ".h", unit.banner("The kernels, as Brook+ objects") + launchers +
                                          brook_plus::header(code)});
        files.push_back(
            {stem + "_gpu.h",
             unit.banner("Empty, for makefiles that name it: GPU code is in the .cpp")});
    }
    return files;
}

} // namespace

std::vector<NamedText> generated_files(const HostCode& code, const Modules& targets) {
    return code.unit.options->original_stem.empty() ? own_files(code, targets)
                                                    : original_files(code, targets);
}

} // namespace freshet::emit
