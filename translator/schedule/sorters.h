// Launches that sort the same types share their entry points.
#pragma once

#include "ir/collective.h"

#include <map>
#include <set>

namespace freshet::schedule {

class SorterNames {
public:
    /// What the names of the functions that sort for this collective start with.
    const std::string& of(const ir::Collective& collective);

private:
    std::map<std::string, std::string> by_types_;
    std::set<std::string> taken_;
};

} // namespace freshet::schedule
