// Trials of code that works in the host's memory.
#pragma once

#include "trial.h"

#include "../host_array.h"

#include <algorithm>

namespace benchmark::collectives {

/// `code(input, count, output)` reads the problem's floats, has room for `room` results, and
/// returns how many it wrote.
template <typename Result, typename Code>
Trial host_trial(const Problem& problem, std::size_t room, const Code& code) {
    const std::size_t count = problem.first.size();
    const SharedArray<float> input = array_of<float>(problem.first);
    const SharedArray<Result> output = zeros<Result>(room);
    const auto written = std::make_shared<std::size_t>();
    return {{[=] { *written = code(input->data(), count, output->data()); }},
            [=] { return words_of(output->data(), *written); }};
}

/// `sort(keys, count)` works in place. The problem's values, if any, follow the keys.
template <typename Sort>
Trial host_sort_trial(const Problem& problem, const Sort& sort) {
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
