#include "ir/shared_loops.h"

#include "ir/build.h"
#include "ir/counted_loop.h"
#include "ir/passes.h"
#include "ir/variation.h"

#include <algorithm>
#include <bit>

namespace freshet::ir {
namespace {

// A shorter loop would leave most of a tile unread.
constexpr std::int64_t fewest_turns = 64;
constexpr int largest_subscript = 64;

struct SharedRead {
    Expr gather;   ///< as the loop has it
    Expr expanded; ///< without the loop's locals
    Axes axes;
};

struct SharedLoop {
    Statement* statement;
    Var counter;
    std::vector<SharedRead> reads = {};
};

class Finder {
public:
    Finder(Function& kernel, const Module& module)
        : module_(&module), variation_(kernel, module, across | down),
          written_(variables_written(kernel.body, module)) {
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
            const Var counter = statement.as<Loop>() ? counter_of(*statement.as<Loop>()) : nullptr;
            if (!counter) continue;
            SharedLoop loop{&statement, counter};
            find_reads(loop);
            if (!loop.reads.empty()) loops.push_back(std::move(loop));
        }
        return true;
    }

    [[nodiscard]] VarSet changed_in(const Loop& loop) const {
        VarSet changing = variables_written(loop.body, *module_);
        for_each_statement(loop.body, [&](const Statement& each) {
            if (const auto* declare = each.as<Declare>()) changing.insert(declare->variable);
        });
        return changing;
    }

    /// What it varies along, if only the counter changes it from one turn to the next. It then
    /// has a value for turns that have not come yet.
    [[nodiscard]] std::optional<Axes> axes_of(const Expr& root, const VarSet& changing,
                                              const Var& counter) const {
        bool has_counter = false;
        bool is_steady = true;
        const Expr at_first = rewrite(root, [&](const Expr& e) {
            is_steady = is_steady && !changing.contains(e->variable());
            has_counter = has_counter || e->variable() == counter;
            return e->variable() == counter ? zero(counter->type) : e;
        });
        return has_counter && is_steady ? std::optional(variation_.of(at_first)) : std::nullopt;
    }

    /// Null unless all threads count the same turns, one by one.
    [[nodiscard]] Var counter_of(const Loop& loop) const {
        if (loop.kind != Loop::Kind::test_first || !loop.test || loop.start.size() != 1 ||
            loop.step.size() != 1 || breaks_out(loop.body) ||
            (!loop.test->is(Operator::less) && !loop.test->is(Operator::less_equal)))
            return nullptr;
        const auto* declare = loop.start[0].as<Declare>();
        const auto* assign = loop.start[0].as<Assign>();
        if (!declare && !assign) return nullptr;
        const Var counter = declare ? declare->variable : assign->place->variable();
        if (!counter || (declare && declare->values.size() != 1)) return nullptr;
        const Expr& first = declare ? declare->values[0] : assign->value;
        // Floats count exactly from a whole number.
        const bool is_exact = counter->type == int_type || counter->type == Type{Scalar::u32} ||
                              (counter->type == float_type && same(first, zero(float_type)));
        const auto count = counted(loop, *module_);
        const VarSet changing = changed_in(loop);
        const bool is_shared =
            is_exact && step_of(loop.step[0], counter) == 1 && variation_.of(first) == 0 &&
            axes_of(loop.test, changing, counter) == 0 && !changing.contains(counter) &&
            (!count || count->turns >= fewest_turns);
        return is_shared ? counter : nullptr;
    }

    void find_reads(SharedLoop& loop) const {
        const VarSet changing = changed_in(*loop.statement->as<Loop>());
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
            if (has_points || has_gathers) return;
            const auto axes = axes_of(expanded, changing, loop.counter);
            if (axes && *axes != (across | down)) loop.reads.push_back({e, expanded, *axes});
        };
        for_each_statement(loop.statement->as<Loop>()->body, [&](const Statement& statement) {
            for (const Expr& root : expressions_of(statement)) for_each_expression(root, consider);
            const auto* local = statement.as<Declare>();
            if (!local || local->values.size() != 1 || !local->variable->dimensions.empty() ||
                written_.contains(local->variable))
                return;
            const Expr value = expand(local->values[0]);
            if (count_nodes(value) <= largest_subscript) locals[local->variable] = value;
        });
    }

    const Module* module_;
    Variation variation_;
    VarSet written_;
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
        const Value column = made_->height == 1 ? self_ : self_ % stretch;
        const Value row = self_ / stretch;
        const Var step = variable("turn", int_type);
        Block body;
        Writer out(body);
        out.evaluate(make(Intrinsic{"barrier"}, {}));
        for (const SharedRead& read : shared.reads) {
            const Value tile = add_tile(read.gather);
            const Value ahead = counter + (read.axes == across ? row : column);
            out.assign(tile[self_], rewrite(read.expanded, [&](const Expr& e) {
                           return e->variable() == shared.counter ? Expr(ahead) : e;
                       }));
            const Value place = read.axes == across  ? place_of(step, column)
                                : made_->height == 1 ? Value(step)
                                                     : place_of(row, step);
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
            is_square = is_square || read.axes != 0;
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
