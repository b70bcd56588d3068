// Overloaded operators that Freshet cannot know of. Programs include this file in angle brackets,
// and Freshet opens no system header.
#pragma once

namespace unseen {

/// Each operator calls the function.
template <typename Result, typename Function>
struct Overloaded {
    Function next;

    operator Result() { return next(); }
    Result operator*() { return next(); }
    Result operator-() { return next(); }
    Result operator++() { return next(); }

    template <typename... T>
    Result operator()(T&&... operands) {
        return next(operands...);
    }
    template <typename T>
    Result operator[](T&& operand) {
        return next(operand);
    }
    template <typename T>
    Result operator>>(T&& operand) {
        return next(operand);
    }
    template <typename T>
    Result operator+(T&& operand) {
        return next(operand);
    }
    template <typename T>
    Result operator+=(T&& operand) {
        return next(operand);
    }
};

template <typename Result, typename Function>
Overloaded<Result, Function> overloaded(Function function) {
    return {function};
}

} // namespace unseen
