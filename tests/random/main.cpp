#include "builder.h"
#include "plan.h"
#include "print.h"
#include "trial.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>

namespace random_programs {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = R"(usage: random-programs [COUNT [SEED]] [OPTION...]
       random-programs --quick [SEED] [OPTION...]

Compares COUNT random programs with a plain reference, and shrinks the first that fails.
All run fused on the CPU, and batches take turns at the other translations and devices.

  --quick            run the few batches of ./dev test, which reach every device
  --all              run every program in every way
  --only WAY:DEVICE  run them in just this way, such as split:cuda. It may be repeated.
                     The device cuda is emulated, and cuda-real is a GPU
  --build FOLDER     test the translator and the runtime of another Meson build
  --batch N          programs in one executable
  --jobs N           batches at a time
  --no-shrink        report each failure as it is, and go on
  --print            print the programs and run nothing
  --write FOLDER     write each batch there with its expected output, and run nothing
)";

struct Request {
    int count = 200;
    int seed = 1;
    int batch = 40;
    int jobs = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    Ways ways;
    std::string build = BUILD_FOLDER;
    fs::path written_to;
    bool is_quick = false;
    bool shrinks = true;
    bool prints = false;
};

Request parse(const std::vector<std::string>& words) {
    Request request;
    std::vector<int*> positions{&request.count, &request.seed};
    if (std::ranges::count(words, "--quick") > 0) positions = {&request.seed};
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (word == "--all") {
            request.ways = all_ways();
        } else if (word == "--quick") {
            request.is_quick = true;
        } else if (word == "--no-shrink") {
            request.shrinks = false;
        } else if (word == "--print") {
            request.prints = true;
        } else if (word == "--write") {
            request.written_to = words.at(++at);
        } else if (word == "--build") {
            request.build = fs::absolute(words.at(++at));
        } else if (word == "--only") {
            const std::string& way = words.at(++at);
            const std::size_t colon = way.find(':');
            if (!all_ways().contains(way.substr(0, colon)) || colon == std::string::npos)
                throw std::logic_error("way");
            request.ways[way.substr(0, colon)].push_back(way.substr(colon + 1));
        } else if (word == "--batch" || word == "--jobs") {
            (word == "--batch" ? request.batch : request.jobs) = std::stoi(words.at(++at));
        } else {
            *positions.at(0) = std::stoi(word);
            positions.erase(positions.begin());
        }
    }
    if (std::min({request.count, request.batch, request.jobs}) < 1) throw std::logic_error("count");
    return request;
}

std::vector<Batch> batches_for(const Request& request) {
    if (!request.is_quick) return even_batches(request.count, request.batch, request.ways);
    std::vector<Batch> batches = quick_batches();
    for (Batch& batch : batches) {
        if (!request.ways.empty()) batch.ways = request.ways;
    }
    return batches;
}

std::string options_for(const std::string& way, Dice dice) {
    if (way != "split") return way == "unfused" ? "--no-fuse" : "";
    const std::array limits{dice.between(16, 64), dice.between(8, 20), dice.between(3, 6),
                            dice.between(1, 3)};
    return fmt::format("--limit instructions={},registers={},inputs={},outputs={}", limits[0],
                       limits[1], limits[2], limits[3]);
}

Theme choose_theme(Dice& dice) {
    const int rank = dice.pick({1, 2, 2});
    const Type rare =
        dice.pick({Type::char_, Type::uchar_, Type::short_, Type::ushort_, Type::float3,
                   Type::float4, Type::float4, Type::cell, Type::cell, Type::packet});
    const Type common = dice.pick({Type::int_, Type::int_, Type::float_});
    return {{common, common, Type::int_, Type::float_, rare},
            {rank, rank, dice.pick({3 - rank, 3 - rank, 3, 3, 4})},
            dice.percent(35),
            dice.pick({5, 25, 45}),
            dice.percent(70)};
}

class Campaign {
public:
    explicit Campaign(const Request& request)
        : request_(request), batches_(batches_for(request)),
          folder_(fs::path(BUILD_FOLDER) / "random") {}

    /// Whether all passed.
    bool run() {
        std::vector<std::jthread> workers;
        workers.reserve(request_.jobs);
        for (int job = 0; job < request_.jobs; ++job) workers.emplace_back([this] { work(); });
        workers.clear();
        for (const auto& [way, tally] : tallies_) {
            fmt::print("{}: {} operations took {} sweeps\n", way, tally.operations, tally.sweeps);
            for (const auto& [device, count] : tally.passed) {
                fmt::print("  {:5} programs passed on {}\n", count, device);
            }
        }
        return !has_failed_;
    }

private:
    struct Tally {
        long operations = 0;
        long sweeps = 0;
        std::map<std::string, std::size_t> passed;
    };

    void work() {
        for (int batch = next_batch_++; batch < std::ssize(batches_); batch = next_batch_++) {
            if (has_failed_ && request_.shrinks) return;
            run_batch(batch);
        }
    }

    void run_batch(int batch) {
        const auto& [first, count, ways] = batches_[batch];
        Dice dice((static_cast<std::uint64_t>(request_.seed) << 32U) + batch);
        const Dice for_options(dice.below(1U << 30U));
        KernelPool pool(choose_theme(dice), dice);
        std::vector<Case> cases;
        std::vector<const Program*> programs;
        cases.reserve(count);
        long operations = 0;
        while (std::ssize(cases) < count) {
            cases.push_back(make_program(pool, dice));
            programs.push_back(&cases.back().program);
            operations += cases.back().expectation.operations;
        }
        if (request_.prints) return fmt::print("{}", print_file(programs));
        if (!request_.written_to.empty()) {
            const fs::path stem = request_.written_to / fmt::format("random_{}", batch);
            write_file(stem.string() + ".br", print_file(programs));
            return write_file(stem.string() + ".expected", expected_output(cases));
        }

        const fs::path work = folder_ / fmt::format("work-{}-{}", request_.seed, batch);
        for (const auto& [way, devices] : ways) {
            const Setting setting{request_.build, options_for(way, for_options), devices};
            const Verdict verdict = try_cases(cases, setting, work, false);
            const std::lock_guard lock(mutex_);
            Tally& tally = tallies_[way];
            tally.operations += operations;
            tally.sweeps += verdict.sweeps;
            if (std::ranges::all_of(verdict.failures, &Failure::was_built)) {
                for (const std::string& device : devices) {
                    tally.passed[device] +=
                        count - std::ranges::count(verdict.failures, device, &Failure::device);
                }
            }
            fmt::print("batch {}, {} on {}: {} of {} failed\n", batch, way, fmt::join(devices, " "),
                       verdict.failures.size(), count * devices.size());
            std::fflush(stdout);
            for (const Failure& failure : verdict.failures) {
                const int number = first + static_cast<int>(failure.index);
                if (has_failed_.exchange(true) && request_.shrinks) break;
                report(cases[failure.index], number,
                       {setting.build, setting.options, {failure.device}}, failure, work);
            }
            if (has_failed_ && request_.shrinks) break;
        }
        fs::remove_all(work);
    }

    void report(Case failing, int number, const Setting& setting, const Failure& failure,
                const fs::path& work) const {
        fmt::print("Program {} of seed {} fails on {} {}\n{}", number, request_.seed,
                   failure.device, setting.options, failure.details);
        std::fflush(stdout);
        if (request_.shrinks) failing = shrink(failing, setting, failure.was_built, work);
        const fs::path folder = folder_ / fmt::format("failure-{}-{}", request_.seed, number);
        const std::string text = print_file({&failing.program});
        fs::create_directories(folder);
        write_file(folder / "failure.br", text);
        write_file(folder / "failure.expected", expected_output({&failing, 1}));
        if (request_.shrinks) {
            const bool needs_others = try_cases({failing}, setting, work, false).failures.empty();
            fmt::print("It shrinks to this{}:\n\n{}\n",
                       needs_others ? ", which fails only among other programs" : "", text);
        }
        fmt::print("To run it again, and compare {}.out with failure.expected beside it:\n  {}\n\n",
                   failure.device, command_for(folder / "failure.br", setting));
    }

    Request request_;
    std::vector<Batch> batches_;
    fs::path folder_;
    std::atomic<int> next_batch_ = 0;
    std::atomic<bool> has_failed_ = false;
    std::mutex mutex_;
    std::map<std::string, Tally> tallies_;
};

} // namespace
} // namespace random_programs

int main(int count, char** words) {
    using namespace random_programs;
    Request request;
    try {
        request = parse({words + 1, words + count});
    } catch (const std::logic_error&) {
        std::fputs(usage, stderr);
        return 2;
    }
    return Campaign(request).run() ? 0 : 1;
}
