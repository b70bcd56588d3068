#include "explain/remarks.h"

#include "analysis/accesses.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace freshet::explain {
namespace {

class Remarks {
public:
    explicit Remarks(const ir::Module& module) : module_(&module) {}

    /// For one call of it, or as a kernel if nothing is given.
    void find_divergence(const ir::Function& function, const ir::VarMap<ir::Changes>& given) {
        const ir::Variation variation(function, *module_, ir::across, given);
        Location at = function.at;
        ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
            if (statement.at.file >= 0) at = statement.at;
            const std::vector<ir::Expr> roots = expressions_of(statement);
            const bool branches = statement.as<ir::If>() || statement.as<ir::Switch>();
            if (branches && variation.of(roots[0]) != 0) {
                add("divergent-branch", at, function.name,
                    "neighbouring elements may go different ways here, and then all wait for both");
            }
            if (statement.as<ir::Loop>() && variation.diverges(statement)) {
                add("divergent-loop", at, function.name,
                    "neighbouring elements may leave this loop at different turns, and then all "
                    "wait for the last");
            }
            for (const ir::Expr& root : roots) {
                ir::for_each_expression(root, [&](const ir::Expr& e) {
                    if (e->as<ir::Call>()) follow(e, variation);
                });
            }
        });
    }

    void find_strays(const ir::Function& kernel) {
        for (const analysis::Stray& each :
             find_accesses(*module_, kernel, analysis::Borders::far).strays) {
            const std::string name = '\'' + each.stream + '\'';
            add("uncoalesced-gather", each.at, each.function,
                each.changes_row        ? "neighbouring elements read different rows of " + name
                : std::isinf(each.step) ? "neighbouring elements may read " + name + " far apart"
                                        : "neighbouring elements read " + name + " in steps of " +
                                              std::to_string(std::lround(std::abs(each.step))));
        }
    }

    std::vector<Remark> in_order() && {
        std::vector<Remark> all;
        all.reserve(found_.size());
        for (auto& each : found_) all.push_back(std::move(each.second));
        return all;
    }

private:
    void add(const char* kind, Location at, const std::string& function, const std::string& text) {
        if (at.file >= 0)
            found_.try_emplace({at, kind + text}, Remark{kind, at, ir::word_of(function), text});
    }

    void follow(const ir::Expr& call, const ir::Variation& variation) {
        constexpr std::size_t most_visits = 8;
        const ir::Function& callee = (*module_)[call->as<ir::Call>()->function];
        const ir::VarMap<ir::Changes> given = variation.passed_in(call);
        auto& visits = visits_[callee.name];
        if (callee.at.file < 0 || visits.size() == most_visits ||
            std::ranges::count(visits, given) > 0)
            return;
        visits.push_back(given);
        find_divergence(callee, given);
    }

    const ir::Module* module_;
    std::map<std::pair<Location, std::string>, Remark> found_;
    std::map<std::string, std::vector<ir::VarMap<ir::Changes>>> visits_;
};

} // namespace

std::vector<Remark> find_remarks(const ir::Module& module) {
    Remarks remarks(module);
    analysis::Meter meter(module);
    for (const ir::Function& kernel : module.functions()) {
        if (!kernel.is_launchable() || kernel.at.file < 0) continue;
        remarks.find_divergence(kernel, {});
        if (meter.of(kernel.name).size <= analysis::largest_followed) remarks.find_strays(kernel);
    }
    return std::move(remarks).in_order();
}

} // namespace freshet::explain
