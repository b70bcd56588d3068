// Follows how much each value changes from one element to the next along x.
#include "explain/remarks.h"

#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace freshet::explain {
namespace {

using ir::Expr;
using ir::Operator;

/// Where the change is no constant.
constexpr double uneven = INFINITY;
/// For each component.
using Steps = std::array<double, 4>;

Steps all_of(double step) { return {step, step, step, step}; }
bool varies(const Steps& steps) { return steps != Steps{}; }

struct Findings {
    const ir::Module* module;
    std::map<std::pair<Location, std::string>, Remark> remarks = {};
    std::set<std::pair<std::string, std::vector<Steps>>> visited = {};
    std::map<std::string, int> visits = {};
};

void examine(Findings& findings, const ir::Function& function, const std::vector<Steps>& arguments);

class Examiner {
public:
    Examiner(Findings& findings, const ir::Function& function, const std::vector<Steps>& arguments)
        : findings_(&findings), function_(&function), at_(function.at) {
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            if (!function.parameters[at].is_written() || function.parameters[at].keeps_old)
                steps_[function.parameters[at].variable] = arguments[at];
        }
    }

    void run() {
        // Enough for what loops carry round in any kernel that is written by hand.
        constexpr int most_rounds = 8;
        for (int round = 0; round < most_rounds && std::exchange(has_changed_, false); ++round)
            walk(function_->body, false);
        is_last_round_ = true;
        walk(function_->body, false);
    }

private:
    void remark(const char* kind, const std::string& text) {
        if (!is_last_round_ || at_.file < 0) return;
        findings_->remarks.try_emplace({at_, kind + text},
                                       Remark{kind, at_, ir::word_of(function_->name), text});
    }

    void assign(const ir::Var& variable, const Steps& steps, const Expr& place = nullptr) {
        const auto* swizzle = place && place->operands.size() == 1 && place->operands[0]->variable()
                                  ? place->as<ir::Swizzle>()
                                  : nullptr;
        const bool is_whole = !place || place->variable();
        Steps& known = steps_.try_emplace(variable, all_of(NAN)).first->second;
        for (int at = 0; at < (swizzle ? std::ssize(swizzle->components) : 4); ++at) {
            double& own = known.at(swizzle ? swizzle->components[at] : at);
            const double given = swizzle || is_whole ? steps.at(at) : varies(steps) ? uneven : 0;
            const double joined = std::isnan(own) || own == given ? given : uneven;
            has_changed_ = has_changed_ || joined != own;
            own = joined;
        }
    }

    static Steps of_arithmetic(const Expr& e, const std::vector<Steps>& parts) {
        Steps result{};
        for (int at = 0; at < 4; ++at) {
            const double a = parts[0].at(at);
            const double b = parts.back().at(at);
            double& own = result.at(at);
            if (std::isinf(a) || std::isinf(b)) {
                own = uneven;
            } else if (e->is(Operator::add) || e->is(Operator::subtract)) {
                own = e->is(Operator::add) ? a + b : a - b;
            } else if (e->is(Operator::negate)) {
                own = -a;
            } else if (a != 0 || b != 0) {
                const Expr factor = ir::fold(e->operands[a == 0 ? 0 : 1 % parts.size()]);
                const auto* literal = factor ? factor->as<ir::Literal>() : nullptr;
                const double by = !literal                 ? uneven
                                  : factor->type.is_real() ? literal->real
                                                           : static_cast<double>(literal->whole);
                const bool divides = e->is(Operator::divide) && b == 0 && literal && by != 0;
                own = e->is(Operator::multiply) ? (a + b) * by : divides ? a / by : uneven;
            }
        }
        return result;
    }

    void check_gather(const Expr& e, const std::vector<Steps>& parts) {
        std::vector<double> steps;
        for (std::size_t at = 1; at < parts.size(); ++at)
            steps.insert(steps.end(), parts[at].begin(),
                         parts[at].begin() + e->operands[at]->type.width);
        const bool changes_row =
            std::ranges::any_of(std::span(steps).subspan(1), [](double step) { return step != 0; });
        if (!changes_row && std::abs(steps[0]) <= 1) return;
        const std::string name = '\'' + e->operands[0]->variable()->name + '\'';
        remark("uncoalesced-gather",
               changes_row            ? "neighbouring elements read different rows of " + name
               : std::isinf(steps[0]) ? "neighbouring elements may read " + name + " far apart"
                                      : "neighbouring elements read " + name + " in steps of " +
                                            std::to_string(std::lround(std::abs(steps[0]))));
    }

    Steps of(const Expr& e) {
        if (const ir::Var variable = e->variable()) {
            Steps known = steps_.contains(variable) ? steps_.at(variable) : Steps{};
            std::ranges::replace_if(known, [](double step) { return std::isnan(step); }, 0);
            return variable->type.is_vector() || variable->type == ir::point_type()
                       ? known
                       : all_of(known[0]);
        }
        std::vector<Steps> parts;
        for (const Expr& operand : e->operands) parts.push_back(of(operand));
        if (e->as<ir::Operation>()) return of_arithmetic(e, parts);
        if (e->as<ir::Convert>()) return parts[0];
        if (e->as<ir::Member>() && e->operands[0]->type == ir::point_type())
            return all_of(parts[0].at(std::string_view("xyzw").find(e->as<ir::Member>()->name)));
        if (const auto* swizzle = e->as<ir::Swizzle>()) {
            Steps result = all_of(parts[0].at(swizzle->components[0]));
            for (std::size_t at = 0; at < swizzle->components.size(); ++at)
                result.at(at) = parts[0].at(swizzle->components[at]);
            return result;
        }
        if (e->as<ir::Construct>() && e->type.is_vector()) {
            Steps result = parts[0];
            int next = 0;
            for (std::size_t at = 0; at < parts.size(); ++at) {
                for (int each = 0; each < e->operands[at]->type.width; ++each)
                    result.at(next++) = parts[at].at(each);
            }
            return result;
        }
        if (e->as<ir::Gather>()) check_gather(e, parts);
        if (e->as<ir::Call>() && is_last_round_)
            examine(*findings_, (*findings_->module)[e->as<ir::Call>()->function], parts);
        // A clamped or rounded index stays near its neighbour's.
        const auto* named = e->as<ir::Intrinsic>();
        const std::set<std::string_view> gentle{"abs", "ceil", "clamp", "floor", "fmod",
                                                "max", "min",  "round", "trunc"};
        if (named && gentle.contains(named->name) && std::ranges::count_if(parts, varies) == 1)
            return *std::ranges::find_if(parts, varies);
        return all_of(std::ranges::any_of(parts, varies) ? uneven : 0);
    }

    /// Gives whether some elements may jump out of it while others go on.
    bool walk(const ir::Block& block, bool diverges) {
        bool some_leave = false;
        for (const ir::Statement& statement : block) {
            if (statement.at.file >= 0) at_ = statement.at;
            if (const auto* loop = statement.as<ir::Loop>()) {
                walk_loop(*loop, diverges);
                continue;
            }
            Steps steps{};
            for (const Expr& each : expressions_of(statement)) {
                const auto* assigned = statement.as<ir::Assign>();
                if (assigned && each == assigned->place && each != assigned->value) continue;
                const Steps own = of(each);
                steps = varies(steps) ? all_of(uneven) : own;
            }
            const bool forks =
                (statement.as<ir::If>() || statement.as<ir::Switch>()) && varies(steps);
            if (forks)
                remark(
                    "divergent-branch",
                    "neighbouring elements may go different ways here, and then all wait for both");
            if (const auto* declare = statement.as<ir::Declare>();
                declare && !declare->values.empty())
                assign(declare->variable, steps);
            for (const Expr& place : places_written(statement, *findings_->module)) {
                const bool is_plain = statement.as<ir::Assign>() && !diverges;
                if (!root_of(place)->is_indexed_stream())
                    assign(root_of(place),
                           is_plain || (!diverges && !varies(steps)) ? steps : all_of(uneven),
                           place);
            }
            some_leave = some_leave ||
                         (diverges && (statement.as<ir::Break>() || statement.as<ir::Return>()));
            for (const ir::Block* inner : blocks_of(statement))
                some_leave =
                    (walk(*inner, diverges || forks) && !statement.as<ir::Switch>()) || some_leave;
        }
        return some_leave;
    }

    void walk_loop(const ir::Loop& loop, bool diverges) {
        const Location at = at_;
        walk(loop.start, false);
        const bool ends_unevenly = loop.test && varies(of(loop.test));
        const bool some_leave = walk(loop.body, false);
        walk(loop.step, false);
        if (diverges || ends_unevenly || some_leave) {
            for (const ir::Var& variable : ir::variables_written(loop.body, *findings_->module)) {
                if (!variable->is_indexed_stream()) assign(variable, all_of(uneven));
            }
        }
        at_ = at;
        if (ends_unevenly || some_leave)
            remark("divergent-loop", "neighbouring elements may leave this loop at different "
                                     "turns, and then all wait for the last");
    }

    Findings* findings_;
    const ir::Function* function_;
    ir::VarMap<Steps> steps_;
    Location at_;
    bool has_changed_ = true;
    bool is_last_round_ = false;
};

void examine(Findings& findings, const ir::Function& function,
             const std::vector<Steps>& arguments) {
    constexpr int most_visits = 8;
    if (function.at.file < 0 || !findings.visited.emplace(function.name, arguments).second ||
        ++findings.visits[function.name] > most_visits)
        return;
    Examiner(findings, function, arguments).run();
}

} // namespace

std::vector<Remark> find_remarks(const ir::Module& module) {
    Findings findings{&module};
    for (const ir::Function& function : module.functions()) {
        if (!function.is_launchable()) continue;
        std::vector<Steps> arguments;
        for (const ir::Parameter& each : function.parameters) {
            const bool is_own = each.role == ir::Role::input || each.is_written();
            arguments.push_back(each.role == ir::Role::position ? Steps{1}
                                                                : all_of(is_own ? uneven : 0));
        }
        examine(findings, function, arguments);
    }
    std::vector<Remark> remarks;
    remarks.reserve(findings.remarks.size());
    for (auto& [key, remark] : findings.remarks) remarks.push_back(std::move(remark));
    return remarks;
}

} // namespace freshet::explain
