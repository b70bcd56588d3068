// What kernel IR costs. The fuser, the splitter and the schedules all take their figures from here,
// so none of them can think a kernel cheap that another thinks dear.
#pragma once

#include "ir/function.h"

namespace freshet::analysis {

/// Every figure is with calls inlined.
struct Effort {
    std::int64_t instructions = 0; ///< the operations that are written, as `--limit` counts them
    std::int64_t size = 0;         ///< the same, with one for each component and eight for a gather
    // For one element, with the turns of loops, guessed if they are not counted.
    double arithmetic = 0; ///< in units of one operation on a SIMD lane
    double gathers = 0;
    std::int64_t local_bytes = 0; ///< of its variables and its callees', if none shared a place

    bool has_loop = false;
    bool has_open_loop = false; ///< one that is not counted
    bool has_atomics = false;
    bool trusts_position = false; ///< it gathers at a Point, which nothing clamps

    /// If nothing is known of where it gathers.
    [[nodiscard]] std::int64_t work() const;
    /// Whether it is safe to run where the kernel as written would not.
    [[nodiscard]] bool is_harmless() const { return !has_loop && !trusts_position; }

    /// All but its local bytes.
    void add(const Effort& more, double times = 1);
};

/// The size of the largest kernel that Freshet makes of others.
constexpr int largest_fused = 2000;
/// What a gather costs if it may read anywhere.
constexpr double cost_of_far_read = 8;

/// Remembers functions by name, so those that it has met must not change while it lives.
class Meter {
public:
    explicit Meter(const ir::Module& module) : module_(&module) {}

    const Effort& of(const std::string& function);
    Effort of(const ir::Block& block);
    Effort of(const ir::Expr& root);

private:
    /// The local bytes that it leaves are those of the largest callee.
    void count(const ir::Expr& e, bool is_subscript, Effort& total);

    const ir::Module* module_;
    std::unordered_map<std::string, Effort> known_;
};

/// Whether this node takes no instruction.
bool only_moves(const ir::Expr& e);

} // namespace freshet::analysis
