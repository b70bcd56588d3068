// When one type can stand for another. A generated header has its own copy of each struct that a
// kernel takes, and callers pass their original.
#pragma once

#include "freshet/reflection.h"

namespace freshet {

/// A generated struct lists these as `br_fields<Twin>`, for any struct with fields of its names.
template <typename T, std::size_t Offset>
struct Field {};
template <typename... Each>
struct Fields {};
#define FRESHET_FIELD(name) freshet::Field<decltype(br_twin::name), offsetof(br_twin, name)>

namespace twins {

template <typename Given, typename Own, typename = void>
constexpr bool has_fields_of = false;
template <typename Given, typename Own>
inline constexpr bool
    has_fields_of<Given, Own, std::void_t<typename Own::template br_fields<Given>>> = true;

template <typename Given, typename Own>
constexpr bool same_layout(bool may_be_opaque);

template <typename... Given, std::size_t... GivenAt, typename... Own, std::size_t... OwnAt>
constexpr bool same_fields(Fields<Field<Given, GivenAt>...> /*given*/,
                           Fields<Field<Own, OwnAt>...> /*own*/) {
    const std::array agree{
        (GivenAt == OwnAt && same_layout<std::remove_cv_t<Given>, Own>(true))...};
    bool all = true;
    for (const bool each : agree) all = all && each;
    return all;
}

/// Fields of the same names must correspond. Without them, those at the same offsets must.
template <typename Given, typename Own>
constexpr bool same_layout([[maybe_unused]] bool may_be_opaque) {
    using namespace reflection;
    if constexpr (sizeof(Given) != sizeof(Own) || std::is_reference_v<Given>) {
        return false;
    } else if constexpr (has_fields_of<Given, Own>) {
        return same_fields(typename Own::template br_fields<Given>(),
                           typename Own::template br_fields<Own>());
    } else if constexpr (is_row<Given> && is_row<Own>) {
        return same_layout<std::remove_cv_t<typename RowOf<Given>::Part>,
                           typename RowOf<Own>::Part>(may_be_opaque);
    } else if constexpr (description_of<Given>.is_known) {
        return description_of<Given>.digest == description_of<Own>.digest;
    } else {
        // A generated struct lists no fields if the original's are private.
        return std::is_class_v<Own> && (may_be_opaque || !has_fields_of<Own, Own>);
    }
}

} // namespace twins

/// Whether the two have the same scalars at the same offsets.
template <typename Given, typename Own>
constexpr bool has_layout_of = twins::same_layout<std::remove_cv_t<Given>, Own>(false);

/// Whether `Own`, a generated header's copy of a struct, can stand for the user's `Given`.
template <typename Given, typename Own, typename = void>
constexpr bool is_struct_twin = false;
template <typename Given, typename Own>
inline constexpr bool
    is_struct_twin<Given, Own,
                   std::enable_if_t<std::is_class_v<Given> && std::is_trivially_copyable_v<Given>,
                                    typename Own::KernelStruct>> = has_layout_of<Given, Own>;

} // namespace freshet
