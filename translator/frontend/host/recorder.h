// Collects a function's operations for the stream IR. The host code between two of them becomes one
// Opaque, which is written only when the second comes.
#pragma once

#include "stream/program.h"

namespace freshet::host {

class Recorder {
public:
    /// The host code since the last operation.
    stream::Opaque pending;

    void add(stream::Operation operation);
    /// For what stands inside other code, which may yet prove harmless.
    void add_within(const stream::Measure& measure) { open_.back().push_back({measure}); }

    void open_loop() { open_.emplace_back(); }
    void close_loop();
    [[nodiscard]] std::size_t depth() const { return open_.size(); }

    /// Gives all the operations.
    stream::Block finish();

private:
    std::vector<stream::Block> open_ = std::vector<stream::Block>(1);
};

} // namespace freshet::host
