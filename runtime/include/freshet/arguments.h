// What launchers take from their callers, and hand on to a launch.
#pragma once

#include "freshet/stream.h"

#include <cstring>
#include <initializer_list>
#include <limits>

namespace freshet {

/// C++ tells long from long long, and char from signed char, where Brook does not.
template <typename Given, typename Own>
constexpr bool is_integer_twin =
    !std::is_same_v<Given, Own> &&
    std::conjunction_v<std::is_integral<Given>, std::is_integral<Own>> && !std::is_const_v<Given> &&
    sizeof(Given) == sizeof(Own) &&
    (std::is_same_v<Given, char> || std::is_signed_v<Given> != std::is_unsigned_v<Own>);

/// A constant that is a struct, copied from the user's own definition of it.
template <typename T>
struct Struct {
    template <typename Given, typename = std::enable_if_t<is_struct_twin<Given, T>>>
    Struct(const Given& given) {
        constexpr reflection::Description layout = reflection::description_of<T>;
        auto* const to = reinterpret_cast<char*>(&value);
        const auto* const from = reinterpret_cast<const char*>(&given);
        if constexpr (layout.is_known && layout.used < sizeof value) {
            // MPI's ranks compare their constants, and padding may hold anything.
            std::memset(to, 0, sizeof value);
            auto copy = [&](reflection::Scalar scalar, std::size_t offset) {
                std::memcpy(to + offset, from + offset, scalar.bytes);
            };
            reflection::for_each_scalar<T>(copy);
        } else {
            std::memcpy(to, from, sizeof value);
        }
    }

    T value;
};

/// A gather whose sizes are all declared: a stream, or a copy of a host array.
template <typename T, Index... Sizes>
class Table : public Stream<T> {
    template <typename Given>
    static constexpr bool holds_elements =
        std::is_same_v<Given, T> || is_struct_twin<Given, T> || is_integer_twin<Given, T> ||
        std::is_same_v<Given, Component<T>> ||
        (std::is_base_of_v<T, Given> && sizeof(Given) == sizeof(T));

    template <typename Host>
    using ElementOf = std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<Host>>>;

public:
    template <typename Given,
              std::enable_if_t<std::is_convertible_v<const Given&, Stream<T>>, int> = 0>
    Table(const Given& stream) : Stream<T>(converted(stream)) {}

    template <typename Host, std::enable_if_t<(std::is_array_v<Host> || std::is_pointer_v<Host>) &&
                                                  holds_elements<ElementOf<Host>>,
                                              int> = 0>
    Table(const Host& host) : Stream<T>(Sizes...) {
        if constexpr (std::is_array_v<Host>) {
            static_assert(sizeof(Host) >= (sizeof(T) * ... * Sizes),
                          "this array is smaller than the kernel's parameter");
        }
        this->UntypedStream::read(host);
    }

private:
    static Stream<T> converted(const Stream<T>& stream) { return stream; }
};

/// A vout argument: a variable that the call makes a handle to a new stream.
template <typename T>
struct Pushed {
    template <typename Given,
              typename = std::enable_if_t<std::is_convertible_v<Given*, UntypedStream*> &&
                                          std::is_convertible_v<Given&, Stream<T>>>>
    Pushed(Given& variable) : stream(&variable) {}

    template <typename Twin, typename = std::enable_if_t<is_struct_twin<Twin, T>>>
    Pushed(const Pushed<Twin>& twin) : stream(twin.stream) {}

    operator Stream<T>() const { return Stream<T>(*stream); }

    UntypedStream* stream;
};

/// A host function's parameter, for as long as a call pushes to it. The parameter is only a copy of
/// the caller's handle, so afterwards every copy stands for the new stream.
class CallersStream {
public:
    /// A domain or an empty handle is refused by the call, once all its arguments are evaluated.
    explicit CallersStream(UntypedStream& parameter);
    CallersStream(const CallersStream&) = delete;
    CallersStream& operator=(const CallersStream&) = delete;
    ~CallersStream();

private:
    UntypedStream* parameter_;
    UntypedStream before_;
};

template <typename Handle>
class ForCaller : CallersStream {
public:
    explicit ForCaller(Handle& parameter) : CallersStream(parameter), handle_(&parameter) {}

    Handle& operator*() const { return *handle_; }

private:
    Handle* handle_;
};

/// One argument of a launch, and how the kernel uses it.
class Argument {
public:
    enum class Access : std::uint8_t {
        value,
        read,    ///< at the position visited, after resizing
        gather,  ///< anywhere
        write,   ///< at the position visited, always
        update,  ///< read and written at the position visited
        scatter, ///< read and written anywhere
        push,    ///< appended to
    };

    static Argument input(const char* name, const UntypedStream& stream) {
        return {Access::read, name, stream};
    }
    static Argument gather(const char* name, const UntypedStream& stream) {
        return {Access::gather, name, stream};
    }
    static Argument output(const char* name, const UntypedStream& stream) {
        return {Access::write, name, stream};
    }
    static Argument update(const char* name, const UntypedStream& stream) {
        return {Access::update, name, stream};
    }
    /// These two give a shapeless stream `shape`, and not that of the sweep.
    static Argument output(const char* name, const UntypedStream& stream, const Shape& shape) {
        return {Access::write, name, stream, &shape};
    }
    static Argument update(const char* name, const UntypedStream& stream, const Shape& shape) {
        return {Access::update, name, stream, &shape};
    }
    /// An output that gets several elements for each position, and so is written in full.
    static Argument spread(const char* name, const UntypedStream& stream, const Shape& shape) {
        Argument argument = output(name, stream, shape);
        argument.is_spread_ = true;
        return argument;
    }
    /// Of a stream that the kernel computes wherever it reads it.
    static Argument extent(const char* name, const Shape& shape) {
        Argument argument = constant(shape.extent());
        argument.name_ = name;
        argument.shape_ = &shape;
        return argument;
    }
    static Argument scatter(const char* name, const UntypedStream& stream) {
        return {Access::scatter, name, stream};
    }
    /// Its value is what fills the rest of the last row: infinity for each real, and else zeros.
    template <typename T>
    static Argument push(const char* name, const Pushed<T>& pushed) {
        static const T padding = [] {
            T element{};
            auto fill = [&](reflection::Scalar scalar, std::size_t offset) {
                constexpr float single = std::numeric_limits<float>::infinity();
                constexpr double wide = std::numeric_limits<double>::infinity();
                char* const place = reinterpret_cast<char*>(&element) + offset;
                if (scalar == reflection::scalar_of<float>())
                    std::memcpy(place, &single, sizeof single);
                if (scalar == reflection::scalar_of<double>())
                    std::memcpy(place, &wide, sizeof wide);
            };
            reflection::for_each_scalar<T>(fill);
            return element;
        }();
        Argument argument = constant(padding);
        argument.access_ = Access::push;
        argument.name_ = name;
        argument.stream_ = argument.variable_ = pushed.stream;
        return argument;
    }
    template <typename T>
    static Argument constant(const T& value) {
        Argument argument;
        argument.value_ = &value;
        argument.size_ = sizeof value;
        return argument;
    }
    template <typename T>
    static Argument constant(const Vector<T, 3>& value) {
        Argument argument = constant<Vector<T, 3>>(value);
        argument.is_triple_ = true;
        return argument;
    }

    /// The same use of another stream.
    [[nodiscard]] Argument on(const UntypedStream& stream) const {
        Argument other = *this;
        other.stream_ = &stream;
        return other;
    }
    /// A constant of the same type.
    [[nodiscard]] Argument holding(const void* value) const {
        Argument other = *this;
        other.value_ = value;
        return other;
    }
    /// The same pushes, to another variable.
    [[nodiscard]] Argument into(UntypedStream& variable) const {
        Argument other = on(variable);
        other.variable_ = &variable;
        return other;
    }
    /// The same use, at the positions of a reduction's results.
    [[nodiscard]] Argument on_results() const {
        Argument other = *this;
        other.is_on_results_ = true;
        return other;
    }

    [[nodiscard]] Access access() const { return access_; }
    [[nodiscard]] bool is_stream() const { return access_ != Access::value; }
    [[nodiscard]] bool is_written() const { return access_ >= Access::write; }
    [[nodiscard]] bool is_output() const {
        return access_ == Access::write || access_ == Access::update;
    }
    [[nodiscard]] bool is_swept() const {
        return (access_ == Access::read || is_output()) && !is_on_results_ && !is_spread_;
    }
    [[nodiscard]] bool is_spread() const { return is_spread_; }
    [[nodiscard]] bool is_on_results() const { return is_on_results_; }
    [[nodiscard]] const Shape* given_shape() const { return shape_; }
    [[nodiscard]] bool is_triple() const { return is_triple_; }
    [[nodiscard]] UntypedStream& variable() const { return *variable_; }
    [[nodiscard]] const char* name() const { return name_; }
    [[nodiscard]] const UntypedStream& stream() const { return *stream_; }
    [[nodiscard]] const void* value() const { return value_; }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    Argument() = default;
    Argument(Access access, const char* name, const UntypedStream& stream,
             const Shape* shape = nullptr)
        : access_(access), name_(name), stream_(&stream), shape_(shape) {}

    Access access_ = Access::value;
    const char* name_ = "";
    const UntypedStream* stream_ = nullptr;
    const Shape* shape_ = nullptr;
    const void* value_ = nullptr;
    std::size_t size_ = 0;
    UntypedStream* variable_ = nullptr;
    bool is_triple_ = false;
    bool is_on_results_ = false;
    bool is_spread_ = false;
};

using Arguments = std::initializer_list<Argument>;

/// Where a reduction leaves its result: in a stream, or in a host variable.
struct UntypedTarget {
    const UntypedStream* stream = nullptr;
    void* variable = nullptr;
    std::size_t element_size = 0;

    [[nodiscard]] Shape shape() const { return stream ? stream->shape() : Shape(1); }
    [[nodiscard]] bool overlaps(const UntypedStream& other) const {
        return stream && stream->overlaps(other);
    }
    [[nodiscard]] bool overlaps(const UntypedTarget& other) const {
        return other.stream && overlaps(*other.stream);
    }
};

template <typename T>
struct Target : UntypedTarget {
    Target(const Stream<T>& to) : UntypedTarget{&to, nullptr, sizeof(T)} {}
    Target(T& to) : UntypedTarget{nullptr, &to, sizeof(T)} {}

    template <typename Twin,
              typename = std::enable_if_t<is_integer_twin<Twin, T> ||
                                          (is_struct_twin<Twin, T> && !std::is_const_v<Twin> &&
                                           !std::is_base_of_v<UntypedTarget, Twin>)>>
    Target(Twin& to) : UntypedTarget{nullptr, &to, sizeof(T)} {}

    template <typename Twin, typename = std::enable_if_t<is_struct_twin<Twin, T>>>
    Target(const Stream<Twin>& to) : UntypedTarget{&to, nullptr, sizeof(T)} {}

    template <typename Twin, typename = std::enable_if_t<is_struct_twin<Twin, T>>>
    Target(const Target<Twin>& twin) : UntypedTarget(twin) {}
};

} // namespace freshet
