// usage: bench-collectives [DEVICE...] [ROW...]
// Times scans, filters, scatters and sorts against hand-written code and libraries. The status is 1
// if a result is wrong or a named device is missing, and never depends on a time.
#include "contenders.h"

#include "freshet/devices.h"
#include "freshet/error.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace benchmark::collectives {
namespace {

struct Row {
    const char* name;
    const char* description;
    Operation operation;
    bool has_peers = false;
};

constexpr std::array all_rows{
    Row{"scan", "running sums of 2^25 floats", Operation::scan, true},
    Row{"compact", "a random half of 2^25 floats kept", Operation::compact, true},
    Row{"histogram", "2^25 floats counted in 256 bins", Operation::histogram, true},
    Row{"sort", "2^24 random 32-bit keys", Operation::sort, true},
    Row{"scan-rows", "running sums of 2^20 rows of 32 floats", Operation::scan_rows},
    Row{"float-histogram", "2^25 weights added in 256 bins", Operation::weighted_histogram},
    Row{"scatter", "2^24 floats moved by a random permutation", Operation::scatter},
    Row{"sort-pairs", "2^24 random 32-bit keys with 32-bit values", Operation::sort_pairs},
    Row{"filter-sum", "the sum of a random half of 2^25 floats", Operation::filter_sum},
};

// Some contenders take seconds a run.
constexpr int short_rounds = 5;
constexpr double turn_milliseconds = 100;

struct Line {
    Contender contender;
    std::optional<Trial> trial = {};
    double milliseconds = 0;

    [[nodiscard]] bool is_brook() const { return contender.role == Contender::Role::brook; }
    [[nodiscard]] std::string label() const {
        return (is_brook() ? "Brook on " : "") + contender.name;
    }
};

std::vector<Line> measure(const Problem& problem, const std::vector<Contender>& contenders) {
    std::vector<Line> lines;
    std::vector<PreparedWork> work;
    for (const Contender& contender : contenders) {
        lines.push_back({contender, contender.set_up ? contender.set_up(problem) : std::nullopt});
        if (lines.back().trial) work.push_back(lines.back().trial->work);
    }
    const std::vector<double> times = time_interleaved(work, short_rounds, turn_milliseconds);
    auto time = times.begin();
    for (Line& line : lines) {
        if (line.trial) line.milliseconds = *time++;
    }
    return lines;
}

void print_line(const Line& line, const std::vector<Line>& lines) {
    std::printf("  %-28s", line.label().c_str());
    if (!line.trial) {
        std::puts(line.contender.set_up ? "has no such operation" : "is missing from this build");
        return;
    }
    std::printf("%9.3f", line.milliseconds);
    for (const Line& other : lines) {
        if (line.is_brook() || !other.is_brook()) continue;
        std::printf(" %10.2f", other.milliseconds / line.milliseconds);
    }
    std::printf("\n");
}

bool check(const Row& row, const Problem& problem, const Line& line) {
    const bool copies = line.contender.role == Contender::Role::copy;
    const Words& expected = copies ? problem.first : problem.expected;
    const Words result = line.trial->result();
    if (result == expected) return true;
    const auto right = std::ranges::mismatch(result, expected).in1 - result.begin();
    std::fprintf(stderr, "error: %s: %s is wrong from element %td of %zu; there should be %zu\n",
                 row.name, line.label().c_str(), right, result.size(), expected.size());
    return false;
}

bool print_row(const Row& row, const std::vector<std::string>& devices) try {
    std::printf("\n%s: %s\n", row.name, row.description);
    std::fflush(stdout);
    const Problem problem = make_problem(row.operation);
    const std::vector<Line> lines = measure(problem, contenders_for(devices, row.has_peers));
    for (const Line& line : lines) print_line(line, lines);
    std::fflush(stdout);

    bool right = true;
    for (const Line& line : lines) right &= !line.trial || check(row, problem, line);
    return right;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s: %s\n", row.name, error.what());
    return false;
}

void print_heading(const std::vector<std::string>& devices) {
    std::printf("Times are the median of %d interleaved rounds, each the best of up to %d runs.\n"
                "A ratio is Brook's time on that device over the line's, so below 1 Brook wins.\n",
                short_rounds, runs_per_round);
    std::printf("\n%39s", "ms");
    for (const std::string& device : devices) std::printf(" %8s /", device.c_str());
    std::printf("\n");
}

void print_usage(std::FILE* to) {
    std::fprintf(to, "usage: bench-collectives [DEVICE...] [ROW...]\n"
                     "A device is cpu, opencl[:N] or cuda[:N]. The rows are:\n");
    for (const Row& row : all_rows) std::fprintf(to, "  %-16s %s\n", row.name, row.description);
}

bool is_missing(const std::string& device) {
    try {
        freshet::use_device(device);
        return false;
    } catch (const freshet::Error& error) {
        std::printf("%s: skipped: %s\n", device.c_str(), error.what());
        return true;
    }
}

int run(const std::vector<std::string>& arguments) {
    std::vector<std::string> devices;
    std::vector<Row> rows;
    for (const std::string& word : arguments) {
        const std::string kind = word.substr(0, word.find(':'));
        if (const auto* row = std::ranges::find(all_rows, word, &Row::name);
            row != all_rows.end()) {
            rows.push_back(*row);
        } else if (kind == "cpu" || kind == "opencl" || kind == "cuda") {
            devices.push_back(word);
        } else {
            const bool asked = word == "--help";
            print_usage(asked ? stdout : stderr);
            return asked ? EXIT_SUCCESS : 2;
        }
    }
    if (rows.empty()) rows.assign(all_rows.begin(), all_rows.end());
    const bool by_default = devices.empty();
    if (by_default) devices = {"cpu", "opencl", "cuda"};

    bool succeeded = std::erase_if(devices, is_missing) == 0 || by_default;
    if (devices.empty()) return EXIT_FAILURE;
    print_heading(devices);
    for (const Row& row : rows) succeeded &= print_row(row, devices);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace
} // namespace benchmark::collectives

int main(int argc, char** argv) { return benchmark::collectives::run({argv + 1, argv + argc}); }
