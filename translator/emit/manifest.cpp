#include "emit/manifest.h"

#include "emit/names.h"
#include "schedule/sizes.h"
#include "support/json.h"

#include <fmt/core.h>

namespace freshet::emit {
namespace {

using fmt::format;
using Kernel = Manifest::Kernel;

constexpr int cpu_span = 16384;

/// One valid way to launch an entry point, as formulas.
struct Rule {
    std::string groups;
    int group_size = 1;
    std::map<std::string, std::string> values = {};
};

Rule map_rule(const schedule::Entries& entries, bool is_dense, bool is_cpu) {
    if (entries.group_size > 0)
        return {format("count / {}", entries.group_size), is_cpu ? 1 : entries.group_size};
    if (is_cpu) {
        return {format("ceil(count / {})", cpu_span),
                1,
                {{"elements", "count"}, {"span", format("{}", cpu_span)}}};
    }
    const schedule::Sizes& sizes = entries.sizes;
    const int group = sizes.group > 0 ? sizes.group : schedule::largest_group;
    if (is_dense) {
        return {format("ceil(count / {})", group * std::max(sizes.items, 1)),
                group,
                {{"elements", "count"}}};
    }
    const std::string columns = format("ceil(width / {})", group * std::max(sizes.row_items, 1));
    return {columns + " * count / width",
            group,
            {{"across", format("{}", group)}, {"down", "1"}, {"columns", columns}}};
}

Rule reduction_rule(const graph::Launch& launch, const ir::Module& module, bool is_cpu) {
    constexpr int items = 16;
    const int group = is_cpu ? 1 : schedule::reduction_group(launch, module);
    const int span = is_cpu ? cpu_span : group * items;
    const std::string parts = format("results * ceil(count / results / {})", span);
    return {parts,
            group,
            {{"length", "count / results"},
             {"span", format("{}", span)},
             {"parts", parts},
             {"team", format("{}", group)}}};
}

std::string form_of(const std::string& stem, const schedule::Entries& entries) {
    if (stem == entries.dense) return "dense";
    if (stem == entries.general) return "general";
    return stem == entries.combiner ? "combiner" : "other";
}

std::string role_of(const ir::Parameter& parameter, const graph::Launch* launch) {
    const ir::Variable& variable = *parameter.variable;
    if (parameter.port < 0) {
        if (variable.type == ir::layout_type()) return "layouts";
        if (variable.type == ir::box_type()) return "box";
        if (variable.type == ir::point_type()) return "extent";
        if (variable.kind != ir::Variable::Kind::buffer) return "size";
        return variable.is_read_only ? "scratch-input" : "scratch-output";
    }
    const graph::Port& port = launch->ports.at(parameter.port);
    if (port.is_extent) return "extent";
    if (port.role == ir::Role::output && port.keeps_old) return "update";
    constexpr std::array roles{"constant", "input", "gather", "output", "scatter"};
    return roles.at(static_cast<std::size_t>(port.role));
}

Json describe(const ir::Function& entry, const Kernel* kernel, const ir::Module& module,
              Target target, const Names& names) {
    const std::string symbol = schedule::entry_symbol(entry);
    const bool is_cpu = symbol.ends_with("_cpu");
    const graph::Launch* launch = kernel ? kernel->launch : nullptr;
    const std::string form =
        kernel ? form_of(is_cpu ? symbol.substr(0, symbol.rfind('_')) : symbol, *kernel->entries)
               : "other";
    std::optional<Rule> rule;
    if (form != "other" && !launch->collective) {
        rule = launch->reductions.empty() ? map_rule(*kernel->entries, form == "dense", is_cpu)
                                          : reduction_rule(*launch, module, is_cpu);
    }
    Json parameters = Json::array();
    for (const ir::Parameter& each : entry.parameters) {
        const ir::Variable& variable = *each.variable;
        const bool is_buffer = variable.kind == ir::Variable::Kind::buffer;
        const bool is_padded = !is_buffer && variable.type.width == 3 && target == Target::opencl;
        Json parameter{{"name", names.of(each.variable)},
                       {"role", role_of(each, launch)},
                       {"type", variable.type == ir::index_type ? "long" : name_of(variable.type)},
                       {"bytes", (is_padded ? variable.type.with_width(4) : variable.type).bytes()},
                       {"is_buffer", is_buffer}};
        if (rule && parameter["role"] == "size")
            parameter["value"] = rule->values.at(variable.name);
        parameters.push_back(std::move(parameter));
    }
    return {{"name", symbol},
            {"kernel", launch ? Json(launch->name) : Json()},
            {"form", form},
            {"schedule", is_cpu ? "cpu" : "gpu"},
            {"parameters", parameters},
            {"launch",
             rule ? Json{{"groups", rule->groups}, {"group_size", rule->group_size}} : Json()}};
}

Json describe(const graph::Launch& launch) {
    Json kernel{{"name", launch.name},
                {"kind", launch.collective           ? "collective"
                         : launch.reductions.empty() ? "map"
                                                     : "reduction"},
                {"calls", launch.is_fused() ? launch.parts : std::vector{launch.name}}};
    if (!launch.reductions.empty())
        kernel["combiner"] = launch.has_own_combiner() ? launch.name : launch.reductions[0].kernel;
    return kernel;
}

} // namespace

void Manifest::add(const graph::Plan& plan, const std::vector<schedule::Entries>& entries) {
    for (std::size_t at = 0; at < entries.size(); ++at) {
        const graph::Launch& launch = plan.launches[at];
        if (!launch.is_external) kernels_[launch.name] = {&launch, &entries[at]};
    }
}

void Manifest::add(const std::string& file_name, const ir::Module& module, Target target) {
    const Contents contents = contents_of(module);
    Names names(contents);
    Json entries = Json::array();
    for (const ir::Function* function : contents.functions) {
        if (function->kind != ir::Function::Kind::entry) continue;
        names.enter(*function);
        const auto kernel = kernels_.find(function->launch);
        entries.push_back(describe(*function, kernel == kernels_.end() ? nullptr : &kernel->second,
                                   module, target, names));
    }
    const bool is_opencl = target == Target::opencl;
    files_.push_back(
        json_text(Json{{"name", file_name},
                       {"language", is_opencl                ? "opencl"
                                    : target == Target::cuda ? "cuda"
                                                             : "hip"},
                       {"options", is_opencl ? "-cl-std=CL1.2" : "-std=c++17 -DFRESHET_NO_RUNTIME"},
                       {"entry_points", entries}}));
}

std::string Manifest::text() const {
    Json manifest{{"format", "freshet-manifest"},
                  {"version", 1},
                  {"source", unit_->file_name},
                  {"kernels", Json::array()},
                  {"files", Json::array()}};
    for (const auto& [name, kernel] : kernels_)
        manifest["kernels"].push_back(describe(*kernel.launch));
    for (const std::string& file : files_) manifest["files"].push_back(Json::parse(file));
    return json_text(manifest, 2) + '\n';
}

} // namespace freshet::emit
