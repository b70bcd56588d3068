// Starting other programs. No shell is involved, so every word arrives as it is.
#pragma once

#include <exception>
#include <filesystem>
#include <string>
#include <vector>

namespace freshet::cli {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
}

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// The file that a job with this first word would run, or an empty path.
std::filesystem::path find_program(const std::string& name);

struct Job {
    Words command;
    /// Receives both standard output and standard error. Standard input is empty.
    std::filesystem::path log;
    /// If not empty, the working directory and the TMPDIR.
    std::filesystem::path directory;
    /// Each is NAME=VALUE, and replaces any that this process has.
    Words variables = {};
};

/// Thrown in place of a fatal signal, so that scratch files are removed before it takes effect.
struct Interrupted : std::exception {
    explicit Interrupted(int number) : signal(number) {}
    int signal;
};

/// Runs one job at a time on each core, and starts no more once one has failed.
[[nodiscard]] bool run_jobs(const std::vector<Job>& jobs);

/// Replaces this process, so the program's streams, signals and exit status are its own.
[[noreturn]] void become(const std::filesystem::path& program, Words arguments);

} // namespace freshet::cli
