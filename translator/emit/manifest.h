// Describes the kernel files to a program that launches them itself. docs/interop.md gives the
// format.
#pragma once

#include "emit/target.h"
#include "emit/unit.h"
#include "schedule/schedule.h"

namespace freshet::emit {

class Manifest {
public:
    explicit Manifest(const Unit& unit) : unit_(&unit) {}

    /// Before any file.
    void add(const std::vector<schedule::Job>& jobs);
    /// The module must be legalized.
    void add(const std::string& file_name, const ir::Module& module, Target target);
    [[nodiscard]] std::string text(const ir::Module& drivers) const;

private:
    const Unit* unit_;
    std::map<std::string, const schedule::Job*> jobs_;
    std::vector<std::string> files_; ///< as JSON
};

} // namespace freshet::emit
