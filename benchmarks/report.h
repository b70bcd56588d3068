// What a run of the benchmark found, for people and for programs.
#pragma once

#include <string>
#include <vector>

namespace benchmark {

struct Timing {
    std::string contender;
    std::string baseline;
    double milliseconds = 0;
    double ratio = 0; ///< to the baseline's time; 0 if that did not run
};

struct Outcome {
    std::string row;
    std::string size;
    std::string description;
    bool is_headline = false;
    std::vector<Timing> timings = {};
};

struct Report {
    std::vector<std::string> machine; ///< a line for the host, and one for each device
    std::vector<Outcome> outcomes = {};
};

void print_outcome(const Outcome& outcome);
/// Writes what summarise.py reads. If it cannot, it says so and gives false.
bool save_json(const Report& report, const std::string& path);

} // namespace benchmark
