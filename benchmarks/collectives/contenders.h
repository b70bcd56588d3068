// Who takes part in a row, given the devices and the peers that this build has.
#pragma once

#include "trial.h"

namespace benchmark::collectives {

struct Contender {
    enum class Role : std::uint8_t { brook, rival, copy };

    std::string name;
    /// Empty for a peer that was not found when the build was configured.
    std::function<std::optional<Trial>(const Problem&)> set_up;
    Role role = Role::rival;
};

/// Brook on each device, followed by what it is compared with: the hand-tuned code and the peers,
/// or else only simple baselines.
std::vector<Contender> contenders_for(const std::vector<std::string>& devices, bool with_peers);

} // namespace benchmark::collectives
