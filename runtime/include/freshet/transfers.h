// What streamRead and streamWrite take for host memory. A copy of bytes cannot notice a wrong type,
// so the compiler is asked.
#pragma once

#include "freshet/reflection.h"

namespace freshet {

struct HostMemory {
    void* start;
    std::size_t bytes = SIZE_MAX; ///< if they are known
};

namespace host_memory {

template <typename T, typename = void>
constexpr bool is_container = false;
template <typename T>
inline constexpr bool
    is_container<T, std::void_t<decltype(std::declval<T&>().data() + std::declval<T&>().size())>> =
        true;

/// Whether memory that holds `Host`s can be copied from or to a stream of `Element`s.
template <typename Host, typename Element>
constexpr bool serves() {
    using namespace reflection;
    if constexpr (std::is_void_v<Host> || std::is_same_v<Host, Element> ||
                  std::is_same_v<Host, std::byte>) {
        return true;
    } else if constexpr (std::is_integral_v<Host> && sizeof(Host) == 1) {
        return !std::is_same_v<Host, bool> || sizeof(Element) == 1;
    } else if constexpr (is_row<Host>) {
        return serves<std::remove_cv_t<typename RowOf<Host>::Part>, Element>();
    } else if constexpr (!std::is_trivially_destructible_v<Host> || std::is_polymorphic_v<Host> ||
                         is_container<Host> || std::is_pointer_v<Host>) {
        return false;
    } else if constexpr (is_row<Element>) {
        return serves<Host, typename RowOf<Element>::Part>();
    } else if constexpr (!description_of<Host>.is_known || !description_of<Element>.is_known) {
        // All that an opaque class tells is that none of its scalars is wider than its alignment.
        return (!std::is_scalar_v<Host> || alignof(Host) <= alignof(Element)) &&
               (!std::is_scalar_v<Element> || alignof(Element) <= alignof(Host));
    } else {
        constexpr Description host = description_of<Host>;
        constexpr Description element = description_of<Element>;
        return host.is_uniform && element.is_uniform
                   ? host.first == element.first
                   : host.digest == element.digest && sizeof(Host) == sizeof(Element);
    }
}

template <typename Element, bool IsWritten, typename Host>
HostMemory at(Host* start, std::size_t bytes = SIZE_MAX) {
    static_assert(serves<std::remove_cv_t<Host>, Element>(),
                  "this host memory does not hold what the stream does: pass numbers of the "
                  "stream's own type, and pass a vector itself and not its address");
    static_assert(!IsWritten || !std::is_const_v<Host>, "streamWrite cannot write to const memory");
    return {const_cast<void*>(static_cast<const volatile void*>(start)), bytes};
}

} // namespace host_memory

/// An array's first element, so that what lies beyond the array counts too. Anything else as it is.
template <typename Host>
decltype(auto) start_of(Host&& host) {
    if constexpr (std::is_array_v<std::remove_reference_t<Host>>) {
        return &host[0];
    } else {
        return std::forward<Host>(host);
    }
}

/// From a pointer, an array, or a container with data() and size().
template <typename Element, bool IsWritten, typename Host>
HostMemory memory_of(Host& host) {
    using host_memory::at;
    if constexpr (std::is_array_v<Host> && std::extent_v<Host> > 0) {
        return at<Element, IsWritten>(host, sizeof host);
    } else if constexpr (std::is_array_v<Host> || std::is_pointer_v<Host>) {
        return at<Element, IsWritten>(host);
    } else if constexpr (host_memory::is_container<Host>) {
        return at<Element, IsWritten>(host.data(), host.size() * sizeof *host.data());
    } else {
        using Pointer = std::conditional_t<IsWritten, void*, const void*>;
        static_assert(std::is_convertible_v<Host&, Pointer>,
                      "host memory is a pointer, an array, a std::vector, a std::array or a span");
        const Pointer start = host;
        return at<Element, IsWritten>(start);
    }
}

} // namespace freshet
