// The edits that turn a .br file's text into C++. Each has a file of its name.
#pragma once

#include "emit/host/launchers.h"
#include "emit/host/token_edits.h"

#include <algorithm>

namespace freshet::emit {

class Manifest;

struct HostCode {
    const Sources& sources;
    const Preprocessed& input;
    const host::Outline& outline;
    const graph::Plan& plan;
    const Launchers& launchers;
    const Unit& unit;
    std::span<const ir::CheckSite> check_sites = {};
    Manifest* manifest = nullptr; ///< if one is wanted
};

inline bool writes(const graph::Launch& launch, int slot) {
    return std::ranges::count(launch.reductions, slot, &graph::Launch::Reduction::target) > 0 ||
           std::ranges::any_of(launch.ports, [&](const graph::Port& port) {
               return port.slot == slot &&
                      (port.role == ir::Role::output || port.role == ir::Role::scatter ||
                       port.role == ir::Role::destination) &&
                      port.handed == ir::Handed::nothing;
           });
}

/// A stream operation, by the name that it has in the table of line numbers.
struct CallSite {
    std::string name;
    Location at;
};

/// Checks that the C++ compiler would have read the kernels as Freshet did. Gives the statements
/// that must stand in each one's place.
std::vector<std::vector<std::string>> guard_kernels(const HostCode& code, SourceEdits& source);

/// Leaves their guards, and what host code still needs of them.
void remove_kernels(const HostCode& code, TokenEdits& tokens, SourceEdits& source);

/// In skipped branches too.
void declare_streams(const HostCode& code, TokenEdits& tokens, SourceEdits& source);

std::vector<CallSite> launch_kernels(const HostCode& code, TokenEdits& tokens);

} // namespace freshet::emit
