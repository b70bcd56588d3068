#include "ir/lanes/flat.h"

#include "ir/intrinsics.h"
#include "ir/lanes/words.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

/// Of a value that all lanes share.
bool has_equal_components(const Expr& e) {
    if (!e->type.is_vector()) return !e->type.record;
    if (e->as<Convert>()) return has_equal_components(e->operands[0]);
    return e->as<Construct>() && std::ranges::all_of(e->operands, [&](const Expr& each) {
               return !each->type.is_vector() && same(each, e->operands[0]);
           });
}

bool fits_any_lane(const Expr& e) { return e->type.lanes > 0 || has_equal_components(e); }

bool is_per_component(const Expr& e) {
    if (const auto* named = e->as<Intrinsic>()) {
        using Kind = IntrinsicFacts::Kind;
        const Kind kind = find_intrinsic(named->name)->kind;
        return kind == Kind::real || kind == Kind::numeric || kind == Kind::predicate;
    }
    return e->as<Operation>() || e->as<Select>() || e->as<Convert>() || e->is(Word::spread);
}

/// Whether it gives each lane the same, wherever that lane stands.
bool ignores_order(const Expr& e) {
    return !e->as<LaneWord>() || e->is(Word::spread) || e->is(Word::any) || e->is(Word::pick) ||
           e->is(Word::pick_struct) || e->is(Word::gather_row);
}

bool is_component(const Expr& e, int which) {
    return e->as<Swizzle>() && e->as<Swizzle>()->components == std::vector{which};
}

} // namespace

/// Says whether code treats vectors of one width alike, and has no other values in lanes. For a
/// width of 1, it says whether a function's lanes could stand in any order.
class Flattener::Judge {
public:
    Judge(Flattener& owner, int width) : owner_(&owner), width_(width) {}

    [[nodiscard]] bool allows(const Block& block) const {
        for (std::size_t at = 0; at < block.size(); ++at) {
            if (assigns_alike(std::span(block).subspan(at))) {
                at += width_ - 1;
                continue;
            }
            const auto* declare = block[at].as<Declare>();
            const bool fills_lanes = width_ > 1 && declare && declare->variable->type.lanes > 0;
            const auto is_allowed = [&](const Expr& e) {
                return allows(e) && (!fills_lanes || fits_any_lane(e));
            };
            if (!std::ranges::all_of(expressions_of(block[at]), is_allowed)) return false;
            for (const Block* inner : blocks_of(block[at])) {
                if (!allows(*inner)) return false;
            }
        }
        return true;
    }

private:
    [[nodiscard]] bool allows(const std::string& function) const {
        const std::pair key(function, width_);
        if (!owner_->verdicts_.contains(key))
            owner_->verdicts_.emplace(key, allows((*owner_->module_)[function].body));
        return owner_->verdicts_.at(key);
    }

    [[nodiscard]] bool allows(const Expr& e) const {
        const auto all_are = [&](auto test) { return std::ranges::all_of(e->operands, test); };
        const auto is_allowed = [&](const Expr& each) { return allows(each); };
        if (e->as<Call>() && !allows(e->as<Call>()->function)) return false;
        if (width_ == 1) return ignores_order(e) && all_are(is_allowed);
        if (e->is(Word::load) || e->is(Word::store)) return is_dense(e) && all_are(is_allowed);
        if (e->is(Word::load_resized) && owner_->facts_.resize_flat)
            return is_dense(e) && all_are(is_allowed);
        if (e->type.lanes == 0) {
            return all_are([&](const Expr& each) {
                return (each->type.lanes == 0 || e->as<Call>()) && allows(each);
            });
        }
        if (e->type.width != width_) return false;
        if (e->variable()) return true;
        if (e->as<Call>() || e->as<Subscript>()) return all_are(is_allowed);
        if (e->as<Construct>()) return are_alike(e->operands);
        return is_per_component(e) && all_are(is_allowed) && all_are(fits_any_lane);
    }

    [[nodiscard]] bool is_dense(const Expr& access) const {
        const Expr& place = access->operands[0];
        const bool is_padded = width_ == 3 && owner_->facts_.pad_triples &&
                               memory_of(place) != Variable::Memory::device;
        return access->as<LaneWord>()->step == 1 && place->type.width == width_ && !is_padded;
    }

    /// Whether `own` does to component `which` what `first` does to component 0.
    [[nodiscard]] bool is_like(const Expr& first, const Expr& own, int which) const {
        if (first->type.lanes > 0 && first->as<Swizzle>()) {
            return is_component(first, 0) && is_component(own, which) &&
                   same(first->operands[0], own->operands[0]) && allows(first->operands[0]);
        }
        if (first->type.is_vector() && first->type.lanes > 0) return false;
        if (first->as<Call>() && !Judge(*owner_, 1).allows(first->as<Call>()->function))
            return false;
        return first->form == own->form && first->type == own->type && ignores_order(first) &&
               (!first->variable() || first->type.lanes == 0) &&
               std::ranges::equal(
                   first->operands, own->operands,
                   [&](const Expr& a, const Expr& b) { return is_like(a, b, which); });
    }

    [[nodiscard]] bool are_alike(const std::vector<Expr>& parts) const {
        int which = 0;
        return std::ssize(parts) == width_ && std::ranges::all_of(parts, [&](const Expr& each) {
                   return is_like(parts[0], each, which++);
               });
    }

    /// Whether the first statements assign a vector's components in turn.
    [[nodiscard]] bool assigns_alike(std::span<const Statement> statements) const {
        if (width_ == 1 || std::ssize(statements) < width_) return false;
        std::vector<Expr> places;
        std::vector<Expr> values;
        for (const Statement& each : statements.first(width_)) {
            const auto* assign = each.as<Assign>();
            if (!assign || assign->place->type.lanes == 0) return false;
            places.push_back(assign->place);
            values.push_back(assign->value);
        }
        return are_alike(places) && are_alike(values);
    }

    Flattener* owner_;
    int width_;
};

const Function& Flattener::flattened(const Function& function) {
    if (!copies_.contains(function.name)) {
        Function copy = renewed(function);
        copy.name += " flat";
        const bool has_changed = change_words(copy.body);
        copies_.emplace(function.name, has_changed ? &module_->add(std::move(copy)) : &function);
    }
    return *copies_.at(function.name);
}

bool Flattener::change_words(Block& body) {
    bool has_changed = false;
    rewrite(body, [&](const Expr& e) {
        Expression::Form form = e->form;
        if (auto* called = std::get_if<Call>(&form))
            called->function = flattened((*module_)[called->function]).name;
        if (e->is(Word::load)) std::get<LaneWord>(form).kind = Word::load_flat;
        if (e->is(Word::load_resized)) std::get<LaneWord>(form).kind = Word::load_resized_flat;
        if (e->is(Word::store)) std::get<LaneWord>(form).kind = Word::store_flat;
        if (form == e->form) return e;
        has_changed = true;
        return make(std::move(form), e->type, e->operands);
    });
    return has_changed;
}

void Flattener::flatten(Block& body) {
    // The judge refuses any store of another width.
    int width = 1;
    for_each_expression(body, [&](const Expr& e) {
        if (e->is(Word::store)) width = e->operands[0]->type.width;
    });
    if (width > 1 && Judge(*this, width).allows(body)) change_words(body);
}

} // namespace freshet::ir::lanes
