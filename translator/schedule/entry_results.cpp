// A nest may have several reductions, so an entry point keeps and joins their results together.
#include "ir/fold.h"
#include "schedule/entry.h"
#include "schedule/operators.h"

#include <algorithm>

namespace freshet::schedule {

Values Entry::declare(ir::Writer& writer, const std::string& name, int length,
                      ir::Variable::Kind kind) const {
    Values all;
    for (const auto& reduction : reductions) {
        const std::string own = name_for(nest, all.size(), name);
        const ir::Type& type = module[reduction.combiner].result;
        all.push_back(length == 0 ? writer.declare(own, ir::zero(type))
                                  : writer.declare(ir::array(own, type, length, kind)));
    }
    return all;
}

Values Entry::declare_results(ir::Writer& writer, const std::string& name,
                              const std::optional<Values>& first) const {
    if (!first) return declare(writer, name);
    Values all;
    for (const Value& each : *first)
        all.push_back(writer.declare(name_for(nest, all.size(), name), each));
    return all;
}

void Entry::deliver(ir::Writer& writer, const Values& results, const Values& partials,
                    const Value& part, const Value& is_whole) const {
    const auto store = [&](ir::Writer& to) {
        assign_each(to, subscripts(partials, part), results);
    };
    if (nest.epilogue().empty()) return store(writer);
    const auto finish = [&](ir::Writer& then) {
        std::map<int, Value> values;
        for (std::size_t at = 0; at < reductions.size(); ++at) {
            if (const auto result = reductions[at].result) values.emplace(*result, results[at]);
        }
        const Place place =
            module.is_for_mpi
                ? place_at(then, position_in_box(module, part, results_extent_),
                           Value(results_extent_).field("extent"), true)
                : place_at(then, position(module, part, results_extent_), results_extent_, true);
        apply(then, nest.epilogue(), place, values, {});
    };
    if (!module.is_for_mpi && ir::whole_value(is_whole) == 1) return finish(writer);
    // A rank may have only a piece of each result's elements.
    writer.when(module.is_for_mpi
                    ? both(is_whole, greater(Value(results_extent_).field("size").axis(0), 0))
                    : is_whole,
                finish, store);
}

Value Entry::combine(std::size_t reduction, const Value& earlier, const Value& later) const {
    return reduce_call(reduction, reductions[reduction].combiner, earlier, later);
}

Value Entry::reduce_call(std::size_t reduction, const std::string& function, const Value& earlier,
                         const Value& later) const {
    const ir::Function& kernel = module[function];
    std::vector<ir::Expr> arguments;
    for (const ir::Parameter& parameter : kernel.parameters) {
        if (parameter.role == ir::Role::input) {
            arguments.push_back(parameter.binding == kernel.returned_binding ? earlier : later);
            continue;
        }
        arguments.push_back(
            fixed_argument(parameter, reductions[reduction].arguments.at(parameter.bound())));
    }
    return ir::call(kernel, std::move(arguments));
}

bool Entry::commutes() const {
    return std::ranges::all_of(
        reductions, [&](const auto& each) { return is_commutative(module[each.combiner]); });
}

std::string name_for(const nest::Nest& nest, std::size_t reduction, const std::string& word) {
    const std::vector<nest::Reduce> all = nest.reductions();
    return all.size() == 1 ? word : ir::word_of(all[reduction].combiner) + "_" + word;
}

Values continued(const Entry& entry, ir::Writer& writer, const Value& is_first,
                 const Values& earlier, Values later) {
    for (Value& each : later) {
        if (!ir::is_cheap(each)) each = writer.let("next", each);
    }
    Values results = combined(entry, earlier, later);
    for (std::size_t at = 0; at < results.size(); ++at)
        results[at] = ir::select(is_first, later[at], results[at]);
    return results;
}

void assign_each(ir::Writer& writer, const Values& places, const Values& values) {
    for (std::size_t at = 0; at < places.size(); ++at) writer.assign(places[at], values[at]);
}

Values subscripts(const Values& arrays, const Value& index) {
    Values elements;
    for (const Value& array : arrays) elements.push_back(array[index]);
    return elements;
}

Values combined(const Entry& entry, const Values& earlier, const Values& later) {
    Values results;
    for (std::size_t at = 0; at < earlier.size(); ++at)
        results.push_back(entry.combine(at, earlier[at], later[at]));
    if (entry.nest.has_keep()) {
        results[0] =
            ir::select(ir::truth(later[1]), ir::select(ir::truth(earlier[1]), results[0], later[0]),
                       earlier[0]);
    }
    return results;
}

} // namespace freshet::schedule
