// Scatters, and streamGatherOp.
#include "collectives/prepared_call.h"
#include "core/call_checks.h"
#include "core/checking.h"
#include "core/failure.h"
#include "core/storage.h"

namespace freshet {

Shape matching_index(const Shape& index, const Shape& source, const Site& site) {
    as_operation("streamScatter", site, [&] {
        if (index == source) return;
        throw Failure("the index is " + describe(index) + " but the source is " + describe(source));
    });
    return source;
}

void run_scatter(const Call& call) {
    const DomainScope everywhere({});
    PreparedCall scatter(call);
    if (!scatter.is_empty()) {
        note_destination(scatter.destination(0).stream().shape());
        scatter.drive();
    }
    scatter.commit();
}

void launch_scatter(const Kernel& kernel, const Site& site, const Shape& shape,
                    Arguments arguments) {
    launch_call(Operation::scatter, {kernel, site, shape, arguments});
}

void check_gather_op(const Call& call) {
    std::vector<Shape> shapes;
    for (const Argument& each : call.arguments) {
        if (each.access() == Argument::Access::scatter) shapes.push_back(each.stream().shape());
    }
    require_index_for(shapes[0], call.shape);
    if (call.shape.count() > 0 && shapes[1].count() == 0) throw Failure("the source is empty");
}

void run_gather_op(const Call& call) {
    const DomainScope everywhere({});
    PreparedCall prepared(call);
    const UntypedStream& destination = prepared.destination(0).stream();
    const UntypedStream& source = prepared.destination(1).stream();
    check_gather_op(call);
    if (prepared.is_empty()) return prepared.commit();
    const auto fetch = [&](const UntypedStream& to, const UntypedStream& from) {
        prepared.destination(0) = prepared.destination(0).on(to);
        prepared.destination(1) = prepared.destination(1).on(from);
        prepared.drive();
    };
    if (destination.storage() == source.storage() || destination.overlaps(source)) {
        // The source changes first, and then the destination gets what it held before.
        const UntypedStream before = copy_of(source);
        fetch(UntypedStream(call.shape, source.element_size()), source);
        fetch(destination, before);
    } else {
        fetch(destination, source);
    }
    prepared.commit();
}

void launch_gather_op(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments) {
    launch_call(Operation::gather_op, {kernel, site, shape, arguments});
}

} // namespace freshet
