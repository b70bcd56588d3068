#include "emit/library.h"

#include "emit/legalize/legalize.h"
#include "emit/primitives.h"
#include "emit/print.h"
#include "ir/walk.h"
#include "schedule/library.h"

#include <fmt/format.h>

#include <utility>

namespace freshet::emit {
namespace {

constexpr std::string_view header_frame = R"(// {}
// The translator prints this file from its schedules, and the test `library` fails if it is out of
// date. Change translator/schedule, and then copy what that test has written.
{}
// clang-format off
// NOLINTBEGIN
{}// NOLINTEND
// clang-format on
)";

constexpr const char* once = "#pragma once\n";
constexpr const char* gpu_header = "freshet/library/gpu.h";

/// Nothing is known of a template's reduce function, so no promise can be made of a loop around it.
void withdraw_lanes(ir::Function& function) {
    ir::for_each_block(function.body, [](ir::Block& block) {
        for (ir::Statement& statement : block) {
            auto* loop = statement.as<ir::Loop>();
            if (loop && loop->kind == ir::Loop::Kind::simd) loop->kind = ir::Loop::Kind::test_first;
        }
    });
}

ir::Module prepared(ir::Module module, Target target) {
    module.for_each_function(withdraw_lanes);
    return legalized(std::move(module), target, false);
}

} // namespace

Library Library::of_kernels(Target target) {
    using schedule::Machine;
    if (target == Target::cpp) return {schedule::library_for(Machine::cpu_threads), target, "cpu"};
    const bool is_hip = target == Target::hip;
    return {schedule::library_for(is_hip ? Machine::gpu_wavefronts : Machine::gpu_warps), target,
            is_hip ? "hip" : "cuda"};
}

Library Library::of_drivers() { return {schedule::library_for_drivers(), Target::cpp, "drivers"}; }

Library::Library(ir::Module module, Target target, const std::string& word)
    : module_(prepared(std::move(module), target)), target_(target),
      space_("freshet::" + word +
             (word == "drivers" ? ""
              : word == "cpu"   ? "::FRESHET_COPY"
                                : "::library")),
      header_name_("freshet/library/" + word + ".h") {
    const Contents contents = contents_of_library(module_);
    const Names names(contents);
    for (const ir::Function* function : contents.functions) {
        names_[function->instance ? function->instance->of : function->name] =
            names.of_function(function->name);
    }
    for (const ir::Type& each : contents.geometry) records_.insert(each.record->name);
}

const std::string* Library::name_of(const ir::Function& function, const ir::Module& module) const {
    if (function.kind == ir::Function::Kind::driver) {
        if (!function.instance) return nullptr;
    } else if (function.instance) {
        // A template calls its argument with the later operand and then the earlier.
        const ir::Function& op = module[function.instance->combiner];
        if (op.parameters.size() != 2 || op.parameters[1].binding != op.returned_binding)
            return nullptr;
    } else if (function.kind != ir::Function::Kind::helper) {
        return nullptr;
    }
    const auto found = names_.find(function.instance ? function.instance->of : function.name);
    return found == names_.end() ? nullptr : &found->second;
}

std::map<std::string, std::string> Library::headers() const {
    Contents contents = contents_of_library(module_);
    const bool is_for_drivers = space_.ends_with("::drivers");
    const char* includes = target_ == Target::cuda  ? "#include <cuda_runtime.h>\n"
                           : target_ == Target::hip ? "#include <hip/hip_runtime.h>\n"
                           : is_for_drivers
                               ? "#include \"freshet/driver.h\"\n"
                               : "// freshet/lanes/all.h includes it for each instruction set.\n";
    std::string text = fmt::format("{}\nnamespace {} {{\n", includes, space_);
    if (is_cuda_or_hip(target_)) {
        // Apart, so that a call of a user's function never finds one of these through its argument.
        text += fmt::format("namespace types {{\n\nusing Index = long long;\n{}\n}} // namespace "
                            "types\n\nusing namespace types;\n{}",
                            print_geometry(contents.geometry, target_), all_primitives(target_));
    } else {
        std::erase_if(contents.geometry, is_runtimes);
        if (!is_for_drivers)
            text += "\nusing freshet::Box, freshet::Index, freshet::Layout, freshet::Point;\n";
        text += print_geometry(contents.geometry, target_);
    }
    const char* qualifiers = is_cuda_or_hip(target_) ? "__device__ __forceinline__ "
                             : is_for_drivers        ? "inline "
                                                     : "FRESHET_INLINE ";
    std::string functions = print_library(contents, module_, target_, qualifiers);
    std::map<std::string, std::string> all;
    if (is_cuda_or_hip(target_)) {
        all[gpu_header] = fmt::format(
            header_frame, "The functions that cuda.h and hip.h each take into their own namespace.",
            once, std::exchange(functions, fmt::format("#include \"{}\"\n", gpu_header)));
    }
    all[header_name_] = fmt::format(
        header_frame,
        is_for_drivers ? "What generated drivers share." : "What generated kernels share.",
        target_ == Target::cpp && !is_for_drivers ? "" : once,
        fmt::format("{}\n{}\n}} // namespace {}\n", text, functions, space_));
    return all;
}

} // namespace freshet::emit
