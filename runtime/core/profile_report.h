// What a profile has gathered, and the forms that it is written in.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace freshet::profile {

struct Row {
    std::string place; ///< a file and a line
    std::string operation;
    bool is_transfer = false;
    std::size_t calls = 0;
    std::size_t launches = 0;
    double seconds = 0;
    double bytes = 0;
    double seconds_to_copy = 0; ///< as many bytes on its device
};

struct Event {
    const Row* row;
    const char* entry; ///< null for a transfer
    double start;
    double seconds;
    std::size_t thread;
};

struct Exchanges {
    std::size_t calls = 0;
    std::size_t bytes = 0;
    double seconds = 0;
};

using PlaceAndName = std::pair<std::string, std::string>;

struct Report {
    void print_table(std::FILE* to) const;
    /// In Chrome's format.
    void write_trace(const char* file_name) const;
    /// For `freshet tune`: each kernel's nanoseconds, its name and its .br file.
    void write_timings(const char* file_name) const;

    std::map<PlaceAndName, Row> rows;
    std::map<std::string, double> bandwidths; ///< in bytes a second, by kind of device
    std::map<PlaceAndName, Exchanges> exchanges;
    std::map<PlaceAndName, std::size_t> fallbacks;
    std::map<PlaceAndName, std::size_t> stand_ins;
    /// By the places of a streamWrite and of the streamRead that came next.
    std::map<std::pair<std::string, std::string>, std::size_t> round_trips;
    std::vector<Event> events;
    std::map<std::string, double> seconds_by_kernel;
};

} // namespace freshet::profile
