#include "frontend/check/check.h"

#include "frontend/check/associativity.h"
#include "frontend/check/built_in_kernels.h"
#include "frontend/check/checker.h"
#include "frontend/check/mapped_reductions.h"
#include "ir/fixed_point.h"
#include "ir/fold.h"
#include "support/limits.h"

#include <algorithm>
#include <utility>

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
        const host::Struct& outlined = outline_->structs.at(name);
        type = Checker(*this, outlined.names, true).structure(name, text, used_at);
        bool starts_otherwise = outlined.computing_constructors.contains(0);
        for (const syntax::Declaration& member : text.members) {
            for (const syntax::Declarator& each : member.declarators)
                starts_otherwise = starts_otherwise || each.initializer;
        }
        for (const ir::Field& field : type.record->fields)
            starts_otherwise = starts_otherwise || has_defaults(field.type);
        if (starts_otherwise) with_defaults_.insert(name);
    });
    depth_ = depth;
    if (!type.is_void()) return type;
    failed_structs_.insert(name);
    throw AlreadyReported{};
}

ir::Expr FileScope::member_value(const ir::Type& type, int field, Location used_at) {
    if (!has_defaults(type)) return nullptr;
    const std::string& name = type.record->name;
    if (const auto known = member_values_.find({name, field}); known != member_values_.end())
        return known->second;
    const ir::Field& own = type.record->fields[field];
    for (const syntax::Declaration& member : unit_->structs.at(name).members) {
        const auto text =
            std::ranges::find(member.declarators, own.name, &syntax::Declarator::name);
        if (text == member.declarators.end() || !text->initializer) continue;
        try {
            Checker checker(*this, outline_->structs.at(name).names, true);
            return member_values_[{name, field}] = checker.member_value(*text, own);
        } catch (const InputError& error) {
            fail(used_at, "unusable-struct",
                 "a kernel cannot work out the default value of '{}::{}': {}", name, own.name,
                 error.what());
        }
    }
    return nullptr;
}

const std::string& FileScope::key_of(const std::string& word, const Names& names,
                                     Location at) const {
    if (names.sees(word) || !outline_->shared_names.contains(word)) return names.key_of(word);
    fail(at, "undeclared-name", "'{}' is not declared here, and several namespaces have one", word);
}

void FileScope::assume(const std::string& word, const Names& names, const ir::Type& type,
                       const ir::Expr& value) {
    const std::string& key = names.key_of(word);
    const auto [known, is_new] = assumed_.try_emplace(key, assumptions.size());
    if (is_new) assumptions.push_back({key, type, value});
    if (current_ && &names == &current_->names && names.sees(word))
        assumptions[known->second].words.try_emplace(current_->name, word);
}

ir::Type FileScope::type(const std::string& spelling, const Names& names, Location at) {
    const std::string& key = key_of(spelling, names, at);
    const auto* record = outline_->struct_named(key);
    const auto alias = outline_->types.find(key);
    if (record || (alias != outline_->types.end() && alias->second)) {
        const ir::Type type = record ? structure(record->first, at) : *alias->second;
        assume(spelling, names, type, nullptr);
        return type;
    }
    const auto type = ir::type_named(spelling);
    if (!type) fail(at, "unknown-type", "'{}' is not a type that kernels have", spelling);
    return *type;
}

ir::Type FileScope::complete(const ir::Type& outlined, Location at) {
    const std::string name = name_of(outlined);
    if (!outlined.is_block()) return outlined.record ? type(name, {{{name, name}}}, at) : outlined;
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

/// One with fixed-point parameters becomes two: on floats, which it gives, and for the host.
const ir::Function& FileScope::add(ir::Function function, const std::vector<ir::Type>& stored) {
    const bool converts =
        std::ranges::any_of(function.parameters, [&](const ir::Parameter& parameter) {
            return parameter.is_declared() && parameter.variable->type != stored[parameter.bound()];
        });
    if (!converts || !function.is_launchable()) return module.add(std::move(function));
    const std::string name = function.name;
    function.name = "." + ir::word_of(name) + "_on_floats";
    const ir::Function& on_floats = module.add(std::move(function));
    ir::Function wrapper = ir::with_stored_types(module, on_floats, stored);
    wrapper.name = name;
    module.add(std::move(wrapper));
    return on_floats;
}

void FileScope::add(Kernel& kernel) {
    Checker checker(*this, kernel.text->names, false);
    ir::Function function = checker.function(*kernel.text);
    kernel.stored_types = checker.stored_types();
    kernel.checked = &add(std::move(function), kernel.stored_types);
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
    const syntax::Function* const outer = std::exchange(current_, kernel.text);
    diagnostics_->reporting([&] { add(kernel); });
    current_ = outer;
    depth_ = depth;
    if (kernel.checked) return kernel.checked;
    kernel.progress = Progress::failed;
    throw AlreadyReported{};
}

ir::Expr FileScope::constant(const std::string& word, const Names& names, Location used_at) {
    const std::string& name = key_of(word, names, used_at);
    const auto found = unit_->constants.find(name);
    if (found == unit_->constants.end()) return nullptr;
    if (failed_constants_.contains(name)) throw AlreadyReported{};
    const auto [known, is_new] = constants_.try_emplace(name);
    if (!is_new && !known->second)
        fail(used_at, "unusable-constant", "'{}' has no value that a kernel can use", name);
    const int depth = depth_;
    ir::Expr& value = known->second;
    if (is_new) {
        diagnostics_->reporting([&] {
            descend(used_at);
            value = named(evaluate(name, found->second, used_at), word);
        });
    }
    depth_ = depth;
    if (!value) {
        failed_constants_.insert(name);
        throw AlreadyReported{};
    }
    assume(word, names, value->type, value);
    return value;
}

std::vector<std::string> FileScope::kernel_names() const {
    std::vector<std::string> names;
    names.reserve(kernels_.size());
    for (const auto& kernel : kernels_) names.push_back(kernel.first);
    return names;
}

bool FileScope::is_around(const std::string& kernel, const std::string& space) const {
    const auto found = kernels_.find(kernel);
    return found != kernels_.end() &&
           (!found->second.text || space.starts_with(found->second.text->space));
}

void FileScope::finish_reductions() {
    std::set<std::string> launched;
    std::set<std::string> applied_in_order;
    stream::for_each<stream::Apply>(outline_->program, [&](const stream::Apply& call) {
        launched.insert(call.kernel);
        if (!call.collective) return;
        const bool is_in_order = call.collective->kind == ir::Collective::Kind::gather_op;
        (is_in_order ? applied_in_order : launched).insert(call.collective->op);
    });
    for (const auto& [name, mention] : outline_->program.mentioned_kernels) {
        if (mention.first_call) launched.insert(name);
    }
    for (const auto& [name, kernel] : kernels_) {
        if (!kernel.checked || !kernel.checked->is_reduction() || kernel.checked->is_external)
            continue;
        const ir::Function& function = *kernel.checked;
        // The host applies its operators in order, and by launching them.
        const bool is_hosts = outline_->host_operators.contains(name);
        if (is_hosts && !launched.contains(name)) continue;
        if (auto halves = split_reduction(function)) {
            if (is_hosts) {
                diagnostics_->error(
                    {function.at, "bad-operator",
                     fmt::format("'{}' transforms its operands, so it cannot both reduce and serve "
                                 "a streamGatherOp or "
                                 "streamScatterOp that runs on the host; give each its own copy",
                                 name)});
            }
            ir::Function& whole = module.edit(name);
            whole.operand_function = halves->operand.name = "." + name + "_operand";
            whole.combiner = halves->combiner.name = "." + name + "_combined";
            const ir::Type& type = whole.parameters[halves->accumulator].variable->type;
            add(std::move(halves->operand), kernel.stored_types);
            add(std::move(halves->combiner), {type, type});
            continue;
        }
        const bool has_other_use = kernel.is_called_by_kernel || applied_in_order.contains(name);
        if (has_other_use && !launched.contains(name)) continue;
        if (!is_evidently_not_associative(function, module)) continue;
        const std::string message = fmt::format(
            "'{}' is not associative, so its result would depend on how the device groups the "
            "elements; reduce with +, *, min or max, and work out the rest from that",
            name);
        // Old programs keep spare operators for streamGatherOp, which nothing calls.
        if (outline_->function_names.contains("main") && !launched.contains(name) &&
            !outline_->program.mentioned_kernels.contains(name)) {
            diagnostics_->warn(function.at, "not-associative", message);
        } else {
            diagnostics_->error({function.at, "not-associative", message});
        }
    }
}

ir::Expr FileScope::evaluate(const std::string& name, const syntax::Constant& constant,
                             Location used_at) {
    if (constant.obstacle) {
        fail(used_at, "unusable-constant",
             "a kernel cannot use '{}', because of its declaration: {}", name,
             constant.obstacle->what());
    }
    const host::Constant& outlined = outline_->constants.at(name);
    Checker checker(*this, outlined.names, true);
    if (constant.declaration) return checker.file_constant(name, *constant.declaration);
    ir::Expr value =
        enumerator(constant.base ? checker.whole_constant(*constant.base) : 0, constant.steps);
    // C++ promotes an enumerator as it does the type of its enum.
    const ir::Scalar own = outlined.enumeration.value_or(ir::int_type).scalar;
    return own > ir::Scalar::i32 ? ir::convert(value, own) : value;
}

} // namespace checking

CheckedFile check(const syntax::Unit& unit, const host::Outline& outline, Diagnostics& diagnostics,
                  bool is_checked) {
    checking::FileScope scope(unit, outline, diagnostics);
    scope.module.is_checked = is_checked;
    for (const syntax::Function& function : unit.functions) {
        diagnostics.reporting([&] { scope.kernel(function.name, function.at); });
    }
    scope.finish_reductions();
    stream::for_each<stream::Apply>(outline.program, [&](const stream::Apply& call) {
        if (!call.is_built_in() || scope.module.find(call.kernel)) return;
        diagnostics.reporting([&] { add_kernel_for(call, scope); });
    });
    return {std::move(scope.module), std::move(scope.assumptions)};
}

} // namespace freshet
