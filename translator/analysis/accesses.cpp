#include "analysis/accesses.h"

#include "ir/indexing.h"
#include "ir/offsets.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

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
    bool has_wrapped = false;           ///< on the way to a subscript
};

ir::Change change_of(const Reach& reach) {
    ir::Change change;
    if (reach.scale == 0) return change;
    change.axes = 1U << static_cast<unsigned>(reach.axis);
    change.steps.at(reach.axis) = static_cast<double>(reach.scale);
    return change;
}

/// One function, for one call of it.
class Visit {
public:
    Visit(Findings& findings, const ir::Function& kernel)
        : findings_(&findings), function_(&kernel), walker_(kernel, *findings.module) {
        for (int place = 0; place < std::ssize(kernel.parameters); ++place) {
            const ir::Parameter& each = kernel.parameters[place];
            if (each.role == ir::Role::position && each.binding)
                findings.own_positions[each.variable] = place;
        }
    }

    Visit(Visit& caller, const Expr& call, const ir::Function& callee)
        : findings_(caller.findings_), function_(&callee), walker_(caller.walker_, call, callee),
          caller_(&caller), call_(call) {}

    void run() {
        walker_.cross_borders_by(std::bind_front(&Visit::across_border, this));
        ir::Block body = function_->body;
        walker_.walk(body, [&](const Expr& e) {
            if (e->as<ir::Gather>()) note_access(e);
            if (e->as<ir::Subscript>() && e->operands[0]->as<ir::Member>())
                note_block(e->operands[0]->operands[0], 1);
            if (e->as<ir::Call>()) follow_call(e);
            return e;
        });
    }

private:
    /// Most kernels never need it, since all their subscripts have bounds.
    const ir::Variation& variation() {
        if (variation_) return *variation_;
        return variation_.emplace(*function_, *findings_->module, ir::all_axes,
                                  caller_ ? caller_->variation().passed_in(call_)
                                          : ir::VarMap<ir::Changes>());
    }

    void note_block(const Expr& block, std::int64_t elements) {
        const auto place =
            caller_ || !block->type.is_block() ? std::nullopt : walker_.stream_of(block);
        if (place)
            findings_->accesses.of_blocks[*place] +=
                static_cast<double>(elements) * walker_.repeats();
    }

    void note_stray(const ir::Variable& stream, const ir::Changes& changes) {
        const double step = changes[0].steps[0];
        const bool changes_row =
            std::ranges::any_of(std::span(changes).subspan(1),
                                [](const ir::Change& each) { return each.steps[0] != 0; });
        if (stream.kind == ir::Variable::Kind::gather && (changes_row || std::abs(step) > 1))
            findings_->accesses.strays.push_back(
                {function_->name, walker_.at(), stream.name, step, changes_row});
    }

    /// Between streams of the sweep's shape, a border only holds a position back.
    std::optional<Offset> across_border(const Expr& e, int axis, Offset offset) {
        const bool resizes = is(e, Kind::resized);
        const bool is_far = findings_->borders == Borders::far;
        if (!resizes && !is_far && (offset.scale != 1 || offset.axis != axis)) return {};
        for (const Expr& extent : std::span(e->operands).subspan(1)) {
            const auto place = walker_.stream_of(extent);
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
        const auto place = walker_.stream_of(e->operands[0]);
        if (!place) return;
        // The runtime applies the stream's own border.
        Expr point = e->operands[1];
        const bool has_border = (is(point, Kind::clamped) || is(point, Kind::wrapped)) &&
                                walker_.stream_of(point->operands[1]) == place;
        Access own{
            {Reach{}, Reach{}, Reach{}, Reach{}}, {}, 0, has_border && is(point, Kind::wrapped)};
        ir::OffsetWalker::Components offsets =
            walker_.components_of(has_border ? point->operands[0] : point);
        for (const Expr& subscript : std::span(e->operands).subspan(2))
            offsets.push_back(walker_.of(subscript));
        const bool is_one_operand = e->operands.size() == 2;
        for (int axis = 0; axis < std::ssize(offsets); ++axis) {
            const Range& range = own.subscripts.at(axis) = range_of(offsets[axis], axis);
            own.changes.at(axis) = range
                                       ? change_of(*range)
                                       : variation()
                                             .changes_of(e->operands[is_one_operand ? 1 : axis + 1])
                                             .at(is_one_operand ? axis : 0);
        }
        note_stray(*e->operands[0]->variable(), own.changes);
        if (findings_->has_wrapped) findings_->accesses.alike.insert(*place);
        Access& all = findings_->accesses.by_parameter.try_emplace(*place, own).first->second;
        all.wraps = all.wraps || own.wraps || findings_->has_wrapped;
        std::ranges::transform(all.subscripts, own.subscripts, all.subscripts.begin(), either);
        std::ranges::transform(all.changes, own.changes, all.changes.begin(), &ir::Change::joined);
        if (point->type != ir::point_type())
            all.rank = std::max(all.rank, static_cast<int>(offsets.size()));
        const Range& x = own.subscripts[0];
        double& count = x && x->scale == 1 && x->axis == 0 ? all.in_step
                        : x && x->scale == 0               ? all.in_place
                                                           : all.otherwise;
        count += walker_.repeats();
    }

    Range range_of(std::optional<Offset> offset, int axis) {
        if (!offset) return {};
        if (!offset->base) return Reach{0, 0, offset->low, offset->high};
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
        for (const Expr& each : e->operands) {
            if (each->type.is_block())
                note_block(each, ir::elements_in(each->type.record->fields[0].dimensions));
        }
        const auto is_stream = [](const ir::Parameter& each) {
            return each.variable->is_indexed_stream();
        };
        if (std::ranges::any_of(function.parameters, is_stream)) Visit(*this, e, function).run();
    }

    Findings* findings_;
    const ir::Function* function_;
    ir::OffsetWalker walker_;
    Visit* caller_ = nullptr;
    Expr call_;
    std::optional<ir::Variation> variation_;
};

/// `k` stands for a value that all elements share.
std::string change_text(const ir::Change& change) {
    if (change.axes == 0) return "k";
    const auto axis = static_cast<std::size_t>(std::countr_zero(change.axes));
    const double step = change.steps.at(axis);
    if (!std::has_single_bit(change.axes) || std::isinf(step) || step == 0) return "any";
    const char name = std::string_view("xyzw")[axis];
    const std::string moved = step == 1            ? fmt::format("{} + k", name)
                              : std::abs(step) < 1 ? fmt::format("{}/{:g} + k", name, 1 / step)
                                                   : fmt::format("{:g}{} + k", step, name);
    return change.wraps ? "wrapped " + moved : moved;
}

std::string range_text(const Range& range, const ir::Change& change) {
    if (!range) return change_text(change);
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
    Visit(findings, kernel).run();
    return std::move(findings.accesses);
}

std::string accesses_text(const ir::Module& module) {
    Meter meter(module);
    std::string text;
    for (const ir::Function& kernel : module.functions()) {
        if (!kernel.is_launchable() || meter.of(kernel.name).size > largest_followed) continue;
        for (const auto& [place, access] :
             find_accesses(module, kernel, Borders::far).by_parameter) {
            std::vector<std::string> ranges;
            std::ranges::transform(access.subscripts, access.changes, std::back_inserter(ranges),
                                   range_text);
            if (access.rank > 0) ranges.resize(access.rank);
            text += fmt::format("{}: {}({}){}, {} in all\n",
                                kernel.name.substr(kernel.name.starts_with('.') ? 1 : 0),
                                kernel.parameters[place].variable->name, fmt::join(ranges, ", "),
                                access.wraps ? ", wrapped" : "", access.times());
        }
    }
    return text;
}

} // namespace freshet::analysis
