// A function gets a copy in lanes for each way in which its arguments vary.
#pragma once

#include "ir/lanes/facts.h"
#include "ir/lanes/profile.h"
#include "ir/lanes/wide.h"

#include <set>

namespace freshet::ir::lanes {

/// What the widened code does that a cost model or a reader would want to know.
struct Tally {
    int operations = 0; ///< on whole registers
    int single_accesses = 0;
    int single_stores = 0;
    int scatters = 0; ///< that go a lane at a time
    bool has_long_loop = false;
    std::set<std::string> gathered = {};
    std::set<std::string> tiled = {};

    void add(const Tally& more);
    /// Throws unless it has enough work to pay for taking each scattered value out of its lane.
    void require_work_for_scatters() const;
};

class Copies {
public:
    struct Copy {
        const Function* function; ///< the original, if that gives the first lane's result
        Changes result = {};
        // After the original's parameters, in this order.
        bool takes_mask = false;
        bool takes_count = false;
        Tally tally = {};
    };

    Copies(Module& module, LaneFacts facts) : module(module), facts(facts), profiler(module) {}

    /// Adds it to the module if it is new.
    const Copy& of(const Function& original, const std::vector<Wide>& arguments, int lanes,
                   bool is_masked);

    Module& module;
    const LaneFacts facts;
    Profiler profiler;

private:
    std::unordered_map<std::string, std::variant<Copy, Unsuitable>> known_;
};

} // namespace freshet::ir::lanes
