#pragma once

#include "freshet/error.h"
#include "freshet/shape.h"
#include "freshet/transfers.h"
#include "freshet/twins.h"

#include <cstddef>
#include <memory>

namespace freshet {

class Storage;

/// A handle to shared storage, and the box of it that this handle sees. Like a pointer, a const
/// handle still lets its elements change.
class UntypedStream {
public:
    UntypedStream() = default;
    UntypedStream(const Shape& shape, std::size_t element_size);

    /// 0 for an empty handle.
    [[nodiscard]] std::size_t element_size() const { return element_size_; }
    [[nodiscard]] const Shape& shape() const { return present().shape_; }
    [[nodiscard]] const Point& origin() const { return present().origin_; }
    [[nodiscard]] Storage* storage() const { return present().storage_.get(); }

    [[nodiscard]] bool is_shapeless() const { return latest_ != nullptr; }
    /// Whether it is a parameter whose pushes could not reach the caller, while a call pushes.
    [[nodiscard]] bool refuses_pushes() const { return refusing_ == this; }
    /// The shape that it has after an operation that would give a shapeless stream `given`.
    [[nodiscard]] Shape shape_or(const Shape& given) const {
        return is_shapeless() ? given : shape();
    }

    /// Copies dense, row-major host data into the stream.
    void read(const void* from, const Site& site = {}) const {
        read(HostMemory{const_cast<void*>(from)}, site);
    }
    void read(const HostMemory& host, const Site& site) const;
    /// Waits for the stream's elements and copies them to the host.
    void write(void* to, const Site& site = {}) const { write(HostMemory{to}, site); }
    void write(const HostMemory& to, const Site& site) const;

    /// Whether the two have an element in common.
    [[nodiscard]] bool overlaps(const UntypedStream& other) const;

    /// The elements from `low` up to but not including `high`.
    [[nodiscard]] UntypedStream view(int rank, const Point& low, const Point& high) const;

private:
    friend class Reshaping;
    friend class CallersStream;

    [[nodiscard]] const UntypedStream& present() const {
        if (latest_) return *latest_;
        return successor_ && successor_->storage_ ? *successor_ : *this;
    }

    /// What all copies of a shapeless handle stand for now.
    std::shared_ptr<UntypedStream> latest_;
    /// What all copies of another stand for, once a host function has pushed to one. Its storage
    /// holds this, and a domain has none.
    UntypedStream* successor_ = nullptr;
    const UntypedStream* refusing_ = nullptr; ///< an address, so that copies do not inherit it
    std::size_t element_size_ = 0;
    std::shared_ptr<Storage> storage_;
    Shape shape_;
    Point origin_{};
};

/// A stream of T. It reads as zeros until written, and takes no memory until first used.
template <typename T>
class Stream : public UntypedStream {
public:
    static constexpr bool checks_transfers = true;

    Stream() = default;
    explicit Stream(const Shape& shape) : UntypedStream(shape, sizeof(T)) {}
    explicit Stream(Shapeless tag) : Stream(Shape(tag)) {}
    /// `untyped` must hold elements of this type.
    explicit Stream(const UntypedStream& untyped) : UntypedStream(untyped) {}

    template <typename Given, typename = std::enable_if_t<is_struct_twin<Given, T>>>
    Stream(const Stream<Given>& twin) : UntypedStream(twin) {}

    template <typename... Extents,
              typename = std::enable_if_t<(std::is_convertible_v<Extents, Index> && ...)>>
    explicit Stream(const Extents&... extents) : Stream(Shape(extents...)) {}

    /// These take what streamRead and streamWrite do.
    template <typename Host>
    void read(Host&& from, const Site& site = {}) const {
        UntypedStream::read(memory_of<T, false>(from), site);
    }
    template <typename Host>
    void write(Host&& to, const Site& site = {}) const {
        UntypedStream::write(memory_of<T, true>(to), site);
    }

    /// A view of the elements from `low` up to but not including `high`, x first.
    [[nodiscard]] Stream domain(Index low, Index high) const {
        return Stream(view(1, {low, 0, 0, 0}, {high, 1, 1, 1}));
    }
    [[nodiscard]] Stream domain(int2 low, int2 high) const {
        return Stream(view(2, {low.x, low.y, 0, 0}, {high.x, high.y, 1, 1}));
    }
    [[nodiscard]] Stream domain(int3 low, int3 high) const {
        return Stream(view(3, {low.x, low.y, low.z, 0}, {high.x, high.y, high.z, 1}));
    }
    [[nodiscard]] Stream domain(int4 low, int4 high) const {
        return Stream(view(4, {low.x, low.y, low.z, low.w}, {high.x, high.y, high.z, high.w}));
    }
};

} // namespace freshet
