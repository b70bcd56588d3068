// Trials of workloads.br, on the current device.
#include "brook.h"

#include "trials.h"

#include <bit>

#define IN_VARIANT(function)                                                                       \
    std::array{::exact::function, ::fast::function, ::unfused::function}.at(                       \
        static_cast<std::size_t>(variant))

namespace benchmark::workloads {
namespace {

using freshet::Shape;

template <typename T = float>
freshet::Stream<T> stream_of(const std::vector<float>& values, const Shape& shape) {
    freshet::Stream<T> stream(shape);
    stream.read(static_cast<const void*>(values.data()));
    return stream;
}

Words words_in(const freshet::UntypedStream& stream) {
    Words words(stream.shape().count() * stream.element_size() / sizeof(Word));
    stream.write(words.data());
    return words;
}

/// The result is the function's last argument.
template <typename Function, typename... Arguments>
Trial calling(Function function, const Arguments&... arguments) {
    const auto result = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    return {{[=] { function(arguments...); }}, [=] { return words_in(result); }};
}

/// The function's value follows its second argument's elements, if those are results too.
Trial returning(float (*function)(Floats, Floats), const Floats& a, const Floats& b,
                bool writes_b) {
    const auto value = std::make_shared<float>();
    return {{[=] { *value = function(a, b); }}, [=] {
                Words words = writes_b ? words_in(b) : Words{};
                words.push_back(std::bit_cast<Word>(*value));
                return words;
            }};
}

} // namespace

Trial brook_trial(const Problem& problem, Variant variant) {
    const auto& [a, b, c] = problem.inputs;
    const int n = problem.n;
    const Shape line(n);
    const Shape square(n, n);
    switch (problem.workload) {
    case Workload::chain:
        return calling(IN_VARIANT(chain), stream_of(a, line), stream_of(b, line), Floats(line));
    case Workload::dot:
        return returning(IN_VARIANT(dot_product), stream_of(a, line), stream_of(b, line), false);
    case Workload::matrix_vector:
        return calling(IN_VARIANT(matrix_vector), stream_of(a, square), stream_of(b, Shape(1, n)),
                       Floats(n, 1));
    case Workload::column_sums:
        return calling(IN_VARIANT(column_sums), stream_of(a, square), Floats(1, n));
    case Workload::blur:
        return calling([blur = IN_VARIANT(blur),
                        n](const Floats& image, const Floats& result) { blur(image, result, n); },
                       stream_of(a, square), Floats(square));
    case Workload::jacobi:
        return returning(IN_VARIANT(jacobi), stream_of(a, square), Floats(square), true);
    case Workload::black_scholes:
        return calling(IN_VARIANT(black_scholes), stream_of(a, line), stream_of(b, line),
                       stream_of(c, line), rate, volatility, Floats(line));
    case Workload::mandelbrot:
        return calling(IN_VARIANT(mandelbrot), 3.0F / static_cast<float>(n), most_turns,
                       Floats(square));
    case Workload::n_body:
        return calling(IN_VARIANT(n_body), stream_of<freshet::float4>(a, line), n, softening,
                       freshet::Stream<freshet::float3>(line));
    case Workload::matrix_product: break;
    }
    return calling(IN_VARIANT(matrix_product), stream_of(a, square), stream_of(b, square), n,
                   Floats(square));
}

} // namespace benchmark::workloads
