// A kernel has code only for the arguments that the translator expected. Others are rare, so they
// are served in the plainest way that is right: the host copies each stream into the form that the
// kernel takes, and copies the results back.
#pragma once

#include "freshet/launch.h"

#include <deque>
#include <vector>

namespace freshet {

class StandIns {
public:
    static bool are_needless(Takes takes, const drivers::Sweep& sweep,
                             const std::vector<Argument>& arguments);

    /// Puts a copy in the place of each stream that is swept. Throws Failure.
    StandIns(Takes takes, drivers::Sweep& sweep, std::vector<Argument>& arguments);
    void copy_back() const;

private:
    /// Calls `visit` with the bytes at which each element of a copy lies there and in the original.
    template <typename Visit>
    void for_each_element(const UntypedStream& original, const Visit& visit) const;

    struct Copy {
        Argument original;
        UntypedStream stream;
    };

    // A copy holds one block of the box after another.
    Box box_;
    Point block_;
    std::deque<Copy> copies_;
};

} // namespace freshet
