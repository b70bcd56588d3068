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

std::string using_declarations(const Contents& contents, Target target) {
    std::string text = contents.functions.empty() ? "" : "using freshet::Index;\n";
    for (const ir::Type& record : records_in(contents))
        text += "using freshet::" + name_of(record) + ";\n";
    for (const std::string& name : contents.types) {
        const auto type = ir::type_named(name);
        if (target == Target::cpp && type && type->is_vector())
            text += "using freshet::" + name + ";\n";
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

std::string opencl_file(const ir::Module& module, const Contents& contents, const Unit& unit) {
    std::string text = unit.banner("OpenCL C 1.2 kernels") + std::string(entry_points);
    if (!unit.options->fast_math) text += exact_opencl;
    if (std::ranges::any_of(contents.types,
                            [](const std::string& name) { return name.starts_with("double"); })) {
        text += "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    const std::vector<ir::Type> records = records_in(contents);
    if (!records.empty())
        text += "\n// As in freshet/geometry.h. x is the last dimension, and its stride is 1.\n";
    for (const ir::Type& record : records) {
        std::string fields;
        for (const ir::Field& field : record.record->fields) {
            fields += fmt::format("{} {}; ", type_text(field.type, dialect_of(Target::opencl)),
                                  field.name);
        }
        text += fmt::format("typedef struct {{ {}}} {};\n", fields, name_of(record));
    }
    text += primitives_for(contents, Target::opencl);
    return contents.functions.empty()
               ? text
               : text + '\n' + print_contents(contents, module, Target::opencl);
}

std::string cpp_or_cuda_file(const ir::Module& module, const Contents& contents, Target target,
                             const Unit& unit) {
    const bool is_cuda = target == Target::cuda;
    std::string text =
        unit.banner(is_cuda ? "CUDA kernels" : "CPU kernels") + std::string(entry_points);
    if (!is_cuda && !unit.options->fast_math) text += exact_cpp;
    text += fmt::format("\n#include <freshet/{}_kernel.h>\n{}\nnamespace {} {{\n",
                        is_cuda ? "cuda" : "cpu", undefinitions(contents), unit.space);
    if (!contents.functions.empty()) {
        text += fmt::format("namespace {{\n\n{}{}\n{}\n}} // namespace\n",
                            using_declarations(contents, target), primitives_for(contents, target),
                            print_contents(contents, module, target));
    }
    text += is_cuda ? "\nextern const freshet::CudaEntry cuda_entries[] = {\n"
                    : "\nextern const freshet::CpuEntry cpu_entries[] = {\n";
    for (const ir::Function* function : contents.functions) {
        if (function->kind != ir::Function::Kind::entry) continue;
        text += wrapped(1, fmt::format("{{\"{0}\", freshet::{1}<{0}>}},",
                                       schedule::entry_symbol(*function),
                                       is_cuda ? "cuda::launch" : "cpu::run"));
    }
    return text + fmt::format("    {{nullptr, nullptr}},\n}};\n\n}} // namespace {}\n", unit.space);
}

} // namespace

std::string kernel_file(const ir::Module& module, Target target, const Unit& unit) {
    const Contents contents = contents_of(module);
    return target == Target::opencl ? opencl_file(module, contents, unit)
                                    : cpp_or_cuda_file(module, contents, target, unit);
}

} // namespace freshet::emit
