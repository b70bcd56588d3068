#include "frontend/check/check.h"

#include "frontend/check/associativity.h"
#include "frontend/check/built_in_kernels.h"
#include "frontend/check/checker.h"
#include "ir/fixed_point.h"
#include "ir/fold.h"
#include "support/limits.h"
#include <algorithm>

namespace freshet {
namespace checking {

FileScope::FileScope(const syntax::Unit& unit, const host::Outline& outline,
                     Diagnostics& diagnostics)
    : unit_(&unit), outline_(&outline), diagnostics_(&diagnostics) {
    for (const syntax::Function& function : unit.functions) {
        Kernel& known = kernels_[function.name];
        if (known.text && known.text->body && function.body) {
            diagnostics.error({function.at, "redeclared",
                               fmt::format("there is already a kernel named '{}'", function.name)});
        } else if (!known.text || function.body) {
            known.text = &function;
        }
    }
    for (const std::string& name : unit.lost_functions) {
        Kernel& known = kernels_[name];
        if (!known.text || !known.text->body) known.progress = Progress::failed;
    }
}

ir::Type FileScope::structure(const std::string& name, Location used_at) {
    if (failed_structs_.contains(name)) throw AlreadyReported{};
    const auto [known, is_new] = structs_.try_emplace(name);
    ir::Type& type = known->second;
    if (!is_new && type.is_void())
        fail(used_at, "unusable-struct", "'{}' would contain itself", name);
    if (!is_new) return type;

    const int depth = depth_;
    diagnostics_->reporting([&] {
        descend(used_at);
        const syntax::Struct& text = unit_->structs.at(name);
        if (text.obstacle) {
            fail(used_at, "unusable-struct",
                 "a kernel cannot use '{}', because of its definition: {}", name,
                 text.obstacle->what());
        }
        type = Checker(*this).structure(name, text, used_at);
    });
    depth_ = depth;
    if (!type.is_void()) return type;
    failed_structs_.insert(name);
    throw AlreadyReported{};
}

ir::Type FileScope::type(const std::string& spelling, Location at) {
    if (const auto* record = outline_->struct_named(spelling)) return structure(record->first, at);
    const auto alias = outline_->types.find(spelling);
    if (alias != outline_->types.end() && alias->second) return *alias->second;
    const auto type = ir::type_named(spelling);
    if (!type) fail(at, "unknown-type", "'{}' is not a type that kernels have", spelling);
    return *type;
}

ir::Type FileScope::complete(const ir::Type& outlined, Location at) {
    if (!outlined.is_block()) return outlined.record ? type(name_of(outlined), at) : outlined;
    const ir::Field& array = outlined.record->fields[0];
    return ir::block_type(complete(array.type, at), array.dimensions);
}

void FileScope::descend(Location at) {
    if (depth_ >= limits::nesting) {
        fail(at, "nesting-limit", "definitions depend on one another more than {} deep",
             limits::nesting);
    }
    ++depth_;
}

/// One with fixed-point parameters becomes two: on floats, and for the host to launch.
const ir::Function& FileScope::add(const syntax::Function& text) {
    Checker checker(*this);
    ir::Function function = checker.function(text);
    const std::vector<ir::Type>& stored = checker.stored_types();
    const bool converts =
        std::ranges::any_of(function.parameters, [&](const ir::Parameter& parameter) {
            return parameter.is_declared() && parameter.variable->type != stored[parameter.port];
        });
    if (!converts || !function.is_launchable()) return module.add(std::move(function));
    function.name = "." + text.name + "_on_floats";
    const ir::Function& on_floats = module.add(std::move(function));
    ir::Function wrapper = ir::with_stored_types(module, on_floats, stored);
    wrapper.name = text.name;
    module.add(std::move(wrapper));
    return on_floats;
}

const ir::Function* FileScope::kernel(const std::string& name, Location used_at) {
    const auto found = kernels_.find(name);
    if (found == kernels_.end()) return nullptr;
    Kernel& kernel = found->second;
    if (depth_ > 0) kernel.is_called_by_kernel = true;
    if (kernel.checked) return kernel.checked;
    if (kernel.progress == Progress::failed) throw AlreadyReported{};
    if (kernel.progress == Progress::begun) {
        fail(used_at, "recursion", "'{}' would call itself, and kernels cannot be recursive", name);
    }
    const int depth = depth_;
    descend(used_at);
    kernel.progress = Progress::begun;
    diagnostics_->reporting([&] { kernel.checked = &add(*kernel.text); });
    depth_ = depth;
    if (kernel.checked) return kernel.checked;
    kernel.progress = Progress::failed;
    throw AlreadyReported{};
}

ir::Expr FileScope::constant(const std::string& name, Location used_at) {
    const auto found = unit_->constants.find(name);
    if (found == unit_->constants.end()) return nullptr;
    if (failed_constants_.contains(name)) throw AlreadyReported{};
    const auto [known, is_new] = constants_.try_emplace(name);
    if (!is_new && !known->second)
        fail(used_at, "unusable-constant", "'{}' has no value that a kernel can use", name);
    if (!is_new) return known->second;
    const int depth = depth_;
    ir::Expr& value = known->second;
    diagnostics_->reporting([&] {
        descend(used_at);
        value = evaluate(name, found->second, used_at);
    });
    depth_ = depth;
    if (value) return value;
    failed_constants_.insert(name);
    throw AlreadyReported{};
}

std::vector<std::string> FileScope::kernel_names() const {
    std::vector<std::string> names;
    names.reserve(kernels_.size());
    for (const auto& kernel : kernels_) names.push_back(kernel.first);
    return names;
}

void FileScope::warn_of_reductions() const {
    std::set<std::string> launched;
    std::set<std::string> applied_in_order;
    for (const host::Call& call : outline_->calls) {
        launched.insert(call.kernel);
        if (!call.collective) continue;
        const bool is_in_order = call.collective->kind == ir::Collective::Kind::gather_op;
        (is_in_order ? applied_in_order : launched).insert(call.collective->op);
    }
    for (const auto& [name, first_call] : outline_->kernels_mentioned) {
        if (first_call) launched.insert(name);
    }
    for (const auto& [name, kernel] : kernels_) {
        if (!kernel.checked || !kernel.checked->is_reduction()) continue;
        const ir::Function& function = *kernel.checked;
        // One that is only an operand, as of streamGatherOp, is applied in order.
        const bool has_other_use = kernel.is_called_by_kernel || applied_in_order.contains(name) ||
                                   outline_->kernels_mentioned.contains(name);
        if (has_other_use && !launched.contains(name)) continue;
        if (!is_evidently_not_associative(function)) continue;
        warn(function.at, "not-associative",
             fmt::format("'{}' is not associative, so its result depends on the device; "
                         "transform the elements in a kernel first, and then reduce",
                         name));
    }
}

ir::Expr FileScope::evaluate(const std::string& name, const syntax::Constant& constant,
                             Location used_at) {
    if (constant.obstacle) {
        fail(used_at, "unusable-constant",
             "a kernel cannot use '{}', because of its declaration: {}", name,
             constant.obstacle->what());
    }
    Checker checker(*this);
    ir::Expr value;
    if (constant.declaration) {
        value = checker.file_constant(*constant.declaration);
    } else {
        const std::int64_t base = constant.base ? checker.enumerator_base(*constant.base) : 0;
        value = enumerator(base, constant.steps);
    }
    return named(value, name);
}

} // namespace checking

ir::Module check(const syntax::Unit& unit, const host::Outline& outline, Diagnostics& diagnostics,
                 bool is_checked) {
    checking::FileScope scope(unit, outline, diagnostics);
    scope.module.is_checked = is_checked;
    for (const syntax::Function& function : unit.functions) {
        diagnostics.reporting([&] { scope.kernel(function.name, function.at); });
    }
    scope.warn_of_reductions();
    for (const host::Call& call : outline.calls) {
        if (!call.is_built_in() || scope.module.find(call.kernel)) continue;
        diagnostics.reporting([&] { add_kernel_for(call, scope); });
    }
    return std::move(scope.module);
}

} // namespace freshet
