// Trials of code that works in the host's memory.
#pragma once

#include "trial.h"

#include "../host_array.h"

#include <algorithm>
#include <cstring>

namespace benchmark::collectives {

template <typename T>
using SharedArray = std::shared_ptr<HostArrayOf<T>>;

template <typename T>
SharedArray<T> zeros(std::size_t count) {
    return std::make_shared<HostArrayOf<T>>(count);
}

template <typename T>
SharedArray<T> array_of(const Words& words) {
    SharedArray<T> array = zeros<T>(words.size());
    std::memcpy(array->data(), words.data(), words.size() * sizeof(Word));
    return array;
}

inline Words words_of(const void* from, std::size_t count) {
    Words words(count);
    std::memcpy(words.data(), from, count * sizeof(Word));
    return words;
}

/// `code(input, count, output)` reads the problem's floats, has room for `room` results, and
/// returns how many it wrote.
template <typename Result, typename Code>
Trial host_trial(const Problem& problem, std::size_t room, Code code) {
    const std::size_t count = problem.first.size();
    const SharedArray<float> input = array_of<float>(problem.first);
    const SharedArray<Result> output = zeros<Result>(room);
    const auto written = std::make_shared<std::size_t>();
    return {{[=] { *written = code(input->data(), count, output->data()); }},
            [=] { return words_of(output->data(), *written); }};
}

/// `sort(keys, count)` works in place. The problem's values, if any, follow the keys.
template <typename Sort>
Trial host_sort_trial(const Problem& problem, Sort sort) {
    const std::size_t count = problem.first.size();
    const std::size_t total = count + problem.second.size();
    const SharedArray<Word> array = zeros<Word>(total);
    const Work restore = [array, &problem] {
        Word* const values = std::copy(problem.first.begin(), problem.first.end(), array->data());
        std::copy(problem.second.begin(), problem.second.end(), values);
    };
    return {{[=] { sort(array->data(), count); }, restore},
            [=] { return words_of(array->data(), total); }};
}

} // namespace benchmark::collectives
