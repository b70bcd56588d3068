#include "freshet/c_calls.h"

#include "core/failure.h"
#include "core/storage.h"
#include "freshet/interop.h"

#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct freshet_stream {
    freshet::UntypedStream stream;
    freshet::c::ElementType type = {}; ///< with no name until it is fixed
};

namespace freshet::c {
namespace {

class BadArgument : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Not a std::string, which would be gone before the handlers of atexit run.
std::array<char, 4096>& last_error() {
    thread_local std::array<char, 4096> text{};
    return text;
}

/// Streams that this thread's call has given a type. They lose it if an argument is refused.
std::vector<freshet_stream*>*& newly_typed() {
    thread_local std::vector<freshet_stream*>* handles = nullptr;
    return handles;
}

std::mutex& types_mutex() {
    static auto* const instance = new std::mutex;
    return *instance;
}

bool is_same_type(const ElementType& a, const ElementType& b) {
    // A fixed and a uchar have the same bytes, and so do two structs that stand for each other.
    return a.layout.is_known && b.layout.is_known ? a.layout.digest == b.layout.digest
                                                  : a.name == b.name;
}

template <typename T>
void add_types(std::vector<ElementType>& all, const std::string& name) {
    all.insert(all.end(),
               {element_type<T>(name.c_str()), element_type<Vector<T, 2>>((name + '2').c_str()),
                element_type<Vector<T, 3>>((name + '3').c_str()),
                element_type<Vector<T, 4>>((name + '4').c_str())});
}

ElementType type_named(const char* name) {
    require_pointer(name, "type");
    std::vector<ElementType> all;
    add_types<signed char>(all, "char");
    add_types<unsigned char>(all, "uchar");
    add_types<unsigned char>(all, "fixed");
    add_types<short>(all, "short");
    add_types<unsigned short>(all, "ushort");
    add_types<unsigned short>(all, "shortfixed");
    add_types<int>(all, "int");
    add_types<unsigned>(all, "uint");
    add_types<std::int64_t>(all, "long");
    add_types<std::uint64_t>(all, "ulong");
    add_types<float>(all, "float");
    add_types<double>(all, "double");
    for (const ElementType& each : all) {
        if (each.name == name) return each;
    }
    throw BadArgument("'" + std::string(name) + "' is not the name of a number or a vector");
}

Shape shape_from(int rank, const std::int64_t* extents, std::size_t element_size) {
    if (rank < 0 || rank > static_cast<int>(axes.size()))
        throw BadArgument("a stream has up to four dimensions");
    if (element_size == 0) throw BadArgument("an element cannot have a size of 0");
    if (rank == 0) return Shape(shapeless);
    require_pointer(extents, "extents");
    Point extent{1, 1, 1, 1};
    for (int axis = 0; axis < rank; ++axis) extent.*axes.at(axis) = extents[rank - 1 - axis];
    const Shape shape = Shape::of(rank, extent);
    require_valid(shape, element_size, "the stream");
    return shape;
}

/// `type` gives an ElementType, which may be only a size.
template <typename Type, typename Make>
freshet_status make(freshet_stream** handle, const Type& type, const Make& stream) {
    return call([&] {
        require_pointer(handle, "stream");
        *handle = nullptr;
        const ElementType own = type();
        *handle = new freshet_stream{stream(own.bytes), own};
    });
}

template <typename Type>
freshet_status create(const Type& type, int rank, const std::int64_t* extents,
                      freshet_stream** handle) {
    return make(handle, type, [&](std::size_t bytes) {
        return UntypedStream(shape_from(rank, extents, bytes), bytes);
    });
}

template <typename Type>
freshet_status wrap(void* array, const Type& type, int rank, const std::int64_t* extents,
                    freshet_stream** handle) {
    return make(handle, type, [&](std::size_t bytes) {
        const Shape shape = shape_from(rank, extents, bytes);
        if (shape.count() > 0) require_pointer(array, "array");
        return wrap_host({array, shape, bytes});
    });
}

const UntypedStream& stream_of(const freshet_stream* handle) {
    require_pointer(handle, "stream");
    return handle->stream;
}

} // namespace

freshet_status call(const std::function<void()>& work) noexcept {
    std::vector<freshet_stream*> typed;
    std::vector<freshet_stream*>* const outer = std::exchange(newly_typed(), &typed);
    const auto failed = [&](freshet_status status, const char* text) {
        std::snprintf(last_error().data(), last_error().size(), "%s", text);
        newly_typed() = outer;
        return status;
    };
    try {
        work();
        newly_typed() = outer;
        return FRESHET_OK;
    } catch (const BadArgument& mistake) {
        const std::lock_guard lock(types_mutex());
        for (freshet_stream* handle : typed) handle->type.name.clear();
        return failed(FRESHET_BAD_ARGUMENT, mistake.what());
    } catch (const Failure& failure) {
        return failed(FRESHET_FAILED, failure.what());
    } catch (const Error& error) {
        return failed(FRESHET_FAILED, error.what());
    } catch (const std::exception& other) {
        return failed(FRESHET_EXCEPTION, other.what());
    } catch (...) {
        return failed(FRESHET_EXCEPTION, "the host code threw an exception");
    }
}

void require_pointer(const void* pointer, const char* name) {
    if (!pointer) throw BadArgument(name + std::string(" is null"));
}

UntypedStream& variable_of(freshet_stream* handle, const ElementType& type, const char* name) {
    require_pointer(handle, name);
    if (const std::size_t given = handle->stream.element_size(); given != type.bytes) {
        throw BadArgument(name + (" has elements of " + std::to_string(given)) + " bytes, not " +
                          std::to_string(type.bytes));
    }
    const std::lock_guard lock(types_mutex());
    if (handle->type.name.empty()) {
        handle->type = type;
        newly_typed()->push_back(handle);
    }
    if (is_same_type(handle->type, type)) return handle->stream;
    throw BadArgument(name + (" is a stream of " + handle->type.name) + ", not of " + type.name);
}

} // namespace freshet::c

const char* freshet_last_error() { return freshet::c::last_error().data(); }

freshet_status freshet_stream_create(size_t element_size, int rank, const int64_t* extents,
                                     freshet_stream** stream) {
    return freshet::c::create([&] { return freshet::c::ElementType{"", element_size}; }, rank,
                              extents, stream);
}

freshet_status freshet_stream_create_as(const char* type, int rank, const int64_t* extents,
                                        freshet_stream** stream) {
    return freshet::c::create([&] { return freshet::c::type_named(type); }, rank, extents, stream);
}

freshet_status freshet_stream_wrap(void* array, size_t element_size, int rank,
                                   const int64_t* extents, freshet_stream** stream) {
    return freshet::c::wrap(
        array, [&] { return freshet::c::ElementType{"", element_size}; }, rank, extents, stream);
}

freshet_status freshet_stream_wrap_as(void* array, const char* type, int rank,
                                      const int64_t* extents, freshet_stream** stream) {
    return freshet::c::wrap(
        array, [&] { return freshet::c::type_named(type); }, rank, extents, stream);
}

void freshet_stream_release(freshet_stream* stream) { delete stream; }

freshet_status freshet_stream_shape(const freshet_stream* stream, int* rank, int64_t extents[4]) {
    return freshet::c::call([&] {
        freshet::c::require_pointer(rank, "rank");
        freshet::c::require_pointer(extents, "extents");
        const freshet::Shape& shape = freshet::c::stream_of(stream).shape();
        *rank = shape.rank();
        for (int axis = 0; axis < *rank; ++axis)
            extents[*rank - 1 - axis] = shape.extent().*freshet::axes.at(axis);
    });
}

freshet_status freshet_stream_read(freshet_stream* stream, const void* from) {
    return freshet::c::call([&] { freshet::c::stream_of(stream).read(from); });
}

freshet_status freshet_stream_write(const freshet_stream* stream, void* to) {
    return freshet::c::call([&] { freshet::c::stream_of(stream).write(to); });
}

freshet_status freshet_use_device(const char* name) {
    return freshet::c::call([&] {
        freshet::c::require_pointer(name, "name");
        freshet::use_device(name);
    });
}

freshet_status freshet_finish() { return freshet::c::call(freshet::finish); }
