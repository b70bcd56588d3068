#include "emit/manifest.h"

#include "emit/manifest_steps.h"
#include "emit/names.h"

namespace freshet::emit {
namespace {

std::string type_name(const ir::Type& type) {
    return type == ir::index_type ? "long" : name_of(type);
}

Json describe(const ir::Function& entry, Target target, const Names& names) {
    Json parameters = Json::array();
    for (const ir::Parameter& each : entry.parameters) {
        const ir::Variable& variable = *each.variable;
        const bool is_buffer = variable.kind == ir::Variable::Kind::buffer;
        const bool is_padded = !is_buffer && variable.type.width == 3 && target == Target::opencl;
        parameters.push_back(
            {{"name", names.of(each.variable)},
             {"type", type_name(variable.type)},
             {"bytes", (is_padded ? variable.type.with_width(4) : variable.type).bytes()},
             {"is_buffer", is_buffer}});
    }
    return {{"name", schedule::entry_symbol(entry)}, {"parameters", parameters}};
}

/// By schedule, those of the two that `name_of` names and the module has.
Json drivers_in(const ir::Module& drivers,
                const std::function<std::string(schedule::Machine)>& name_of) {
    Json found = Json::object();
    for (const auto& [word, machine] : {std::pair("cpu", schedule::Machine::cpu_work_items),
                                        std::pair("gpu", schedule::Machine::gpu_groups)}) {
        if (const ir::Function* driver = drivers.find(name_of(machine)))
            found[word] = schedule::entry_symbol(*driver);
    }
    return found;
}

Json describe(const schedule::Job& job, const ir::Module& drivers) {
    const nest::Nest& nest = job.nest;
    Json arguments = Json::array();
    for (const nest::Binding& each : nest.bindings) {
        if (!each.is_argument()) continue;
        const bool is_spread = each.use == nest::Binding::Use::spread;
        arguments.push_back({{"name", each.name},
                             {"role", is_spread ? "scatter" : nest::word_of(each.use)},
                             {"type", type_name(each.type)}});
    }
    Json made{{"name", nest.name},
              {"kind", nest.collect()   ? "collective"
                       : nest.reduces() ? "reduction"
                                        : "map"},
              {"calls", nest.is_fused() ? nest.calls : std::vector{nest.name}},
              {"arguments", arguments},
              {"drivers", drivers_in(drivers, [&](schedule::Machine machine) {
                   return driver_of(job, machine);
               })}};
    const Json sums = drivers_in(
        drivers, [&](schedule::Machine machine) { return follow_up_of(job, false, machine); });
    if (!sums.empty()) made["sums"] = sums;
    return made;
}

} // namespace

void Manifest::add(const std::vector<schedule::Job>& jobs) {
    for (const schedule::Job& job : jobs) {
        if (!job.nest.is_empty()) jobs_[job.nest.name] = &job;
    }
}

void Manifest::add(const std::string& file_name, const ir::Module& module, Target target) {
    const Contents contents = contents_of(module);
    Names names(contents);
    Json entries = Json::array();
    for (const ir::Function* function : contents.functions) {
        if (function->kind != ir::Function::Kind::entry) continue;
        names.enter(*function);
        entries.push_back(describe(*function, target, names));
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

std::string Manifest::text(const ir::Module& drivers) const {
    Json manifest{{"format", "freshet-manifest"},
                  {"version", 2},
                  {"source", unit_->file_name},
                  {"kernels", Json::array()},
                  {"files", Json::array()}};
    for (const auto& [name, job] : jobs_) manifest["kernels"].push_back(describe(*job, drivers));
    for (const std::string& file : files_) manifest["files"].push_back(Json::parse(file));
    std::string text = json_text(manifest, 2);
    // A line for each function, since a line for each token would be unreadable.
    text.replace(text.rfind("\n}"), 2, ",\n  \"functions\": {");
    const Json functions = driver_functions(drivers);
    for (const auto& each : functions.items()) {
        text += (text.back() == '{' ? "\n    " : ",\n    ") + json_text(each.key()) + ": " +
                json_text(each.value());
    }
    return text + "\n  }\n}\n";
}

} // namespace freshet::emit
