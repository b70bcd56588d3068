// Code that treats all the components of its vectors alike does not care which lane holds which. So
// it can load and store them in the order of memory, and spare the shuffles that take them apart.
#pragma once

#include "ir/function.h"
#include "ir/lanes/facts.h"

namespace freshet::ir::lanes {

class Flattener {
public:
    Flattener(Module& module, LaneFacts facts) : module_(&module), facts_(facts) {}

    /// Changes the loads and stores of a widened loop's body, if it is such code.
    void flatten(Block& body);

private:
    class Judge;

    /// The copy whose loads are flat, or the function itself if it has none.
    const Function& flattened(const Function& function);
    /// Whether it changed anything.
    bool change_words(Block& body);

    Module* module_;
    LaneFacts facts_;
    // By function, and for the first by the width of the vectors too.
    std::map<std::pair<std::string, int>, bool> verdicts_;
    std::map<std::string, const Function*> copies_;
};

} // namespace freshet::ir::lanes
