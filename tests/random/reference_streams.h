// The reference's streams, and what kernels and operators do to them. All throw Undefined.
#pragma once

#include "evaluate.h"
#include "program.h"

namespace random_programs {

struct Storage {
    Element element;
    Grid grid;
    bool is_shapeless = false; ///< and without a shape so far, if the grid's rank is 0
    bool has_values = false;   ///< not in most rehearsals

    void allocate(const Shape& shape);
};

struct Handle {
    std::shared_ptr<Storage> storage;
    std::optional<Shape> domain = {};
    Point origin = {};

    [[nodiscard]] Shape shape() const { return domain.value_or(storage->grid.shape); }
    [[nodiscard]] bool takes_any_shape() const { return storage->is_shapeless && !domain; }
    [[nodiscard]] bool overlaps(const Handle& other) const;
    bool operator==(const Handle&) const = default;

    [[nodiscard]] Grid load() const;
    void prepare_to_write(const Shape& wanted) const;
    void save(const std::vector<Value>& values) const;
};

/// A kernel's arguments, with a copy of each stream that it reads.
struct Launch {
    const Kernel* kernel;
    Frame frame;
    std::vector<Handle> streams;
    std::vector<Grid> grids;
    bool computes;

    [[nodiscard]] std::vector<int> with(Role role) const { return variables_with(*kernel, role); }
};

/// Leaves what it pushed in `grids`, shaped as the new streams will be.
void run_map(Launch& launch);

/// Such a sum is the same under any grouping.
void require_exact_sum(const std::vector<Value>& values);

/// A value for each element of the target, or none if it stays as it is.
std::vector<Value> run_reduction(Launch& launch);

/// Exclusive if there is a `first`.
void run_scan(const Handle& target, const Handle& source, const Kernel& reduction,
              const std::optional<Value>& first);

/// Plain if `reduction` is null.
void run_scatter(const Handle& target, const Handle& index, const Handle& source,
                 const Kernel* reduction);

/// The first stream holds the keys.
void run_sort(const std::vector<Handle>& streams);

/// The shape that a view gives. `extent` is streamReshape's.
Shape shape_of_view(const Statement& view, const Shape& source, const Shape& window,
                    const Shape& extent);

/// The values that it gives. `window` is the shape of the arrays that it makes, keeps or flattens.
std::vector<Value> values_of_view(const Statement& view, const Grid& source, const Shape& window,
                                  const Shape& result);

} // namespace random_programs
