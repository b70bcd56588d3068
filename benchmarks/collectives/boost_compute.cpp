// Trials of Boost.Compute.
#define CL_TARGET_OPENCL_VERSION 120

#include "trial.h"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/system.hpp>

#include <memory>

namespace benchmark::collectives {
namespace {

namespace compute = boost::compute;

template <typename T>
struct Workspace {
    Workspace(const Problem& problem, const compute::device& device)
        : context(device), queue(context, device), input(problem.first.size(), context),
          output(problem.first.size(), context) {
        queue.enqueue_write_buffer(input.get_buffer(), 0, input.size() * sizeof(T),
                                   problem.first.data());
    }

    compute::context context;
    compute::command_queue queue;
    compute::vector<T> input;
    compute::vector<T> output;
    std::size_t written = 0;
};

/// `code(workspace)` returns the end of what it wrote. In place, the output starts as the input.
template <typename T, typename Code>
Trial trial_of(const Problem& problem, int device, bool in_place, Code code) {
    const auto at = std::make_shared<Workspace<T>>(problem, compute::system::devices().at(device));
    const Work run = [=] {
        at->written = code(*at) - at->output.begin();
        at->queue.finish();
    };
    const Work restore = [=] {
        if (!in_place) return;
        compute::copy(at->input.begin(), at->input.end(), at->output.begin(), at->queue);
        at->queue.finish();
    };
    return {{run, restore}, [=] {
                Words words(at->written);
                at->queue.enqueue_read_buffer(at->output.get_buffer(), 0, words.size() * sizeof(T),
                                              words.data());
                return words;
            }};
}

auto scan(Workspace<float>& at) {
    return compute::inclusive_scan(at.input.begin(), at.input.end(), at.output.begin(), at.queue);
}

auto compact(Workspace<float>& at) {
    return compute::copy_if(at.input.begin(), at.input.end(), at.output.begin(),
                            compute::lambda::fabs(compute::_1) < filter_limit, at.queue);
}

auto sort(Workspace<Word>& at) {
    compute::sort(at.output.begin(), at.output.end(), at.queue);
    return at.output.end();
}

} // namespace

std::optional<Trial> boost_compute_trial(const Problem& problem, int device) {
    switch (problem.operation) {
    case Operation::scan: return trial_of<float>(problem, device, false, scan);
    case Operation::compact: return trial_of<float>(problem, device, false, compact);
    case Operation::sort: return trial_of<Word>(problem, device, true, sort);
    default: return std::nullopt;
    }
}

} // namespace benchmark::collectives
