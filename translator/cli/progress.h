#pragma once

#include <string>

namespace freshet::cli {

/// A bar on standard error. Where that is no terminal, each step has a line of its own.
class Progress {
public:
    explicit Progress(int steps) : steps_(steps) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void begin_step(const std::string& label);

private:
    int steps_;
    int done_ = 0;
};

} // namespace freshet::cli
