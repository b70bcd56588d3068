// Trials of collectives.br.
#include "trial.h"

#include "freshet/stream.h"

#include <bit>

using Floats = freshet::Stream<float>;
using Ints = freshet::Stream<int>;
using Keys = freshet::Stream<unsigned>;

namespace brook_code {
void running_sums(Floats x, Floats sums);
Floats small_values(Floats x, float limit);
float sum_of_small_values(Floats x, float limit);
void histogram(Floats x, Ints counts, float bins);
void weighted_histogram(Floats x, Floats weights, Floats totals, float bins);
void permute(Ints places, Floats x, Floats moved);
void sort_keys(Keys keys);
void sort_pairs(Keys keys, Keys values);
} // namespace brook_code

namespace benchmark::collectives {
namespace {

template <typename T>
freshet::Stream<T> stream_of(const Words& words) {
    freshet::Stream<T> stream(words.size());
    stream.read(static_cast<const void*>(words.data()));
    return stream;
}

Words words_of(const freshet::UntypedStream& stream) {
    Words words(stream.shape().count());
    stream.write(words.data());
    return words;
}

Trial writing(const freshet::UntypedStream& output, Work run) {
    return {{std::move(run)}, [=] { return words_of(output); }};
}

Trial scan(const Words& values, const freshet::Shape& shape) {
    const Floats x(shape);
    const Floats sums(shape);
    x.read(static_cast<const void*>(values.data()));
    return writing(sums, [=] { brook_code::running_sums(x, sums); });
}

Trial compact(const Problem& problem) {
    const Floats x = stream_of<float>(problem.first);
    const auto kept = std::make_shared<Floats>();
    return {{[=] { *kept = brook_code::small_values(x, filter_limit); }, [=] { *kept = {}; }},
            [=] { return words_of(*kept); }};
}

Trial filter_sum(const Problem& problem) {
    const Floats x = stream_of<float>(problem.first);
    const auto total = std::make_shared<float>();
    return {{[=] { *total = brook_code::sum_of_small_values(x, filter_limit); }},
            [=] { return Words{std::bit_cast<Word>(*total)}; }};
}

Trial histogram(const Problem& problem) {
    const Floats x = stream_of<float>(problem.first);
    const Ints counts(bins);
    return writing(counts, [=] { brook_code::histogram(x, counts, bins); });
}

Trial weighted_histogram(const Problem& problem) {
    const Floats x = stream_of<float>(problem.first);
    const Floats weights = stream_of<float>(problem.second);
    const Floats totals(bins);
    return writing(totals, [=] { brook_code::weighted_histogram(x, weights, totals, bins); });
}

Trial scatter(const Problem& problem) {
    const Floats x = stream_of<float>(problem.first);
    const Ints places = stream_of<int>(problem.second);
    const Floats moved(x.shape());
    return writing(moved, [=] { brook_code::permute(places, x, moved); });
}

Trial sort(const Problem& problem) {
    const Keys keys(problem.first.size());
    Trial trial = writing(keys, [=] { brook_code::sort_keys(keys); });
    trial.work.prepare = [keys, &problem] { keys.read(problem.first.data()); };
    return trial;
}

Trial sort_pairs(const Problem& problem) {
    const Keys keys(problem.first.size());
    const Keys values(problem.second.size());
    const Work restore = [keys, values, &problem] {
        keys.read(problem.first.data());
        values.read(problem.second.data());
    };
    return {{[=] { brook_code::sort_pairs(keys, values); }, restore}, [=] {
                Words both(2 * keys.shape().count());
                keys.write(both.data());
                values.write(both.data() + keys.shape().count());
                return both;
            }};
}

Trial on_current_device(const Problem& problem) {
    const std::size_t count = problem.first.size();
    switch (problem.operation) {
    case Operation::scan: return scan(problem.first, freshet::Shape(count));
    case Operation::scan_rows:
        return scan(problem.first, freshet::Shape(count / short_row, short_row));
    case Operation::compact: return compact(problem);
    case Operation::filter_sum: return filter_sum(problem);
    case Operation::histogram: return histogram(problem);
    case Operation::weighted_histogram: return weighted_histogram(problem);
    case Operation::scatter: return scatter(problem);
    case Operation::sort: return sort(problem);
    case Operation::sort_pairs: break;
    }
    return sort_pairs(problem);
}

} // namespace

Trial brook_trial(const Problem& problem, const std::string& device) {
    return on_device(device, [&] { return on_current_device(problem); });
}

} // namespace benchmark::collectives
