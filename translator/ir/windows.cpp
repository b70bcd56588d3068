#include "ir/windows.h"

#include "ir/indexing.h"
#include "ir/offsets.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using Reaches = std::array<Reach, 2>;

void widen(Reach& reach, const Reach& more) {
    reach = {reach.axis, std::min(reach.low, more.low), std::max(reach.high, more.high)};
}

/// What the walks of a kernel, and of all that it calls, gather.
struct Findings {
    Module* module;
    std::set<int> tiled;
    bool is_irregular = false;
    Windowed needs = {};
};

/// Rewrites one function, for one call of it.
class Visit {
public:
    Visit(Findings& findings, const std::string& name)
        : findings_(&findings), copy_(renewed((*findings.module)[name])),
          walker_(copy_, *findings.module, false) {
        walker_.follow_y();
    }

    std::string as_kernel() {
        for (const Parameter& each : copy_.parameters) {
            if (each.binding && (each.role == Role::gather || each.role == Role::constant))
                ports_[each.variable] = each.bound();
        }
        return run();
    }

private:
    /// Gives the name of the copy, or the function's own if nothing changes.
    std::string run() {
        note_extents();
        walker_.walk(copy_.body, [&](const Expr& e) {
            if (e->as<Gather>()) return gather(e);
            if (e->as<Indexing>()) return indexing(e);
            return e->as<Call>() ? call(e) : e;
        });
        mark_tiles();
        if (changes_.find_first_not_of('-') == std::string::npos) return copy_.name;
        copy_.name = "." + word_of(copy_.name) + "_in_tile " + copy_.name + ' ' + changes_;
        copy_.comment = "The same, where all that it reads lies in a tile.";
        if (!findings_->module->find(copy_.name)) findings_->module->add(copy_);
        return copy_.name;
    }

    void note_extents() {
        const VarSet written = variables_written(copy_.body, *findings_->module);
        std::erase_if(ports_, [&](const auto& each) { return written.contains(each.first); });
        for_each_statement(copy_.body, [&](const Statement& statement) {
            const auto* declare = statement.as<Declare>();
            if (!declare || declare->values.size() != 1 || written.contains(declare->variable))
                return;
            const auto port = port_of(declare->values[0]);
            if (port && declare->variable->type == point_type()) ports_[declare->variable] = *port;
        });
    }

    void mark_tiles() {
        VarMap<Var> tiles;
        for (Parameter& each : copy_.parameters) {
            const auto port = port_of(use(each.variable));
            if (!record(port && findings_->tiled.contains(*port))) continue;
            const auto tile = std::make_shared<Variable>(*each.variable);
            tile->is_tile = true;
            tiles[each.variable] = tile;
            each.variable = tile;
        }
        replace_variables(copy_.body, tiles);
    }

    /// Calls that decide alike share one copy.
    bool record(bool is_changed) {
        changes_ += is_changed ? '+' : '-';
        return is_changed;
    }

    [[nodiscard]] std::optional<int> port_of(const Expr& e) const {
        const auto found =
            ports_.find(is(e, Indexing::Kind::extent) ? e->operands[0]->variable() : e->variable());
        return found == ports_.end() ? std::nullopt : std::optional(found->second);
    }

    [[nodiscard]] std::optional<Reaches> reaches_of(const Expr& at) const {
        Reaches reaches{};
        for (const int axis : {0, 1}) {
            const auto offset = walker_.of(at, axis);
            if (!offset || offset->scale != 1) return {};
            reaches.at(axis) = {offset->axis, offset->low, offset->high};
        }
        return reaches[0].axis == reaches[1].axis ? std::nullopt : std::optional(reaches);
    }

    void require_inside(int port, const Reaches& reaches) {
        for (const int axis : {0, 1}) {
            const Reach& own = reaches.at(axis);
            widen(findings_->needs.bounds.try_emplace({port, axis, own.axis}, own).first->second,
                  own);
        }
    }

    /// Null unless it has two whole subscripts, or a Point.
    static Expr point_read(const Expr& gather) {
        const Expr& first = gather->operands[1];
        if (first->type == point_type()) return first;
        const Expr& last = gather->operands.back();
        if (first->type.width + std::ssize(gather->operands) != 4 || !first->type.is_whole() ||
            !last->type.is_whole())
            return nullptr;
        return point([&](int axis) -> Value {
            return axis > 1 ? Value(0) : Value(component(axis == 0 ? first : last, axis));
        });
    }

    Expr gather(const Expr& e) {
        const auto port = port_of(e->operands[0]);
        if (!port || !findings_->tiled.contains(*port)) return e;
        const Expr at = point_read(e);
        const auto reaches = at ? reaches_of(at) : std::nullopt;
        findings_->is_irregular = findings_->is_irregular || !reaches;
        if (!reaches) return e;
        require_inside(*port, *reaches);
        return element_at(e->operands[0], at);
    }

    Expr indexing(const Expr& e) {
        using enum Indexing::Kind;
        const Indexing::Kind kind = e->as<Indexing>()->kind;
        if (kind == extent || kind == moved || kind == ordinal || kind == position) return e;
        const auto reaches = reaches_of(e->operands[0]);
        const auto own = port_of(e->operands[1]);
        const auto swept = port_of(e->operands.back());
        if (!reaches || !own || !swept) {
            record(false);
            return e;
        }
        record(true);
        if (kind != resized) require_inside(*own, *reaches);
        if (*own != *swept) findings_->needs.alike.emplace(*own, *swept);
        return make(Indexing{kind, true, true}, e->type, e->operands);
    }

    Expr call(const Expr& e) {
        const std::string& name = e->as<Call>()->function;
        Visit callee(*findings_, name);
        for (std::size_t at = 0; at < e->operands.size(); ++at) {
            const Var& parameter = callee.copy_.parameters[at].variable;
            if (const auto port = port_of(e->operands[at])) callee.ports_[parameter] = *port;
            if (parameter->kind == Variable::Kind::value && parameter->dimensions.empty())
                callee.walker_.assume(parameter, walker_.components_of(e->operands[at]));
        }
        const std::string copy = callee.run();
        if (record(copy != name)) changes_ += '(' + callee.changes_ + ')';
        return make(Call{copy}, e->type, e->operands);
    }

    Findings* findings_;
    Function copy_;
    OffsetWalker walker_;
    VarMap<int> ports_;
    std::string changes_;
};

} // namespace

std::optional<Windowed> read_from_tiles(Module& module, const std::string& kernel,
                                        const std::set<int>& gathers) {
    Findings findings{&module, gathers};
    findings.needs.function = Visit(findings, kernel).as_kernel();
    return findings.is_irregular ? std::nullopt : std::optional(findings.needs);
}

} // namespace freshet::ir
