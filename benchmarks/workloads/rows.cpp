// Who takes part in each workload, and at what sizes.
#include "../host_array.h"
#include "trials.h"

#ifdef HAVE_CUDA
#include "../cuda_support.h"
#endif

#include <algorithm>
#include <regex>

namespace benchmark {
namespace workloads {
namespace {

constexpr const char* contracting = "hand-tuned C++, contracting";

struct Entry {
    const char* name;
    const char* description; ///< with # for the size
    Workload workload;
    std::array<int, 3> sizes;
    const char* on_gpu; ///< the baseline there
};

// Boost.Compute shares a count out as a float, and skips elements if that rounds it down.
constexpr std::array<int, 3> lengths{1 << 25, 30'000'003, 50'001};
constexpr std::array<int, 3> sides{4096, 4001, 301};
constexpr std::array entries{
    Entry{"chain", "# floats through four maps", Workload::chain, lengths, "copy"},
    Entry{"dot", "# products summed", Workload::dot, lengths, "CUB"},
    Entry{"matrix-vector", "a # x # matrix times a vector", Workload::matrix_vector, sides,
          "cuBLAS"},
    Entry{"column-sums", "the column sums of # x # floats", Workload::column_sums, sides, "cuBLAS"},
    Entry{"blur", "a 3 x 3 blur of # x # floats, in two kernels", Workload::blur, sides, "copy"},
    Entry{"jacobi", "a Jacobi step on # x # floats, with its residual", Workload::jacobi, sides,
          "copy"},
    Entry{"black-scholes",
          "the prices of # options",
          Workload::black_scholes,
          {1 << 22, 4'000'001, 20'001},
          "Thrust"},
    Entry{"mandelbrot",
          "# x # points, up to 256 iterations each",
          Workload::mandelbrot,
          {1024, 1001, 201},
          "Thrust"},
    Entry{"n-body", "the forces between # bodies", Workload::n_body, {8192, 8001, 501}, "Thrust"},
    Entry{"matrix-product",
          "# x # matrices, by a loop of gathers",
          Workload::matrix_product,
          {1024, 1001, 201},
          "cuBLAS"},
};

class Field {
public:
    Field(const Entry& entry, int n)
        : entry_(&entry),
          problem_(std::make_shared<const Problem>(make_problem(entry.workload, n))),
          has_tuned_(entry.workload != Workload::matrix_product) {}

    void add_brook(const std::string& device) {
        const std::string on = " on " + device;
        const auto add = [&](const char* how, Variant variant, const char* tuned) {
            const std::string baseline = is_cuda(device) ? entry_->on_gpu + on
                                         : has_tuned_    ? tuned
                                                         : "OpenBLAS";
            all_.push_back({"Brook" + on + how, baseline, [=, problem = problem_] {
                                return on_device(device,
                                                 [&] { return brook_trial(*problem, variant); });
                            }});
        };
        add("", Variant::exact, hand_tuned);
        add(", --fast-math", Variant::fast, contracting);
        if (entry_->workload <= Workload::dot) add(", --no-fuse", Variant::unfused, hand_tuned);
    }

    void add_peers_on(const std::string& device) {
        if (device.starts_with("opencl")) {
            all_.push_back({"Boost.Compute on " + device, contracting, nullptr});
#ifdef HAVE_BOOST_COMPUTE
            all_.back().set_up = [=, problem = problem_] {
                return boost_compute_trial(*problem, number_of(device));
            };
#endif
        }
#ifdef HAVE_CUDA
        if (!is_cuda(device)) return;
        const auto add = [&](const std::string& name, const decltype(Contender::set_up)& set_up) {
            const std::string on = " on " + device;
            all_.push_back({name + on, name == entry_->on_gpu ? "" : entry_->on_gpu + on, set_up});
        };
        for (const auto& each :
             {std::pair("Thrust", CudaPeer::thrust), std::pair("CUB", CudaPeer::cub),
              std::pair("cuBLAS", CudaPeer::cublas)})
            add(each.first, [=, problem = problem_] {
                return cuda_trial(*problem, each.second, number_of(device));
            });
        std::size_t words = problem_->expected.size();
        for (const auto& input : problem_->inputs) words += input.size();
        if (entry_->workload <= Workload::black_scholes)
            add("copy", [=] { return cuda_copy_trial(words, number_of(device)); });
#endif
    }

    void add_host_code() {
        const Workload workload = entry_->workload;
        const std::string best = has_tuned_ ? contracting : "OpenBLAS";
        add(hand_tuned, "", exact::tuned_code(workload));
        add(contracting, "", fast::tuned_code(workload));
        add("plain OpenMP loop", best, plain_code(workload));
#ifdef HAVE_THRUST
        add("Thrust with OpenMP", best, thrust_code(workload));
#else
        all_.push_back({"Thrust with OpenMP", best, nullptr});
#endif
#ifdef HAVE_HALIDE
        add("Halide", best, halide_code(workload));
#else
        all_.push_back({"Halide", best, nullptr});
#endif
#ifdef HAVE_OPENBLAS
        add("OpenBLAS", has_tuned_ ? best : "", blas_code(workload));
#else
        all_.push_back({"OpenBLAS", "", nullptr});
#endif
        for (int way = 0; const Code& code : floor_codes(*problem_))
            add("memory floor, way " + std::to_string(++way), hand_tuned, code, false);
    }

    [[nodiscard]] Contest contest() const {
        return {
            std::regex_replace(entry_->description, std::regex("#"), std::to_string(problem_->n)),
            all_, [problem = problem_](const Words& result) { return problem->fault_in(result); }};
    }

private:
    void add(const std::string& name, const std::string& baseline, const Code& code,
             bool is_checked = true) {
        if (!code) return;
        const auto set_up = [=, problem = problem_] {
            const auto a = array_of<float>(problem->inputs[0]);
            const auto b = array_of<float>(problem->inputs[1]);
            const auto c = array_of<float>(problem->inputs[2]);
            const std::size_t count = problem->expected.size();
            const auto result = zeros<float>(count);
            Trial trial{
                {[=] { code({a->data(), b->data(), c->data(), result->data(), problem->n}); }},
                nullptr};
            if (is_checked) trial.result = [=] { return words_of(result->data(), count); };
            return trial;
        };
        all_.push_back({name, baseline, set_up});
    }

    const Entry* entry_;
    std::shared_ptr<const Problem> problem_;
    bool has_tuned_;
    std::vector<Contender> all_;
};

Contest contest_of(const Entry& entry, Size size, const Devices& devices) {
    Field field(entry, entry.sizes.at(static_cast<std::size_t>(size)));
    for (const std::string& device : devices) field.add_brook(device);
    if (!std::ranges::all_of(devices, is_cuda)) field.add_host_code();
    for (const std::string& device : devices) field.add_peers_on(device);
    return field.contest();
}

} // namespace
} // namespace workloads

std::vector<Row> workload_rows() {
    std::vector<Row> rows;
    rows.reserve(workloads::entries.size());
    for (const auto& entry : workloads::entries) {
        rows.push_back({entry.name, std::bind_front(workloads::contest_of, entry), true,
                        entry.workload <= workloads::Workload::mandelbrot});
    }
    return rows;
}

} // namespace benchmark
