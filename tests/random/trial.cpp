#include "trial.h"

#include "print.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace random_programs {
namespace {

namespace fs = std::filesystem;

std::string quoted(const std::string& word) {
    std::string text = "'";
    for (const char each : word) text += each == '\'' ? "'\\''" : std::string(1, each);
    return text + "'";
}

std::string read_file(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

std::string framed(const Case& each, std::size_t number) {
    return fmt::format("program {}\n{}end\n", number, each.expectation.output);
}

std::string first_difference(std::string_view wanted, std::string_view got) {
    const std::size_t at = std::ranges::mismatch(wanted, got).in1 - wanted.begin();
    const std::size_t start = at == 0 ? 0 : wanted.rfind('\n', at - 1) + 1;
    const auto excerpt = [&](std::string_view text) {
        const std::string_view line = text.substr(start, text.find('\n', start) - start);
        if (at - start < 100) return std::string(line.substr(0, 200));
        return fmt::format("{} ... {}", line.substr(0, 12), line.substr(at - start - 30, 150));
    };
    return fmt::format("expected {}\n but got {}\n", excerpt(wanted), excerpt(got));
}

class Trial {
public:
    Trial(const std::vector<Case>& cases, const Setting& setting, const fs::path& folder)
        : cases_(&cases), setting_(&setting), folder_(folder) {}

    void run(std::size_t first, std::size_t end, bool blames_all) {
        std::vector<const Program*> programs;
        for (std::size_t at = first; at < end; ++at) programs.push_back(&(*cases_)[at].program);
        fs::remove_all(folder_);
        fs::create_directories(folder_);
        write_file(folder_ / "random.br", print_file(programs));
        const std::string command = command_for(folder_ / "random.br", *setting_) + " >" +
                                    quoted(folder_ / "log") + " 2>&1";
        if (std::system(command.c_str()) == 0) {
            for (const std::string& device : setting_->devices) compare(first, end, device);
            return;
        }
        const std::string log = read_file(folder_ / "log").substr(0, 2000);
        const std::size_t known = verdict.failures.size();
        if (end - first > 1) {
            run(first, (first + end) / 2, blames_all);
            if (blames_all || verdict.failures.size() == known) {
                run((first + end) / 2, end, blames_all);
            }
        }
        // Also if they fail only together.
        if (verdict.failures.size() == known) {
            verdict.failures.push_back({first, setting_->devices[0], false, log});
        }
    }

    Verdict verdict;

private:
    void compare(std::size_t first, std::size_t end, const std::string& device) {
        const std::string output = read_file(folder_ / (device + ".out"));
        const std::string errors = read_file(folder_ / (device + ".err"));
        constexpr std::string_view label = "sweeps ";
        const std::size_t count = errors.rfind(label);
        const std::string messages = errors.substr(0, std::min<std::size_t>(count, 1000));
        for (std::size_t at = first; at < end; ++at) {
            const std::string wanted = framed((*cases_)[at], at - first);
            const std::size_t start = output.find(fmt::format("program {}\n", at - first));
            const std::string got =
                output.substr(std::min(start, output.size()), wanted.size() + 500);
            if (got.starts_with(wanted)) continue;
            verdict.failures.push_back(
                {at, device, true, first_difference(wanted, got) + messages});
        }
        if (device == setting_->devices[0] && count != std::string::npos) {
            verdict.sweeps += std::stol(errors.substr(count + label.size()));
        }
    }

    const std::vector<Case>* cases_;
    const Setting* setting_;
    fs::path folder_;
};

} // namespace

Verdict try_cases(const std::vector<Case>& cases, const Setting& setting, const fs::path& folder,
                  bool blames_all) {
    Trial trial(cases, setting, folder);
    trial.run(0, cases.size(), blames_all);
    return trial.verdict;
}

std::string command_for(const fs::path& file, const Setting& setting) {
    return fmt::format("{} {} {} {} {} {}", quoted(RUN_SCRIPT), quoted(setting.build),
                       quoted(COMPILER), quoted(file), quoted(setting.options),
                       fmt::join(setting.devices, " "));
}

std::string expected_output(std::span<const Case> cases) {
    std::string output;
    for (std::size_t at = 0; at < cases.size(); ++at) output += framed(cases[at], at);
    return output;
}

void write_file(const fs::path& path, const std::string& text) {
    std::ofstream file(path);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << text << std::flush;
}

} // namespace random_programs
