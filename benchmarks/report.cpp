#include "report.h"

#include <cstdio>
#include <fstream>
#include <iomanip>
#include <utility>

namespace benchmark {
namespace {

template <typename Items, typename Write>
void write_list(std::ostream& out, const char* indent, const Items& items, const Write& write) {
    out << '[';
    for (const char* separator = "\n"; const auto& item : items) {
        out << std::exchange(separator, ",\n") << indent;
        write(item);
    }
    out << ']';
}

} // namespace

void print_outcome(const Outcome& outcome) {
    std::printf("%s, %s: %s\n", outcome.row.c_str(), outcome.size.c_str(),
                outcome.description.c_str());
    for (const Timing& each : outcome.timings) {
        std::printf("  %-34s %10.4f ms", each.contender.c_str(), each.milliseconds);
        if (each.ratio > 0) std::printf(" %8.2f x %s", each.ratio, each.baseline.c_str());
        std::printf("\n");
    }
    std::fflush(stdout);
}

bool save_json(const Report& report, const std::string& path) {
    using std::quoted;
    std::ofstream out(path);
    out << "{\"machine\": ";
    write_list(out, "  ", report.machine, [&](const std::string& line) { out << quoted(line); });
    out << ",\n\"rows\": ";
    write_list(out, "  ", report.outcomes, [&](const Outcome& outcome) {
        out << "{\"name\": " << quoted(outcome.row) << ", \"size\": " << quoted(outcome.size)
            << ", \"description\": " << quoted(outcome.description)
            << ", \"is_headline\": " << std::boolalpha << outcome.is_headline << ", \"timings\": ";
        write_list(out, "    ", outcome.timings, [&](const Timing& each) {
            out << "{\"contender\": " << quoted(each.contender)
                << ", \"ms\": " << each.milliseconds;
            if (each.ratio > 0)
                out << ", \"baseline\": " << quoted(each.baseline) << ", \"ratio\": " << each.ratio;
            out << '}';
        });
        out << '}';
    });
    out << "}\n";
    if (out.flush()) return true;
    std::fprintf(stderr, "error: cannot write %s\n", path.c_str());
    return false;
}

} // namespace benchmark
