#include "collectives/prepared_call.h"

#include "core/map.h"
#include "core/storage.h"

#include <algorithm>

namespace freshet {
namespace {

bool is_destination(const Argument& argument) {
    return argument.access() >= Argument::Access::scatter;
}

} // namespace

PreparedCall::PreparedCall(const Call& call) : call_(&call), arguments_(call.arguments) {
    const Shape& shape = call.shape;
    reshaping_.prepare(arguments_, shape);
    std::vector<Argument> visited;
    for (const Argument& each : arguments_) {
        if (each.access() == Argument::Access::scatter) storage_of(each.stream(), each.name());
        if (!is_destination(each)) visited.push_back(each);
    }
    is_dense_ = begin_sweep(call.kernel, call.site, shape, visited);
    box_ = box_in(shape);
    if (count_in(box_.size) < shape.count()) {
        is_dense_ = false;
        keep_unvisited(arguments_);
    }
    for (Argument& input : arguments_) {
        if (!input.is_stream() || input.is_written()) continue;
        const auto is_in_the_way = [&](const Argument& output) {
            return output.is_written() && output.access() != Argument::Access::push &&
                   clobbers(output, input);
        };
        if (std::any_of(arguments_.begin(), arguments_.end(), is_in_the_way))
            input = input.on(copies_.emplace_back(copy_of(input.stream())));
    }
}

Argument& PreparedCall::destination(std::size_t which) {
    return *std::find_if(arguments_.begin(), arguments_.end(), [&](const Argument& each) {
        return is_destination(each) && which-- == 0;
    });
}

std::unique_ptr<DeviceSweep> PreparedCall::drive() const {
    auto sweep = std::make_unique<DeviceSweep>(call_->kernel, call_->site, call_->shape, box_);
    sweep->is_dense = is_dense_;
    sweep->length = box_.size.x;
    sweep->results = sweep->elements / sweep->length;
    sweep->drive(arguments_);
    return sweep;
}

} // namespace freshet
