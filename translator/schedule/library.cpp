#include "schedule/library.h"

#include "ir/geometry.h"
#include "ir/indexing.h"
#include "ir/passes.h"
#include "schedule/algorithms.h"
#include "schedule/cuts.h"
#include "schedule/geometry.h"
#include "schedule/runs.h"
#include "schedule/tile_scan.h"

namespace freshet::schedule {
namespace {

/// Legalizing turns these into helpers.
void list_arithmetic(ir::Module& module, std::initializer_list<ir::Scalar> scalars) {
    ir::Function uses{".uses", ir::Function::Kind::entry};
    uses.group_size = 1; // so that its integers are defined as the user's are
    ir::Writer out(uses.body);
    for (const ir::Scalar scalar : scalars) {
        const Value x = out.declare(ir::variable("x", {scalar}));
        out.assign(x, maximum(minimum(x, x), x));
        if (scalars.size() == 1) continue;
        out.assign(x, ir::intrinsic("clamp", {x, x, x}));
        const Value y = out.let("y", x);
        if (x->type.is_whole()) out.assign(x, x / y % y);
        if (x->type.is_real()) out.let("whole", ir::convert(x, ir::Scalar::i32));
    }
    module.add(std::move(uses));
}

void list_indexing(ir::Module& module) {
    using Kind = ir::Indexing::Kind;
    const Value i = Library::any();
    const Value at = Library::any(ir::point_type());
    const Value layout = Library::any(ir::layout_type());
    for (std::vector<ir::Expr> steps{i}; steps.size() <= 4; steps.push_back(i)) {
        lowered(module, ir::moved(at, steps));
        ir::indexed_offset(module, layout, steps, false);
        ir::indexed_offset(module, layout, steps, true);
        ir::interior_offset(module, layout, steps);
    }
    for (const int spared : {0, 1, 2}) {
        const auto make = [&](Kind kind, const ir::Type& type, std::vector<ir::Expr> operands) {
            return ir::make(ir::Indexing{kind, spared > 0, spared > 1}, type, std::move(operands));
        };
        for (const Kind kind : {Kind::clamped, Kind::wrapped})
            ir::offset_in(module, layout,
                          make(kind, ir::point_type(), {at, layout.field("extent")}));
        lowered(module, make(Kind::is_inside, ir::bool_type, {at, at}));
        lowered(module, make(Kind::resized, ir::point_type(), {at, at, at}));
    }
    lowered(module, ir::ordinal(at, at));
    ir::offset_in(module, layout, ir::position(i, layout.field("extent")));
    ir::as_index(module, Library::any(ir::float_type));
    ir::indexed_offset(module, layout, {Library::any(ir::int_type)}, true);
}

} // namespace

ir::Function any_combiner(const ir::Type& element) {
    ir::Function combine{"Combine"};
    for (const char* name : {"later", "earlier"}) {
        combine.parameters.push_back({ir::variable(name, element), ir::Role::input,
                                      static_cast<int>(combine.parameters.size())});
    }
    combine.result = element;
    combine.returned_binding = 1;
    ir::Writer(combine.body).give(combine.parameters[0].variable);
    return combine;
}

Value call_library(ir::Module& module, const std::string& name,
                   const std::vector<std::string>& parameter_names, const Values& arguments,
                   const LibraryBody& body, std::string comment) {
    const ir::Expr call =
        call_helper(module, name, parameter_names, {arguments.begin(), arguments.end()}, body,
                    std::move(comment));
    module.edit(call->as<ir::Call>()->function).only_counts = true;
    return call;
}

Value call_generic(ir::Module& module, const std::string& name, const std::string& op,
                   const std::vector<std::string>& parameter_names, const Values& arguments,
                   const LibraryBody& body, std::string comment) {
    const Value call = call_library(module, name + "_" + ir::word_of(op) + " " + op,
                                    parameter_names, arguments, body, std::move(comment));
    ir::Function& function = module.edit(call->as<ir::Call>()->function);
    function.kind = ir::Function::Kind::kernel; // so it stands after the user's function
    function.instance = {name, op};
    return call;
}

ir::Type struct_of(std::string name, const std::vector<std::string>& indexes,
                   const std::vector<std::string>& ints) {
    ir::Record record{std::move(name), {}};
    for (const std::string& each : indexes) record.fields.push_back({each, ir::index_type});
    for (const std::string& each : ints) record.fields.push_back({each, ir::int_type});
    return ir::record_type(std::move(record));
}

Value made_of(const ir::Type& type, const Values& fields) {
    std::vector<ir::Expr> parts;
    for (const Value& each : fields)
        parts.push_back(ir::convert(each, type.record->fields[parts.size()].type.scalar));
    return ir::construct(type, std::move(parts));
}

ir::Module library_for(Machine machine) {
    using enum ir::Scalar;
    ir::Module module;
    const ir::Type element = ir::record_type({"T", {}, ir::Record::Kind::users});
    Library library{module, machine, element, module.add(any_combiner(element)).name};
    list_indexing(module);
    list_geometry(library);
    list_rows(library);
    list_sort(library);
    if (runs_tasks(machine)) {
        list_join_on_cpu(library);
        list_runs(library);
    } else {
        list_map_on_gpu(library);
        list_reduce_on_gpu(library);
        list_tile_scan(library);
    }
    list_arithmetic(module, {index, i32, u32, f32, f64});
    return module;
}

ir::Module library_for_drivers() {
    ir::Module module;
    list_cuts(module);
    list_map_grid(module);
    list_column_cuts(module);
    list_small_blocks(module);
    list_joins(module);
    list_arithmetic(module, {ir::Scalar::index});
    return module;
}

} // namespace freshet::schedule
