// The library is the part of the runtime's headers that is printed from the schedules' own IR. A
// generated file calls what it finds there by name, and defines whatever else it needs.
#pragma once

#include "emit/target.h"
#include "ir/function.h"

#include <map>
#include <set>

namespace freshet::emit {

class Library {
public:
    /// For C++, CUDA or HIP kernels.
    static Library of_kernels(Target target);
    static Library of_drivers();

    [[nodiscard]] const std::string& space() const { return space_; }
    /// Null if it lacks the function. A template's name comes without its argument.
    [[nodiscard]] const std::string* name_of(const ir::Function& function,
                                             const ir::Module& module) const;
    [[nodiscard]] bool has(const ir::Type& record) const {
        return records_.contains(record.record->name);
    }

    /// What its headers must hold, by the names that an #include gives them.
    [[nodiscard]] std::map<std::string, std::string> headers() const;

private:
    Library(ir::Module module, Target target, const std::string& word);

    ir::Module module_;
    Target target_;
    std::string space_;
    std::string header_name_;
    std::map<std::string, std::string> names_; ///< by their own in a module, or a template's
    std::set<std::string> records_;
};

} // namespace freshet::emit
