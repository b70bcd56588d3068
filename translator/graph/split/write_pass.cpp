#include "graph/split/write_pass.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace freshet::graph::split {
namespace {

using ir::Expr;
using ir::Role;
using ir::Var;
using Kind = ir::Variable::Kind;

class PassWriter {
public:
    PassWriter(const Dataflow& flow, std::span<const int> nodes, const Shelf& shelf,
               int first_saved)
        : flow_(&flow), shelf_(&shelf), first_saved_(first_saved) {
        for (const int node : nodes) survey(flow.nodes[node]);
        for (const int node : std::views::reverse(nodes)) place(flow.nodes[node]);
        for (const int node : nodes) write(flow.nodes[node]);
        for (auto& each : parameters_) function.parameters.push_back(std::move(each.second));
        std::ranges::stable_partition(function.parameters, &ir::Parameter::is_declared);
        rename_saved_streams();
    }

    ir::Function function;

private:
    /// What this pass does with a value.
    struct Use {
        bool is_computed = false;
        int reads = 0;
        const Node* reader = nullptr;    ///< the last
        const Node* last_need = nullptr; ///< the last statement that reads it, nested or not
        std::vector<Expr> destinations;  ///< outputs to assign it to
        bool is_nested = false;          ///< in its reader's expression
        Expr spelling;                   ///< once it is known
        bool owns_local = false;         ///< which another value may take over
    };

    Var parameter(int key, ir::Parameter model, ir::Variable variable) {
        const auto [known, is_new] = parameters_.try_emplace({key, model.role}, model);
        if (!is_new) return known->second.variable;
        if (model.role == Role::input) variable.kind = Kind::value;
        if (model.role == Role::output) variable.kind = Kind::reference;
        known->second.keeps_old = false;
        return known->second.variable = std::make_shared<ir::Variable>(std::move(variable));
    }

    Var given(int number, bool is_read) {
        ir::Parameter model = flow_->kernel->parameters[number];
        ir::Variable variable = *model.variable;
        if (is_read && model.role == Role::output) {
            model.role = Role::input;
            variable.name = "old_" + variable.name;
        }
        return parameter(number, model, std::move(variable));
    }

    Expr on_shelf(int value, Role role) {
        const int number = shelf_->stream_of(value);
        const Shelf::Stream& stream = shelf_->streams()[number];
        const int key = static_cast<int>(flow_->kernel->parameters.size()) + number;
        ir::Variable variable{stream.name, stream.type};
        variable.suffix = role == Role::output ? "out" : "in";
        return shelf_->place_in(parameter(key, {nullptr, role, first_saved_ + number}, variable),
                                value);
    }

    [[nodiscard]] bool is_computed(const Expr& e) const {
        const auto found = uses_.find(flow_->value_of(e));
        return found != uses_.end() && found->second.is_computed;
    }

    void survey(const Node& node) {
        for (const Store& store : node.stores) {
            if (!is_computed(store.value)) continue;
            std::vector<Expr>& places = uses_[flow_->value_of(store.value)].destinations;
            places.insert(places.begin(), ir::use(given(store.parameter, false)));
        }
        if (!node.stores.empty()) return;
        for (const int value : node.reads) {
            ++uses_[value].reads;
            uses_[value].reader = &node;
        }
        for (const int value : node.results) {
            uses_[value].is_computed = true;
            if (shelf_->stream_of(value) != absent)
                uses_[value].destinations.push_back(on_shelf(value, Role::output));
        }
    }

    /// Whether computing it later, in its reader's statement, keeps no more values alive.
    bool may_wait(const Node& node) {
        if (ranks_.at(uses_[node.results[0]].last_need) + 1 == ranks_.size()) return true;
        std::set<int> ending;
        for (const int value : node.reads) {
            if (!uses_[value].last_need && flow_->values[value].parameter == absent)
                ending.insert(value);
        }
        return ending.size() <= 1;
    }

    /// Decides whether it is a statement or part of one. Its readers have been placed.
    void place(const Node& node) {
        const auto is_early = [&](const Store& store) { return is_computed(store.value); };
        if (!node.stores.empty() && std::ranges::all_of(node.stores, is_early)) return;
        const Node* statement = &node;
        if (node.expression) {
            Use& use = uses_[node.results[0]];
            use.is_nested = !flow_->values[node.results[0]].is_named && use.reads == 1 &&
                            use.destinations.empty() && use.reader->is_simple() && may_wait(node);
            if (use.is_nested) statement = use.last_need;
        }
        const std::size_t rank = ranks_.try_emplace(statement, ranks_.size()).first->second;
        for (const int value : node.reads) {
            const Node*& last = uses_[value].last_need;
            if (!last || rank < ranks_.at(last)) last = statement;
        }
    }

    /// A stream of saved values makes way for a local of its name.
    void rename_saved_streams() {
        std::set<std::string> locals;
        ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
            if (const auto* local = statement.as<ir::Declare>())
                locals.insert(local->variable->name);
        });
        ir::VarMap<Var> renamed;
        for (ir::Parameter& each : function.parameters) {
            if (each.binding < first_saved_ || !locals.contains(each.variable->name)) continue;
            ir::Variable variable = *each.variable;
            variable.name.insert(0, "saved_");
            Var& replacement = renamed[each.variable];
            each.variable = replacement = std::make_shared<ir::Variable>(std::move(variable));
        }
        function.body = ir::inlined(std::move(function.body), std::move(renamed));
    }

    [[nodiscard]] Var local_for(int number) const {
        const Value& value = flow_->values[number];
        return std::make_shared<ir::Variable>(ir::Variable{
            value.name, value.variable->type, Kind::value, value.variable->dimensions});
    }

    /// Declares a local with the value of `from`, if that is not null.
    Expr declare(int value, const Expr& from) {
        const Var local = local_for(value);
        uses_[value].owns_local = true;
        if (from && from->as<ir::List>()) {
            out_.add({ir::Declare{local, from->operands}});
        } else if (from && local->dimensions.empty()) {
            out_.add({ir::Declare{local, {ir::convert(from, local->type.scalar)}}});
        } else {
            out_.declare(local);
            if (from) copy(out_, ir::use(local), from);
        }
        return ir::use(local);
    }

    Expr spelled(int value) {
        Expr& spelling = uses_[value].spelling;
        if (spelling) return spelling;
        const Value& own = flow_->values[value];
        if (own.parameter != absent) return spelling = ir::use(given(own.parameter, true));
        const Expr saved = on_shelf(value, Role::input);
        const bool is_plain = saved->variable() && saved->type == own.variable->type;
        uses_[value].owns_local = true;
        return spelling = is_plain ? saved : declare(value, saved);
    }

    Expr spelled_if_value(const Expr& e) {
        const int value = flow_->value_of(e);
        return value == absent ? e : spelled(value);
    }

    Expr spelled(const Expr& root) {
        return ir::rewrite(root, [&](const Expr& e) { return spelled_if_value(e); });
    }

    /// Gives `value` the local of `earlier`, if nothing after `node` needs what that holds.
    Expr take_over(int earlier, int value, const Node& node) {
        const auto found = uses_.find(earlier);
        if (found == uses_.end() || !found->second.owns_local) return nullptr;
        Use& use = found->second;
        const bool is_needed = use.last_need && ranks_.at(use.last_need) < ranks_.at(&node);
        if (is_needed || flow_->values[earlier].name != flow_->values[value].name) return nullptr;
        use.owns_local = false;
        uses_[value].owns_local = true;
        return use.spelling;
    }

    /// An output that can serve as the value's variable.
    Expr take_destination(int value) {
        std::vector<Expr>& places = uses_[value].destinations;
        const ir::Variable& model = *flow_->values[value].variable;
        if (places.empty() || !model.dimensions.empty() || places[0]->type != model.type)
            return nullptr;
        Expr place = places[0];
        if (!place->variable()) return nullptr;
        places.erase(places.begin());
        return place;
    }

    void write_expression(const Node& node, const Expr& computed) {
        const int value = node.results[0];
        Expr home = take_destination(value);
        if (!home && !computed->as<ir::List>())
            home = take_over(flow_->values[value].previous, value, node);
        if (home) out_.add({ir::Assign{home, computed, node.style}});
        uses_[value].spelling = home ? home : declare(value, computed);
    }

    void write_whole(const Node& node) {
        for (std::size_t at = 0; at < node.results.size(); ++at) {
            const int value = node.results[at];
            const int start = node.starts[at];
            const Expr first = start == absent ? nullptr : spelled(start);
            // A simple statement has read its operands before it changes any.
            const bool may_overwrite =
                first && (node.is_simple() ? std::ranges::count(node.starts, start)
                                           : std::ranges::count(node.reads, start)) == 1;
            Expr home = may_overwrite ? take_over(start, value, node) : nullptr;
            if (!home && !first) home = take_destination(value);
            uses_[value].spelling = home ? home : declare(value, first);
        }
        ir::Block body = node.body;
        ir::rewrite(body, [&](const Expr& e) { return spelled_if_value(e); });
        for (ir::Statement& statement : body) out_.add(std::move(statement));
    }

    void write_comments(const Node& node, bool ends_line) {
        for (const ir::Statement& comment : node.comments) {
            if (comment.as<ir::Comment>()->ends_line == ends_line) out_.add(comment);
        }
    }

    void write(const Node& node) {
        for (const Store& store : node.stores) {
            if (is_computed(store.value)) continue;
            const int value = flow_->value_of(store.value);
            const bool is_saved = value != absent && flow_->values[value].parameter == absent;
            copy(out_, ir::use(given(store.parameter, false)),
                 is_saved ? on_shelf(value, Role::input) : spelled(store.value));
        }
        if (!node.stores.empty()) return;
        const Expr computed = node.expression ? spelled(node.expression) : nullptr;
        if (computed && uses_[node.results[0]].is_nested) {
            uses_[node.results[0]].spelling = computed;
            return;
        }
        write_comments(node, false);
        computed ? write_expression(node, computed) : write_whole(node);
        write_comments(node, true);
        for (const int value : node.results) {
            for (const Expr& place : uses_[value].destinations) copy(out_, place, spelled(value));
        }
    }

    const Dataflow* flow_;
    const Shelf* shelf_;
    int first_saved_;
    ir::Writer out_{function.body};
    std::map<std::pair<int, Role>, ir::Parameter> parameters_;
    std::unordered_map<int, Use> uses_;
    std::unordered_map<const Node*, std::size_t> ranks_; ///< of statements, counted from the last
};

} // namespace

ir::Function write_pass(const Dataflow& flow, std::span<const int> nodes, const Shelf& shelf,
                        int first_saved) {
    return PassWriter(flow, nodes, shelf, first_saved).function;
}

} // namespace freshet::graph::split
