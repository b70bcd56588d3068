// usage: bench-fusion [DEVICE...] [-o FILE]
// Times each program of fusion.br fused and with --no-fuse, side by side. The status is 1 if the
// two disagree or a named device is missing, and never depends on a time.
#include "report.h"
#include "timing.h"

#include "freshet/devices.h"
#include "freshet/stream.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

using Floats = freshet::Stream<float>;
using Program = void(Floats a, Floats b, Floats result, int n);

namespace fused {
Program matrix_vector, row_lengths, statistics, blur, blur_by_views, wide_blur, jacobi,
    jacobi_by_views, ten_stencils, many_readers, cheap_gather, symmetrise;
} // namespace fused

namespace unfused {
Program matrix_vector, row_lengths, statistics, blur, blur_by_views, wide_blur, jacobi,
    jacobi_by_views, ten_stencils, many_readers, cheap_gather, symmetrise;
} // namespace unfused

namespace benchmark {
namespace {

struct Workload {
    const char* name;
    Program* fused;
    Program* unfused;
};

constexpr std::array workloads{
    Workload{"matrix times vector", fused::matrix_vector, unfused::matrix_vector},
    Workload{"a root of row sums", fused::row_lengths, unfused::row_lengths},
    Workload{"minimum, maximum, mean", fused::statistics, unfused::statistics},
    Workload{"blur, by gathers", fused::blur, unfused::blur},
    Workload{"blur, by views", fused::blur_by_views, unfused::blur_by_views},
    Workload{"blur of five taps", fused::wide_blur, unfused::wide_blur},
    Workload{"Jacobi, by gathers", fused::jacobi, unfused::jacobi},
    Workload{"Jacobi, by views", fused::jacobi_by_views, unfused::jacobi_by_views},
    Workload{"ten stencils", fused::ten_stencils, unfused::ten_stencils},
    Workload{"costly, with 3 readers", fused::many_readers, unfused::many_readers},
    Workload{"cheap, gathered anywhere", fused::cheap_gather, unfused::cheap_gather},
    Workload{"a transpose and a sum", fused::symmetrise, unfused::symmetrise},
};

// Some of these take half a second a run.
constexpr int short_rounds = 5;

// One is far larger than the caches and one fits them. Neither is a multiple of a vector.
constexpr std::array sides{4001, 301};

Floats random_image(int side, unsigned seed) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<float> unit;
    const Floats image(side, side);
    std::vector<float> values(image.shape().count());
    std::ranges::generate(values, [&] { return unit(generator); });
    image.read(values.data());
    return image;
}

std::vector<float> values_of(const Floats& image) {
    std::vector<float> values(image.shape().count());
    image.write(values.data());
    return values;
}

bool print_row(const Workload& workload, const std::string& device, const Floats& a,
               const Floats& b, int side, Report& report) {
    const Floats first(side, side);
    const Floats second(side, side);
    const auto work = [&](Program* program, const Floats& result) -> Work {
        return [&, program] {
            program(a, b, result, side);
            freshet::finish();
        };
    };
    const std::vector<Work> both{work(workload.fused, first), work(workload.unfused, second)};
    std::vector<std::size_t> sweeps;
    for (const Work& each : both) {
        const std::size_t before = freshet::statistics().sweeps;
        each();
        sweeps.push_back(freshet::statistics().sweeps - before);
    }
    const std::vector<double> times = time_interleaved({{both[0]}, {both[1]}}, short_rounds);
    std::printf("%-25s %-7s %5d %3zu of %2zu %9.3f %9.3f %6.2f\n", workload.name, device.c_str(),
                side, sweeps[0], sweeps[1], times[0], times[1], times[0] / times[1]);
    std::fflush(stdout);
    report.outcomes.push_back(
        {.row = workload.name,
         .size = std::to_string(side),
         .description = std::to_string(sweeps[0]) + " of " + std::to_string(sweeps[1]),
         .timings = {{"Brook on " + device, "unfused", times[0], times[0] / times[1]},
                     {"unfused", "", times[1]}}});
    // Fusion may group a sum otherwise.
    const bool agree =
        std::ranges::equal(values_of(first), values_of(second),
                           [](float x, float y) { return std::abs(x - y) <= 1e-5F * std::abs(y); });
    if (!agree) std::fprintf(stderr, "error: %s gives another result when fused\n", workload.name);
    return agree;
}

bool print_rows(const std::string& device, Report& report) {
    bool agree = true;
    for (const int side : sides) {
        const Floats a = random_image(side, 1);
        const Floats b = random_image(side, 2);
        for (const Workload& workload : workloads)
            agree &= print_row(workload, device, a, b, side, report);
    }
    return agree;
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) {
    std::vector<std::string> devices(argv + 1, argv + argc);
    std::string output;
    if (devices.size() >= 2 && devices[devices.size() - 2] == "-o") {
        output = devices.back();
        devices.resize(devices.size() - 2);
    }
    const bool by_default = devices.empty();
    if (by_default) devices = {"cpu", "opencl", "cuda"};

    std::printf("%-25s %-7s %5s %9s %9s %9s %6s\n", "workload", "device", "side", "sweeps",
                "fused ms", "unfused", "ratio");
    benchmark::Report report;
    bool succeeded = true;
    for (const std::string& device : devices) {
        try {
            freshet::use_device(device);
        } catch (const freshet::Error& error) {
            std::printf("%s: skipped: %s\n", device.c_str(), error.what());
            succeeded &= by_default;
            continue;
        }
        succeeded &= benchmark::print_rows(device, report);
    }
    if (!output.empty()) succeeded &= benchmark::save_json(report, output);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
