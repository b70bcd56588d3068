#pragma once

#include "freshet/geometry.h"

#include <array>
#include <initializer_list>
#include <type_traits>

namespace freshet {

inline constexpr std::array<Index Point::*, 4> axes{&Point::x, &Point::y, &Point::z, &Point::w};

/// Stands for the extents of a stream that takes its shape from what is written to it.
struct Shapeless {};
inline constexpr Shapeless shapeless;

/// The extents of a stream, given outermost first. Shapes align at the last dimension, so <n>
/// equals <1, n>.
class Shape {
public:
    Shape() = default;
    explicit Shape(Shapeless /*tag*/);

    template <typename... Extents,
              typename = std::enable_if_t<(std::is_convertible_v<Extents, Index> && ...)>>
    explicit Shape(const Extents&... extents) {
        static_assert(sizeof...(Extents) <= 4, "a stream has at most four dimensions");
        assign({static_cast<Index>(extents)...});
    }

    static Shape of(int rank, const Point& extent) {
        Shape shape;
        shape.rank_ = rank;
        shape.extent_ = extent;
        return shape;
    }

    [[nodiscard]] bool is_shapeless() const { return is_shapeless_; }
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] const Point& extent() const { return extent_; }
    [[nodiscard]] Index count() const { return extent_.x * extent_.y * extent_.z * extent_.w; }

    bool operator==(const Shape& other) const {
        const Point& theirs = other.extent_;
        return extent_.x == theirs.x && extent_.y == theirs.y && extent_.z == theirs.z &&
               extent_.w == theirs.w;
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    void assign(std::initializer_list<Index> extents);

    int rank_ = 0;
    bool is_shapeless_ = false;
    Point extent_{0, 1, 1, 1};
};

} // namespace freshet
