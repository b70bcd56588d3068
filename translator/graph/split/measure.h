// Counts what kernel IR takes of a device.
#pragma once

#include "analysis/effort.h"
#include "support/budget.h"

namespace freshet::graph::split {

constexpr std::int64_t pointer_bytes = 8;
/// The most that a schedule adds to an entry point's arguments: tables, counts and spans.
constexpr std::int64_t schedule_bytes = 64;

using analysis::Effort;

/// The streams and the argument bytes that it stands for.
Counts cost_of(const ir::Parameter& parameter);
/// A scalar or a vector takes one.
std::int64_t registers_for(const ir::Type& type, std::span<const int> dimensions);

/// Remembers functions by name, so those that are called must not change meanwhile.
class Gauge {
public:
    explicit Gauge(const ir::Module& module) : module_(&module), efforts_(module) {}

    /// As the function that works on one element of a nest.
    Counts counts(const ir::Function& element);
    Effort effort(const ir::Expr& root) { return efforts_.of(root); }
    Effort effort(const ir::Block& block) { return efforts_.of(block); }
    /// The most that are live at once during a call of it.
    std::int64_t registers_in(const std::string& function);

private:
    const ir::Module* module_;
    analysis::Meter efforts_;
    std::map<std::string, std::int64_t> registers_;
};

} // namespace freshet::graph::split
