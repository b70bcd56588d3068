// The loads and stores of lanes in OpenCL, as helpers for each type and kind of memory. The forms
// that clamp are written with the plainer words, and those work on scalars that are a step apart.
#include "emit/dialect.h"
#include "emit/legalize/legalize.h"
#include "ir/indexing.h"
#include "ir/lanes/words.h"

#include <fmt/format.h>

#include <cmath>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Scalar;
using ir::Value;
using ir::Writer;
using ir::lanes::Word;
using Parameters = const std::vector<Value>&;

constexpr int all_lanes = ir::lanes::widest_register;
constexpr int longest_shuffled_step = 4;

Expr lane_word(Word kind, const ir::Type& type, std::vector<Expr> operands, int step = 1) {
    return ir::lanes::word(kind, 1, type, std::move(operands), step);
}

Expr address(const Expr& place) { return lane_word(Word::address, {place->type.scalar}, {place}); }

/// In scalars. Only a stream's vectors of three are not padded.
int spacing_of(const Expr& place) {
    const int width = place->type.width;
    return width == 3 && memory_of(place) != ir::Variable::Memory::device ? 4 : width;
}

Expr spelled_address(const Expr& e) {
    const Expr& place = e->operands[0];
    if (place->as<ir::Swizzle>() && place->type.lanes == 0) {
        const std::string pattern =
            fmt::format("({{0}} + {})", place->as<ir::Swizzle>()->components[0]);
        return ir::make(ir::Native{pattern}, e->type,
                        {spelled_address(address(place->operands[0]))});
    }
    if (place->type == e->type) return spelled("&{0}", e);
    if (spacing_of(place) == 3)
        return ir::make(ir::Native{"{0} + 3 * ({1})"}, e->type, place->operands);
    return spelled(fmt::format("({}{}*)&{{0}}",
                               memory_text(memory_of(place), dialect_of(Target::opencl)),
                               opencl_type(e->type)),
                   e);
}

/// A vector of sixteen, from a pattern for each lane.
Expr listed(const ir::Type& type, std::vector<Expr> operands,
            const std::function<std::string(int)>& lane) {
    std::string pattern;
    for (int at = 0; at < all_lanes; ++at) pattern += (at == 0 ? "" : ", ") + lane(at);
    return ir::make(ir::Native{"(" + opencl_type(type) + ")(" + pattern + ")"}, type,
                    std::move(operands));
}

/// Lane i takes the lane `source(i).second` of the part `source(i).first`. Compilers make shuffles
/// of these choices, but of a list only if it draws on two parts.
Value shuffled(const std::vector<Expr>& parts, const std::function<std::pair<int, int>(int)>& source) {
    const ir::Type& type = parts[0]->type;
    const ir::Type tests = type.with_scalar(signed_like(type));
    std::string pattern;
    for (int part = 0; part < std::ssize(parts); ++part) {
        std::vector<int> takes;
        std::string lanes;
        for (int lane = 0; lane < all_lanes; ++lane) {
            takes.push_back(source(lane).first == part ? -1 : 0);
            lanes += fmt::format("{:x}", source(lane).second);
        }
        const bool is_last = part + 1 == std::ssize(parts);
        if (!is_last) pattern += fmt::format("({})({}) ? ", opencl_type(tests), fmt::join(takes, ","));
        pattern += fmt::format("{{{}}}.s{}{}", part, lanes, is_last ? "" : " : ");
    }
    return ir::make(ir::Native{"(" + pattern + ")"}, type, parts);
}

class MemoryWriter {
public:
    MemoryWriter(ir::Module& module, const Expr& e)
        : module_(&module), e_(e), place_(e->operands[e->is(Word::lanes_for) ? 1 : 0]),
          step_(e->as<ir::LaneWord>()->step) {}

    [[nodiscard]] Expr written() const {
        switch (e_->as<ir::LaneWord>()->kind) {
        case Word::lanes_for: return lanes_until_aligned();
        case Word::load: return place_->type.is_vector() ? load_vector() : load();
        case Word::load_apart: return load_apart();
        case Word::pick: return pick();
        case Word::fetch:
            return ir::make(ir::Native{fmt::format("fetch_lanes({{0}}, {}, {{1}})",
                                                   all_lanes * place_->type.bytes())},
                            {},
                            {place_->type.record
                                 ? ir::make(ir::Native{"&{0}"}, place_->type, {place_})
                                 : address(place_),
                             e_->operands[1]});
        case Word::store: return store();
        case Word::store_apart: return store_apart();
        case Word::own_element: return own_element();
        case Word::set_own_element: return set_own_element();
        default: return clamped();
        }
    }

private:
    using Body = std::function<void(Writer&, Parameters)>;

    /// It takes the place's address, and then `others`.
    [[nodiscard]] Expr at_address(const std::string& name,
                                  const std::vector<std::string>& parameters,
                                  std::vector<Expr> others, const Body& body) const {
        others.insert(others.begin(), address(place_));
        const std::string key = fmt::format("{} {}", with_type(name, place_->type.of_one_lane()),
                                            static_cast<int>(memory_of(place_)));
        return call_helper(*module_, key, parameters, std::move(others), body);
    }

    [[nodiscard]] ir::Type scalars() const { return ir::Type{place_->type.scalar}.with_lanes(1); }

    /// vload16 and vstore16 are slower than a cast to such a type.
    void allow_unaligned(Writer& out) const {
        out.evaluate(
            ir::make(ir::Native{fmt::format("typedef {} __attribute__((aligned({}))) Lanes",
                                            opencl_type(scalars()), place_->type.alignment())},
                     {}));
    }

    /// The pattern for the sixteen scalars that start so many after a pointer.
    [[nodiscard]] std::string unaligned(std::string_view qualifier, int after) const {
        return fmt::format("*({}{}Lanes*){}",
                           memory_text(memory_of(place_), dialect_of(Target::opencl)), qualifier,
                           after == 0 ? "{0}" : fmt::format("({{0}} + {})", after));
    }

    [[nodiscard]] Expr lanes_until_aligned() const {
        return at_address(
            "lanes_for", {"from", "elements"}, {e_->operands[0]}, [&](Writer& out, Parameters p) {
                const Value number = ir::make(ir::Native{"(long)((size_t){0} / sizeof *{0})"},
                                              ir::index_type, {p[0]});
                const Value past = out.let("past", number % all_lanes);
                const Value aligned = choose(less(p[1], 8 * all_lanes), 0, past);
                out.give(ir::convert(minimum(p[1], all_lanes - aligned), Scalar::i32));
            });
    }

    [[nodiscard]] Expr load() const {
        const std::string name =
            step_ == 1 ? "load"
                       : fmt::format("load_every_{}{}", step_ < 0 ? "minus_" : "", std::abs(step_));
        return at_address(
            name, {"from", "count"}, {e_->operands[1]}, [&](Writer& out, Parameters p) {
                const Expr singly =
                    lane_word(Word::load_apart, scalars(),
                              {p[0][0], ir::number(step_, ir::index_type), p[1]}, 0);
                if (step_ < 1 || step_ > longest_shuffled_step) return out.give(singly);
                out.when(less(p[1], all_lanes), [&](Writer& then) { then.give(singly); });
                allow_unaligned(out);
                // The last part ends at the last value wanted.
                const auto start = [&](int part) {
                    return (part * all_lanes) - (part == step_ - 1 ? step_ - 1 : 0);
                };
                const auto part_at = [&](int at) {
                    return ir::make(ir::Native{unaligned("const ", at)}, scalars(), {p[0]});
                };
                if (step_ == 1) return out.give(part_at(0));
                std::vector<Expr> parts;
                parts.reserve(step_);
                for (int part = 0; part < step_; ++part)
                    parts.push_back(out.let(std::string(1, "abcd"[part]), part_at(start(part))));
                out.give(shuffled(parts, [&](int lane) {
                    const int part = lane * step_ / all_lanes;
                    return std::pair(part, (lane * step_) - start(part));
                }));
            });
    }

    [[nodiscard]] Expr load_vector() const {
        return at_address(fmt::format("load {}", step_), {"from", "count"}, {e_->operands[1]},
                          [&](Writer& out, Parameters p) {
                              out.give(ir::per_component(place_->type.width, [&](int at) {
                                  return lane_word(Word::load, scalars(), {p[0][at], p[1]},
                                                   step_ * spacing_of(place_));
                              }));
                          });
    }

    /// A word whose own step is 0 is not worth a shuffle.
    [[nodiscard]] Expr load_apart() const {
        const std::vector<Expr> others{e_->operands[1], e_->operands[2]};
        if (step_ != 0) {
            return at_address(
                "load_apart", {"from", "step", "count"}, others, [&](Writer& out, Parameters p) {
                    for (const int known : {1, 2, 4}) {
                        out.when(equal(p[1], known), [&](Writer& then) {
                            then.give(lane_word(Word::load, scalars(), {p[0][0], p[2]}, known));
                        });
                    }
                    out.give(lane_word(Word::load_apart, scalars(), {p[0][0], p[1], p[2]}, 0));
                });
        }
        return at_address(
            "load_singly", {"from", "step", "count"}, others, [&](Writer& out, Parameters p) {
                out.when(equal(p[2], all_lanes), [&](Writer& then) {
                    then.give(listed(scalars(), {p[0], p[1]}, [](int lane) {
                        return fmt::format("{{0}}[{} * {{1}}]", lane);
                    }));
                });
                const ir::Var values = ir::array("values", place_->type, all_lanes);
                out.add({ir::Declare{values, {ir::zero(place_->type)}}});
                out.count("lane", 0, p[2], ir::Loop::Kind::test_first,
                          [&](Writer& body, const Value& lane) {
                              body.assign(Value(values)[lane], p[0][lane * p[1]]);
                          });
                out.give(ir::make(ir::Native{"vload16(0, {0})"}, scalars(), {ir::use(values)}));
            });
    }

    [[nodiscard]] Expr pick() const {
        return at_address("pick", {"from", "offsets"}, {e_->operands[1]},
                          [&](Writer& out, Parameters p) {
                              if (!place_->type.is_vector()) {
                                  return out.give(listed(scalars(), {p[0], p[1]}, [](int lane) {
                                      return fmt::format("{{0}}[{{1}}.s{:x}]", lane);
                                  }));
                              }
                              const Value firsts = out.let("firsts", p[1] * spacing_of(place_));
                              out.give(ir::per_component(place_->type.width, [&](int at) {
                                  return lane_word(Word::pick, scalars(), {p[0][at], firsts});
                              }));
                          });
    }

    [[nodiscard]] Expr store() const {
        const int width = place_->type.width;
        const bool streams = e_->operands.size() > 3 && width == 1 && place_->type.bits() >= 32;
        const std::vector<Expr> others(e_->operands.begin() + 1,
                                       e_->operands.begin() + (streams ? 4 : 3));
        return at_address(
            "store", {"to", "values", "count", "streaming"}, others,
            [&](Writer& out, Parameters p) {
                const auto singly = [&](Writer& then) {
                    for (int at = 0; at < width; ++at) {
                        then.evaluate(
                            lane_word(Word::store_apart, {},
                                      {p[0][at], ir::number(spacing_of(place_), ir::index_type),
                                       ir::component(p[1], at), p[2]}));
                    }
                };
                const auto whole = [&](Writer& then) {
                    std::vector<Expr> components(width);
                    for (int at = 0; at < width; ++at) components[at] = ir::component(p[1], at);
                    for (int part = 0; part < width; ++part) {
                        const Value values = width == 1 ? p[1] : shuffled(components, [&](int lane) {
                            const int at = (part * all_lanes) + lane;
                            return std::pair(at % width, at / width);
                        });
                        then.assign(ir::make(ir::Native{unaligned("", part * all_lanes)}, scalars(),
                                             {p[0]}),
                                    values);
                    }
                };
                const auto past_cache = [&](Writer& then) {
                    then.evaluate(
                        ir::make(ir::Native{"stream_out(" + opencl_type(scalars()) + ", {0}, {1})"},
                                 {}, {p[0], p[1]}));
                };
                if (spacing_of(place_) != width) return singly(out);
                allow_unaligned(out);
                out.when(less(p[2], all_lanes), singly, [&](Writer& otherwise) {
                    if (!streams) return whole(otherwise);
                    const Expr is_aligned = ir::make(ir::Native{"((size_t){0} % sizeof {1} == 0)"},
                                                     ir::bool_type, {p[0], p[1]});
                    otherwise.when(both(p[3], is_aligned), past_cache, whole);
                });
            });
    }

    static Value in_array(Writer& out, const char* name, const Value& lanes) {
        const Value array = out.declare(ir::array(name, lanes->type.of_one_lane(), all_lanes));
        out.evaluate(ir::make(ir::Native{"vstore16({0}, 0, {1})"}, {}, {lanes, array}));
        return array;
    }

    [[nodiscard]] Expr store_apart() const {
        const std::vector<Expr> others(e_->operands.begin() + 1, e_->operands.end());
        return at_address("store_apart", {"to", "step", "values", "count"}, others,
                          [&](Writer& out, Parameters p) {
                              const Value each = in_array(out, "each", p[2]);
                              out.count("lane", 0, p[3], ir::Loop::Kind::test_first,
                                        [&](Writer& body, const Value& lane) {
                                            body.assign(p[0][lane * p[1]], each[lane]);
                                        });
                          });
    }

    [[nodiscard]] Expr own_step() const {
        return ir::make(
            ir::Native{"(int)(sizeof {0} / sizeof(" + opencl_type({place_->type.scalar}) + "))"},
            ir::int_type, {e_->operands[1]});
    }

    static Value own_offsets(const Value& step, const Value& index) {
        return (index * step) + lane_word(Word::ramp, index->type, {Value(0)});
    }

    [[nodiscard]] Expr own_element() const {
        return at_address(
            "own_element", {"from", "step", "index"}, {own_step(), e_->operands[2]},
            [&](Writer& out, Parameters p) {
                out.give(lane_word(Word::pick, scalars(), {p[0][0], own_offsets(p[1], p[2])}));
            });
    }

    [[nodiscard]] Expr set_own_element() const {
        const std::vector<Expr> others{own_step(), e_->operands[2], e_->operands[3],
                                       e_->operands[4]};
        return at_address(
            "set_own_element", {"to", "step", "index", "values", "active"}, others,
            [&](Writer& out, Parameters p) {
                const Value offsets = out.let("offsets", own_offsets(p[1], p[2]));
                const Value places = in_array(out, "places", offsets);
                const Value each = in_array(
                    out, "each",
                    ir::select(p[4], p[3], lane_word(Word::pick, scalars(), {p[0][0], offsets})));
                out.count("lane", 0, all_lanes, ir::Loop::Kind::test_first,
                          [&](Writer& body, const Value& lane) {
                              body.assign(p[0][places[lane]], each[lane]);
                          });
            });
    }

    [[nodiscard]] Value inside(const Value& x, const Value& extent) const {
        // A vector's offset is then multiplied.
        if (x->type.lanes > 0 && x->type.scalar == Scalar::i32 && !place_->type.is_vector()) {
            const Value last = ir::convert(minimum(extent - 1, INT32_MAX), Scalar::i32);
            return ir::intrinsic("clamp", {x, ir::zero(ir::int_type), last});
        }
        return ir::intrinsic("clamp",
                             {ir::as_index(*module_, x), ir::zero(ir::index_type), extent - 1});
    }

    /// Where the lanes' subscripts go up by one from `first`, within the row.
    void load_if_along(Writer& out, const Value& row, const Value& width, const Value& x) const {
        const ir::Type type = x->type.bits() < 32 ? ir::int_type.with_lanes(1) : x->type;
        const Value wide = ir::convert(x, type.scalar);
        const Value lead = out.let("lead", lane_word(Word::first, type.of_one_lane(), {wide}));
        // Past this, a float does not hold every whole number.
        const Value starts =
            minimum(width, type.scalar == Scalar::f32 ? 1 << 24 : 1 << 30) - (all_lanes - 1);
        out.when(both(at_least(lead, 0), less(lead, ir::convert(maximum(starts, 0), type.scalar))),
                 [&](Writer& then) {
                     const Value first =
                         then.let("first", ir::make(ir::Convert{true}, ir::int_type, {lead}));
                     const Expr run = ir::convert(
                         lane_word(Word::ramp, ir::int_type.with_lanes(1), {first}), type.scalar);
                     then.when(ir::negation(
                                   ir::lanes::any(ir::binary(ir::Operator::not_equal, wide, run))),
                               [&](Writer& along) {
                                   along.give(lane_word(
                                       Word::load, e_->type,
                                       {Value(row->operands[0])[Value(row->operands[1]) + first],
                                        Value(all_lanes)}));
                               });
                 });
    }

    /// Floats become offsets of 32 bits much sooner than of 64.
    void pick_if_narrow(Writer& out, const Value& row, const Value& width, const Value& x) const {
        constexpr int most = 1 << 28;
        out.when(at_most(width, most), [&](Writer& then) {
            const Value positive = then.let("positive", choose(greater(x, 0), x, 0));
            const Value below_half = ir::real(std::nextafter(0.5F, 0.0F), ir::float_type);
            const Value sum = choose(less(positive, most), positive, most) + below_half;
            const Value nearest = ir::make(ir::Convert{true}, ir::int_type, {sum});
            then.give(lane_word(Word::pick, e_->type, {row, inside(nearest, width)}));
        });
    }

    /// The helper takes the stream and its place there, and then the word's other operands.
    [[nodiscard]] Expr clamped() const {
        const Word kind = e_->as<ir::LaneWord>()->kind;
        std::vector<Expr> arguments = place_->operands;
        arguments.insert(arguments.end(), e_->operands.begin() + 1, e_->operands.end());
        const auto with = [&](const std::string& name, std::vector<std::string> parameters,
                              const std::function<Value(Writer&, Parameters)>& offsets) {
            parameters.insert(parameters.begin(), {"from", "start"});
            return call_helper(
                *module_, fmt::format("{} {}", with_type(name, place_->type), step_), parameters,
                arguments, [&](Writer& out, Parameters p) {
                    out.give(lane_word(Word::pick, e_->type, {p[0][p[1]], offsets(out, p)}));
                });
        };
        const auto load_at = [&](Writer& out, Parameters p, const Value& x, const Value& count) {
            out.give(lane_word(Word::load, e_->type, {p[0][p[1] + x], count}, step_));
        };
        if (kind == Word::load_run) {
            return with("load_run", {"width", "first"}, [&](Writer& out, Parameters p) {
                const Value first = ir::convert(p[3], Scalar::index);
                const int reach = step_ * (all_lanes - 1);
                // Past this, a narrow subscript might wrap within the run.
                const Value end = p[3]->type.bits() == 32 ? minimum(p[2], 1 << 30) : p[2];
                out.when(both(at_least(first, std::max(-reach, 0)),
                              less(first, end - std::max(reach, 0))),
                         [&](Writer& then) { load_at(then, p, first, all_lanes); });
                return inside(lane_word(Word::ramp, p[3]->type.with_lanes(1), {p[3]}, step_), p[2]);
            });
        }
        if (kind == Word::load_column) {
            return with("load_column", {"layout", "x", "y"}, [&](Writer& out, Parameters p) {
                const Value height = p[2].field("extent").axis(1);
                const Value stride = p[2].field("stride").axis(1);
                const Value x = out.let("column", inside(p[3], p[2].field("extent").axis(0)));
                const Value y = ir::convert(p[4], Scalar::index);
                if (!place_->type.is_vector()) {
                    out.when(
                        both(at_least(y, 0), less(y, minimum(height, 1 << 30) - (all_lanes - 1))),
                        [&](Writer& then) {
                            then.give(lane_word(
                                Word::load_apart, e_->type,
                                {p[0][p[1] + x + y * stride], stride, Value(all_lanes)}, 0));
                        });
                }
                return x + inside(lane_word(Word::ramp, p[4]->type.with_lanes(1), {p[4]}), height) *
                               stride;
            });
        }
        if (kind == Word::load_resized) {
            return with(
                "load_resized", {"x", "own", "swept", "count"}, [&](Writer& out, Parameters p) {
                    out.when(equal(p[3], p[4]),
                             [&](Writer& then) { load_at(then, p, p[2], p[5]); });
                    out.when(equal(p[3], 1),
                             [&](Writer& then) { then.give(ir::spread(p[0][p[1]], 1)); });
                    const Value at = out.let(
                        "at", minimum(lane_word(Word::ramp, ir::index_type.with_lanes(1), {p[2]}),
                                      p[4] - 1));
                    for (const int shift : {1, 2}) {
                        out.when(equal(p[3] * (1 << shift), p[4]), [&](Writer& then) {
                            const Value own = ir::arithmetic(ir::Operator::shift_right, at, shift);
                            then.give(lane_word(Word::pick, e_->type, {p[0][p[1]], own}));
                        });
                    }
                    const Value products = out.let("products", at * p[3]);
                    out.when(greater(p[3], 1 << 20), [&](Writer& then) {
                        then.give(lane_word(Word::pick, e_->type, {p[0][p[1]], products / p[4]}));
                    });
                    out.comment("A quotient of floats is then off by one at most.");
                    const Value rough =
                        Value(ir::convert(products, Scalar::f32)) / ir::convert(p[4], Scalar::f32);
                    const Value near =
                        out.let("near", ir::make(ir::Convert{true}, ir::index_type, {rough}));
                    const Value rest = out.let("rest", products - near * p[4]);
                    return near + at_least(rest, p[4]) - less(rest, 0);
                });
        }
        if (kind != Word::gather) {
            return with(kind == Word::load_along ? "load_along" : "gather_row", {"width", "x"},
                        [&](Writer& out, Parameters p) {
                            if (kind == Word::load_along)
                                load_if_along(out, p[0][p[1]], p[2], p[3]);
                            if (p[3]->type.scalar == Scalar::f32)
                                pick_if_narrow(out, p[0][p[1]], p[2], p[3]);
                            return inside(p[3], p[2]);
                        });
        }
        return with("gather", {"layout", "x", "y", "z", "w"}, [&](Writer& /*out*/, Parameters p) {
            Value offsets = inside(p[3], p[2].field("extent").axis(0));
            for (int axis = 1; axis + 3 < std::ssize(p); ++axis)
                offsets = offsets + inside(p[axis + 3], p[2].field("extent").axis(axis)) *
                                        p[2].field("stride").axis(axis);
            return offsets;
        });
    }

    ir::Module* module_;
    Expr e_;
    Expr place_;
    int step_;
};

} // namespace

Expr opencl_memory_word(ir::Module& module, const Expr& e) {
    return e->is(Word::address) ? spelled_address(e) : MemoryWriter(module, e).written();
}

} // namespace freshet::emit
