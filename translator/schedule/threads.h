// What the threads of a GPU's group do together.
#pragma once

#include "schedule/entry.h"
#include "schedule/operators.h"

namespace freshet::schedule {

constexpr int warp = 32;

using CountedWork = std::function<void(ir::Writer&, const Value&)>;

Value narrowed(const Value& value);
Value global_thread();
Value local_thread(ir::Writer& out);
Value group_number(ir::Writer& out, std::string name);
void barrier(ir::Writer& out);
Value shared_array(ir::Writer& out, std::string name, const ir::Type& type, int length);

/// Where a group lies in a grid of them that is `columns` wide.
struct GroupPlace {
    GroupPlace(ir::Writer& out, const Value& columns);

    Value column = 0;
    Value row = 0;
};

/// `shuffle` names an intrinsic, and the value may be of any type.
Value shuffled(const std::string& shuffle, const Value& value, const Value& distance);

/// For gaps of 1, 2, 4... below `width`.
void each_level(ir::Writer& out, const Value& width, const CountedWork& level);
/// From `from`, in steps of `step`, while below `to`.
void stride(ir::Writer& out, std::string name, const Value& from, const Value& to,
            const Value& step, const CountedWork& work);

/// For this thread's places in a tile, such that neighbouring threads have neighbouring places.
void each_stripe(ir::Writer& out, const Tiling& tiling, const Value& self,
                 const std::function<void(ir::Writer&, const Value& at, const Value& item)>& work);

/// Joins the value of each lane with those before it, for as long as `joins(gap)` holds.
void scan_warp(ir::Writer& out, const Value& value, const Combine& combine,
               const std::function<Value(const Value& gap)>& joins);

/// Whether a group of this size works through its warps' shuffles, and not through memory alone.
inline bool uses_warps(Machine machine, int group) {
    return has_shuffles(machine) && group >= warp;
}

/// An inclusive scan of one value from each thread. A barrier must come between two uses.
struct GroupScan {
    /// Whether a thread's value is to be joined with that of the thread this far before it.
    using Reaches = std::function<Value(const Value& distance)>;

    /// Declares the memory for it.
    static GroupScan of(ir::Writer& out, Machine machine, const ir::Type& type, int group);

    void run(ir::Writer& out, const Value& self, const Value& value, const Combine& combine,
             const Reaches& reaches = {}) const;
    /// The sum of the counts of the threads before this one.
    [[nodiscard]] Value sum_before(ir::Module& module, const Value& count) const;
    /// For a function of the library that is written in the one way or the other.
    [[nodiscard]] std::string named(const std::string& name) const {
        return by_warps ? name + "_by_warps" : name;
    }

    bool by_warps;
    Value shared; ///< without warps, where each thread's result is left
    Value group;
};

} // namespace freshet::schedule
