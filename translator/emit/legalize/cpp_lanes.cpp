// C++ has operators for values in lanes, so most of a kernel is printed as it stands.
#include "emit/dialect.h"
#include "emit/legalize/legalize.h"
#include "ir/fold.h"
#include "ir/lanes/words.h"
#include "ir/walk.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;
using ir::lanes::Word;

std::string cpp_type(const ir::Type& type) { return type_text(type, dialect_of(Target::cpp)); }

/// A template's arguments, without a last one that is its default of 1.
std::string with_arguments(const std::string& name, std::vector<std::string> arguments) {
    while (!arguments.empty() && arguments.back() == "1") arguments.pop_back();
    return arguments.empty() ? name : fmt::format("{}<{}>", name, fmt::join(arguments, ", "));
}

/// Where C++ would convert a single value to lanes unasked.
Expr implied(const Expr& e) { return e->is(Word::spread) ? spelled("{0}", e) : e; }

/// The first operand is a place. A last one that counts all the lanes goes without saying.
Expr at_place(const std::string& name, const Expr& e) {
    std::vector<Expr> operands = e->operands;
    if (operands.back()->is(Word::size)) operands.pop_back();
    const Expr call = ir::make(e->form, e->type, std::move(operands));
    const bool is_bool = e->operands[0]->type.scalar == ir::Scalar::boolean;
    return spelled(call_pattern(name, call, {is_bool ? "as_byte(&{0})" : "&{0}"}), call);
}

Expr cpp_pick(const Expr& e) {
    constexpr int longest_in_registers = 2 * ir::lanes::widest_register;
    const Expr& place = e->operands[0];
    const ir::Var table = place->as<ir::Subscript>() ? place->operands[0]->variable() : nullptr;
    if (!table || table->kind != ir::Variable::Kind::constant || table->dimensions.size() != 1 ||
        table->dimensions[0] > longest_in_registers || table->type.is_vector() ||
        table->type.bits() != 32)
        return at_place("pick", e);
    return ir::make(ir::Native{"look_up({0}, {1})"}, e->type, {place->operands[0], e->operands[1]});
}

Expr cpp_word(const Expr& e) {
    const auto [kind, lanes, step] = *e->as<ir::LaneWord>();
    const std::string registers = std::to_string(lanes);
    const auto sized = [&](const char* name) { return with_arguments(name, {registers}); };
    switch (kind) {
    case Word::spread: return spelled(cpp_type(e->type) + "({0})", e);
    case Word::first: return spelled("one_lane({0})", e);
    case Word::lane: return spelled("{0}[{1}]", e);
    case Word::ramp:
        return spelled(with_arguments(e->type.is_real() ? "real_ramp" : "ramp",
                                      {cpp_type(e->type.of_one_lane()), registers}) +
                           (step == 1 ? "({0})" : fmt::format("({{0}}, {})", step)),
                       e);
    case Word::size: return spelled(with_arguments("lane_count", {registers}) + "()", e);
    case Word::lanes_for:
        return spelled(sized("lanes_for") + (e->operands.size() == 1 ? "({0})" : "({0}, &{1})"), e);
    case Word::first_lanes: return spelled(sized("first_lanes") + "({0})", e);
    case Word::any: return spelled("any({0})", e);
    case Word::load:
        return at_place(
            step == 1 ? sized("load")
                      : fmt::format("load_every<{}{}>", step, lanes > 1 ? ", " + registers : ""),
            e);
    case Word::load_flat: return at_place(sized("load_flat"), e);
    case Word::load_groups:
        return spelled(fmt::format("load_groups<{}, {}>(&{{0}}{}).{}", step, lanes,
                                   e->operands[2]->is(Word::size) ? "" : ", {2}",
                                   "xyzw"[ir::whole_value(e->operands[1]).value()]),
                       e);
    case Word::load_apart: return at_place(sized("load_apart"), e);
    case Word::load_struct: return at_place("load_struct<" + cpp_type(e->type) + ">", e);
    case Word::load_run:
        return at_place(with_arguments("load_run", {registers, std::to_string(step)}), e);
    case Word::load_column: return at_place(sized("load_column"), e);
    case Word::load_along: return at_place("load_along", e);
    case Word::load_near: return at_place("load_near", e);
    case Word::load_repeats: return at_place("load_repeats", e);
    case Word::load_resized: return at_place(sized("load_resized"), e);
    case Word::load_resized_flat: return at_place(sized("load_resized_flat"), e);
    case Word::gather_row:
    case Word::gather: return at_place("gather", e);
    case Word::pick: return cpp_pick(e);
    case Word::pick_struct: return at_place("pick_struct<" + cpp_type(e->type) + ">", e);
    case Word::fetch: return at_place(sized("fetch"), e);
    case Word::store: return at_place("store", e);
    case Word::store_flat: return at_place("store_flat", e);
    case Word::store_over: return at_place("store_over", e);
    case Word::store_apart: return at_place("store_apart", e);
    case Word::store_struct: return at_place("store_struct", e);
    case Word::own_element: return spelled("own_element(&{0}, sizeof {1}, {2})", e);
    case Word::set_own_element:
        return spelled("set_own_element(&{0}, sizeof {1}, {2}, {3}, {4})", e);
    case Word::load_runs: return spelled(call_pattern("load_runs", e, {"&{0}", "{1}", "&{2}"}), e);
    case Word::address: break;
    }
    return e;
}

Expr without_spread(const Expr& e) { return e->is(Word::spread) ? e->operands[0] : e; }

/// Null unless it picks the smaller or the larger of the two values that it compares.
Expr as_extreme(const Expr& e) {
    const Expr& test = e->operands[0];
    if (!test->is(Operator::less) && !test->is(Operator::greater)) return nullptr;
    for (const int side : {0, 1}) {
        if (!same(without_spread(e->operands[1]), test->operands[side]) ||
            !same(without_spread(e->operands[2]), test->operands[1 - side]))
            continue;
        const bool is_smaller = test->is(Operator::less) == (side == 0);
        return ir::make(ir::Native{is_smaller ? "simd_min({0}, {1})" : "simd_max({0}, {1})"},
                        e->type, {e->operands[1], implied(e->operands[2])});
    }
    return nullptr;
}

Expr cpp_choice(const Expr& e) {
    std::vector<Expr> operands = e->operands;
    if (operands[0]->type.lanes == 0) {
        // Masks of different widths have different types.
        for (Expr& arm : std::span(operands).subspan(1)) {
            if (e->type.scalar == ir::Scalar::boolean && !arm->is(Word::spread))
                arm = ir::make(ir::Native{cpp_type(e->type) + "({0})"}, e->type, {arm});
        }
        return ir::make(e->form, e->type, std::move(operands));
    }
    if (Expr extreme = as_extreme(e)) return extreme;
    if (e->type.is_whole() && operands[1]->is(Operator::add) && !e->type.is_vector() &&
        ir::whole_value(operands[1]->operands[1]) == 1 &&
        same(operands[1]->operands[0], operands[2]))
        return ir::make(ir::Native{"counted_where({0}, {1})"}, e->type, {operands[0], operands[2]});
    if (!e->type.is_vector()) {
        Expr& arm = operands[operands[2]->is(Word::spread) ? 2 : 1];
        arm = implied(arm);
    }
    return ir::make(ir::Native{"select({0}, {1}, {2})"}, e->type, std::move(operands));
}

bool is_real_extreme(const Expr& e) {
    const auto* named = e->as<ir::Intrinsic>();
    return named && e->type.lanes > 0 && e->type.is_real() &&
           (named->name == "min" || named->name == "max");
}

/// One call on many reals deals with NaN and the signs of zeros only once.
Expr with_inner_extremes(const Expr& e) {
    constexpr std::size_t most_from_one = 16;
    if (!is_real_extreme(e)) return e;
    std::vector<Expr> operands;
    for (const Expr& each : e->operands) {
        if (is_real_extreme(each) && each->form == e->form &&
            each->operands.size() <= most_from_one) {
            operands.insert(operands.end(), each->operands.begin(), each->operands.end());
        } else {
            operands.push_back(each);
        }
    }
    return ir::make(e->form, e->type, std::move(operands));
}

Expr cpp_operation(const Expr& e) {
    if (e->type.lanes == 0) return e;
    const std::string scalar = cpp_type(e->type.of_one_lane());
    if (e->as<ir::Select>()) return cpp_choice(e);
    if (e->as<ir::Construct>() && e->type.is_vector()) {
        std::vector<Expr> parts = e->operands;
        for (Expr& each : parts) each = implied(each);
        return ir::make(e->form, e->type, std::move(parts));
    }
    if (e->as<ir::Convert>()) return spelled("convert<" + scalar + ">({0})", e);
    const auto* named = e->as<ir::Intrinsic>();
    if (!named) return e;
    if (ir::find_intrinsic(named->name)->kind == ir::IntrinsicFacts::Kind::internal)
        return spelled("bits_as<" + scalar + ">({0})", e);
    const std::string name = (is_real_extreme(e) ? "simd_f" : "simd_") + named->name;
    std::vector<Expr> operands = e->operands;
    for (Expr& each : operands) each = ir::spread(each, e->type.lanes);
    const Expr call = ir::make(e->form, e->type, std::move(operands));
    return spelled(call_pattern(name, call), call);
}

} // namespace

void spell_cpp_lanes(ir::Function& function, const Legalizing& /*to*/) {
    ir::for_each_block(function.body, [](ir::Block& block) {
        for (ir::Statement& statement : block) {
            auto* declare = statement.as<ir::Declare>();
            if (auto* assign = statement.as<ir::Assign>()) assign->value = implied(assign->value);
            if (!declare || declare->is_const) continue;
            for (Expr& each : declare->values) each = implied(each);
        }
    });
    ir::rewrite(function.body, with_inner_extremes);
    ir::rewrite(function.body, cpp_operation);
    // From the top, since a word may drop one of its operands.
    const auto spell = [](const auto& self, const Expr& e) -> Expr {
        const Expr own = e->as<ir::LaneWord>() ? cpp_word(e) : e;
        std::vector<Expr> operands = own->operands;
        for (Expr& each : operands) each = self(self, each);
        return operands == own->operands ? own
                                         : ir::make(own->form, own->type, std::move(operands));
    };
    ir::for_each_block(function.body, [&](ir::Block& block) {
        for (ir::Statement& statement : block) {
            for (Expr* root : expressions_of(statement)) *root = spell(spell, *root);
        }
    });
}

} // namespace freshet::emit
