#include "graph/mpi/footprints.h"

#include "ir/indexing.h"
#include "ir/offsets.h"

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Expr;
using ir::Offset;
using Kind = ir::Indexing::Kind;
using Range = std::optional<SubscriptRange>;

/// Each call is followed afresh.
constexpr int largest_followed = 100'000;

Range either(const Range& a, const Range& b) {
    if (!a || !b || a->scale != b->scale || a->axis != b->axis) return {};
    return SubscriptRange{a->axis, a->scale, std::min(a->low, b->low), std::max(a->high, b->high)};
}

/// After a wrap, a clamp may hold a position back on either side.
Offset either_way(Offset offset) {
    offset.high = std::max(offset.high, -offset.low);
    offset.low = -offset.high;
    return offset;
}

struct Findings {
    const ir::Module* module;
    Footprints footprints = {};
    ir::VarMap<int> positions = {};
    bool has_wrapped = false; ///< on the way to a subscript
};

class Visit {
public:
    Visit(Findings& findings, const ir::Function& function)
        : findings_(&findings), function_(&function), walker_(function, *findings.module, false) {
        walker_.follow_axes(4);
        walker_.cross_borders_by([this](const Expr& e, int axis, const Offset& before) {
            return across_border(e, axis, before);
        });
    }

    void as_kernel() {
        for (const ir::Parameter& each : function_->parameters)
            (each.role == ir::Role::position ? findings_->positions : ports_)[each.variable] =
                each.port;
        run();
    }

private:
    void run() {
        const ir::VarSet written = ir::variables_written(function_->body, *findings_->module);
        std::erase_if(ports_, [&](const auto& each) {
            return written.contains(each.first) && !each.first->is_indexed_stream();
        });
        ir::for_each_statement(function_->body, [&](const ir::Statement& statement) {
            const auto* declare = statement.as<ir::Declare>();
            if (!declare || declare->values.size() != 1 || written.contains(declare->variable) ||
                declare->variable->type != ir::point_type())
                return;
            if (const auto port = port_of(declare->values[0])) ports_[declare->variable] = *port;
        });
        ir::Block body = function_->body;
        walker_.walk(body, [&](const Expr& e) {
            if (e->as<ir::Gather>()) note_access(e);
            if (e->as<ir::Call>()) follow_call(e);
            return e;
        });
    }

    /// Of a stream, or of an extent.
    [[nodiscard]] std::optional<int> port_of(const Expr& e) const {
        const auto found =
            ports_.find(is(e, Kind::extent) ? e->operands[0]->variable() : e->variable());
        return found == ports_.end() ? std::nullopt : std::optional(found->second);
    }

    /// Between streams of the sweep's shape, a border only holds a position back.
    std::optional<Offset> across_border(const Expr& e, int axis, Offset offset) {
        const bool resizes = is(e, Kind::resized);
        if (!resizes && (offset.scale != 1 || offset.axis != axis)) return {};
        for (const Expr& extent : std::span(e->operands).subspan(1)) {
            const auto port = port_of(extent);
            if (!port) return {};
            findings_->footprints.alike.insert(*port);
        }
        if (resizes) return offset;
        findings_->has_wrapped |= is(e, Kind::wrapped);
        offset.low = std::min<std::int64_t>(offset.low, 0);
        offset.high = std::max<std::int64_t>(offset.high, 0);
        return findings_->has_wrapped ? either_way(offset) : offset;
    }

    void note_access(const Expr& e) {
        const auto port = port_of(e->operands[0]);
        if (!port) return;
        // The runtime applies the stream's own border.
        Expr point = e->operands[1];
        const bool has_border = (is(point, Kind::clamped) || is(point, Kind::wrapped)) &&
                                port_of(point->operands[1]) == port;
        Footprint own{{SubscriptRange{}, SubscriptRange{}, SubscriptRange{}, SubscriptRange{}},
                      has_border && is(point, Kind::wrapped)};
        ir::OffsetWalker::Components offsets =
            walker_.components_of(has_border ? point->operands[0] : point);
        for (const Expr& subscript : std::span(e->operands).subspan(2))
            offsets.push_back(walker_.of(subscript));
        for (int axis = 0; axis < std::ssize(offsets); ++axis)
            own.subscripts.at(axis) = range_of(offsets[axis], axis);
        if (findings_->has_wrapped) findings_->footprints.alike.insert(*port);
        Footprint& all = findings_->footprints.by_port.try_emplace(*port, own).first->second;
        all.wraps = all.wraps || own.wraps || findings_->has_wrapped;
        std::ranges::transform(all.subscripts, own.subscripts, all.subscripts.begin(), either);
    }

    Range range_of(std::optional<Offset> offset, int axis) {
        if (!offset) return {};
        if (!offset->base) return SubscriptRange{0, 0, offset->low, offset->high};
        const auto position = findings_->positions.find(offset->base);
        if (position == findings_->positions.end()) return {};
        if (position->second != ir::visited) findings_->footprints.alike.insert(position->second);
        findings_->footprints.counts_in_ints |= offset->is_narrow;
        if (findings_->has_wrapped) {
            if (offset->scale != 1 || offset->axis != axis) return {};
            offset = either_way(*offset);
        }
        return SubscriptRange{offset->axis, offset->scale, offset->low, offset->high};
    }

    void follow_call(const Expr& e) {
        const ir::Function& function = (*findings_->module)[e->as<ir::Call>()->function];
        if (std::ranges::none_of(function.parameters, [](const ir::Parameter& each) {
                return each.variable->is_indexed_stream();
            }))
            return;
        Visit callee(*findings_, function);
        for (std::size_t at = 0; at < e->operands.size(); ++at) {
            const ir::Var& parameter = function.parameters[at].variable;
            if (const auto port = port_of(e->operands[at])) callee.ports_[parameter] = *port;
            if (parameter->kind == ir::Variable::Kind::value && parameter->dimensions.empty())
                callee.walker_.assume(parameter, walker_.components_of(e->operands[at]));
        }
        callee.run();
    }

    Findings* findings_;
    const ir::Function* function_;
    ir::OffsetWalker walker_;
    ir::VarMap<int> ports_;
};

} // namespace

Footprints find_footprints(const Launch& launch, const ir::Module& module,
                           ir::WorkEstimates& estimates) {
    if (launch.element.empty()) return {};
    Findings findings{&module};
    const bool is_followed = estimates.of(launch.element).size <= largest_followed;
    if (is_followed) Visit(findings, module[launch.element]).as_kernel();
    for (int at = 0; at < std::ssize(launch.ports); ++at) {
        const Port& port = launch.ports[at];
        const bool is_listed = port.is_indexed() && !port.is_in_every_pass() && !port.is_spread() &&
                               launch.slots[port.slot].kind != Slot::Kind::pushed;
        // Only its extent is used.
        const Range unread = is_followed ? Range(SubscriptRange{}) : std::nullopt;
        if (is_listed)
            findings.footprints.by_port.try_emplace(at,
                                                    Footprint{{unread, unread, unread, unread}});
        if (!is_listed) findings.footprints.by_port.erase(at);
    }
    findings.footprints.adds_to_scatters = estimates.of(launch.element).has_atomics;
    return findings.footprints;
}

} // namespace freshet::graph
