#include "cli/tune.h"

#include "cli/build.h"
#include "cli/errors.h"
#include "cli/progress.h"
#include "cli/translations.h"

#include <algorithm>
#include <sstream>

namespace freshet::cli {
namespace {

constexpr int rounds = 3;
constexpr double least_gain = 0.05;
// A smaller gain than this could be the clock's or the scheduler's.
constexpr double least_nanoseconds = 20'000;

/// Nanoseconds, by the name that a tuning file uses.
using Times = std::map<std::string, double>;

/// The program, built with one tuning.
class Candidate {
public:
    Candidate(const Request& request, std::vector<Translation> translations,
              const Installation& installation, Targets targets)
        : request_(&request), translations_(std::move(translations)),
          build_(request, translations_, installation, targets), executable_(build_.make()) {}

    [[nodiscard]] const std::vector<Translation>& translations() const { return translations_; }
    [[nodiscard]] std::string output() const { return read_file(file("output")); }

    /// Runs it once, and keeps the lesser time of each kernel. Gives whether it succeeded.
    bool run(const std::string& device, Times& least) const {
        Job job{{executable_},
                file("output"),
                {},
                {"FRESHET_DEVICE=" + device, "FRESHET_TIMINGS=" + file("timings").string()}};
        append(job.command, request_->program_arguments);
        fs::remove(file("timings"));
        if (!run_jobs({job})) return false;

        std::map<std::string, double> by_entry;
        std::istringstream lines(try_read_file(file("timings")).value_or(""));
        double time = 0;
        for (std::string entry; std::getline(lines >> time >> std::ws, entry);)
            by_entry[entry] = time;
        for (std::size_t at = 0; at < translations_.size(); ++at) {
            const std::string source = request_->brook_files[at].filename().string();
            for (const auto& [name, tunable] : translations_[at].tunables) {
                const auto found = by_entry.find(tunable.entry + ' ' + source);
                if (found == by_entry.end()) continue;
                double& known = least.emplace(name, found->second).first->second;
                known = std::min(known, found->second);
            }
        }
        return true;
    }

private:
    [[nodiscard]] fs::path file(const char* name) const { return executable_.parent_path() / name; }

    const Request* request_;
    std::vector<Translation> translations_;
    Build build_;
    fs::path executable_;
};

bool have_same_files(const std::vector<Translation>& a, const std::vector<Translation>& b) {
    return std::ranges::equal(a, b, {}, &Translation::files, &Translation::files);
}

/// Tries one value of one knob at a time, in all kernels at once. Each keeps what made it faster.
class Search {
public:
    Search(const DeviceInfo& device, const Request& request, const Installation& installation)
        : device_(device.name), request_(request), installation_(&installation) {
        targets_.add(device.name);
        const std::string schedule = environment_variable("FRESHET_OPENCL_SCHEDULE");
        const bool is_gpu =
            targets_.opencl && !schedule.empty() ? schedule == "gpu" : device.is_gpu;
        request_.options.opencl_schedule = is_gpu ? OpenClSchedule::gpu : OpenClSchedule::cpu;
        for (const KnobFacts& facts : knobs()) {
            if (facts.is_for_gpu == is_gpu) knobs_.push_back(&facts);
        }
    }

    void run() {
        leader_ = build(translate({}));
        request_.options.warnings = Warnings::hidden;
        before_ = times_of_leader();
        if (before_.empty()) give_up("the program ran no kernel, so there is nothing to tune");
        int steps = 0;
        for (const KnobFacts* facts : knobs_) steps += static_cast<int>(facts->values.size());
        Progress progress(steps);
        for (const KnobFacts* facts : knobs_) {
            for (const int value : facts->values) {
                progress.begin_step(fmt::format("{}={}", facts->name, value));
                attempt(facts->knob, value);
            }
        }
    }

    /// Replaces only what this search has measured.
    void update(Tuning& tuning) const {
        for (const auto& [kernel, time] : before_) {
            for (const KnobFacts* facts : knobs_) tuning[kernel].erase(facts->knob);
        }
        for (const auto& [kernel, settings] : best_)
            tuning[kernel].insert(settings.begin(), settings.end());
    }

    void report() const {
        constexpr double per_millisecond = 1e6;
        Times after = best_.empty() ? before_ : times_of_leader();
        fmt::print("{:>12}{:>12}  on {}\n", "default, ms", "tuned, ms", device_);
        for (const auto& [kernel, time] : before_) {
            fmt::print("{:>12.3f}{:>12.3f}  {} {}\n", time / per_millisecond,
                       after[kernel] / per_millisecond, kernel,
                       best_.contains(kernel) ? to_text(best_.at(kernel)) : "keeps its defaults");
        }
    }

private:
    std::vector<Translation> translate(const Tuning& tuning) {
        request_.options.tuning = tuning;
        return translate_inputs(request_, targets_);
    }

    [[nodiscard]] std::unique_ptr<Candidate> build(std::vector<Translation> translations) const {
        return std::make_unique<Candidate>(request_, std::move(translations), *installation_,
                                           targets_);
    }

    void run_leader(Times& least) const {
        if (leader_->run(device_, least)) return;
        fmt::print(stderr, "{}", leader_->output());
        give_up("the program failed; put any arguments that it needs after --");
    }

    [[nodiscard]] Times times_of_leader() const {
        Times least;
        for (int round = 0; round < rounds; ++round) run_leader(least);
        return least;
    }

    /// Those of `kernels` that are faster in the rival. None if the device refuses its sizes.
    [[nodiscard]] std::set<std::string> faster_in(const Candidate& rival,
                                                  std::set<std::string> kernels) const {
        Times own;
        Times rivals;
        for (int round = 0; round < rounds && !kernels.empty(); ++round) {
            if (!rival.run(device_, rivals)) return {};
            run_leader(own);
        }
        std::erase_if(kernels, [&](const std::string& kernel) {
            const double wanted = std::max(least_gain * own[kernel], least_nanoseconds);
            return !rivals.contains(kernel) || own[kernel] - rivals[kernel] < wanted;
        });
        return kernels;
    }

    void attempt(Knob knob, int value) {
        Tuning tried = best_;
        std::set<std::string> kernels;
        for (const Translation& translation : leader_->translations()) {
            for (const auto& [kernel, tunable] : translation.tunables) {
                if (!before_.contains(kernel) || !tunable.knobs.contains(knob)) continue;
                tried[kernel][knob] = value;
                kernels.insert(kernel);
            }
        }
        std::vector<Translation> translations = translate(tried);
        if (have_same_files(translations, leader_->translations())) return;
        std::unique_ptr<Candidate> rival = build(std::move(translations));
        // Twice, so that one lucky run wins nothing.
        const std::set<std::string> winners = faster_in(*rival, faster_in(*rival, kernels));
        if (winners.empty()) return;
        for (const std::string& kernel : winners) best_[kernel][knob] = value;
        leader_ = winners == kernels ? std::move(rival) : build(translate(best_));
    }

    std::string device_;
    Request request_;
    const Installation* installation_;
    Targets targets_;
    std::vector<const KnobFacts*> knobs_;
    std::unique_ptr<Candidate> leader_; ///< built with best_
    Tuning best_;
    Times before_;
};

} // namespace

void tune_on(const DeviceInfo& device, const Request& request, const Installation& installation) {
    const fs::path& file = request.output;
    const auto text = [&] { return fs::exists(file) ? read_file(file) : ""; };
    const auto parsed = [&](const std::string& earlier) {
        return earlier.empty() ? Tuning{} : parse_tuning(earlier, file.string());
    };
    // Refuses a file that is something else before the search, which is long.
    parsed(text());
    make_directories(fs::absolute(file).parent_path());

    Search search(device, request, installation);
    search.run();
    const std::string earlier = text();
    Tuning tuning = parsed(earlier);
    search.update(tuning);
    Replacement(file, to_text(tuning, earlier)).commit();
    search.report();
    fmt::print("Translate with --tuning {} to use these.\n", file.string());
}

} // namespace freshet::cli
