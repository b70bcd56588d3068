// Trials of Boost.Compute, on the workloads that its algorithms cover.
#define CL_TARGET_OPENCL_VERSION 120

#include "trials.h"

#include <boost/compute/algorithm/inner_product.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/compute/system.hpp>

#include <memory>

namespace benchmark::workloads {
namespace {

namespace compute = boost::compute;

struct Workspace {
    Workspace(const Problem& problem, const compute::device& device)
        : context(device), queue(context, device),
          a(problem.inputs[0].begin(), problem.inputs[0].end(), queue),
          b(problem.inputs[1].begin(), problem.inputs[1].end(), queue),
          output(problem.expected.size(), context) {}

    compute::context context;
    compute::command_queue queue;
    compute::vector<float> a;
    compute::vector<float> b;
    compute::vector<float> output;
    float total = 0;
};

} // namespace

std::optional<Trial> boost_compute_trial(const Problem& problem, int device) {
    if (problem.workload > Workload::dot) return std::nullopt;
    const auto at = std::make_shared<Workspace>(problem, compute::system::devices().at(device));
    if (problem.workload == Workload::dot) {
        return Trial{{[=] {
                         at->total = compute::inner_product(at->a.begin(), at->a.end(),
                                                            at->b.begin(), 0.0F, at->queue);
                     }},
                     [=] { return words_of(&at->total, 1); }};
    }
    const Work run = [=] {
        using compute::_1;
        using compute::_2;
        compute::transform(at->a.begin(), at->a.end(), at->b.begin(), at->output.begin(),
                           ((1.5F * _1 + _2) * _1) + 2.0F, at->queue);
        at->queue.finish();
    };
    return Trial{{run}, [=] {
                     Words words(at->output.size());
                     at->queue.enqueue_read_buffer(at->output.get_buffer(), 0,
                                                   words.size() * sizeof(Word), words.data());
                     return words;
                 }};
}

} // namespace benchmark::workloads
