#include "emit/host/files.h"

#include "emit/host/brook_plus.h"
#include "emit/host/c_interface.h"
#include "emit/host/host_file.h"
#include "emit/kernel_files.h"
#include "emit/manifest.h"
#include "frontend/host/tokens.h"

#include <sstream>

namespace freshet::emit {
namespace {

std::string text_for(Target target, const Modules& modules, const Unit& unit) {
    if (target == Target::opencl && !unit.options->opencl) return {};
    return kernel_file(modules(target), target, unit).text;
}

std::vector<NamedText> own_files(const HostCode& code, const Modules& modules) {
    const Unit& unit = code.unit;
    const Options& options = *unit.options;
    const std::string& name = unit.file_name;
    const std::string include = fmt::format("\n#include \"{}.h\"\n\n", name);
    std::vector<NamedText> files{{name + ".h", code.launchers.header()}, {name + ".cpp", ""}};
    std::string opencl;
    const auto add_kernels = [&](Target target, const char* suffix) {
        const ir::Module module = modules(target);
        Listing listing = kernel_file(module, target, unit);
        if (target == Target::opencl) opencl = listing.text;
        if (code.manifest && target != Target::cpp)
            code.manifest->add(name + suffix, module, target);
        if (options.line_directives) {
            files.push_back(
                {name + suffix, listing.with_line_directives(code.sources, name + suffix)});
        } else {
            listing.mark({});
            files.push_back({name + suffix, std::move(listing.text), std::move(listing.marks)});
        }
    };
    add_kernels(Target::cpp, ".cpu.cpp");
    if (options.opencl) add_kernels(Target::opencl, ".cl");
    if (options.cuda) add_kernels(Target::cuda, ".cu");
    if (options.hip) add_kernels(Target::hip, ".hip");
    files[1].text = unit.banner("Host code, with launches in place of kernel calls") + include +
                    hide_macros(unit.ordinary_defines()) + host_file(code, "", opencl);
    if (options.c_interface) files.push_back({name + ".c.h", c_interface::header(code)});
    if (code.manifest) files.push_back({name + ".json", code.manifest->text()});
    if (unit.options->api == Api::brook_plus) {
        files.push_back(
            {std::filesystem::path(name).stem().string() + ".h",
             unit.banner("The kernels, as Brook+ objects") + include + brook_plus::header(code)});
    }
    return files;
}

std::string without_banner(const std::string& file) {
    std::size_t start = 0;
    while (file.compare(start, 2, "//") == 0) start = file.find('\n', start) + 1;
    return file.substr(start);
}

/// To stand before the host code, whose macros then cannot reach them, and leave its macros alone.
std::string embedded_cpu_kernels(const Modules& modules, Unit unit) {
    // FRESHET_BEGIN_KERNELS takes the place of the pragmas that keep a whole file exact.
    Options unguarded = *unit.options;
    unguarded.fast_math = true;
    unguarded.defines.clear(); // which are hidden already
    unit.options = &unguarded;

    std::string text = "\nFRESHET_BEGIN_KERNELS\n";
    std::vector<std::string> hidden;
    std::istringstream lines(without_banner(text_for(Target::cpp, modules, unit)));
    for (std::string line; std::getline(lines, line);) {
        if (constexpr std::string_view undef = "#undef "; line.starts_with(undef)) {
            text += hide_macros({hidden.emplace_back(line.substr(undef.size()))});
        } else {
            text += line + '\n';
        }
    }
    return text + restore_macros(hidden) + "\nFRESHET_END_KERNELS\n";
}

std::vector<NamedText> original_files(const HostCode& code, const Modules& modules) {
    const Unit& unit = code.unit;
    const std::string& stem = unit.options->original_stem;
    if (unit.options->api == Api::brookgpu &&
        host::is_among(code.sources[0].path().extension().string(), ".brh .brhi")) {
        return {{stem + ".hpp", unit.banner("Declarations for C++") + '\n' + host_header(code)}};
    }
    const std::string launchers = without_banner(code.launchers.header()) + '\n';
    std::vector<NamedText> files{
        {stem + ".cpp", unit.banner("Launchers, CPU kernels, host code and OpenCL kernels") + '\n' +
                            hide_macros(unit.ordinary_defines()) +
                            "#include <brook/detail/kernels.h>\n" + launchers +
                            host_file(code, embedded_cpu_kernels(modules, unit),
                                      text_for(Target::opencl, modules, unit))},
    };
    if (unit.options->cuda) {
        files.push_back({stem + ".cu", unit.banner("CUDA kernels") +
                                           without_banner(text_for(Target::cuda, modules, unit))});
    }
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
