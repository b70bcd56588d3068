// Cuts a kernel that is over a device's budget into passes that fit: the recursive dominator split
// of Chan et al. (2002), for several outputs.
#pragma once

#include "graph/split/measure.h"

#include <set>

namespace freshet::graph::split {

struct Pass {
    /// It has no name yet. Its parameters keep their bindings, and an output's old value is an
    /// input. The bindings after the kernel's own are the saved streams.
    ir::Function element;
    Counts counts;
    std::vector<std::string> recomputed = {}; ///< variables that an earlier pass computed too
    std::string obstacle = {};                ///< what cannot be cut, if the pass is over
};

struct Saved {
    std::string name;
    ir::Type type;
    std::vector<std::string> variables; ///< more than one, if they are a vector's components
};

struct Split {
    Counts whole;
    std::vector<Pass> passes = {}; ///< none if it stays whole
    std::vector<Saved> saved = {};
    std::string obstacle = {}; ///< why it stays whole, if it is over
};

/// What a kernel's nest adds to it.
struct Surroundings {
    int bindings = 0;
    std::set<int> reduced = {}; ///< outputs that the last pass must give
    Counts reducing = {};       ///< what that pass needs to reduce them
};

class Splitter {
public:
    Splitter(const ir::Module& module, const Counts& budget)
        : module_(&module), budget_(budget), gauge_(module) {}

    /// `element` gives its outputs through parameters.
    Split split(const ir::Function& element, const Surroundings& around);

    Gauge& gauge() { return gauge_; }

private:
    [[nodiscard]] std::string why_whole(const ir::Function& element) const;

    const ir::Module* module_;
    Counts budget_;
    Gauge gauge_;
};

} // namespace freshet::graph::split
