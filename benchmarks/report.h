// What a run of the benchmark found, for people and for programs.
#pragma once

#include <ostream>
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
/// The geometric mean and the worst of each contender's ratios on the headline rows, by size.
void print_summary(const Report& report);
void write_json(const Report& report, std::ostream& out);
/// An SVG bar chart of the headline rows at their large size.
void write_chart(const Report& report, std::ostream& out);

} // namespace benchmark
