#include "ir/shared_loops.h"

#include "ir/build.h"
#include "ir/counted_loop.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>
#include <bit>

namespace freshet::ir {
namespace {

/// What a value may differ with, among the threads of a group and the turns of a loop.
enum Causes : std::uint8_t { none = 0, along_x = 1, along_y = 2, turn = 4, anything = 15 };

// A shorter loop would leave most of a tile unread.
constexpr std::int64_t fewest_turns = 64;
constexpr int largest_subscript = 64;

class Dependence {
public:
    Dependence(const Function& kernel, const Module& module)
        : written_(variables_written(kernel.body, module)) {
        for (const Parameter& each : kernel.parameters) {
            const bool is_fixed = each.role == Role::constant || each.role == Role::gather;
            if (is_fixed && !written_.contains(each.variable)) known_[each.variable] = {};
            if (each.role == Role::position) known_[each.variable] = {along_x, along_y, none, none};
        }
    }

    /// A local that keeps its first value, or null.
    [[nodiscard]] const Declare* as_constant(const Statement& statement) const {
        const auto* declare = statement.as<Declare>();
        const bool is_constant = declare && declare->values.size() == 1 &&
                                 declare->variable->dimensions.empty() &&
                                 !written_.contains(declare->variable);
        return is_constant ? declare : nullptr;
    }

    void note(const Statement& statement) {
        const Declare* declare = as_constant(statement);
        for (int at = 0; declare && at < 4; ++at)
            known_[declare->variable].at(at) = of(declare->values[0], at);
    }

    /// Of all its components.
    [[nodiscard]] int of(const Expr& e, const Var& counter = nullptr) const {
        if (counter && e->variable() == counter) return turn;
        int causes = none;
        const auto part = part_of(e);
        if (e->variable() || (part && part->first->variable())) {
            for (int at = 0; at < 4; ++at) causes |= of(e, at);
            return counter && part && part->first->variable() == counter ? turn : causes;
        }
        for (const Expr& operand : e->operands) causes |= of(operand, counter);
        return causes;
    }

private:
    /// The vector or Point that a scalar is one component of.
    static std::optional<std::pair<Expr, int>> part_of(const Expr& e) {
        if (e->as<Swizzle>() && !e->type.is_vector())
            return {{e->operands[0], e->as<Swizzle>()->components[0]}};
        if (!e->as<Member>() || e->operands[0]->type != point_type()) return {};
        return {{e->operands[0], std::string_view("xyzw").find(e->as<Member>()->name)}};
    }

    [[nodiscard]] int of(const Expr& e, int component) const {
        if (const Var variable = e->variable()) {
            if (variable->kind == Variable::Kind::constant) return none;
            const auto found = known_.find(variable);
            return found == known_.end() ? anything : found->second.at(component);
        }
        if (const auto part = part_of(e)) return of(part->first, part->second);
        if (e->type.is_vector()) {
            component = std::min(component, e->type.width - 1);
            if (e->as<Convert>()) return of(e->operands[0], component);
            if (const auto* mask = e->as<Swizzle>())
                return of(e->operands[0], mask->components[component]);
            if (e->as<Construct>() && std::ssize(e->operands) == e->type.width)
                return of(e->operands[component]);
        }
        return of(e);
    }

    VarSet written_;
    VarMap<std::array<int, 4>> known_;
};

bool may_return(const Statement& statement) {
    bool found = false;
    for_each_statement({statement}, [&](const Statement& each) { found |= !!each.as<Return>(); });
    return found;
}

struct SharedRead {
    Expr gather;   ///< as the loop has it
    Expr expanded; ///< without the loop's locals
    int causes;    ///< other than the turn
};

struct SharedLoop {
    Statement* statement;
    Var counter;
    std::vector<SharedRead> reads = {};
};

class Finder {
public:
    Finder(Function& kernel, const Module& module) : module_(&module), dependence_(kernel, module) {
        search(kernel.body);
    }

    std::vector<SharedLoop> loops;

private:
    /// Gives whether all threads reach its end.
    bool search(Block& block) {
        for (Statement& statement : block) {
            if (auto* scope = statement.as<Scope>()) {
                if (search(scope->body)) continue;
                return false;
            }
            if (may_return(statement)) return false;
            dependence_.note(statement);
            const Var counter = statement.as<Loop>() ? counter_of(*statement.as<Loop>()) : nullptr;
            if (!counter) continue;
            SharedLoop loop{&statement, counter};
            find_reads(loop);
            if (!loop.reads.empty()) loops.push_back(std::move(loop));
        }
        return true;
    }

    /// Null unless all threads count the same turns, one by one.
    [[nodiscard]] Var counter_of(const Loop& loop) const {
        if (loop.kind != Loop::Kind::test_first || !loop.test || loop.start.size() != 1 ||
            loop.step.size() != 1 || breaks_out(loop.body) ||
            (!loop.test->is(Operator::less) && !loop.test->is(Operator::less_equal)))
            return nullptr;
        const auto* declare = loop.start[0].as<Declare>();
        const auto* assign = loop.start[0].as<Assign>();
        const Var counter = declare ? declare->variable : assign->place->variable();
        if (!counter || (declare && declare->values.size() != 1)) return nullptr;
        const Expr& first = declare ? declare->values[0] : assign->value;
        // Floats count exactly from a whole number.
        const bool is_exact = counter->type == int_type || counter->type == Type{Scalar::u32} ||
                              (counter->type == float_type && same(first, zero(float_type)));
        const auto count = counted(loop, *module_);
        const bool is_shared = is_exact && step_of(loop.step[0], counter) == 1 &&
                               dependence_.of(first) == none &&
                               dependence_.of(loop.test, counter) == turn &&
                               !variables_written(loop.body, *module_).contains(counter) &&
                               (!count || count->turns >= fewest_turns);
        return is_shared ? counter : nullptr;
    }

    void find_reads(SharedLoop& loop) const {
        VarMap<Expr> locals;
        const auto expand = [&](const Expr& root) {
            return rewrite(root, [&](const Expr& e) {
                const auto found = locals.find(e->variable());
                return found == locals.end() ? e : found->second;
            });
        };
        const auto consider = [&](const Expr& e) {
            const auto is_known = [&](const SharedRead& read) { return same(read.gather, e); };
            if (!e->as<Gather>() || std::ranges::any_of(loop.reads, is_known)) return;
            const Expr expanded = expand(e);
            bool has_points = false; // which are read with no clamp, and a tile may pass the end
            bool has_gathers = false;
            for (const Expr& subscript : std::span(expanded->operands).subspan(1)) {
                for_each_expression(subscript, [&](const Expr& part) {
                    has_gathers |= part->as<Gather>() || part->as<Call>();
                });
                has_points |= subscript->type == point_type();
            }
            const int causes = dependence_.of(expanded, loop.counter) ^ turn;
            if (causes <= along_y && !has_points && !has_gathers)
                loop.reads.push_back({e, expanded, causes});
        };
        for_each_statement(loop.statement->as<Loop>()->body, [&](const Statement& statement) {
            for (const Expr& root : expressions_of(statement)) for_each_expression(root, consider);
            const Declare* local = dependence_.as_constant(statement);
            const Expr value = local ? expand(local->values[0]) : nullptr;
            if (value && count_nodes(value) <= largest_subscript) locals[local->variable] = value;
        });
    }

    const Module* module_;
    Dependence dependence_;
};

/// For ints that cannot overflow.
Value small(Operator op, const Value& a, const Value& b) {
    return make(Operation{op, true}, int_type, {a, b});
}

class Tiler {
public:
    Tiler(Function& kernel, SharedLoops& made) : kernel_(&kernel), made_(&made), self_(0) {
        self_ = add_parameter(variable("self", int_type), Handed::thread);
    }

    /// Each thread loads one element of each tile, as its own position would read it.
    void tile(const SharedLoop& shared) {
        Loop& loop = *shared.statement->as<Loop>();
        const Value counter = shared.counter;
        const int stretch = made_->width;
        const Value across = made_->height == 1 ? self_ : self_ % stretch;
        const Value down = self_ / stretch;
        const Var step = variable("turn", int_type);
        Block body;
        Writer out(body);
        out.evaluate(make(Intrinsic{"barrier"}, {}));
        for (const SharedRead& read : shared.reads) {
            const Value tile = add_tile(read.gather);
            const Value ahead = counter + (read.causes == along_x ? down : across);
            out.assign(tile[self_], rewrite(read.expanded, [&](const Expr& e) {
                           return e->variable() == shared.counter ? Expr(ahead) : e;
                       }));
            const Value place = read.causes == along_x ? place_of(step, across)
                                : made_->height == 1   ? Value(step)
                                                       : place_of(down, step);
            rewrite(loop.body,
                    [&](const Expr& e) { return same(e, read.gather) ? Expr(tile[place]) : e; });
        }
        out.evaluate(make(Intrinsic{"barrier"}, {}));
        const auto increment = [](const Value& place) -> Statement {
            return {Assign{place, small(Operator::add, place, 1), Assign::Style::increment}};
        };
        if (counter->type == int_type && loop.test->is(Operator::less))
            loop.step = {increment(counter)};
        loop.step.push_back(increment(step));
        out.add({Loop{{{Declare{step, {zero(int_type)}}}},
                      both(less(step, stretch), loop.test),
                      std::move(loop.step),
                      std::move(loop.body)}});
        loop.step = {};
        loop.body = std::move(body);
    }

private:
    [[nodiscard]] Value place_of(const Value& row, const Value& column) const {
        return small(Operator::add, small(Operator::multiply, row, made_->width), column);
    }

    Value add_tile(const Expr& gather) {
        const std::string name = gather->operands[0]->variable()->name + "_tile";
        made_->tiles.push_back(
            array(name, gather->type, made_->width * made_->height, Variable::Kind::shared));
        return add_parameter(buffer(name, gather->type, false, true), Handed::tile);
    }

    Value add_parameter(const Var& variable, Handed handed) {
        kernel_->parameters.push_back({.variable = variable, .handed = handed});
        return variable;
    }

    Function* kernel_;
    SharedLoops* made_;
    Value self_;
};

} // namespace

int shared_bytes(const Type& type) { return (type.width == 3 ? type.with_width(4) : type).bytes(); }

std::optional<SharedLoops> share_loops(Module& module, const std::string& kernel, int threads,
                                       int bytes) {
    Function copy = renewed(module[kernel]);
    const std::vector<SharedLoop> loops = Finder(copy, module).loops;
    std::int64_t bytes_each = 0;
    bool is_square = false;
    for (const SharedLoop& loop : loops) {
        for (const SharedRead& read : loop.reads) {
            bytes_each += shared_bytes(read.gather->type);
            is_square = is_square || read.causes != none;
        }
    }
    constexpr int fewest_threads = 32;
    while (threads > 0 && threads * bytes_each > bytes) threads /= 2;
    if (loops.empty() || threads < fewest_threads) return {};

    const int side = 1 << (std::countr_zero(static_cast<unsigned>(threads)) / 2);
    copy.name = "." + word_of(kernel) + "_together " + kernel;
    copy.comment = "The same, for a group whose threads load tiles for one another.";
    SharedLoops made{copy.name, is_square ? side : threads, is_square ? side : 1, {}};
    Tiler tiler(copy, made);
    for (const SharedLoop& loop : loops) tiler.tile(loop);
    remove_dead_locals(copy, module);
    module.add(std::move(copy));
    return made;
}

} // namespace freshet::ir
