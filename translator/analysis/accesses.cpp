#include "analysis/accesses.h"

#include "ir/indexing.h"
#include "ir/offsets.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::analysis {
namespace {

using ir::Expr;
using ir::Offset;
using Kind = ir::Indexing::Kind;
using Range = std::optional<Reach>;

Range either(const Range& a, const Range& b) {
    if (!a || !b || a->scale != b->scale || a->axis != b->axis) return {};
    return Reach{a->axis, a->scale, std::min(a->low, b->low), std::max(a->high, b->high)};
}

/// After a wrap, a clamp may hold a position back on either side.
Offset either_way(Offset offset) {
    offset.high = std::max(offset.high, -offset.low);
    offset.low = -offset.high;
    return offset;
}

struct Findings {
    const ir::Module* module;
    Borders borders;
    Accesses accesses = {};
    ir::VarMap<int> own_positions = {}; ///< in an input. The one that is visited is not among them
    ir::VarSet positions = {};
    bool has_wrapped = false; ///< on the way to a subscript
};

class Visit {
public:
    Visit(Findings& findings, const ir::Function& function, double repeats)
        : findings_(&findings), function_(&function), walker_(function, *findings.module, false),
          repeats_(repeats) {
        walker_.follow_axes(4);
        walker_.cross_borders_by([this](const Expr& e, int axis, const Offset& before) {
            return across_border(e, axis, before);
        });
    }

    void as_kernel() {
        for (int place = 0; place < std::ssize(function_->parameters); ++place) {
            const ir::Parameter& each = function_->parameters[place];
            if (each.role != ir::Role::position) {
                parameters_[each.variable] = place;
                continue;
            }
            findings_->positions.insert(each.variable);
            if (each.binding) findings_->own_positions[each.variable] = place;
        }
        run();
    }

private:
    void run() {
        const ir::VarSet written = ir::variables_written(function_->body, *findings_->module);
        std::erase_if(parameters_, [&](const auto& each) {
            return written.contains(each.first) && !each.first->is_indexed_stream();
        });
        ir::for_each_statement(function_->body, [&](const ir::Statement& statement) {
            const auto* declare = statement.as<ir::Declare>();
            if (!declare || declare->values.size() != 1 || written.contains(declare->variable) ||
                declare->variable->type != ir::point_type())
                return;
            if (const auto place = parameter_of(declare->values[0]))
                parameters_[declare->variable] = *place;
        });
        ir::Block body = function_->body;
        walker_.walk(body, [&](const Expr& e) {
            if (e->as<ir::Gather>()) note_access(e);
            if (e->as<ir::Call>()) follow_call(e);
            return e;
        });
    }

    /// Of a stream, or of an extent.
    [[nodiscard]] std::optional<int> parameter_of(const Expr& e) const {
        const auto found =
            parameters_.find(is(e, Kind::extent) ? e->operands[0]->variable() : e->variable());
        return found == parameters_.end() ? std::nullopt : std::optional(found->second);
    }

    /// Between streams of the sweep's shape, a border only holds a position back.
    std::optional<Offset> across_border(const Expr& e, int axis, Offset offset) {
        const bool resizes = is(e, Kind::resized);
        const bool is_far = findings_->borders == Borders::far;
        if (!resizes && !is_far && (offset.scale != 1 || offset.axis != axis)) return {};
        for (const Expr& extent : std::span(e->operands).subspan(1)) {
            const auto place = parameter_of(extent);
            if (!place) return {};
            findings_->accesses.alike.insert(*place);
        }
        if (resizes || is_far) return offset;
        findings_->has_wrapped |= is(e, Kind::wrapped);
        offset.low = std::min<std::int64_t>(offset.low, 0);
        offset.high = std::max<std::int64_t>(offset.high, 0);
        return findings_->has_wrapped ? either_way(offset) : offset;
    }

    void note_access(const Expr& e) {
        const auto place = parameter_of(e->operands[0]);
        if (!place) return;
        // The runtime applies the stream's own border.
        Expr point = e->operands[1];
        const bool has_border = (is(point, Kind::clamped) || is(point, Kind::wrapped)) &&
                                parameter_of(point->operands[1]) == place;
        Access own{{Reach{}, Reach{}, Reach{}, Reach{}}, 0, has_border && is(point, Kind::wrapped)};
        ir::OffsetWalker::Components offsets =
            walker_.components_of(has_border ? point->operands[0] : point);
        for (const Expr& subscript : std::span(e->operands).subspan(2))
            offsets.push_back(walker_.of(subscript));
        for (int axis = 0; axis < std::ssize(offsets); ++axis)
            own.subscripts.at(axis) = range_of(offsets[axis], axis);
        if (findings_->has_wrapped) findings_->accesses.alike.insert(*place);
        Access& all = findings_->accesses.by_parameter.try_emplace(*place, own).first->second;
        all.wraps = all.wraps || own.wraps || findings_->has_wrapped;
        std::ranges::transform(all.subscripts, own.subscripts, all.subscripts.begin(), either);
        if (point->type != ir::point_type())
            all.rank = std::max(all.rank, static_cast<int>(offsets.size()));
        const Range& x = own.subscripts[0];
        double& count = x && x->scale == 1 && x->axis == 0 ? all.in_step
                        : x && x->scale == 0               ? all.in_place
                                                           : all.otherwise;
        count += repeats_ * walker_.repeats();
    }

    Range range_of(std::optional<Offset> offset, int axis) {
        if (!offset) return {};
        if (!offset->base) return Reach{0, 0, offset->low, offset->high};
        if (!findings_->positions.contains(offset->base)) return {};
        if (findings_->own_positions.contains(offset->base))
            findings_->accesses.alike.insert(findings_->own_positions.at(offset->base));
        findings_->accesses.counts_in_ints |= offset->is_narrow;
        if (findings_->has_wrapped) {
            if (offset->scale != 1 || offset->axis != axis) return {};
            offset = either_way(*offset);
        }
        return Reach{offset->axis, offset->scale, offset->low, offset->high};
    }

    void follow_call(const Expr& e) {
        const ir::Function& function = (*findings_->module)[e->as<ir::Call>()->function];
        if (std::ranges::none_of(function.parameters, [](const ir::Parameter& each) {
                return each.variable->is_indexed_stream();
            }))
            return;
        Visit callee(*findings_, function, repeats_ * walker_.repeats());
        for (std::size_t at = 0; at < e->operands.size(); ++at) {
            const ir::Var& parameter = function.parameters[at].variable;
            if (const auto place = parameter_of(e->operands[at]))
                callee.parameters_[parameter] = *place;
            if (parameter->kind == ir::Variable::Kind::value && parameter->dimensions.empty())
                callee.walker_.assume(parameter, walker_.components_of(e->operands[at]));
        }
        callee.run();
    }

    Findings* findings_;
    const ir::Function* function_;
    ir::OffsetWalker walker_;
    double repeats_;
    ir::VarMap<int> parameters_;
};

std::string range_text(const Range& range) {
    if (!range) return "any";
    std::string offsets = range->low == range->high
                              ? std::to_string(range->low)
                              : fmt::format("{}..{}", range->low, range->high);
    if (range->scale == 0) return offsets;
    return fmt::format("{}{}{}", range->scale == 1 ? "" : std::to_string(range->scale),
                       "xyzw"[range->axis], offsets == "0" ? "" : " + " + offsets);
}

} // namespace

bool Access::is_at_own_position() const {
    for (int axis = 0; axis < (rank == 0 ? std::ssize(subscripts) : rank); ++axis) {
        if (subscripts.at(axis) != Reach{axis, 1, 0, 0}) return false;
    }
    return true;
}

Accesses find_accesses(const ir::Module& module, const ir::Function& kernel, Borders borders) {
    Findings findings{&module, borders};
    Visit(findings, kernel, 1).as_kernel();
    return std::move(findings.accesses);
}

std::string accesses_text(const ir::Module& module) {
    constexpr int largest_followed = 100'000;
    ir::WorkEstimates estimates(module);
    std::string text;
    for (const ir::Function& kernel : module.functions()) {
        if (!kernel.is_launchable() || estimates.of(kernel.name).size > largest_followed) continue;
        for (const auto& [place, access] :
             find_accesses(module, kernel, Borders::far).by_parameter) {
            std::vector<std::string> ranges;
            std::ranges::transform(access.subscripts, std::back_inserter(ranges), range_text);
            if (access.rank > 0) ranges.resize(access.rank);
            text += fmt::format("{}: {}({}){}, {} in all\n", ir::word_of(kernel.name),
                                kernel.parameters[place].variable->name, fmt::join(ranges, ", "),
                                access.wraps ? ", wrapped" : "", access.times());
        }
    }
    return text;
}

} // namespace freshet::analysis
