// Each round builds one executable with every small edit made alone, and another in which those
// that kept the failure are made together.
#include "edits.h"
#include "print.h"
#include "trial.h"

#include <set>

namespace random_programs {
namespace {

constexpr std::size_t most_candidates = 48;

class Shrinker {
public:
    Shrinker(Case failing, const Setting& setting, bool was_built, std::filesystem::path folder)
        : best(std::move(failing)), setting_(&setting), was_built_(was_built),
          folder_(std::move(folder)) {}

    /// Whether any of the edits helped.
    bool round(const std::vector<Edit>& edits) {
        std::set<std::string> seen;
        std::vector<Case> alone;
        std::vector<const Edit*> tried;
        for (const Edit& edit : edits) {
            const std::optional<Case> edited = apply(edit, best);
            if (edited && seen.insert(print_file({&edited->program})).second) {
                alone.push_back(*edited);
                tried.push_back(&edit);
            }
            if (alone.size() < most_candidates && &edit != &edits.back()) continue;
            if (combine(tried, still_failing(alone))) return true;
            alone.clear();
            tried.clear();
        }
        return false;
    }

    Case best;

private:
    static std::pair<std::size_t, double> size_of(Program program) {
        double extents = 0;
        visit(program, [&](Statement& statement) {
            if (statement.kind == Statement::Kind::loop) extents += statement.number;
            visit_extents(statement, [&](const Expression& each) { extents += each.number; });
        });
        return {print_file({&program}).size(), extents};
    }

    /// Nothing, unless the result is smaller and is defined.
    static std::optional<Case> apply(const Edit& edit, const Case& before) {
        Program program = before.program;
        edit(program);
        if (size_of(program) >= size_of(before.program)) return {};
        try {
            PushedShapes unknown;
            rehearse(program, none, unknown);
            return Case{program, run_reference(program)};
        } catch (const Undefined&) {
            return {};
        }
    }

    [[nodiscard]] std::vector<std::size_t> still_failing(const std::vector<Case>& cases) const {
        std::vector<std::size_t> failing;
        if (cases.empty()) return failing;
        for (const Failure& failure : try_cases(cases, *setting_, folder_, true).failures) {
            if (failure.was_built == was_built_) failing.push_back(failure.index);
        }
        return failing;
    }

    bool combine(const std::vector<const Edit*>& edits, const std::vector<std::size_t>& harmless) {
        std::vector<Case> together;
        for (const std::size_t at : harmless) {
            const std::optional<Case> edited =
                apply(*edits[at], together.empty() ? best : together.back());
            if (edited) together.push_back(*edited);
        }
        if (together.empty()) return false;
        const std::vector<std::size_t> failing =
            together.size() > 1 ? still_failing(together) : std::vector<std::size_t>();
        best = together[failing.empty() ? 0 : failing.back()];
        return true;
    }

    const Setting* setting_;
    bool was_built_;
    std::filesystem::path folder_;
};

} // namespace

Case shrink(Case failing, const Setting& setting, bool was_built,
            const std::filesystem::path& folder) {
    Shrinker shrinker(std::move(failing), setting, was_built, folder);
    for (const auto edits_of : {removals, simpler_arguments, simpler_kernels, removals}) {
        while (shrinker.round(edits_of(shrinker.best.program))) {
        }
    }
    return shrinker.best;
}

} // namespace random_programs
