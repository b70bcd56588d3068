#include "emit/kernel_files.h"

#include "emit/dialect.h"
#include "emit/primitives.h"
#include "emit/print.h"
#include "emit/reserved.h"
#include "emit/text.h"
#include "schedule/schedule.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::emit {
namespace {

constexpr std::string_view exact_cpp = R"(
// Floats compute exactly what is written.
#if defined(__FAST_MATH__)
#error "translate with --fast-math to compile with -ffast-math"
#elif defined(__clang__)
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif
)";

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

constexpr std::string_view nvrtc_constants = R"(#ifndef INFINITY // as under NVRTC
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif

)";

constexpr std::string_view entry_points = R"(//
// A kernel is a function of one element, and entry points that run it: _dense over whole streams
// of one shape, and _general over domains and resized streams, or where positions are needed.
)";

std::vector<ir::Type> records_in(const Contents& contents) {
    std::vector<ir::Type> records;
    for (const ir::Type& record : {ir::layout_type(), ir::box_type()}) {
        if (contents.types.contains(name_of(record))) records.push_back(record);
    }
    if (!records.empty()) records.insert(records.begin(), ir::point_type());
    return records;
}

std::string geometry_structs(const Contents& contents, Target target) {
    std::string text;
    for (const ir::Type& record : records_in(contents)) {
        std::string fields;
        for (const ir::Field& field : record.record->fields)
            fields += fmt::format("{} {}; ", type_text(field.type, dialect_of(target)), field.name);
        text += fmt::format(fmt::runtime(target == Target::opencl ? "typedef struct {{ {1}}} {0};\n"
                                                                  : "struct {} {{ {}}};\n"),
                            name_of(record), fields);
    }
    if (text.empty()) return text;
    return "\n// As in freshet/geometry.h. x is the last dimension, and its stride is 1.\n" + text;
}

std::string using_declarations(const Contents& contents) {
    std::string text = contents.functions.empty() ? "" : "using freshet::Index;\n";
    for (const ir::Type& record : records_in(contents))
        text += "using freshet::" + name_of(record) + ";\n";
    for (const std::string& name : contents.types) {
        const auto type = ir::type_named(name);
        if (type && type->is_vector()) text += "using freshet::" + name + ";\n";
    }
    return text;
}

/// Builds often pass the same -D options to every file.
std::string undefinitions(const Contents& contents) {
    std::set<std::string> names;
    for (const ir::Expr& literal : contents.named_literals)
        names.insert(literal->as<ir::Literal>()->name);
    std::string text;
    for (const std::string& name : names) {
        const bool is_kept =
            !is_reserved_at_file_scope(name) && without_reserved_prefix(name) == name;
        if (is_kept) text += "#undef " + name + '\n';
    }
    return text.empty() ? text
                        : "\n// These are constants below, whatever the build defines.\n" + text;
}

/// Of the -D options that the translator was given.
std::string without_defines(const Unit& unit) {
    std::string text;
    for (const std::string& name : unit.ordinary_defines()) text += "#undef " + name + '\n';
    return text.empty() ? text : "\n// These are meant for the Brook source.\n" + text;
}

Listing opencl_file(const ir::Module& module, const Contents& contents, const Unit& unit) {
    Listing file;
    std::string& text = file.text;
    text = unit.banner("OpenCL C 1.2 kernels") + std::string(entry_points);
    if (!unit.options->fast_math) text += exact_opencl;
    if (std::ranges::any_of(contents.types,
                            [](const std::string& name) { return name.starts_with("double"); })) {
        text += "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    text += geometry_structs(contents, Target::opencl);
    text += primitives_for(contents, Target::opencl);
    if (contents.functions.empty()) return file;
    text += '\n';
    file.append(print_contents(contents, module, Target::opencl));
    return file;
}

std::string entry_table(const Contents& contents, std::string_view kind, const std::string& scope) {
    const bool is_cpu = kind == "cpu";
    std::string text =
        fmt::format("\nFRESHET_PRIVATE extern const freshet::{}Entry {}_entries[] = {{\n",
                    is_cpu ? "Cpu" : "Cuda", kind);
    for (const ir::Function* function : contents.functions) {
        if (function->kind != ir::Function::Kind::entry) continue;
        text += wrapped(1, fmt::format("{{\"{0}\", freshet::{1}::{2}<{3}{0}>}},",
                                       schedule::entry_symbol(*function), kind,
                                       is_cpu ? "run" : "launch", scope));
    }
    return text + "    {nullptr, nullptr},\n};\n";
}

Listing cpp_file(const ir::Module& module, const Contents& contents, const Unit& unit) {
    Listing file;
    std::string& text = file.text;
    text = unit.banner("CPU kernels") + std::string(entry_points);
    text += without_defines(unit);
    if (!unit.options->fast_math) text += exact_cpp;
    text += fmt::format("\n#include <freshet/cpu_kernel.h>\n{}{}\n{}", unit.interface_check(),
                        undefinitions(contents), unit.open_namespace());
    if (!contents.functions.empty()) {
        text += fmt::format("namespace {{\n\n{}\n", using_declarations(contents));
        file.append(print_contents(contents, module, Target::cpp));
        text += "\n} // namespace\n";
    }
    text += entry_table(contents, "cpu", "") + '\n' + unit.close_namespace();
    return file;
}

Listing cuda_or_hip_file(const ir::Module& module, const Contents& contents, Target target,
                         const Unit& unit) {
    const bool is_hip = target == Target::hip;
    const std::string kind = is_hip ? "hip" : "cuda";
    Listing file;
    std::string& text = file.text;
    text = unit.banner(is_hip ? "HIP kernels" : "CUDA kernels") + std::string(entry_points);
    if (is_hip) text += hip_comment;
    text += without_defines(unit);
    if (is_hip) text += "\n#include <hip/hip_runtime.h>\n";
    text += fmt::format(optional_runtime, kind);
    if (is_hip && !unit.options->fast_math) text += exact_hip;
    text += undefinitions(contents) + '\n' + unit.open_namespace();
    if (!contents.functions.empty()) {
        text += fmt::format("namespace {}_kernels {{\n\nusing Index = long long;\n{}{}\n", kind,
                            geometry_structs(contents, target), primitives_for(contents, target));
        const Listing kernels = print_contents(contents, module, target);
        if (!is_hip && (kernels.text.find("INFINITY") != std::string::npos ||
                        kernels.text.find("NAN") != std::string::npos))
            text += nvrtc_constants;
        file.append(kernels);
        text += fmt::format("\n}} // namespace {}_kernels\n", kind);
    }
    text +=
        fmt::format("\n#if defined(FRESHET_RUNTIME){}{}{}#endif\n\n{}",
                    is_hip ? " && !defined(__HIP_DEVICE_COMPILE__)" : "", unit.interface_check(),
                    entry_table(contents, kind, kind + "_kernels::"), unit.close_namespace());
    return file;
}

} // namespace

Listing kernel_file(const ir::Module& module, Target target, const Unit& unit) {
    const Contents contents = contents_of(module);
    if (target == Target::opencl) return opencl_file(module, contents, unit);
    return target == Target::cpp ? cpp_file(module, contents, unit)
                                 : cuda_or_hip_file(module, contents, target, unit);
}

} // namespace freshet::emit
