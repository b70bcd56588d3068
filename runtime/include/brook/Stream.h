// AMD Brook+'s streams, over the native ones. Nothing here throws: see error().
#pragma once

#include "brook/VectorDataType.h"

#include "brook/detail/native.h"
#include "brook/detail/sticky.h"
#include "freshet/brook.h"

namespace freshet::brook_support {

/// Brook+ lists extents and positions with x first. These throw for a bad rank or a null list.
Shape shape_from(unsigned rank, const unsigned* extents, const char* graphics_type);
Point point_from(int rank, const unsigned* position, Index rest);

void assign(const UntypedStream& to, const UntypedStream& from);

} // namespace freshet::brook_support

// NOLINTBEGIN(readability-identifier-naming,modernize-use-nodiscard): Brook+'s interface
namespace brook {

// BrookGPU has a class called Stream.
inline namespace brook_plus_dialect {

/// A handle: copies and domains share the elements, and the errors.
template <typename T>
class Stream : public freshet::Stream<freshet::brook_support::Native<T>>,
               public freshet::brook_support::HasErrors {
    using Base = freshet::Stream<freshet::brook_support::Native<T>>;

public:
    static constexpr bool checks_transfers = false;

    Stream() = default;
    Stream(const Base& native) : Base(native) {}
    explicit Stream(const freshet::Shape& shape) : Base(shape) {}

    /// `extents` has x first. `graphics_type` is for sharing with Direct3D, which is refused.
    Stream(unsigned short rank, const unsigned* extents, const char* graphics_type = nullptr) {
        errors().attempt(graphics_type ? BR_ERROR_NOT_SUPPORTED : BR_ERROR_DECLARATION, [&] {
            native() = Base(freshet::brook_support::shape_from(rank, extents, graphics_type));
        });
    }

    // Both have finished with the host's memory when they return, whatever the flags.
    void read(const void* from, const char* /*flags*/ = nullptr,
              const freshet::Site& site = {}) const {
        errors().attempt(BR_ERROR_READ, [&] { Base::read(from, site); });
    }
    void write(void* to, const char* /*flags*/ = nullptr, const freshet::Site& site = {}) const {
        errors().attempt(BR_ERROR_WRITE, [&] { Base::write(to, site); });
    }

    void finish() const { errors().attempt(BR_ERROR_KERNEL, freshet::finish); }
    /// Waits, and so is always true.
    bool isSync() const {
        finish();
        return true;
    }

    /// Copies the elements of a stream of the same shape.
    void assign(const Stream& source) const {
        errors().inherit(source.errors());
        errors().attempt(BR_ERROR_INVALID_PARAMATER,
                         [&] { freshet::brook_support::assign(*this, source); });
    }

    /// A view of the elements from `low` up to but not including `high`, x first.
    template <typename Unsigned, typename = std::enable_if_t<std::is_unsigned_v<Unsigned>>>
    Stream domain(const Unsigned* low, const Unsigned* high) const {
        return part([&] {
            using freshet::brook_support::point_from;
            const int rank = this->shape().rank();
            return Base(this->UntypedStream::view(rank, point_from(rank, low, 0),
                                                  point_from(rank, high, 1)));
        });
    }
    Stream domain(freshet::Index low, freshet::Index high) const { return between(low, high); }
    Stream domain(freshet::int2 low, freshet::int2 high) const { return between(low, high); }
    Stream domain(freshet::int3 low, freshet::int3 high) const { return between(low, high); }
    Stream domain(freshet::int4 low, freshet::int4 high) const { return between(low, high); }

    /// It chose how many threads CAL ran, which is no longer the caller's to say.
    Stream execDomain(int /*threads*/) const { return *this; }

    /// The first error since the last call, of this stream or of those that it was computed from.
    BRerror error() const { return errors().take(); }
    const char* errorLog() const { return errors().log(); }

private:
    Base& native() { return *this; }

    template <typename Position>
    Stream between(Position low, Position high) const {
        return part([&] { return Base::domain(low, high); });
    }

    template <typename Cut>
    Stream part(const Cut& cut) const {
        Stream view = *this;
        view.native() = Base();
        errors().attempt(BR_ERROR_DOMAIN, [&] { view.native() = cut(); });
        return view;
    }
};

} // namespace brook_plus_dialect
} // namespace brook

template <typename T>
void streamRead(const brook::brook_plus_dialect::Stream<T>& stream, const void* from,
                const freshet::Site& site = {}) {
    stream.read(from, nullptr, site);
}

template <typename T>
void streamWrite(const brook::brook_plus_dialect::Stream<T>& stream, void* to,
                 const freshet::Site& site = {}) {
    stream.write(to, nullptr, site);
}

template <typename T>
void streamPrint(const brook::brook_plus_dialect::Stream<T>& stream,
                 const freshet::Site& site = {}) {
    const freshet::Stream<freshet::brook_support::Native<T>>& native = stream;
    stream.errors().attempt(brook::BR_ERROR_WRITE, [&] { streamPrint(native, site); });
}

template <typename T, typename Coordinates, typename Op>
void streamScatterOp(const freshet::Stream<T>& destination,
                     const freshet::Stream<Coordinates>& index, const freshet::Stream<T>& source,
                     Op op, const freshet::Site& site = {}) {
    freshet::scatter_op(destination, freshet::indices_in(index), source,
                        freshet::combiner_of<T>(op), site);
}

template <typename T>
void streamSwap(brook::brook_plus_dialect::Stream<T>& a, brook::brook_plus_dialect::Stream<T>& b) {
    std::swap(a, b);
}
// NOLINTEND(readability-identifier-naming,modernize-use-nodiscard)
