// Counts what kernel IR takes of a device.
#pragma once

#include "ir/function.h"
#include "support/budget.h"

namespace freshet::graph::split {

constexpr std::int64_t pointer_bytes = 8;
/// The most that a schedule adds to an entry point's arguments: tables, counts and spans.
constexpr std::int64_t schedule_bytes = 64;

struct Effort {
    std::int64_t instructions = 0;
    std::int64_t work = 0; ///< the same, with each weighed by its time
    bool loops = false;
    bool trusts_position = false; ///< it gathers at a Point, which nothing clamps

    /// Whether it is safe to run where the kernel as written would not.
    [[nodiscard]] bool is_harmless() const { return !loops && !trusts_position; }

    Effort& operator+=(const Effort& more);
};

/// The streams and the argument bytes that it stands for.
Counts cost_of(const ir::Parameter& parameter);
/// A scalar or a vector takes one.
std::int64_t registers_for(const ir::Type& type, std::span<const int> dimensions);

/// Remembers functions by name, so those that are called must not change meanwhile.
class Meter {
public:
    explicit Meter(const ir::Module& module) : module_(&module) {}

    /// As the function that works on one element of a nest.
    Counts counts(const ir::Function& element);
    Effort effort(const ir::Expr& root);
    Effort effort(const ir::Block& block);
    /// The most that are live at once during a call of it.
    std::int64_t registers_in(const std::string& function);

private:
    Effort effort_in(const std::string& function);

    const ir::Module* module_;
    std::map<std::string, Effort> efforts_;
    std::map<std::string, std::int64_t> registers_;
};

} // namespace freshet::graph::split
