#include "report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

namespace benchmark {
namespace {

struct Series {
    const char* contender;
    const char* colour;
};

// Okabe and Ito's palette, which the colour-blind can tell apart.
constexpr std::array chart_series{
    Series{"Brook on cpu", "#0072b2"},      Series{"Brook on opencl", "#56b4e9"},
    Series{"Brook on cuda", "#009e73"},     Series{"Halide", "#e69f00"},
    Series{"plain OpenMP loop", "#cc79a7"}, Series{"Thrust with OpenMP", "#d55e00"},
};

const Timing* timing_of(const Outcome& outcome, const Series& series) {
    const auto found = std::ranges::find(outcome.timings, series.contender, &Timing::contender);
    return found == outcome.timings.end() || found->ratio == 0 ? nullptr : &*found;
}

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

void print_summary(const Report& report) {
    std::map<std::pair<std::string, std::string>, std::vector<double>> ratios;
    for (const Outcome& outcome : report.outcomes) {
        for (const Timing& each : outcome.timings) {
            if (outcome.is_headline && each.ratio > 0)
                ratios[{outcome.size, each.contender}].push_back(each.ratio);
        }
    }
    if (ratios.empty()) return;
    std::printf("\n%-42s %5s %15s %8s\n", "Ratios from chain to mandelbrot", "rows",
                "geometric mean", "worst");
    for (const auto& [key, own] : ratios) {
        double logarithms = 0;
        for (const double ratio : own) logarithms += std::log(ratio);
        std::printf("  %-5s %-34s %5zu %15.2f %8.2f\n", key.first.c_str(), key.second.c_str(),
                    own.size(), std::exp(logarithms / static_cast<double>(own.size())),
                    std::ranges::max(own));
    }
}

void write_json(const Report& report, std::ostream& out) {
    using std::quoted;
    out << "{\"machine\": ";
    write_list(out, "  ", report.machine, [&](const std::string& line) { out << quoted(line); });
    out << ",\n\"rows\": ";
    write_list(out, "  ", report.outcomes, [&](const Outcome& outcome) {
        out << "{\"name\": " << quoted(outcome.row) << ", \"size\": " << quoted(outcome.size)
            << ", \"description\": " << quoted(outcome.description) << ", \"timings\": ";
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
}

void write_chart(const Report& report, std::ostream& out) {
    constexpr int bar = 11;
    constexpr int top = 64;
    constexpr int doubling = 90;
    const auto x_of = [](double ratio) {
        return 110 + std::lround(doubling * std::clamp(std::log2(ratio) + 1, 0.0, 7.0));
    };
    std::ostringstream bars;
    bars << std::fixed << std::setprecision(2);
    const auto text = [&](long x, int y, const char* anchor, const auto& words) {
        bars << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>" << words
             << "</text>\n";
    };
    const auto box = [&](long x, int y, long width, const char* colour) {
        bars << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << bar - 1
             << "' fill='" << colour << "'/>\n";
    };
    text(10, 18, "start",
         "Time over hand-tuned C++, or on a GPU over its baseline. Shorter is faster.");
    for (long x = 10; const Series& series : chart_series) {
        if (std::ranges::none_of(report.outcomes,
                                 [&](const Outcome& each) { return timing_of(each, series); }))
            continue;
        box(x, 28, bar, series.colour);
        text(x + 15, 37, "start", series.contender);
        x += 130;
    }
    int y = top;
    for (const Outcome& outcome : report.outcomes) {
        if (!outcome.is_headline || outcome.size != "large") continue;
        text(x_of(0) - 8, y + bar, "end", outcome.row);
        for (const Series& series : chart_series) {
            const Timing* timing = timing_of(outcome, series);
            if (!timing) continue;
            box(x_of(0), y, x_of(timing->ratio) - x_of(0), series.colour);
            text(x_of(timing->ratio) + 4, y + bar - 2, "start", timing->ratio);
            y += bar;
        }
        y += bar;
    }
    out << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='" << y
        << "' font-family='sans-serif' font-size='11'>\n<rect width='100%' height='100%' "
           "fill='white'/>\n";
    for (int ratio = 1; ratio <= 64; ratio *= 2) {
        out << "<path d='M" << x_of(ratio) << ' ' << top - 4 << 'V' << y - bar << "' stroke='"
            << (ratio == 1 ? "#777" : "#ddd") << "'/>\n";
        text(x_of(ratio), top - 8, "middle", ratio);
    }
    out << bars.str() << "</svg>\n";
}

} // namespace benchmark
