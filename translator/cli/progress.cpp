#include "cli/progress.h"

#include <fmt/core.h>

#include <unistd.h>

namespace freshet::cli {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

bool is_on_terminal() { return isatty(STDERR_FILENO) != 0; }

} // namespace

Progress::~Progress() {
    if (is_on_terminal()) std::fputs(clear_line, stderr);
}

void Progress::begin_step(const std::string& label) {
    constexpr int width = 30;
    const std::string line =
        fmt::format("[{:<{}}] {}/{} {}", std::string(width * done_ / steps_, '#'), width, done_ + 1,
                    steps_, label);
    fmt::print(stderr, "{}", is_on_terminal() ? clear_line + line : line + '\n');
    ++done_;
}

} // namespace freshet::cli
