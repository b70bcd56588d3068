// The C++ functions that start kernels.
#pragma once

#include "emit/host/host_types.h"
#include "emit/host/launch_text.h"
#include "emit/host/passes.h"
#include "emit/host/sharing.h"
#include "emit/unit.h"
#include "schedule/schedule.h"

namespace freshet::emit {

class Launchers {
public:
    Launchers(const graph::Plan& plan, const std::vector<schedule::Job>& jobs,
              SplitDrivers split_drivers, SharingTables sharing_tables, const Unit& unit,
              std::string structs = {});

    /// With its namespace.
    [[nodiscard]] std::string name(const std::string& launcher) const;
    [[nodiscard]] bool has(const std::string& launcher) const { return names_.contains(launcher); }

    /// A function that takes just the kernel's arguments, for host code to point to, or an object
    /// if host code gives it execution domains.
    [[nodiscard]] std::string plain_function(const std::string& launcher,
                                             const host::Outline& outline) const;

    /// Declares those that other files may call, and then `host_functions`.
    [[nodiscard]] std::string header(const std::string& host_functions = {}) const;
    [[nodiscard]] std::string definitions(const ir::Module& drivers) const;
    /// What they declare in the file's namespace.
    [[nodiscard]] std::vector<std::string> declared_names() const;

private:
    [[nodiscard]] std::string program() const;
    [[nodiscard]] std::string kernel_record(std::size_t number) const;
    [[nodiscard]] std::string tables(const ir::Module& drivers) const;
    [[nodiscard]] bool is_public(const graph::Launcher& launcher) const;
    [[nodiscard]] std::string definition(const graph::Launcher& launcher) const;
    [[nodiscard]] std::string definition(const graph::Checkpoint& checkpoint) const;
    [[nodiscard]] std::string fallback(const graph::Launcher& launcher) const;
    [[nodiscard]] std::string launch_statement(const graph::Launcher& launcher,
                                               const ValueNames& names) const;

    const graph::Plan* plan_;
    const std::vector<schedule::Job>* jobs_;
    SplitDrivers split_drivers_;
    SharingTables sharing_tables_;
    const Unit* unit_;
    std::string structs_;
    std::map<std::string, const graph::Launcher*> launchers_;
    std::map<std::string, std::string> names_;
    std::map<std::string, std::string> fallbacks_;
};

} // namespace freshet::emit
