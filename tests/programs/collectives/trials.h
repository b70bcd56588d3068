// Seeded inputs for the programs in this folder, and the comparison of their results.
#pragma once

#include <freshet/stream.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

using freshet::Index;
using freshet::Shape;
using freshet::Stream;

// ---- Inputs

inline std::uint32_t random_word() {
    static std::uint64_t state = 2003;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state >> 32);
}

/// From `low` up to but not including `high`.
inline int random_between(Index low, Index high) {
    return static_cast<int>(low + (random_word() % (high - low)));
}

template <typename T>
T random_bits() {
    unsigned char bytes[sizeof(T)];
    for (unsigned char& byte : bytes) byte = random_word() >> 24;
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// Sums of a million of these are exact in floats, however they are grouped.
inline float small_whole() { return static_cast<float>(random_between(-8, 9)); }

/// Sums of these round at nearly every step.
inline float fraction() { return static_cast<float>(random_between(1, 1000)) / 997; }

template <typename Make>
auto several(Index count, Make make) {
    std::vector<decltype(make())> values(count);
    for (auto& value : values) value = make();
    return values;
}

// ---- Shapes

/// Around every size that a tile or a task may have, and a large prime.
inline std::vector<Shape> all_lengths() {
    std::vector<Shape> shapes{Shape(0), Shape(1), Shape(2), Shape(100003)};
    const auto add_around = [&](int size) {
        for (int length = size - 1; length <= size + 1; ++length) shapes.emplace_back(length);
    };
    for (int power = 4; power <= 65536; power *= 2) add_around(power);
    for (int odd = 3; odd <= 31; odd += 2) add_around(256 * odd);
    return shapes;
}

inline std::vector<Shape> some_lengths() {
    std::vector<Shape> shapes;
    for (int length : {0, 1, 2, 3, 33, 255, 256, 769, 1793, 4096, 7937, 20011}) {
        shapes.emplace_back(length);
    }
    return shapes;
}

inline std::vector<Shape> higher_ranks() {
    return {Shape(0, 5),    Shape(5, 0),     Shape(1, 1),       Shape(700, 1),       Shape(301, 7),
            Shape(3, 2501), Shape(5, 3, 67), Shape(2, 3, 4, 5), Shape(3, 1, 2, 1031)};
}

inline std::vector<Shape> some_shapes() {
    std::vector<Shape> shapes = some_lengths();
    for (const Shape& shape : higher_ranks()) shapes.push_back(shape);
    return shapes;
}

inline std::string text_of(const Shape& shape) {
    std::string text;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        text += (text.empty() ? "" : ", ") + std::to_string(shape.extent().*freshet::axes[axis]);
    }
    return "<" + text + ">";
}

// ---- Streams

template <typename T>
Stream<T> stream_of(const Shape& shape, const std::vector<T>& values) {
    const Stream<T> stream(shape);
    stream.read(values.data());
    return stream;
}

template <typename T>
Stream<T> stream_of(const std::vector<T>& values) {
    return stream_of(Shape(values.size()), values);
}

template <typename T>
std::vector<T> contents(const Stream<T>& stream) {
    std::vector<T> values(stream.shape().count());
    stream.write(values.data());
    return values;
}

/// A domain of a stream with rows of `width`, and the same part of an array.
struct Window {
    int width, left, top, columns, rows;

    [[nodiscard]] Shape shape() const { return Shape(rows, columns); }
    [[nodiscard]] int place_of(int i) const {
        return ((top + (i / columns)) * width) + left + (i % columns);
    }

    template <typename T>
    [[nodiscard]] Stream<T> of(const Stream<T>& whole) const {
        if (whole.shape().rank() == 1) return whole.domain(left, left + columns);
        return whole.domain(freshet::int2(left, top), freshet::int2(left + columns, top + rows));
    }

    template <typename T>
    [[nodiscard]] std::vector<T> of(const std::vector<T>& whole) const {
        std::vector<T> part(rows * columns);
        for (int i = 0; i < rows * columns; ++i) part[i] = whole[place_of(i)];
        return part;
    }

    template <typename T>
    [[nodiscard]] std::vector<T> replaced(std::vector<T> whole, const std::vector<T>& part) const {
        for (int i = 0; i < rows * columns; ++i) whole[place_of(i)] = part[i];
        return whole;
    }
};

/// `length` elements of a stream of one dimension.
inline Window stretch(int start, int length) { return {0, start, 0, length, 1}; }

// ---- Results

/// Tells -0 from 0, and one NaN from another. A struct with padding needs its own overload.
template <typename T>
bool identical(const T& a, const T& b) {
    return std::memcmp(&a, &b, sizeof a) == 0;
}

/// Related checks. It prints the first few that fail, and one line at the end of its life.
class Family {
public:
    explicit Family(const char* name) : name_(name) {}
    Family(const Family&) = delete;
    Family& operator=(const Family&) = delete;
    ~Family() {
        std::printf("%s: %d of %d right\n", name_, checks_ - failures_, checks_);
        std::fflush(stdout);
    }

    void expect(bool holds, const std::string& which) {
        ++checks_;
        if (!holds && ++failures_ <= 5) std::printf("%s: wrong for %s\n", name_, which.c_str());
    }

    template <typename T>
    void expect(const Stream<T>& stream, const std::vector<T>& wanted, const std::string& which) {
        const std::vector<T> got = contents(stream);
        std::size_t at = 0;
        while (at < got.size() && at < wanted.size() && identical(got[at], wanted[at])) ++at;
        expect(at == got.size() && at == wanted.size(),
               which + ", from element " + std::to_string(at) + " of " +
                   std::to_string(got.size()) + " (" + std::to_string(wanted.size()) + " wanted)");
    }

    template <typename Action>
    void expect_error(const std::string& which, Action action) {
        bool threw = false;
        try {
            action();
        } catch (const freshet::Error&) {
            threw = true;
        }
        expect(threw, which + ", which must throw");
    }

private:
    const char* name_;
    int checks_ = 0;
    int failures_ = 0;
};
