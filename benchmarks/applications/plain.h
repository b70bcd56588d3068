// What the baselines in ordinary C++ share.
#pragma once

#include "harness.h"

using byte = unsigned char;

template <class T>
inline T lesser(T a, T b) {
    return a < b ? a : b;
}
template <class T>
inline T greater(T a, T b) {
    return a > b ? a : b;
}

template <class R, class F>
static void timed(R reset, F f) {
    while (again()) {
        reset();
        start();
        f();
        stop();
    }
}
template <class F>
static void timed(F f) {
    timed([] {}, f);
}
