#include "freshet/c_calls.h"

#include "core/failure.h"
#include "core/storage.h"
#include "freshet/interop.h"

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct freshet_stream {
    freshet::UntypedStream stream;
};

namespace freshet::c {
namespace {

class BadArgument : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

std::string& last_error() {
    thread_local std::string text;
    return text;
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

freshet_status make(freshet_stream** handle, const std::function<UntypedStream()>& stream) {
    return call([&] {
        require_pointer(handle, "stream");
        *handle = nullptr;
        *handle = new freshet_stream{stream()};
    });
}

const UntypedStream& stream_of(const freshet_stream* handle) {
    require_pointer(handle, "stream");
    return handle->stream;
}

} // namespace

freshet_status call(const std::function<void()>& work) noexcept {
    const auto failed = [](freshet_status status, const char* text) {
        last_error() = text;
        return status;
    };
    try {
        work();
        return FRESHET_OK;
    } catch (const BadArgument& mistake) {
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

UntypedStream& variable_of(freshet_stream* handle, std::size_t element_size, const char* name) {
    require_pointer(handle, name);
    const std::size_t given = handle->stream.element_size();
    if (given == element_size) return handle->stream;
    throw BadArgument(name + (" has elements of " + std::to_string(given)) + " bytes, not " +
                      std::to_string(element_size));
}

} // namespace freshet::c

const char* freshet_last_error() { return freshet::c::last_error().c_str(); }

freshet_status freshet_stream_create(size_t element_size, int rank, const int64_t* extents,
                                     freshet_stream** stream) {
    return freshet::c::make(stream, [&] {
        return freshet::UntypedStream(freshet::c::shape_from(rank, extents, element_size),
                                      element_size);
    });
}

freshet_status freshet_stream_wrap(void* array, size_t element_size, int rank,
                                   const int64_t* extents, freshet_stream** stream) {
    return freshet::c::make(stream, [&] {
        const freshet::Shape shape = freshet::c::shape_from(rank, extents, element_size);
        if (shape.count() > 0) freshet::c::require_pointer(array, "array");
        return freshet::wrap_host({array, shape, element_size});
    });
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
