#include "core/profile_report.h"

#include <algorithm>
#include <fstream>
#include <iomanip>

namespace freshet::profile {
namespace {

std::string json_string(const std::string& text) {
    std::string result = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') result += '\\';
        result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return result + '"';
}

void print_rows(std::FILE* to, std::vector<const Row*> rows, bool are_transfers) {
    rows.erase(std::remove_if(rows.begin(), rows.end(),
                              [&](const Row* row) { return row->is_transfer != are_transfers; }),
               rows.end());
    if (rows.empty()) return;
    std::sort(rows.begin(), rows.end(),
              [](const Row* a, const Row* b) { return a->seconds > b->seconds; });
    std::fprintf(to, "\n%10s %8s %9s %10s %8s %10s  %s\n", "ms", "calls",
                 are_transfers ? "" : "launches", "MB", "GB/s", "bandwidth",
                 are_transfers ? "transfer" : "kernel");
    for (const Row* row : rows) {
        const double seconds = std::max(row->seconds, 1e-9);
        const std::string launches = are_transfers ? "" : std::to_string(row->launches);
        std::fprintf(to, "%10.3f %8zu %9s %10.3f %8.2f %9.0f%%  %s (%s)\n", row->seconds * 1e3,
                     row->calls, launches.c_str(), row->bytes / 1e6, row->bytes / seconds / 1e9,
                     100 * row->seconds_to_copy / seconds, row->operation.c_str(),
                     row->place.c_str());
    }
}

void close_or_warn(std::ofstream& file, const char* name) {
    file.close();
    if (!file) std::fprintf(stderr, "freshet: warning: cannot write '%s'\n", name);
}

} // namespace

void Report::print_table(std::FILE* to) const {
    constexpr std::size_t round_trips_of_a_loop = 3;
    std::fputs("\nProfile\n", to);
    for (const auto& [device, bandwidth] : bandwidths)
        std::fprintf(to, "The bandwidth of a copy on %s is %.1f GB/s.\n", device.c_str(),
                     bandwidth / 1e9);
    std::vector<const Row*> all;
    all.reserve(rows.size());
    for (const auto& [key, row] : rows) all.push_back(&row);
    print_rows(to, all, false);
    print_rows(to, all, true);
    if (!exchanges.empty())
        std::fprintf(to, "\n%10s %8s %20s  communication of rank 0\n", "ms", "calls", "bytes sent");
    for (const auto& [key, each] : exchanges) {
        std::fprintf(to, "%10.3f %8zu %20zu  %s (%s)\n", each.seconds * 1e3, each.calls, each.bytes,
                     key.second.c_str(), key.first.c_str());
    }
    for (const auto& [key, times] : stand_ins) {
        std::fprintf(to,
                     "\n%s: %s ran on copies of its streams in %zu call%s, because Freshet saw no "
                     "call with such shapes. Translate with --export to get code for them.\n",
                     key.first.c_str(), key.second.c_str(), times, times == 1 ? "" : "s");
    }
    for (const auto& [key, times] : fallbacks) {
        std::fprintf(
            to,
            "\n%s: %s ran unfused in %zu call%s, because streams overlapped or differed in shape. "
            "`freshet explain` lists the conditions.\n",
            key.first.c_str(), key.second.c_str(), times, times == 1 ? "" : "s");
    }
    for (const auto& [places, times] : round_trips) {
        if (times < round_trips_of_a_loop) continue;
        std::fprintf(to,
                     "\nhint: %zu times, the streamWrite at %s was followed by the streamRead at "
                     "%s. If the loop's "
                     "host code became a kernel, the data could stay on the device.\n",
                     times, places.first.c_str(), places.second.c_str());
    }
}

void Report::write_trace(const char* file_name) const {
    std::ofstream file(file_name);
    file.imbue(std::locale::classic());
    file << std::fixed << std::setprecision(3) << R"({"traceEvents": [)";
    for (const Event& event : events) {
        file << (&event == events.data() ? "\n" : ",\n") << R"({"name": )"
             << json_string(event.row->operation) << R"(, "cat": ")"
             << (event.row->is_transfer ? "transfer" : "kernel")
             << R"(", "ph": "X", "pid": 1, "tid": )" << event.thread << R"(, "ts": )"
             << event.start * 1e6 << R"(, "dur": )" << event.seconds * 1e6 << R"(, "args": {"at": )"
             << json_string(event.row->place)
             << (event.entry ? R"(, "entry": )" + json_string(event.entry) : "") << "}}";
    }
    file << "\n]}\n";
    close_or_warn(file, file_name);
}

void Report::write_timings(const char* file_name) const {
    std::ofstream file(file_name);
    file.imbue(std::locale::classic());
    for (const auto& [entry, seconds] : seconds_by_kernel)
        file << static_cast<long long>(seconds * 1e9) << ' ' << entry << '\n';
    close_or_warn(file, file_name);
}

} // namespace freshet::profile
