// The edits that turn a .br file's text into C++. Each has a file of its name.
#pragma once

#include "emit/host/copies.h"
#include "emit/host/launchers.h"
#include "frontend/check/check.h"

#include <algorithm>

namespace freshet::emit {

class Manifest;

struct HostCode {
    const Sources& sources;
    const Preprocessed& input;
    const host::Outline& outline;
    const graph::Graph& graph;
    const graph::Plan& plan;
    const Launchers& launchers;
    const Unit& unit;
    std::span<const ir::CheckSite> check_sites = {};
    std::span<const Assumption> assumptions = {};
    Manifest* manifest = nullptr; ///< if one is wanted
};

inline bool writes(const graph::Launcher& launcher, int value) {
    return launcher.is_target(value) || launcher.binds(value, [](const nest::Binding& each) {
        return each.role() == ir::Role::output || each.role() == ir::Role::scatter ||
               each.role() == ir::Role::destination;
    });
}

/// A stream operation, by the name that it has in the table of line numbers.
struct CallSite {
    std::string name;
    std::vector<Location> places; ///< one, or one for each of its calls
};

struct GuardLines {
    std::vector<std::vector<std::string>> by_kernel; ///< to stand in its place
    std::vector<std::string> last;                   ///< to follow all the host code
};

/// Checks that the C++ compiler would have read the kernels as Freshet did.
GuardLines guard_kernels(const HostCode& code, SourceEdits& source);

/// And that it would have expanded alike the macro calls that `tokens` writes out.
void guard_opened_macros(const HostCode& code, const TokenEdits& tokens, SourceEdits& source);

/// Leaves their guards, and what host code still needs of them. Gives the guards that come last.
std::string remove_kernels(const HostCode& code, TokenEdits& tokens, SourceEdits& source);

/// In skipped branches too.
void declare_streams(const HostCode& code, Copies& copies, SourceEdits& source);

std::vector<CallSite> launch_kernels(const HostCode& code, Copies& copies);

} // namespace freshet::emit
