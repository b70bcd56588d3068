// What the compiler can tell about the memory of a type: its scalars, and their offsets.
//
// C++17 has no reflection. But an aggregate can be initialised from objects that convert to
// anything, and each conversion then learns the type of one field. A class with constructors or
// private data stays opaque.
#pragma once

#include "freshet/vector.h"

#include <array>
#include <cstdlib>
#include <utility>

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

namespace freshet::reflection {

struct Scalar {
    char kind = 0; ///< i, u, f, p for a pointer, or ? for something opaque
    std::size_t bytes = 0;

    constexpr bool operator==(const Scalar& other) const {
        return kind == other.kind && bytes == other.bytes;
    }
};

template <typename Enumeration, typename = void>
constexpr bool has_chosen_type = false;
template <typename Enumeration>
inline constexpr bool has_chosen_type<Enumeration, std::void_t<decltype(Enumeration{0})>> = true;

/// As kernels see it: char is signed, and so is an enum that an int can hold.
template <typename T>
constexpr Scalar scalar_of() {
    if constexpr (std::is_enum_v<T>) {
        using Underlying = std::underlying_type_t<T>;
        return scalar_of<std::conditional_t<has_chosen_type<T>, Underlying, decltype(+T())>>();
    } else if constexpr (std::is_integral_v<T>) {
        return {std::is_signed_v<T> || std::is_same_v<T, char> ? 'i' : 'u', sizeof(T)};
    } else {
        return {std::is_floating_point_v<T> ? 'f' : 'p', sizeof(T)};
    }
}

/// Equal parts, side by side.
template <typename T, std::size_t Count>
struct Row {
    using Part = T;
    static constexpr std::size_t count = Count;
};

// Declared only. They are found for derived classes too.
template <typename T, int Width>
Row<T, Width> row_of(const Vector<T, Width>* vector);
template <typename T>
Row<T, 1> row_of(const Fixed<T, 1>* fixed);
template <typename T, std::size_t Count>
Row<T, Count> row_of(const std::array<T, Count>* array);
template <typename T, std::int64_t... Sizes>
Row<T, (Sizes * ...)> row_of(const Block<T, Sizes...>* block);
template <typename T, std::size_t Count>
Row<T, Count> row_of(const T (*array)[Count]); // NOLINT(modernize-avoid-c-arrays)
template <typename T>
Row<T, 2> row_of(const std::pair<T, T>* pair);
/// As std::complex is.
template <typename T, typename Real = decltype(std::declval<const T&>().imag())>
Row<Real, 2> row_of(const T* complex);

template <typename T>
using RowOf = decltype(row_of(static_cast<T*>(nullptr)));

template <typename T, typename = void>
constexpr bool is_row = false;
template <typename T>
inline constexpr bool is_row<T, std::void_t<RowOf<T>>> =
    sizeof(T) == RowOf<T>::count * sizeof(typename RowOf<T>::Part);

template <typename T, typename Visit>
constexpr void for_each_scalar(Visit& visit, std::size_t offset = 0);

/// Initialises the next field of an aggregate, and visits it.
template <typename Visit>
struct Probe {
    Visit* visit;
    std::size_t start;
    std::size_t* end; ///< of the fields so far

    template <typename T>
    constexpr operator T() const {
        const std::size_t offset = (*end + alignof(T) - 1) / alignof(T) * alignof(T);
        for_each_scalar<T>(*visit, start + offset);
        *end = offset + sizeof(T);
        if constexpr (std::is_default_constructible_v<T>) return T();
        std::abort(); // which is no constant expression, so the aggregate counts as opaque
    }
};

struct Anything {
    template <typename T>
    operator T() const;
};

template <typename T, typename Sequence, typename = void>
constexpr bool takes_values = false;
template <typename T, std::size_t... Each>
inline constexpr bool
    takes_values<T, std::index_sequence<Each...>,
                 std::void_t<decltype(T{(static_cast<void>(Each), Anything())...})>> = true;

/// Each element of an array counts as a field. `Step` doubles until it overshoots, and then halves.
template <typename T, std::size_t Known = 0, std::size_t Step = 1, bool Grows = true>
constexpr std::size_t count_fields() {
    constexpr std::size_t most = 4096;
    if constexpr (Step == 0 || Known >= most) {
        return Known;
    } else if constexpr (takes_values<T, std::make_index_sequence<Known + Step>>) {
        return count_fields<T, Known + Step, (Grows ? 2 * Step : Step / 2), Grows>();
    } else {
        return count_fields<T, Known, Step / 2, false>();
    }
}

/// Gives whether the fields fill it, as they do unless some are bit-fields or specially aligned.
template <typename T, typename Visit, std::size_t... Each>
constexpr bool visit_fields(Visit& visit, std::size_t start, std::index_sequence<Each...> /*all*/) {
    std::size_t end = 0;
    [[maybe_unused]] const Probe<Visit> probe{&visit, start, &end};
    static_cast<void>(T{(static_cast<void>(Each), probe)...});
    return end <= sizeof(T) && sizeof(T) < end + alignof(T);
}

template <typename T, typename Visit>
constexpr void for_each_scalar(Visit& visit, std::size_t offset) {
    if constexpr (std::is_scalar_v<T>) {
        visit(scalar_of<T>(), offset);
    } else if constexpr (is_row<T>) {
        using Part = typename RowOf<T>::Part;
        for (std::size_t at = 0; at < RowOf<T>::count; ++at)
            for_each_scalar<Part>(visit, offset + (at * sizeof(Part)));
    } else if constexpr (std::is_aggregate_v<T> && !std::is_union_v<T> &&
                         takes_values<T, std::index_sequence<>>) {
        if (!visit_fields<T>(visit, offset, std::make_index_sequence<count_fields<T>()>()))
            visit(Scalar{'?'}, offset);
    } else {
        visit(Scalar{'?'}, offset);
    }
}

struct Description {
    bool is_known = true;
    Scalar first = {};
    bool is_uniform = true;   ///< all its scalars are like the first
    std::size_t used = 0;     ///< bytes that are not padding
    std::uint64_t digest = 0; ///< of its scalars and their offsets

    constexpr void operator()(Scalar scalar, std::size_t offset) {
        constexpr std::uint64_t prime = 0x100000001b3;
        if (used == 0) first = scalar;
        is_known = is_known && scalar.kind != '?';
        is_uniform = is_uniform && scalar == first;
        used += scalar.bytes;
        digest = (((digest ^ offset) * prime) ^ (scalar.bytes << 8U) ^
                  static_cast<std::size_t>(scalar.kind)) *
                 prime;
    }
};

template <typename T>
constexpr Description describe() {
    Description description;
    for_each_scalar<T>(description);
    return description;
}

template <typename T, typename = void>
constexpr Description description_of{false};
template <typename T>
inline constexpr Description description_of<T, std::enable_if_t<describe<T>().is_known>> =
    describe<T>();

} // namespace freshet::reflection

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
