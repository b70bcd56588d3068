// Scans, scatters and sorts, one element after another.
#include "reference_streams.h"

#include <cmath>
#include <numeric>

namespace random_programs {
namespace {

/// A reduce function, applied to two values.
class Operator {
public:
    explicit Operator(const Kernel& kernel)
        : kernel_(&kernel), frame_(frame_for(kernel)),
          input_(variables_with(kernel, Role::input)[0]),
          accumulator_(variables_with(kernel, Role::accumulator)[0]) {}

    Value operator()(const Value& earlier, const Value& later) {
        frame_.slots[accumulator_].own.values[0] = earlier;
        frame_.slots[input_].own.values[0] = later;
        run_kernel(*kernel_, frame_);
        return frame_.slots[accumulator_].own.values[0];
    }

private:
    const Kernel* kernel_;
    Frame frame_;
    int input_;
    int accumulator_;
};

void require_any_grouping(const Kernel& reduction, std::vector<Value> operands,
                          const std::vector<Value>& more) {
    if (!reduction.sums_floats) return;
    operands.insert(operands.end(), more.begin(), more.end());
    require_exact_sum(operands);
}

/// Nothing if the index is out of range.
std::optional<int> element_at(const Value& index, const Shape& shape) {
    Point at{};
    for (int axis = 0; axis < 4; ++axis) {
        const double nearest = std::floor(index[axis] + 0.5);
        if (std::isnan(nearest) || nearest < 0 || nearest >= shape.extent[axis]) return {};
        at[axis] = static_cast<int>(nearest);
    }
    return shape.index_of(at);
}

} // namespace

void run_scan(const Handle& target, const Handle& source, const Kernel& reduction,
              const std::optional<Value>& first) {
    const Grid grid = source.load();
    target.prepare_to_write(grid.shape);
    require_any_grouping(reduction, grid.values, {first.value_or(Value{})});
    Operator combine(reduction);
    std::vector<Value> results = grid.values;
    for (int at = 0; at < std::ssize(results); ++at) {
        if (at % grid.shape.extent[0] == 0) {
            results[at] = first.value_or(grid.values[at]);
        } else {
            results[at] = combine(results[at - 1], grid.values[first ? at - 1 : at]);
        }
    }
    target.save(results);
}

void run_scatter(const Handle& target, const Handle& index, const Handle& source,
                 const Kernel* reduction) {
    Grid results = target.load();
    const Grid indices = index.load();
    const Grid grid = source.load();
    refuse_unless(indices.shape.extent == grid.shape.extent);
    require(results.shape.rank == lanes_of(index.storage->element.type));
    std::optional<Operator> combine;
    if (reduction) {
        require_any_grouping(*reduction, grid.values, results.values);
        combine.emplace(*reduction);
    }
    for (std::size_t at = 0; at < grid.values.size(); ++at) {
        const std::optional<int> element = element_at(indices.values[at], results.shape);
        if (!element) continue;
        Value& result = results.values[*element];
        result = combine ? (*combine)(result, grid.values[at]) : grid.values[at];
    }
    target.save(results.values);
}

void run_sort(const std::vector<Handle>& streams) {
    const Grid keys = streams[0].load();
    require(keys.shape.rank == 1);
    std::vector<int> order(keys.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int at) {
        const double key = keys.values[at][0];
        return std::isnan(key) ? std::pair(true, 0.0) : std::pair(false, key);
    });

    // Keys that are also the values are written twice, alike.
    require(!streams[0].overlaps(streams.back()) || streams[0].origin == streams.back().origin);
    std::vector<Grid> before;
    std::ranges::transform(streams, std::back_inserter(before), &Handle::load);
    refuse_unless(before.back().shape.extent == keys.shape.extent);
    require(before.back().shape == keys.shape);
    for (std::size_t each = 0; each < streams.size(); ++each) {
        std::vector<Value> sorted(order.size());
        std::ranges::transform(order, sorted.begin(),
                               [&](int at) { return before[each].values[at]; });
        streams[each].save(sorted);
    }
}

} // namespace random_programs
