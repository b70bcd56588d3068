// The reference's host variables, and what arguments mean. No function calls itself, so each
// variable needs just one place, and a reference is the number of the variable that it stands for.
#pragma once

#include "reference.h"
#include "reference_streams.h"

#include <algorithm>

namespace random_programs {

/// What a call receives: a stream, or else a value.
struct Given {
    Handle stream = {};
    Value value = {};
};

class Variables {
public:
    Variables(const Program& program, std::function<Value(const Expression&)> host);

    Value& scalar(int variable) { return scalars_.scalar(variable); }
    Handle& stream(int variable) { return streams_[scalars_.resolve(variable)]; }
    Value value_of(const Expression& expression) { return evaluate(expression, scalars_); }
    Shape shape_of(const Extents& extents);
    Handle handle(const Argument& argument);

    /// C++ leaves open in which order it evaluates arguments, so this throws Undefined if that
    /// could matter.
    std::vector<Given> pass(const std::vector<Argument>& arguments);

    void assign(int variable, const Argument& argument);
    /// Initialises a variable, a parameter or a capture, which may be a reference.
    void bind(int variable, const Argument& argument);

    /// In every variable that holds it.
    void replace(const Handle& old, const Handle& by) {
        std::ranges::replace(streams_, old, Handle(by));
    }

    Snapshot snapshot();

private:
    int whole(const Expression& expression) { return static_cast<int>(value_of(expression)[0]); }
    Given given(const Argument& argument);

    const Program* program_;
    std::vector<Handle> streams_;
    Frame scalars_;
};

} // namespace random_programs
