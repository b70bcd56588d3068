#include "core/map.h"

#include "core/call_checks.h"
#include "core/failure.h"
#include "core/layer.h"
#include "core/split.h"
#include "core/storage.h"
#include "core/sweep.h"

#include <algorithm>
#include <optional>

namespace freshet {
namespace {

using Access = Argument::Access;

ExecutionDomain& thread_domain() {
    thread_local ExecutionDomain domain;
    return domain;
}

/// Of the outputs that have one, or are given one.
std::optional<Shape> output_shape(Arguments arguments) {
    std::optional<Shape> shape;
    const char* first = nullptr;
    for (const Argument& output : arguments) {
        const bool takes_shape = output.is_output() && output.stream().is_shapeless();
        if (!output.is_output() || (takes_shape && !output.given_shape())) continue;
        if (!takes_shape) storage_of(output.stream(), output.name());
        const Shape& own = takes_shape ? *output.given_shape() : output.stream().shape();
        if (shape) require_one_shape(first, *shape, output.name(), own);
        if (shape) continue;
        shape = own;
        first = output.name();
    }
    return shape;
}

std::optional<Shape> largest_shape(Arguments arguments, Access access) {
    std::optional<Shape> largest;
    for (const Argument& argument : arguments) {
        if (argument.access() != access) continue;
        storage_of(argument.stream(), argument.name());
        largest =
            covering({largest.value_or(argument.stream().shape()), argument.stream().shape()});
    }
    return largest;
}

Shape reach_of(const ExecutionDomain& domain) {
    Point end{};
    for (const auto axis : axes)
        end.*axis = domain.offset.*axis + std::max<Index>(domain.size.*axis, 0);
    return Shape::of(1, end);
}

} // namespace

DomainScope::DomainScope(const ExecutionDomain& domain)
    : outer_(std::exchange(thread_domain(), domain)) {}

DomainScope::~DomainScope() { thread_domain() = outer_; }

const ExecutionDomain& DomainScope::current() { return thread_domain(); }

Box box_in(const Shape& shape) {
    const ExecutionDomain& domain = DomainScope::current();
    if (domain.is_whole()) return {{}, shape.extent(), shape.extent()};
    if (covering({shape, reach_of(domain)}) != shape) {
        throw Failure("its execution domain does not lie in " + describe(shape));
    }
    Box box{domain.offset, domain.size, shape.extent()};
    for (int number = 0; number < static_cast<int>(axes.size()); ++number) {
        const auto axis = axes.at(number);
        // Brook+ ignores the size along a dimension that the stream lacks.
        const bool is_lacking = number >= shape.rank() && box.extent.*axis == 1;
        if (box.size.*axis < 0 || (box.size.*axis == 0 && is_lacking))
            box.size.*axis = box.extent.*axis - box.origin.*axis;
    }
    return box;
}

void require_whole_groups(Index count, Index group_size) {
    if (count % group_size == 0) return;
    throw Failure("its " + std::to_string(count) + " elements do not make whole groups of " +
                  std::to_string(group_size));
}

UntypedStream scratch_stream(const Shape& shape, std::size_t element_size) {
    UntypedStream stream(shape, element_size);
    if (OnThisRank::is_part()) stream.storage()->hold(hull_of(box_in(shape)), nullptr);
    return stream;
}

void keep_unvisited(std::vector<Argument>& arguments) {
    for (Argument& output : arguments) {
        if (output.access() == Access::write)
            output = Argument::update(output.name(), output.stream());
    }
}

Shape swept_shape(Arguments arguments) {
    if (const auto shape = output_shape(arguments)) return *shape;
    if (const auto shape = largest_shape(arguments, Access::read)) return *shape;
    for (const Argument& output : arguments) {
        if (!output.is_output()) continue;
        if (const auto shape = largest_shape(arguments, Access::gather)) return *shape;
        storage_of(output.stream(), output.name());
        return output.stream().shape();
    }
    // Nothing is tied to the positions, so a domain may reach past the stream.
    if (const auto shape = largest_shape(arguments, Access::scatter)) {
        return covering({*shape, reach_of(DomainScope::current())});
    }
    throw Failure("it has no output");
}

void run_map(const Kernel& kernel, const Site& site, const Shape& shape,
             std::vector<Argument> arguments) {
    const bool dense = begin_sweep(kernel, site, shape, arguments);
    const Box box = box_in(shape);
    const Index count = count_in(box.size);
    if (count == 0) return;

    const SplitLaunch split(kernel, site, shape, arguments);
    const bool is_partial = count < shape.count();
    if (is_partial) keep_unvisited(arguments);
    if (kernel.group_size > 0) require_whole_groups(count, kernel.group_size);
    DeviceSweep sweep(split.last(), site, shape, box);
    sweep.is_dense = dense && !is_partial;
    sweep.drive(std::move(arguments));
}

void launch_map(const Kernel& kernel, const Site& site, Arguments arguments) {
    Shape shape;
    as_operation(kernel.operation, site, [&] { shape = swept_shape(arguments); });
    launch_map(kernel, site, shape, arguments);
}

void launch_map(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments) {
    launch_call(Operation::map, {kernel, site, shape, arguments});
}

void refuse_to_unfuse(const char* operation, const Site& site) {
    throw Error(message("error", operation, site,
                        "#pragma freshet fuse asks for one sweep, but these streams overlap, are "
                        "empty or differ in shape"));
}

} // namespace freshet
