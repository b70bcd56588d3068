// Times plain Brook against hand-tuned code and libraries. The status is 1 if a result is wrong or
// a named device is missing, and never depends on a time.
#include "contest.h"
#include "report.h"

#include "freshet/devices.h"
#include "freshet/error.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <set>

namespace benchmark {
namespace {

constexpr std::array<std::string_view, 3> size_names{"large", "odd", "small"};

struct Request {
    Devices devices = {};
    std::vector<Row> rows = {};
    std::vector<Size> sizes = {};
    std::string output = {};
    int rounds = 7;
    bool skips_peers = false;
};

std::vector<Row> all_rows() {
    std::vector<Row> rows = workload_rows();
    std::ranges::move(collective_rows(), std::back_inserter(rows));
    rows.push_back(launch_row());
    return rows;
}

void print_usage(std::FILE* to) {
    std::fprintf(to,
                 "usage: bench [DEVICE...] [ROW...] [SIZE...] [--no-peers] [--rounds N] [-o FILE]\n"
                 "-o saves the results as JSON. A device is cpu, opencl[:N] or cuda[:N].\n"
                 "A size is large, odd or small. The rows are:\n");
    for (const Row& row : all_rows()) std::fprintf(to, "  %s\n", row.name.c_str());
}

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "unnamed CPU";
}

class Meeting {
public:
    explicit Meeting(Request request) : request_(std::move(request)) {}

    bool run() {
        find_devices();
        if (request_.devices.empty()) return false;
        for (const std::string& line : report_.machine) std::puts(line.c_str());
        std::printf(
            "A time is the median of %d interleaved rounds, each the best of several runs.\n",
            request_.rounds);
        std::vector<std::pair<const Row*, Size>> plan;
        for (const Size size : request_.sizes) {
            for (const Row& row : request_.rows) {
                if (size == Size::large || row.has_sizes) plan.emplace_back(&row, size);
            }
        }
        for (std::size_t done = 0; const auto& [row, size] : plan) {
            std::printf("\n[%zu/%zu] ", ++done, plan.size());
            std::fflush(stdout);
            hold(*row, size);
        }
        for (const std::string& name : missing_)
            std::printf("%s is missing from this build.\n", name.c_str());
        if (!request_.output.empty()) has_succeeded_ &= save_json(report_, request_.output);
        return has_succeeded_;
    }

private:
    void fail(const std::string& what) {
        std::fprintf(stderr, "error: %s\n", what.c_str());
        has_succeeded_ = false;
    }

    void find_devices() {
        const bool by_default = request_.devices.empty();
        if (by_default) request_.devices = {"cpu", "opencl", "cuda"};
        std::erase_if(request_.devices, [&](const std::string& device) {
            try {
                freshet::use_device(device);
                report_.machine.push_back(device + ": " + description_of(device));
                return false;
            } catch (const freshet::Error& error) {
                by_default ? void(std::printf("%s: skipped: %s\n", device.c_str(), error.what()))
                           : fail(error.what());
                return true;
            }
        });
    }

    void hold(const Row& row, Size size) try {
        const Contest contest = row.make(size, request_.devices);
        Outcome outcome{row.name, std::string(size_names.at(static_cast<std::size_t>(size))),
                        contest.description, row.is_headline};
        std::vector<Trial> trials;
        std::vector<PreparedWork> work;
        for (const Contender& each : contest.contenders) {
            if (request_.skips_peers && !each.name.starts_with("Brook") && !each.baseline.empty())
                continue;
            if (!each.set_up) missing_.insert(each.name);
            const std::optional<Trial> trial = each.set_up ? each.set_up() : std::nullopt;
            if (!trial) continue;
            work.push_back(trials.emplace_back(*trial).work);
            outcome.timings.push_back({each.name, each.baseline});
        }
        const std::vector<double> times = time_interleaved(work, request_.rounds);
        for (std::size_t at = 0; at < trials.size(); ++at) {
            Timing& own = outcome.timings[at];
            own.milliseconds = times[at];
            const auto baseline =
                std::ranges::find(outcome.timings, own.baseline, &Timing::contender);
            if (baseline != outcome.timings.end())
                own.ratio = times[at] / times[baseline - outcome.timings.begin()];
            const std::string fault =
                trials[at].result ? contest.fault_in(trials[at].result()) : "";
            if (!fault.empty()) fail(row.name + ": " + own.contender + ": " + fault);
        }
        print_outcome(report_.outcomes.emplace_back(std::move(outcome)));
    } catch (const std::exception& error) {
        fail(row.name + ": " + error.what());
    }

    Request request_;
    Report report_{{cpu_name()}};
    std::set<std::string> missing_;
    bool has_succeeded_ = true;
};

std::optional<Request> parse(const std::vector<std::string>& words) {
    const std::vector<Row> rows = all_rows();
    Request request;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string kind = word->substr(0, word->find(':'));
        const auto row = std::ranges::find(rows, *word, &Row::name);
        const auto* size = std::ranges::find(size_names, *word);
        const bool has_value = word + 1 != words.end();
        if (row != rows.end()) {
            request.rows.push_back(*row);
        } else if (size != size_names.end()) {
            request.sizes.push_back(static_cast<Size>(size - size_names.begin()));
        } else if (kind == "cpu" || kind == "opencl" || kind == "cuda") {
            request.devices.push_back(*word);
        } else if (*word == "--no-peers") {
            request.skips_peers = true;
        } else if (*word == "--rounds" && has_value &&
                   std::strtol(word[1].c_str(), nullptr, 10) > 0) {
            request.rounds = std::stoi(*++word);
        } else if (*word == "-o" && has_value) {
            request.output = *++word;
        } else {
            return {};
        }
    }
    if (request.rows.empty()) request.rows = rows;
    if (request.sizes.empty()) request.sizes = {Size::large, Size::odd, Size::small};
    return request;
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (const auto request = benchmark::parse(words))
        return benchmark::Meeting(*request).run() ? EXIT_SUCCESS : EXIT_FAILURE;
    const bool asked = std::ranges::count(words, "--help") > 0;
    benchmark::print_usage(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : 2;
}
