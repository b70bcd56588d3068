// BrookGPU's streamGatherOp and streamScatterOp. Both fetch source[index[i]] for destination[i].
#pragma once

#include "freshet/stream.h"

#include <cstring>
#include <vector>

namespace freshet {

/// A reduce function, applied to each row of `pairs` <n, 2> to give `results` <n, 1>.
struct Combiner {
    void (*apply)(const void* op, const UntypedStream& pairs, const UntypedStream& results);
    const void* op;
};

/// A stream of coordinates, x first.
struct Indices {
    const UntypedStream* stream;
    std::size_t width;
    double (*component)(const void* data, std::size_t index);
};

/// Each element in turn is fetched, and then replaced in `source` by op of itself and itself.
void gather_op(const UntypedStream& destination, const Indices& indices,
               const UntypedStream& source, const Combiner& op, const Site& site);

/// Each fetched element is reduced into its element of `destination`.
void scatter_op(const UntypedStream& destination, const Indices& indices,
                const UntypedStream& source, const Combiner& op, const Site& site);

template <typename T>
double component_at(const void* data, std::size_t index) {
    Component<T> component;
    std::memcpy(&component, static_cast<const char*>(data) + (index * sizeof component),
                sizeof component);
    return static_cast<double>(component);
}

template <typename T>
Indices indices_in(const Stream<T>& stream) {
    return {&stream, width_of<T>, component_at<T>};
}

/// `op` must outlive the result.
template <typename T, typename Op>
Combiner combiner_of(const Op& op) {
    return {[](const void* own, const UntypedStream& pairs, const UntypedStream& results) {
                (*static_cast<const Op*>(own))(Stream<T>(pairs), Stream<T>(results));
            },
            &op};
}

/// The operators that need no reduce function. They work on each component.
struct BuiltInOp {
    enum class Kind : std::uint8_t { assign, add, multiply, increment };

    template <typename T>
    void operator()(const Stream<T>& pairs, const Stream<T>& results) const {
        constexpr std::size_t width = width_of<T>;
        const auto count = static_cast<std::size_t>(results.shape().count()) * width;
        std::vector<Component<T>> values(2 * count);
        pairs.UntypedStream::write(values.data());
        for (std::size_t at = 0; at < count; ++at) {
            const std::size_t first = at + (at / width * width);
            values[at] = of(values[first], values[first + width]);
        }
        results.UntypedStream::read(values.data());
    }

    template <typename Number>
    [[nodiscard]] Number of(Number earlier, Number later) const {
        if (kind == Kind::assign) return later;
        if (kind == Kind::multiply) return static_cast<Number>(earlier * later);
        return static_cast<Number>(earlier + (kind == Kind::add ? later : 1));
    }

    Kind kind;
};

} // namespace freshet

// NOLINTBEGIN(readability-identifier-naming): Brook's names
inline constexpr freshet::BuiltInOp STREAM_SCATTER_ASSIGN{freshet::BuiltInOp::Kind::assign};
inline constexpr freshet::BuiltInOp STREAM_SCATTER_FLOAT_ADD{freshet::BuiltInOp::Kind::add};
inline constexpr freshet::BuiltInOp STREAM_SCATTER_INTEGER_ADD{freshet::BuiltInOp::Kind::add};
inline constexpr freshet::BuiltInOp STREAM_SCATTER_FLOAT_MUL{freshet::BuiltInOp::Kind::multiply};
inline constexpr freshet::BuiltInOp STREAM_SCATTER_INTEGER_MUL{freshet::BuiltInOp::Kind::multiply};
inline constexpr freshet::BuiltInOp STREAM_GATHER_FETCH{freshet::BuiltInOp::Kind::assign};
inline constexpr freshet::BuiltInOp STREAM_GATHER_FLOAT_INC{freshet::BuiltInOp::Kind::increment};
inline constexpr freshet::BuiltInOp STREAM_GATHER_INTEGER_INC{freshet::BuiltInOp::Kind::increment};

template <typename T, typename Coordinates, typename Op>
void streamGatherOp(const freshet::Stream<T>& destination,
                    const freshet::Stream<Coordinates>& index, const freshet::Stream<T>& source,
                    Op op, const freshet::Site& site = {}) {
    freshet::gather_op(destination, freshet::indices_in(index), source, freshet::combiner_of<T>(op),
                       site);
}
// NOLINTEND(readability-identifier-naming)
