// What host code in a .br file sees without asking.
#pragma once

#include "freshet/cluster.h"
#include "freshet/devices.h"
#include "freshet/indexed_ops.h"
#include "freshet/iterator.h"

// NOLINTBEGIN(modernize-deprecated-headers): Brook programs expect these names to be global
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
// NOLINTEND(modernize-deprecated-headers)

// BrookGPU's header brings these too, and its programs rely on that.
#include <iostream>
#include <vector>

// The headers of the two originals have structs of these names instead.
#ifndef FRESHET_HOST_VECTORS
#define FRESHET_HOST_VECTORS
using namespace freshet::vectors;
#endif
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;

namespace brook {
using freshet::finish;
/// Microseconds since some fixed moment.
std::int64_t microseconds();

#ifndef FRESHET_BROOK_PLUS
/// Chooses this thread's device, by a name that BRT_RUNTIME takes. Throws if given a context.
void initialize(const char* runtime, void* graphics_context = nullptr);
inline void finalize() { finish(); }
/// The kinds of device that this program can use here: "cpu" first, and a null last.
const char** runtimeTargets(); // NOLINT(readability-identifier-naming): Brook's name
#endif
} // namespace brook

namespace freshet::brook_support {

void print(const UntypedStream& stream, const Site& site, std::size_t width,
           double (*component)(const void* data, std::size_t index));

/// Apart from digit separators too.
constexpr bool same_apart_from_spaces(const char* a, const char* b) {
    for (;; ++a, ++b) {
        while (*a == ' ' || *a == '\'') ++a;
        while (*b == ' ' || *b == '\'') ++b;
        if (*a != *b || *a == '\0') return *a == *b;
    }
}

/// True unless the compiler knows it to have another value.
template <const auto& Constant, auto Known = Constant>
constexpr bool may_be(long long value, int /*preferred*/) {
    return static_cast<long long>(Known) == value;
}
template <const auto& Constant>
constexpr bool may_be(long long /*value*/, long /*otherwise*/) {
    return true;
}

} // namespace freshet::brook_support

#define FRESHET_SPELLING(...) #__VA_ARGS__

// These stop the build if something that a kernel used means something else to the C++ compiler.
#define FRESHET_ADVICE                                                                             \
    " when the kernels were translated; give freshet the same -D options as the compiler"
#define FRESHET_GUARD_MACRO(expansion, ...)                                                        \
    static_assert(                                                                                 \
        freshet::brook_support::same_apart_from_spaces(expansion, FRESHET_SPELLING(__VA_ARGS__)),  \
        #__VA_ARGS__ " had another value" FRESHET_ADVICE)
#define FRESHET_GUARD_CONSTANT(name, value)                                                        \
    static_assert(freshet::brook_support::may_be<name>(value, 0),                                  \
                  #name " had another value" FRESHET_ADVICE)
#define FRESHET_GUARD_ENUMERATOR(name, value)                                                      \
    static_assert(static_cast<long long>(name) == (value),                                         \
                  #name " had another value" FRESHET_ADVICE)
#define FRESHET_GUARD_TYPE(name, ...)                                                              \
    static_assert(freshet::has_layout_of<name, __VA_ARGS__>,                                       \
                  #name " had another type or layout" FRESHET_ADVICE)

// NOLINTBEGIN(readability-identifier-naming): Brook's names

template <typename Typed, typename Host, std::enable_if_t<Typed::checks_transfers, int> = 0>
void streamRead(const Typed& stream, Host&& from, const freshet::Site& site = {}) {
    stream.read(from, site);
}

template <typename Typed, typename Host, std::enable_if_t<Typed::checks_transfers, int> = 0>
void streamWrite(const Typed& stream, Host&& to, const freshet::Site& site = {}) {
    stream.write(to, site);
}

// BrookGPU's streams have no type.

inline void streamRead(const freshet::UntypedStream& stream, const void* from,
                       const freshet::Site& site = {}) {
    stream.read(from, site);
}

inline void streamWrite(const freshet::UntypedStream& stream, void* to,
                        const freshet::Site& site = {}) {
    stream.write(to, site);
}

template <typename T>
void streamSwap(freshet::Stream<T>& a, freshet::Stream<T>& b) {
    std::swap(a, b);
}

template <typename T>
void streamPrint(const freshet::Stream<T>& stream, const freshet::Site& site = {}) {
    freshet::brook_support::print(stream, site, freshet::width_of<T>, freshet::component_at<T>);
}

/// BrookGPU takes a second argument and ignores it.
template <typename T>
void streamPrint(const freshet::Stream<T>& stream, bool /*flatten*/,
                 const freshet::Site& site = {}) {
    streamPrint(stream, site);
}

/// The extents, x first, with 0 for dimensions that the stream lacks. Throws if a float would round
/// one.
float4 streamSize(const freshet::UntypedStream& stream);

/// Dimension 0 is the outermost. Throws if the stream has no such dimension.
freshet::Index streamExtent(const freshet::UntypedStream& stream, int dimension);

// NOLINTEND(readability-identifier-naming)

// Streams copy from and to any address, so Brook's aligned allocators are C's own.
inline void* brmalloc(size_t size) { return malloc(size); }
inline void* brcalloc(size_t count, size_t size) { return calloc(count, size); }
inline void* brrealloc(void* memory, size_t size) { return realloc(memory, size); }
inline void brfree(void* memory) { free(memory); }
