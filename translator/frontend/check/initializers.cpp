// Lists in braces, by C's rules: inner braces may be left out, a designator names the part that
// comes next, and whatever is not given has its default value, or else is zero. A vector counts as
// a struct of its components.
#include "frontend/check/checker.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using Kind = syntax::Expression::Kind;

/// An array, a struct, a vector or a number, and what has been given of it.
struct Part {
    ir::Type type;
    std::span<const int> dimensions = {};
    ir::Expr whole = nullptr;
    std::map<int, std::unique_ptr<Part>> inner = {};

    [[nodiscard]] bool is_array() const { return !dimensions.empty(); }
    [[nodiscard]] bool is_struct() const { return !is_array() && type.record && !type.is_fixed(); }
    [[nodiscard]] bool has_components() const { return !is_array() && !is_struct(); }
    [[nodiscard]] std::string name() const { return is_array() ? "the array" : name_of(type); }

    [[nodiscard]] int size() const {
        if (is_array()) return dimensions[0];
        return is_struct() ? static_cast<int>(type.record->fields.size()) : ir::as_seen(type).width;
    }

    /// An inner part with nothing given.
    [[nodiscard]] Part blank(int at) const {
        if (is_array()) return {type, dimensions.subspan(1)};
        if (!is_struct()) return {ir::as_seen(type).component()};
        const ir::Field& field = type.record->fields[at];
        return {field.type, field.dimensions};
    }

    Part& operator[](int at) {
        std::unique_ptr<Part>& own = inner[at];
        if (!own) own = std::make_unique<Part>(blank(at));
        return *own;
    }

    [[nodiscard]] ir::Scalar first_scalar() const {
        return is_array() || is_struct() ? blank(0).first_scalar() : ir::as_seen(type).scalar;
    }

    /// Whether `value` is for all of this, and not for its first part.
    [[nodiscard]] bool takes(const ir::Expr& value) const {
        if (is_array()) return false;
        if (is_struct()) return value->type == type;
        return size() == 1 || value->type.is_vector() || value->type.record;
    }
};

/// A step on the way to the part that takes the next value.
struct Step {
    Part* part;
    int at;
};

[[noreturn]] void refuse_second_value(Location at) {
    fail(at, "bad-initializer", "this part has already been given a value");
}

} // namespace

class Checker::ListReader {
public:
    explicit ListReader(Checker& checker) : checker_(&checker) {}

    void read(const Expression& list, Part& part) {
        if (part.is_struct()) checker_->require_plain_construction(part.type, list);
        std::vector<Step> path{{&part, 0}};
        for (const Expression& item : list.operands) {
            const bool is_designated = item.kind == Kind::designated;
            if (is_designated) path = designated(item, part);
            while (path.back().at == path.back().part->size()) {
                if (path.size() == 1) refuse_excess(part, item.at);
                path.pop_back();
                ++path.back().at;
            }
            const Expression& text = is_designated ? item.operands.back() : item;
            if (text.kind == Kind::list) {
                Part& next = fresh(path.back(), item.at);
                read(text, next);
                ++path.back().at;
                continue;
            }
            const Expr given =
                settled(text, path.back().part->blank(path.back().at).first_scalar());
            const bool is_alone = list.operands.size() == 1 && !is_designated;
            if (is_alone && part.takes(given)) {
                part.whole = checker_->coerce(given, part.type, text.at);
            } else {
                give(path, given, item.at);
            }
        }
    }

    [[nodiscard]] Expr value_of(const Part& part, Location at) const {
        if (part.whole) return part.whole;
        if (part.is_array()) {
            return ir::make(ir::List{{part.dimensions.begin(), part.dimensions.end()}}, part.type,
                            elements_of(part, at));
        }
        if (part.is_struct()) {
            std::vector<Expr> fields;
            for (int number = 0; number < part.size(); ++number) {
                const auto given = part.inner.find(number);
                fields.push_back(given == part.inner.end()
                                     ? checker_->default_field(part.type, number, at)
                                     : value_of(*given->second, at));
            }
            return ir::construct(part.type, std::move(fields));
        }
        const ir::Type seen = ir::as_seen(part.type);
        std::vector<Expr> pieces;
        for (int filled = 0; filled < seen.width; filled += pieces.back()->type.width) {
            const auto own = part.inner.find(filled);
            pieces.push_back(own == part.inner.end() ? ir::zero(seen.component())
                                                     : value_of(*own->second, at));
        }
        const Expr made = ir::construct(seen, std::move(pieces));
        return part.type.is_fixed() ? checker_->coerce(made, part.type, at) : made;
    }

    /// With `is_counted`, it has as many rows as are given.
    [[nodiscard]] std::vector<Expr> elements_of(const Part& array, Location at,
                                                bool is_counted = false) const {
        std::vector<Expr> elements;
        const auto fill_up_to = [&](std::int64_t count) {
            if (std::ssize(elements) < count)
                elements.resize(static_cast<std::size_t>(count),
                                checker_->default_value(array.type, at));
        };
        const std::int64_t row = ir::elements_in(array.dimensions.subspan(1));
        for (const auto& [number, inner] : array.inner) {
            fill_up_to(number * row);
            if (inner->is_array()) {
                std::ranges::move(elements_of(*inner, at), std::back_inserter(elements));
            } else {
                elements.push_back(value_of(*inner, at));
            }
        }
        fill_up_to(1);
        if (checker_->file_->has_defaults(array.type))
            fill_up_to(row * (is_counted ? (std::ssize(elements) + row - 1) / row : array.size()));
        return elements;
    }

private:
    [[noreturn]] static void refuse_excess(const Part& part, Location at) {
        fail(at, "bad-initializer", "{} has no room for this value", part.name());
    }

    /// C lets a later value replace an earlier one, but that is nearly always a slip.
    static Part& fresh(const Step& step, Location at) {
        Part& owner = *step.part;
        const auto after = owner.inner.upper_bound(step.at);
        if (owner.whole) refuse_second_value(at);
        if (after != owner.inner.begin()) {
            const auto& [start, earlier] = *std::prev(after);
            const bool is_wide = owner.has_components() && earlier->whole;
            if (start + (is_wide ? earlier->whole->type.width : 1) > step.at)
                refuse_second_value(at);
        }
        return owner[step.at];
    }

    /// It is settled before the next one's side effects, as in {++i, ++i}.
    Expr settled(const Expression& text, ir::Scalar wanted) {
        ir::Block& out = *checker_->out_;
        const std::size_t statements = out.size();
        const Expr made = checker_->full_value([&] {
            checker_->has_double_ |= wanted == ir::Scalar::f64;
            return checker_->any_value(text);
        });
        return out.size() == statements ? made : Expr(ir::Writer(out).let("element", made));
    }

    void give(std::vector<Step>& path, const Expr& given, Location at) {
        while (!path.back().part->has_components() &&
               !path.back().part->blank(path.back().at).takes(given)) {
            if (path.back().part->whole) refuse_second_value(at);
            path.push_back({&(*path.back().part)[path.back().at], 0});
        }
        Step& step = path.back();
        Part& next = fresh(step, at);
        // Inside a vector, another gives several components.
        const int width = step.part->has_components() ? given->type.width : 1;
        if (step.at + width > step.part->size()) refuse_excess(*step.part, at);
        const auto after = step.part->inner.upper_bound(step.at);
        if (after != step.part->inner.end() && after->first < step.at + width)
            refuse_second_value(at);
        next.whole =
            checker_->coerce(given, width > 1 ? next.type.with_width(width) : next.type, at);
        step.at += width;
    }

    std::vector<Step> designated(const Expression& item, Part& outermost) {
        std::vector<Step> path;
        for (const Expression& text : std::span(item.operands).first(item.operands.size() - 1)) {
            if (!path.empty() && path.back().part->whole) refuse_second_value(text.at);
            Part& part = path.empty() ? outermost : (*path.back().part)[path.back().at];
            path.push_back(
                {&part, text.kind == Kind::member ? field_in(part, text) : element_in(part, text)});
        }
        return path;
    }

    int field_in(const Part& part, const Expression& text) {
        if (part.is_struct()) {
            const ir::Record& record = *part.type.record;
            checker_->field(ir::zero(part.type), text); // which reports one that it lacks
            return static_cast<int>(record.find(text.text) - record.fields.data());
        }
        const std::size_t letter = text.text.size() == 1
                                       ? std::string_view("xyzwrgba").find(text.text)
                                       : std::string::npos;
        const int component = static_cast<int>(letter % 4);
        if (part.is_array() || part.size() == 1 || letter == std::string::npos ||
            component >= part.size()) {
            fail(text.at, "bad-initializer", "{} has no part '.{}'", part.name(), text.text);
        }
        return component;
    }

    int element_in(const Part& part, const Expression& text) {
        const std::int64_t element = checker_->whole_constant(text.operands[0]);
        if (!part.is_array() || element < 0 || element >= part.size())
            fail(text.at, "bad-initializer", "{} has no element [{}]", part.name(), element);
        return static_cast<int>(element);
    }

    Checker* checker_;
};

ir::Expr Checker::listed_value(const Expression& list, const ir::Type& type) {
    Part part{type};
    ListReader reader(*this);
    reader.read(list, part);
    return reader.value_of(part, list.at);
}

std::vector<ir::Expr> Checker::listed_elements(const Expression& list,
                                               std::span<const int> dimensions,
                                               const ir::Type& type, bool is_counted) {
    Part array{type, dimensions};
    ListReader reader(*this);
    reader.read(list, array);
    return reader.elements_of(array, list.at, is_counted);
}

} // namespace freshet::checking
