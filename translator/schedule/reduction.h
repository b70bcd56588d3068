// A reduction cuts each result's elements into parts, reduces the parts side by side, and repeats
// on their results until one is left. Only shapes, their forecast, the kernel and the device decide
// the cuts, so the same call always gives the same bits.
#pragma once

#include "schedule/driver.h"

namespace freshet::schedule {

/// An array for each reduction, which must be written in rising order. See ir/lanes/whole_blocks.h.
Values declare_with_slack(const Entry& entry, ir::Writer& out, const std::string& name, int length);

/// Launches the first pass, and then as many more as its cut needs.
void reduce_by(Driver& driver, ir::Writer& out, const EntryPoint& first, const Value& cut);

/// The driver of the later passes. Launches with the same plain reduce function share one.
std::string join_driver(const Job& job, Machine machine);

/// Adds the parameter that says how the elements are cut.
Value add_cut(Entry& entry);

using Join = std::function<Values(const Values& earlier, const Values& later)>;
/// How all the job's reductions join their operands.
Join join_of(const Entry& entry);
/// How one reduce function does.
Join join_of(const ir::Module& module, const std::string& op);
/// Whether each of them needs nothing but its two operands, so that the library can run it.
bool has_plain_combiners(const Entry& entry);
/// Values that change nothing that they are joined to, if every reduction has one.
std::optional<Values> identities_of(const Entry& entry);

/// Results to which values are joined one after another.
class Accumulator {
public:
    Accumulator(const Entry& entry, ir::Writer& out);

    void add(ir::Writer& out, const Values& later) const;
    [[nodiscard]] const Values& results() const { return results_; }

private:
    const Entry* entry_;
    Values results_;
    ir::Expr is_first_; ///< null if they start as identities
};

} // namespace freshet::schedule
