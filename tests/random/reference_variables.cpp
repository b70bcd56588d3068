#include "reference_variables.h"

namespace random_programs {

Variables::Variables(const Program& program, std::function<Value(const Expression&)> host)
    : program_(&program), streams_(program.variables.size()) {
    scalars_.slots.resize(program.variables.size());
    scalars_.host = std::move(host);
}

Shape Variables::shape_of(const Extents& extents) {
    Shape shape{static_cast<int>(extents.size())};
    for (int axis = 0; axis < shape.rank; ++axis) {
        shape.extent[axis] = whole(extents[axis]);
        require(shape.extent[axis] >= 0);
    }
    return shape;
}

Handle Variables::handle(const Argument& argument) {
    Handle part = stream(argument.stream);
    for (const Domain& domain : argument.domains) {
        Shape shape = part.shape();
        require(shape.rank == static_cast<int>(domain.low.size()));
        for (int axis = 0; axis < shape.rank; ++axis) {
            const int low = whole(domain.low[axis]);
            const int high = whole(domain.high[axis]);
            refuse_unless(0 <= low && low <= high && high <= shape.extent[axis]);
            part.origin[axis] += low;
            shape.extent[axis] = high - low;
        }
        part.domain = shape;
    }
    return part;
}

Given Variables::given(const Argument& argument) {
    if (argument.stream == none) return {.value = value_of(argument.scalar)};
    return {handle(argument)};
}

std::vector<Given> Variables::pass(const std::vector<Argument>& arguments) {
    const auto is_active = [](const Argument& each) { return has_effects(each); };
    const auto active = std::ranges::find_if(arguments, is_active);
    require(std::ranges::count_if(arguments, is_active) <= 1);
    std::vector<Given> all;
    all.reserve(arguments.size());
    try {
        for (const Argument& each : arguments)
            all.push_back(is_active(each) ? Given() : given(each));
    } catch (const Refused&) {
        require(active == arguments.end());
        throw;
    }
    if (active == arguments.end()) return all;

    all[active - arguments.begin()] = given(*active);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (is_active(arguments[at])) continue;
        const Handle& before = all[at].stream;
        // An object may give the stream a new shape, and the domain would be of the old one.
        require(!before.domain || !before.storage->is_shapeless);
        const Given after = given(arguments[at]);
        require(after.value == all[at].value && after.stream == before);
    }
    return all;
}

void Variables::assign(int variable, const Argument& argument) {
    if (argument.stream == none) {
        scalar(variable) = value_of(argument.scalar);
        return;
    }
    const Handle source = handle(argument);
    // Reshaping what a lasting handle is a domain of has no meaning.
    require(!source.domain || !source.storage->is_shapeless);
    stream(variable) = source;
}

void Variables::bind(int variable, const Argument& argument) {
    if (!program_->variables[variable].is_reference) return assign(variable, argument);
    scalars_.slots[variable].referent = scalars_.resolve(variable_in(argument));
}

Snapshot Variables::snapshot() {
    Snapshot now{.shapes = {}, .takes_any_shape = {}, .scalars = {scalars_.slots}};
    for (int variable = 0; variable < std::ssize(streams_); ++variable) {
        const Handle& each = stream(variable);
        now.shapes.push_back(each.storage ? each.shape() : Shape());
        now.takes_any_shape.push_back(each.storage && each.takes_any_shape());
    }
    return now;
}

} // namespace random_programs
