#include "emit/kernel_files.h"

#include "emit/dialect.h"
#include "emit/primitives.h"
#include "emit/print.h"
#include "emit/reserved.h"
#include "emit/text.h"
#include "schedule/schedule.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit {
namespace {

constexpr std::string_view exact_opencl = R"(
// Floats compute exactly what is written.
#pragma OPENCL FP_CONTRACT OFF
#ifdef __FAST_RELAXED_MATH__
#error "translate with --fast-math to build with -cl-fast-relaxed-math"
#endif
)";

constexpr std::string_view exact_hip = R"(
// Floats compute exactly what is written.
#ifdef __clang__
#pragma clang fp contract(off)
#endif
)";

constexpr std::string_view hip_comment =
    "// Shuffles stay within 32 lanes, so a wavefront may have 32 or 64.\n";

constexpr std::string_view optional_runtime = R"(
// Without the runtime, the entry points have C names, for your own code to launch.
#if defined(FRESHET_NO_RUNTIME) || defined(__CUDACC_RTC__) || !__has_include(<freshet/{0}_kernel.h>)
#define FRESHET_ENTRY extern "C" __global__
#else
#define FRESHET_ENTRY __global__
#include <freshet/{0}_kernel.h>
#endif
)";

constexpr std::string_view cpu_copies = R"(#include <freshet/cpu_kernel.h>
#ifdef FRESHET_HAS_WIDER_COPY // The file is compiled again for each wider instruction set.
#include __FILE_NAME__
#include <freshet/cpu_next_copy.h>
#endif
)";

constexpr std::string_view nvrtc_constants = R"(#ifndef INFINITY // as under NVRTC
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif

)";

/// Those of Freshet's own structs that the file must define.
std::string geometry_structs(const Contents& contents, Target target) {
    std::vector<ir::Type> own = contents.geometry;
    if (contents.library)
        std::erase_if(own, [&](const ir::Type& each) { return contents.library->has(each); });
    return print_geometry(own, target);
}

/// With `is_hidden`, the namespaces around the file may have names like the library's types.
std::string using_declarations(const Contents& contents, bool is_hidden) {
    const std::string& library = contents.library->space();
    std::vector<std::string> names;
    if (is_hidden) names.push_back(library + "::Index");
    for (const ir::Type& record : contents.geometry) {
        if (is_hidden && contents.library->has(record))
            names.push_back(library + "::" + name_of(record));
    }
    for (const std::string& name : contents.types) {
        const auto type = ir::type_named(name);
        if (type && type->is_vector()) names.push_back("freshet::" + name);
    }
    return "using namespace " + library + ";\n" +
           (names.empty() ? "" : wrapped(0, fmt::format("using {};", fmt::join(names, ", "))));
}

/// The macros that have become constants. Builds often pass the same -D options to every file.
std::vector<std::string> former_macros(const Contents& contents) {
    std::set<std::string> names;
    for (const ir::Expr& literal : contents.named_literals) {
        const std::string& name = literal->as<ir::Literal>()->name;
        if (!is_reserved_at_file_scope(name) && without_reserved_prefix(name) == name)
            names.insert(name);
    }
    return {names.begin(), names.end()};
}

std::string undefinitions(const Contents& contents) {
    std::string text;
    for (const std::string& name : former_macros(contents)) text += "#undef " + name + '\n';
    return text.empty() ? text
                        : "\n// These are constants below, whatever the build defines.\n" + text;
}

/// Of the -D options that the translator was given.
std::string without_defines(const Unit& unit) {
    std::string text;
    for (const std::string& name : unit.ordinary_defines()) text += "#undef " + name + '\n';
    return text.empty() ? text : "\n// These are meant for the Brook source.\n" + text;
}

/// Makes the kernels a raw string for C++, so that the host file can include them.
void quote_for_cpp(Listing& kernels) {
    // MSVC limits the length of a literal.
    constexpr std::size_t usual_piece = 12000;
    constexpr std::size_t longest_piece = 15000;
    std::string& text = kernels.text;
    std::string delimiter = "cl";
    for (int number = 0; text.find(")" + delimiter + "\"") != std::string::npos; ++number)
        delimiter = fmt::format("cl{}", number);
    for (std::size_t at = 0; at + longest_piece < text.size();) {
        const std::size_t gap = text.find("\n\n", at + usual_piece);
        at = (gap < at + longest_piece ? gap : text.find('\n', at + longest_piece)) + 1;
        kernels.insert(at, fmt::format("// ){0}\", R\"{0}(\n", delimiter));
    }
    kernels.insert(0, fmt::format("\n#ifdef __cplusplus // The host file includes this one as a "
                                  "string.\nR\"{}(\n#endif\n",
                                  delimiter));
    text += fmt::format("\n#ifdef __cplusplus\n){}\"\n#endif\n", delimiter);
}

Listing opencl_file(const ir::Module& module, const Unit& unit) {
    const Contents contents = contents_of(module);
    Listing file;
    std::string& text = file.text;
    if (!unit.options->fast_math) text += exact_opencl;
    if (std::ranges::any_of(contents.types,
                            [](const std::string& name) { return name.starts_with("double"); })) {
        text += "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    text += geometry_structs(contents, Target::opencl) + primitives_for(contents, Target::opencl);
    if (!contents.functions.empty()) {
        text += '\n';
        file.append(print_contents(contents, module, Target::opencl));
    }
    quote_for_cpp(file);
    file.insert(0, unit.banner("OpenCL C 1.2 kernels"));
    return file;
}

std::string entry_table(const Contents& contents, const std::string& kind) {
    std::string text =
        fmt::format("FRESHET_PRIVATE extern const freshet::{}Entry {}_entries[] = {{\n",
                    kind == "cpu" ? "Cpu" : "Cuda", kind);
    for (const ir::Function* function : contents.functions) {
        if (function->kind != ir::Function::Kind::entry) continue;
        text += fmt::format("    FRESHET_{}_ENTRY({}),\n",
                            boost::to_upper_copy(kind, std::locale::classic()),
                            schedule::entry_symbol(*function));
    }
    return text + "    {},\n};\n";
}

Listing cpu_kernels(const Contents& contents, const ir::Module& module, const Unit& unit,
                    bool is_embedded) {
    Listing all{'\n' + unit.open_namespace()};
    if (!contents.functions.empty()) {
        all.text += fmt::format("namespace {{ namespace FRESHET_COPY {{\n\n{}{}\n",
                                using_declarations(contents, is_embedded),
                                geometry_structs(contents, Target::cpp));
        all.append(print_contents(contents, module, Target::cpp));
        all.text += "\n}} // namespace\n";
    }
    all.text += "\n#ifndef FRESHET_IN_COPY\n" + entry_table(contents, "cpu") + "#endif\n" +
                unit.close_namespace();
    return all;
}

Listing cpp_file(const ir::Module& module, const Unit& unit) {
    const Library library = Library::of_kernels(Target::cpp);
    const Contents contents = contents_of(module, &library);
    Listing file{fmt::format("{}{}\n{}{}{}{}", unit.banner("CPU kernels"), without_defines(unit),
                             unit.options->fast_math ? "#define FRESHET_OWN_FLOAT_RULES\n" : "",
                             cpu_copies, Unit::interface_check(), undefinitions(contents))};
    file.append(cpu_kernels(contents, module, unit, false));
    return file;
}

/// With a manifest, the file holds all that it needs, so that it can do without the runtime.
Listing cuda_or_hip_file(const ir::Module& module, Target target, const Unit& unit) {
    const bool is_hip = target == Target::hip;
    const std::string kind = is_hip ? "hip" : "cuda";
    const std::optional<Library> library =
        unit.options->manifest ? std::nullopt : std::optional(Library::of_kernels(target));
    const Contents contents = contents_of(module, library ? &*library : nullptr);
    Listing file;
    std::string& text = file.text;
    text = unit.banner(is_hip ? "HIP kernels" : "CUDA kernels");
    if (is_hip) text += hip_comment;
    text += without_defines(unit);
    if (library) {
        text += fmt::format("\n#include <freshet/{}_kernel.h> // With --manifest, this file can do "
                            "without it.\n{}",
                            kind, Unit::interface_check());
    } else {
        if (is_hip) text += "\n#include <hip/hip_runtime.h>\n";
        text += fmt::format(optional_runtime, kind);
    }
    if (is_hip && !unit.options->fast_math) text += exact_hip;
    text += undefinitions(contents) + '\n' + unit.open_namespace();
    if (!contents.functions.empty()) {
        text += fmt::format(
            "namespace {}_kernels {{\n\n{}\n{}{}\n", kind,
            library ? "using namespace " + library->space() + ';' : "using Index = long long;",
            geometry_structs(contents, target), library ? "" : primitives_for(contents, target));
        const Listing kernels = print_contents(contents, module, target);
        if (!is_hip && !library &&
            (kernels.text.find("INFINITY") != std::string::npos ||
             kernels.text.find("NAN") != std::string::npos))
            text += nvrtc_constants;
        file.append(kernels);
        text += fmt::format("\n}} // namespace {}_kernels\n", kind);
    }
    std::vector<std::string> tests;
    if (!library) tests.emplace_back("defined(FRESHET_RUNTIME)");
    if (is_hip) tests.emplace_back("!defined(__HIP_DEVICE_COMPILE__)");
    const std::string table =
        (library ? "" : Unit::interface_check()) + entry_table(contents, kind);
    text += tests.empty() ? '\n' + table
                          : fmt::format("\n#if {}\n{}#endif\n", fmt::join(tests, " && "), table);
    text += '\n' + unit.close_namespace();
    return file;
}

} // namespace

Listing kernel_file(const ir::Module& module, Target target, const Unit& unit) {
    if (target == Target::opencl) return opencl_file(module, unit);
    return target == Target::cpp ? cpp_file(module, unit) : cuda_or_hip_file(module, target, unit);
}

std::string embedded_cpu_kernels(const ir::Module& module, const Unit& unit) {
    const Library library = Library::of_kernels(Target::cpp);
    const Contents contents = contents_of(module, &library);
    const std::vector<std::string> hidden = former_macros(contents);
    return fmt::format("{}\nFRESHET_BEGIN_KERNELS\n{}{}{}\nFRESHET_END_KERNELS\n", cpu_copies,
                       hide_macros(hidden), cpu_kernels(contents, module, unit, true).text,
                       restore_macros(hidden));
}

} // namespace freshet::emit
