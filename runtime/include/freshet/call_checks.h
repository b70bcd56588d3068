// The checks that a call makes of its streams, apart from any launch. A fused kernel runs later
// than most of its calls, and has no argument for a stream that it never stores, so its own checks
// would come too late and miss some.
#pragma once

#include "freshet/arguments.h"

namespace freshet {

/// What a call does with one stream. A stream that is never stored is given by its shape. It is
/// only an argument of check_call, since it may point to temporaries.
struct Use {
    enum class Kind : std::uint8_t {
        input,
        table,
        output,
        target,
        destination,
        fetched_into,
        push
    };

    static Use input(const char* name, const Shape& shape) { return {Kind::input, name, shape}; }
    /// A gather whose extents are declared.
    static Use table(const char* name, const Shape& shape, const Shape& declared) {
        return {Kind::table, name, shape, nullptr, &declared};
    }
    static Use output(const char* name, const Shape& shape) { return {Kind::output, name, shape}; }
    static Use output(const char* name, const UntypedStream& stream) {
        return {Kind::output, name, stream.shape(), &stream};
    }
    static Use target(const Shape& shape) { return {Kind::target, "the target", shape}; }
    static Use target(const UntypedStream& stream) {
        return {Kind::target, "the target", stream.shape(), &stream};
    }
    static Use target(const UntypedTarget& to) {
        return to.stream ? target(*to.stream) : target(Shape(1));
    }
    /// Written anywhere, or by streamGatherOp at each index's position.
    static Use destination(const char* name, const UntypedStream& stream) {
        return {Kind::destination, name, stream.shape(), &stream};
    }
    static Use fetched_into(const char* name, const UntypedStream& stream) {
        return {Kind::fetched_into, name, stream.shape(), &stream};
    }
    static Use push(const char* name, const UntypedStream& variable) {
        return {Kind::push, name, {}, &variable};
    }

    Kind kind;
    const char* name;
    Shape shape;
    const UntypedStream* written = nullptr;
    const Shape* declared = nullptr;
};

/// Throws the Error that a call over `swept` would, if it were launched alone.
void check_call(const char* operation, const Site& site, const Shape& swept,
                std::initializer_list<Use> uses);

template <typename Checks>
bool passes(const Checks& checks) {
    try {
        checks();
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace freshet
