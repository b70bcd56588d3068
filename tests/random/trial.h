// Builds many programs as one executable, runs it, and compares each with the reference.
#pragma once

#include "reference.h"

#include <filesystem>
#include <span>

namespace random_programs {

/// One translation, and where to run it.
struct Setting {
    std::string build;                ///< the folder that has the translator and the runtime
    std::string options;              ///< for freshet
    std::vector<std::string> devices; ///< as run.sh names them
};

struct Failure {
    std::size_t index; ///< of the case
    std::string device;
    bool was_built;
    std::string details;
};

struct Verdict {
    std::vector<Failure> failures;
    long sweeps = 0; ///< on the first device
};

/// Uses `folder` for its files. If the cases do not build together, it finds the first that is to
/// blame, or all of them.
Verdict try_cases(const std::vector<Case>& cases, const Setting& setting,
                  const std::filesystem::path& folder, bool blames_all);

/// A smaller case that fails in the same way on the setting's one device.
Case shrink(Case failing, const Setting& setting, bool was_built,
            const std::filesystem::path& folder);

/// The command that builds `file` and runs it.
std::string command_for(const std::filesystem::path& file, const Setting& setting);

/// What a file of these cases prints.
std::string expected_output(std::span<const Case> cases);

void write_file(const std::filesystem::path& path, const std::string& text);

} // namespace random_programs
