#include "ir/clean/tables.h"

#include "ir/build.h"
#include "ir/clean/statements.h"
#include "ir/counted_loop.h"

#include <algorithm>

namespace freshet::ir::cleaning {
namespace {

/// Of all tables together. Each task fills them again.
constexpr std::int64_t most_entries = 512;
/// Of a constant's value, with the constants in it written out.
constexpr int most_nodes = 100;

/// One dimension of a table.
struct Axis {
    Var counter;
    int low;
    int length;

    [[nodiscard]] Expr index_of(const Value& value) const {
        if (low == 0) return value;
        return low < 0 ? value + -low : value - low;
    }
};

std::optional<Axis> axis_of(const Loop& loop, const Module& module) {
    constexpr std::int64_t farthest = 1 << 30;
    const auto count = counted(loop, module);
    if (!count || count->counter->type != int_type || std::abs(count->step) != 1 ||
        count->turns < 1 || count->turns > most_entries || std::abs(count->first) > farthest)
        return {};
    const std::int64_t low = count->step > 0 ? count->first : count->first - count->turns + 1;
    return Axis{count->counter, static_cast<int>(low), static_cast<int>(count->turns)};
}

Expr entry_of(const Var& table, std::vector<Expr> indices) {
    indices.insert(indices.begin(), use(table));
    return make(Subscript{}, table->type, std::move(indices));
}

class Tabulator {
public:
    Tabulator(VariableTest is_uniform, ExpressionTest may_loop, UniformWork& work,
              const Module& module)
        : is_uniform_(std::move(is_uniform)), may_loop_(std::move(may_loop)), work_(&work),
          module_(&module) {}

    void visit(Block& block) {
        for (Statement& statement : block) {
            if (auto* loop = statement.as<Loop>()) {
                visit(*loop);
                continue;
            }
            if (!axes_.empty()) look_up_in(statement);
            for (Block* inner : blocks_of(statement)) visit(*inner);
        }
    }

private:
    void visit(Loop& loop) {
        const std::optional<Axis> axis = axis_of(loop, *module_);
        if (axis) axes_.push_back(*axis);
        visit(loop.body);
        if (axis) axes_.pop_back();
    }

    [[nodiscard]] VariableTest is_known() const {
        return [this](const Var& variable) {
            return is_uniform_(variable) || values_.contains(variable) ||
                   std::ranges::count(axes_, variable, &Axis::counter) > 0;
        };
    }

    /// A table is filled for every turn, even one that a branch would skip. So this must be safe.
    [[nodiscard]] bool can_move(const Expr& root) const {
        return !holds_any(root, [](const Expr& e) { return e->as<Subscript>() != nullptr; }) &&
               !may_loop_(root);
    }

    [[nodiscard]] Expr written_out(const Expr& root) const {
        return rewrite(root, [&](const Expr& e) {
            const auto found = values_.find(e->variable());
            return found == values_.end() ? e : found->second;
        });
    }

    void look_up_in(Statement& statement) {
        const auto* declare = statement.as<Declare>();
        const bool is_named = declare && declare->is_const && declare->variable->dimensions.empty();
        const Expr value = is_named ? declare->values[0] : nullptr;
        if (writes_through_call(statement, *module_)) return;
        rewrite_reads(statement, *module_, [&](const Expr& root) {
            return replace_fixed_parts(
                root, is_known(), [&](const Expr& e, bool /*may_be_skipped*/) {
                    return looked_up(e, e == value ? declare->variable->name : name_for(e));
                });
        });
        if (!value || !depends_only_on(value, is_known()) || !can_move(value)) return;
        const Expr whole = written_out(value);
        if (count_nodes(whole) <= most_nodes) values_.emplace(declare->variable, whole);
    }

    /// Null if it is not worth a table.
    Expr looked_up(const Expr& e, const std::string& name) {
        if (e->type.record || e->type == bool_type || !holds_any(e, is_slow) || !can_move(e))
            return nullptr;
        const Expr value = written_out(e);
        std::vector<Axis> axes = axes_;
        std::erase_if(axes, [&](const Axis& axis) {
            return !holds_any(value,
                              [&](const Expr& part) { return part->variable() == axis.counter; });
        });
        Variable wanted{.name = name + "_table", .type = e->type, .is_read_only = true};
        std::vector<Expr> indices;
        for (const Axis& axis : axes) {
            wanted.dimensions.push_back(axis.length);
            indices.push_back(axis.index_of(axis.counter));
        }
        if (axes.empty() || entries_ + elements_in(wanted.dimensions) > most_entries)
            return nullptr;
        entries_ += elements_in(wanted.dimensions);
        const Var table = std::make_shared<Variable>(std::move(wanted));
        Writer out(work_->statements);
        out.declare(table);
        fill(out, table, axes, {}, value);
        work_->values.push_back(table);
        return entry_of(table, std::move(indices));
    }

    static void fill(Writer& out, const Var& table, std::span<const Axis> axes,
                     std::vector<Expr> indices, const Expr& value) {
        if (axes.empty()) return out.assign(entry_of(table, std::move(indices)), value);
        const Axis& axis = axes[0];
        out.count(axis.counter->name, axis.low, axis.low + axis.length, Loop::Kind::test_first,
                  [&](Writer& body, const Value& own) {
                      indices.push_back(axis.index_of(own));
                      fill(body, table, axes.subspan(1), indices,
                           rewrite(value, [&](const Expr& e) {
                               return e->variable() == axis.counter ? Expr(own) : e;
                           }));
                  });
    }

    VariableTest is_uniform_;
    ExpressionTest may_loop_;
    UniformWork* work_;
    const Module* module_;
    std::vector<Axis> axes_; ///< of the loops around this place
    VarMap<Expr> values_;    ///< of the constants that a turn works out
    std::int64_t entries_ = 0;
};

} // namespace

void tabulate(Block& body, const VariableTest& is_uniform, const ExpressionTest& may_loop,
              UniformWork& work, const Module& module) {
    Tabulator(is_uniform, may_loop, work, module).visit(body);
}

} // namespace freshet::ir::cleaning
