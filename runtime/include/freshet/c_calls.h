// What the C functions of a generated file are made from.
#pragma once

#include "freshet/c.h"
#include "freshet/entry.h"
#include "freshet/stream.h"

#include <functional>

namespace freshet::c {

/// Turns whatever `work` throws into a status.
freshet_status call(const std::function<void()>& work) noexcept;

/// A stream's element, which C can only be told about.
struct ElementType {
    std::string name;
    std::size_t bytes = 0;
    reflection::Description layout = {false};
};

template <typename T>
ElementType element_type(const char* name) {
    return {name, sizeof(T), reflection::description_of<T>};
}

/// These throw what becomes FRESHET_BAD_ARGUMENT.
void require_pointer(const void* pointer, const char* name);
UntypedStream& variable_of(freshet_stream* handle, const ElementType& type, const char* name);

template <typename T>
Stream<T> stream(freshet_stream* handle, const char* name, const char* type) {
    return Stream<T>(variable_of(handle, element_type<T>(type), name));
}

template <typename T>
T value(const void* bytes, const char* name) {
    require_pointer(bytes, name);
    return unpack<T>(bytes);
}

template <typename T>
void give(void* to, const T& result) {
    std::memcpy(to, &result, sizeof result);
}

/// A vout argument, whose handle comes to stand for the new stream.
template <typename T>
class Rebound {
public:
    Rebound(freshet_stream* handle, const char* name, const char* type)
        : own_(&variable_of(handle, element_type<T>(type), name)), typed_(*own_) {}
    Rebound(const Rebound&) = delete;
    Rebound& operator=(const Rebound&) = delete;
    ~Rebound() { *own_ = typed_; }

    Stream<T>& variable() { return typed_; }

private:
    UntypedStream* own_;
    Stream<T> typed_;
};

} // namespace freshet::c
