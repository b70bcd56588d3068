// What does not depend on the user's kernel stands once. A schedule writes such a function as it
// writes any other, and also names it in a list for the library. The runtime's headers in
// freshet/library are printed from those lists, so that C++, CUDA and HIP files can leave the
// function out. An OpenCL file, which can include nothing, holds the ones that it calls.
#pragma once

#include "schedule/operators.h"
#include "schedule/schedule.h"

namespace freshet::schedule {

using ir::Value;
using Values = std::vector<Value>;
using LibraryBody = std::function<void(ir::Writer&, const Values& parameters)>;

/// The function must be the same whenever its name, its machine and its arguments' types are.
Value call_library(ir::Module& module, const std::string& name,
                   const std::vector<std::string>& parameter_names, const Values& arguments,
                   const LibraryBody& body, std::string comment = {});

/// The same for a function that calls the reduce function `op`. In the headers it is a template.
Value call_generic(ir::Module& module, const std::string& name, const std::string& op,
                   const std::vector<std::string>& parameter_names, const Values& arguments,
                   const LibraryBody& body, std::string comment = {});

/// A struct that schedules pass around.
ir::Type struct_of(std::string name, const std::vector<std::string>& indexes,
                   const std::vector<std::string>& ints = {});
/// Converts each to its field's type.
Value made_of(const ir::Type& type, const Values& fields);

/// A reduce function that stands for any other while a library is listed. It is never printed.
ir::Function any_combiner(const ir::Type& element);

/// A library while it is listed. Calling a function, with any arguments of the right types, adds
/// it.
struct Library {
    ir::Module& module;
    Machine machine;
    // What the templates' parameters stand for.
    ir::Type element;
    std::string op;

    static Value any(const ir::Type& type = ir::index_type) { return ir::variable("any", type); }
    static Value shared(const ir::Type& type) {
        return ir::array("any", type, 1, ir::Variable::Kind::shared);
    }
};

/// The functions for one machine's kernels, and one that calls the intrinsics which the library
/// has.
ir::Module library_for(Machine machine);
ir::Module library_for_drivers();

} // namespace freshet::schedule
