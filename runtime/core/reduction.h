#pragma once

#include "core/layer.h"

namespace freshet {

/// A buffer for each target, with a value for each result.
using Partials = std::vector<BufferPtr>;

/// The results that a launch finishes, by doing the kernel's work on them. None, if it is empty.
using Finished = Box;

/// A reduction whose arguments have been checked. Its steps run on this rank, and throw Failure.
struct ReductionCall : Call {
    std::initializer_list<UntypedTarget> targets;
    Point block; ///< of the elements that one result reduces
    bool is_dense;

    [[nodiscard]] Shape results() const { return targets.begin()->shape(); }
    [[nodiscard]] bool works_on_results() const {
        return !arguments.empty() && arguments.back().is_on_results();
    }

    /// Reduces each box of this size within `part`.
    [[nodiscard]] Partials reduce(const Box& part, const Point& size,
                                  const Finished& finished) const;
    /// Reduces each `length` consecutive values.
    [[nodiscard]] Partials join(const Partials& values, Index segments, Index length,
                                const Finished& finished) const;
    /// Does all of it, and stores the results.
    void run() const;
};

/// Whether it is the target that tells if a filter kept anything.
inline bool is_guard(const UntypedTarget& target) { return !target.stream && !target.variable; }

} // namespace freshet
