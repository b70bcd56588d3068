// Each component of a local that only ever holds whole numbers gets an Index twin that is
// assigned beside it. Subscripts that depend on a position read the twins, and remove_dead_locals
// then takes whichever of the two is no longer needed.
//
// Brook programs often pass a width as a float. Such a constant counts as whole, and a subscript
// that relies on it tests that before it uses the twins.
#include "ir/build.h"
#include "ir/components.h"
#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace freshet::ir {
namespace {

// An Index must not overflow where a float would merely grow. So a sum has few terms, and what
// is assigned has only one that can change, which rules out doubling in a loop.
constexpr int most_terms = 64;

// A product that could pass an Index stops at a bound, which leaves room for such a sum.
constexpr int most_bits = 63;
constexpr int bounded_bits = 55;

/// What is known of a real that is a whole number.
struct Sum {
    bool has_position = false;
    int terms = 1;
    int changing_terms = 0;
    int bits = 31;                    ///< of its largest term
    std::vector<Expr> constants = {}; ///< the real parameters that must be whole

    void take_in(const Sum& part) {
        has_position = has_position || part.has_position;
        bits = std::max(bits, part.bits);
        for (const Expr& each : part.constants) {
            const auto is_same = [&](const Expr& known) { return same(known, each); };
            if (std::ranges::none_of(constants, is_same)) constants.push_back(each);
        }
    }
};

struct Twin {
    std::vector<Expr> sources; ///< every value assigned to the component; null if unknown
    bool is_const = false;
    bool is_whole = true;
    Sum sum = {false, 1, 1};
    Var variable;
};

/// Whether `value` uses `variable` where its twins may come to stand for it.
bool indexes_with(const Expr& value, const Var& variable, bool is_index = false) {
    if (value->variable()) return is_index && value->variable() == variable;
    is_index = is_index || value->as<Gather>() || (value->as<Convert>() && value->type.is_whole());
    return std::ranges::any_of(value->operands, [&](const Expr& operand) {
        return indexes_with(operand, variable, is_index);
    });
}

bool mentions(const Expr& value, const Var& variable) {
    return indexes_with(value, variable, true);
}

bool has_gather(const Expr& e) {
    return e->as<Gather>() || std::ranges::any_of(e->operands, has_gather);
}

bool is_position(const Expr& e) { return e->type == index_type; }

class Recovery {
public:
    explicit Recovery(Module& module) : module_(&module) {}

    void run(Function& function) {
        for (const Parameter& each : function.parameters) {
            if (each.role == Role::constant) constants_.insert(each.variable);
        }
        collect(function.body, *module_);
        settle();
        rewrite(function.body, [&](const Expr& e) { return with_exact_indices(e); });
        for_each_block(function.body, [&](Block& block) { add_twins(block); });
    }

private:
    Twin* twin_of(const Expr& scalar) {
        const auto* mask = scalar->as<Swizzle>();
        const auto found = twins_.find(mask ? scalar->operands[0]->variable() : scalar->variable());
        return found == twins_.end() ? nullptr : &found->second[mask ? mask->components[0] : 0];
    }

    void note(const Expr& place, Expr value) {
        if (value && place->type.is_vector() && indexes_with(value, root_of(place)))
            value = nullptr;
        for (int at = 0; at < place->type.width; ++at) {
            Twin* twin = twin_of(component(place, at));
            if (!twin) continue;
            const Expr source = value ? take_apart(value, at) : nullptr;
            const bool is_ordered = source && !reads_earlier_component(source, place, at);
            twin->sources.push_back(is_ordered ? source : nullptr);
        }
    }

    void collect(const Block& body, const Module& module) {
        for_each_statement(body, [&](const Statement& statement) {
            const auto* declare = statement.as<Declare>();
            const auto* assign = statement.as<Assign>();
            if (declare && declare->variable->type.is_real() &&
                declare->variable->dimensions.empty()) {
                const Var& local = declare->variable;
                twins_[local].resize(local->type.width);
                for (Twin& twin : twins_[local]) {
                    twin.is_const = declare->is_const;
                    order_.push_back(&twin);
                }
                if (!declare->values.empty()) note(use(local), declare->values[0]);
            }
            const std::vector<Expr> places = places_written(statement, module);
            for (const Expr& place : places) {
                constants_.erase(root_of(place));
                note(place, assign && places.size() == 1 ? assign->value : nullptr);
            }
        });
    }

    [[nodiscard]] bool is_constant(const Expr& e) const {
        return e->as<Swizzle>() || e->as<Member>() ? is_constant(e->operands[0])
                                                   : constants_.contains(e->variable());
    }

    std::optional<Sum> sum_of(const Expr& e) {
        if (!e) return {};
        if (const Expr folded = fold(e)) {
            const double value = std::abs(folded->as<Literal>()->real);
            if (!(value <= 0x1p48) || value != std::floor(value)) return {};
            return Sum{.bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)))};
        }
        if (const Twin* twin = twin_of(e))
            return twin->is_whole ? std::optional(twin->sum) : std::nullopt;
        if (is_constant(e)) return Sum{.constants = {e}};
        if (e->as<Convert>()) {
            const Expr& from = e->operands[0];
            if (is_position(from)) return Sum{.has_position = true, .bits = 32};
            if (from->type.is_whole())
                return Sum{.bits = from->type.bits() > 32 ? bounded_bits : 31};
            return e->type.bits() > from->type.bits() ? sum_of(from) : std::nullopt;
        }
        const bool multiplies = e->is(Operator::multiply);
        if (!multiplies && !e->is(Operator::add) && !e->is(Operator::subtract) &&
            !e->is(Operator::negate))
            return {};
        Sum total{false, multiplies ? 1 : 0, 0, 0};
        int product_bits = 0;
        for (const Expr& operand : e->operands) {
            const auto part = sum_of(operand);
            if (!part) return {};
            total.take_in(*part);
            total.terms =
                multiplies ? std::max(total.terms, part->terms) : total.terms + part->terms;
            total.changing_terms =
                std::min(total.changing_terms + part->changing_terms, most_terms);
            product_bits += part->bits;
        }
        if (multiplies) {
            const bool is_bounded = product_bits > most_bits;
            total.bits = is_bounded ? bounded_bits : product_bits;
            if (total.changing_terms > 0) total.changing_terms = is_bounded ? 1 : 2;
        }
        return total.terms <= most_terms && std::ssize(total.constants) <= most_terms
                   ? std::optional(total)
                   : std::nullopt;
    }

    bool update(Twin& twin) {
        const auto state = [&] {
            return std::tuple(twin.is_whole, twin.sum.has_position, twin.sum.bits,
                              twin.sum.constants.size());
        };
        const auto before = state();
        for (const Expr& source : twin.sources) {
            auto sum = sum_of(source);
            if (sum && !twin.is_const && sum->changing_terms > 1) {
                // It may multiply itself, which is safe if every such product is bounded.
                twin.sum.bits = most_bits;
                sum = sum_of(source);
            }
            twin.is_whole = twin.is_whole && sum && (twin.is_const || sum->changing_terms <= 1);
            if (!twin.is_whole) break;
            twin.sum.take_in(*sum);
            if (twin.is_const) twin.sum = *sum;
            // The real would have to follow a twin that may be wrong.
            if (!twin.is_const && !twin.sum.constants.empty() && has_gather(source))
                twin.is_whole = false;
        }
        return before != state();
    }

    void settle() {
        // Facts go backwards one assignment a round. Giving up keeps the time linear.
        constexpr int most_rounds = 16;
        for (int round = 0; round < most_rounds; ++round) {
            bool changed = false;
            for (Twin* twin : order_) changed = update(*twin) || changed;
            if (!changed) return;
        }
        for (Twin* twin : order_) twin->is_whole = false;
    }

    Expr twin_use(const Expr& scalar) {
        Twin& twin = *twin_of(scalar);
        const Expr known = twin.is_const ? fold(twin.sources[0]) : nullptr;
        if (known) return as_index(known);
        if (!twin.variable) {
            const auto* mask = scalar->as<Swizzle>();
            Variable index{root_of(scalar)->name, index_type};
            if (mask) index.name += std::string("_") + "xyzw"[mask->components[0]];
            index.suffix = "index";
            twin.variable = std::make_shared<Variable>(std::move(index));
        }
        return use(twin.variable);
    }

    Expr as_index(const Expr& e) {
        if (const Expr folded = fold(e)) {
            return number(static_cast<std::int64_t>(folded->as<Literal>()->real), index_type);
        }
        if (twin_of(e)) return twin_use(e);
        if (is_constant(e)) return convert(convert(e, Scalar::i32), Scalar::index);
        const Expr& first = e->operands[0];
        if (e->as<Convert>()) {
            if (first->type.is_real()) return as_index(first);
            if (is_position(first) || first->type.bits() <= 32)
                return convert(first, Scalar::index);
            return intrinsic("clamp", {ir::as_index(*module_, first), bound(-1), bound(1)});
        }
        if (e->is(Operator::multiply)) return product(e);
        if (e->is(Operator::negate)) return unary(Operator::negate, as_index(first));
        Expr left = as_index(first);
        const Expr right = as_index(e->operands[1]);
        const std::int64_t step = whole_value(right).value_or(1);
        const bool adds = e->is(Operator::add) == (step >= 0);
        if (step == 0) return left;
        // In C the sum of two small literals is an int.
        if (left->as<Literal>() && right->as<Literal>()) {
            return fold(make(e->form, index_type, {left, right}));
        }
        return binary(adds ? Operator::add : Operator::subtract, left,
                      step < 0 ? number(-step, index_type) : right);
    }

    static Expr bound(int sign) {
        return number(sign * (std::int64_t{1} << bounded_bits), index_type);
    }

    Expr product(const Expr& e) {
        const Expr left = as_index(e->operands[0]);
        const Expr right = as_index(e->operands[1]);
        if (sum_of(e->operands[0]).value().bits + sum_of(e->operands[1]).value().bits <=
            most_bits) {
            const Expr plain = binary(Operator::multiply, left, right);
            return fold(plain) ? fold(plain) : plain;
        }
        const auto body = [](Writer& out, const std::vector<Value>& factors) {
            const Value rough = out.let("rough", Value(convert(factors[0], Scalar::f32)) *
                                                     convert(factors[1], Scalar::f32));
            const Value is_small =
                less(intrinsic("abs", {rough}), real(std::ldexp(1.0, bounded_bits), float_type));
            out.give(choose(is_small, factors[0] * factors[1],
                            choose(less(rough, 0), convert(bound(-1), Scalar::i64),
                                   convert(bound(1), Scalar::i64))));
        };
        // These are no positions, so rounding them is nothing to warn of.
        return convert(call_helper(*module_, "bounded_product", {"a", "b"},
                                   {convert(left, Scalar::i64), convert(right, Scalar::i64)}, body,
                                   "The product, unless it is beyond any stream."),
                       Scalar::index);
    }

    /// `exact`, if the constants in `e` are whole.
    Expr if_whole(const Expr& e, const Expr& exact, const std::function<Expr()>& otherwise) {
        Expr are_whole;
        const Sum sum = sum_of(e).value();
        for (const Expr& each : sum.constants) {
            const Value is_whole =
                equal(convert(convert(each, Scalar::i32), each->type.scalar), each);
            are_whole = are_whole ? both(are_whole, is_whole) : is_whole;
        }
        return are_whole ? select(are_whole, exact, otherwise()) : exact;
    }

    bool follows_position(const Expr& e) {
        if (!e || !e->type.is_real()) return false;
        const auto sum = sum_of(e);
        return sum && sum->has_position;
    }

    Expr with_exact_indices(const Expr& e) {
        if (e->as<Convert>() && e->type.is_whole() && e->type.bits() >= 32) {
            const Expr& from = e->operands[0];
            std::vector<Expr> parts;
            for (int at = 0; at < e->type.width && from->type.is_real(); ++at) {
                parts.push_back(take_apart(from, at));
            }
            const auto follows = [&](const Expr& part) { return follows_position(part); };
            if (std::ranges::count(parts, nullptr) > 0 || std::ranges::none_of(parts, follows))
                return e;
            return per_component(e->type.width, [&](int at) {
                const auto plain = [&] { return convert(parts[at], e->type.scalar); };
                if (!follows(parts[at])) return plain();
                return if_whole(parts[at], saturated(as_index(parts[at]), e->type.component()),
                                plain);
            });
        }
        if (!e->as<Gather>()) return e;
        std::vector<Expr> operands{e->operands[0]};
        for (std::size_t at = 1; at < e->operands.size(); ++at) {
            const Expr& index = e->operands[at];
            for (int which = 0; which < index->type.width; ++which) {
                operands.push_back(take_apart(index, which));
            }
        }
        if (std::ranges::count(operands, nullptr) > 0) return e;
        bool changed = false;
        for (Expr& index : operands) {
            if (&index == operands.data() || !follows_position(index)) continue;
            // A test would cost a stencil its speed, and its coordinates are far below 2^24.
            if (operands.size() > 2 && !sum_of(index).value().constants.empty()) continue;
            index = if_whole(index, as_index(index), [&] {
                return choose(at_least(index, real(-0.5, index->type)),
                              ir::as_index(*module_, index), number(-1, index_type));
            });
            changed = true;
        }
        return changed ? make(Gather{}, e->type, std::move(operands)) : e;
    }

    static Expr saturated(const Expr& index, const Type& type) {
        if (type.scalar == Scalar::u64 && !index->as<Member>()) {
            return convert(intrinsic("max", {index, zero(index_type)}), type.scalar);
        }
        if (type.bits() == 64) return convert(index, type.scalar);
        const Expr high = number(highest(type), index_type);
        return convert(index->as<Member>()
                           ? intrinsic("min", {index, high})
                           : intrinsic("clamp", {index, number(lowest(type), index_type), high}),
                       type.scalar);
    }

    /// The assignments to twins that go with `place = value`.
    Block twin_assignments(const Expr& place, const Expr& value) {
        Block block;
        for (int at = 0; at < place->type.width; ++at) {
            const Twin* twin = twin_of(component(place, at));
            if (!twin || !twin->is_whole) continue;
            const Expr index = twin_use(component(place, at));
            if (!index->variable()) continue;
            block.push_back(
                {Assign{index, as_index(take_apart(value, at)), Assign::Style::compound}});
        }
        return block;
    }

    void add_twins(Block& block) {
        Block result;
        for (Statement& statement : block) {
            Block twins;
            if (auto* assign = statement.as<Assign>()) {
                twins = twin_assignments(assign->place, assign->value);
                // In `p += steps[p]` the twin has already moved on, so the real must follow it.
                const Expr twin = twins.size() == 1 ? twins[0].as<Assign>()->place : nullptr;
                if (twin && !assign->place->type.is_vector() &&
                    mentions(assign->value, twin->variable())) {
                    assign->value = convert(twin, assign->place->type.scalar);
                }
            }
            const auto* declare = statement.as<Declare>();
            if (declare && twins_.contains(declare->variable)) twins = twin_declarations(*declare);
            std::ranges::move(twins, std::back_inserter(result));
            result.push_back(std::move(statement));
        }
        block = std::move(result);
    }

    Block twin_declarations(const Declare& declare) {
        const Expr place = use(declare.variable);
        const bool has_value = !declare.values.empty();
        Block block = twin_assignments(place, has_value ? declare.values[0] : zero(place->type));
        for (Statement& statement : block) {
            const Assign assign = *statement.as<Assign>();
            statement = {Declare{assign.place->variable(), {assign.value}}};
        }
        return block;
    }

    VarMap<std::vector<Twin>> twins_;
    std::vector<Twin*> order_;
    Module* module_;
    VarSet constants_; ///< the parameters that are never assigned
};

/// Moves declarations of reals out of loops' headers, which have no room for their twins.
void open_headers(Block& block) {
    for (Statement& statement : block) {
        auto* loop = statement.as<Loop>();
        auto* declare = loop && !loop->start.empty() ? loop->start[0].as<Declare>() : nullptr;
        if (!declare || !declare->variable->type.is_real()) continue;
        Scope scope{{{Declare{declare->variable}}}};
        loop->start[0] = {Assign{use(declare->variable), declare->values[0]}};
        scope.body.push_back(std::move(statement));
        statement = {std::move(scope)};
    }
}

/// Needs const locals marked.
void recover_indices(Function& function, Module& module) {
    if (std::ranges::count(function.parameters, Role::position, &Parameter::role) == 0) return;
    for_each_block(function.body, open_headers);
    Recovery(module).run(function);
}

} // namespace

void simplify(Function& function, Module& module) {
    tidy_declarations(function, module);
    recover_indices(function, module);
    remove_dead_locals(function, module);
    tidy_declarations(function, module);
}

} // namespace freshet::ir
