// The loads and stores of lanes in OpenCL, as helpers for each type and kind of memory. They work
// on scalars that are a step apart.
#include "emit/dialect.h"
#include "emit/legalize/opencl_words.h"
#include "ir/fold.h"

#include <fmt/format.h>

namespace freshet::emit::opencl {
namespace {

constexpr int longest_shuffled_step = 4;

Expr address(const Expr& place) {
    return ir::lanes::word(Word::address, 1, {place->type.scalar}, {place});
}

/// In scalars. Only a stream's vectors of three are not padded.
int spacing_of(const Expr& place, int width) {
    return width == 3 && memory_of(place) != ir::Variable::Memory::device ? 4 : width;
}
int spacing_of(const Expr& place) { return spacing_of(place, place->type.width); }

/// A step from a component of one element to that of another, which the IR counts without padding.
Expr padded_step(const Expr& place, const Value& step) {
    if (!place->as<ir::Swizzle>() || !place->operands[0]->as<ir::Subscript>()) return step;
    const Expr& element = place->operands[0];
    const bool is_padded =
        element->operands[0]->variable() && spacing_of(element) != element->type.width;
    return is_padded ? step / element->type.width * spacing_of(element) : step;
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
                               type_name(e->type)),
                   e);
}

/// A vector of sixteen, from a pattern for each lane.
Expr listed(const ir::Type& type, std::vector<Expr> operands,
            const std::function<std::string(int)>& lane) {
    std::string pattern;
    for (int at = 0; at < sixteen; ++at) pattern += (at == 0 ? "" : ", ") + lane(at);
    return ir::make(ir::Native{"(" + type_name(type) + ")(" + pattern + ")"}, type,
                    std::move(operands));
}

/// Lane i takes the lane `source(i).second` of the part `source(i).first`. Compilers make shuffles
/// of these choices, but of a list only if it draws on two parts.
Value shuffled(const std::vector<Expr>& parts,
               const std::function<std::pair<int, int>(int)>& source) {
    const ir::Type& type = parts[0]->type;
    const ir::Type tests = test_for(type);
    std::string pattern;
    for (int part = 0; part < std::ssize(parts); ++part) {
        std::vector<int> takes;
        std::string lanes;
        for (int lane = 0; lane < sixteen; ++lane) {
            takes.push_back(source(lane).first == part ? -1 : 0);
            lanes += fmt::format("{:x}", source(lane).second);
        }
        const bool is_last = part + 1 == std::ssize(parts);
        if (!is_last)
            pattern += fmt::format("({})({}) ? ", type_name(tests), fmt::join(takes, ","));
        pattern += fmt::format("{{{}}}.s{}{}", part, lanes, is_last ? "" : " : ");
    }
    return ir::make(ir::Native{"(" + pattern + ")"}, type, parts);
}

class MemoryWriter {
public:
    MemoryWriter(ir::Module& module, const Expr& e)
        : module_(&module), e_(e), place_(e->operands[e->is(Word::lanes_for) ? 1 : 0]),
          step_(e->as<ir::LaneWord>()->step), lanes_(e->as<ir::LaneWord>()->lanes) {}

    [[nodiscard]] Expr written() const {
        switch (e_->as<ir::LaneWord>()->kind) {
        case Word::lanes_for: return lanes_until_aligned();
        case Word::load: return place_->type.is_vector() ? load_vector() : load();
        case Word::load_flat: return load_flat();
        case Word::load_groups: return load_groups();
        case Word::load_apart: return load_apart();
        case Word::pick: return pick();
        case Word::fetch:
            return ir::make(ir::Native{"fetch_lanes({0}, {1})"}, {},
                            {place_->type.record
                                 ? ir::make(ir::Native{"&{0}"}, place_->type, {place_})
                                 : address(place_),
                             all() * place_->type.bytes()});
        case Word::store: return store();
        case Word::store_flat: return store_flat();
        case Word::store_over: return store_over();
        case Word::store_apart: return store_apart();
        case Word::own_element: return own_element();
        case Word::set_own_element: return set_own_element();
        default: return clamped_load(*module_, e_);
        }
    }

private:
    using Body = std::function<void(Writer&, Parameters)>;

    /// It takes the place's address, and then `others`.
    [[nodiscard]] Expr at_address(const std::string& name,
                                  const std::vector<std::string>& parameters,
                                  std::vector<Expr> others, const Body& body) const {
        others.insert(others.begin(), address(place_));
        const std::string key = fmt::format("{} {} {}", with_type(name, place_->type.of_one_lane()),
                                            lanes_, static_cast<int>(memory_of(place_)));
        return call_helper(*module_, key, parameters, std::move(others), body);
    }

    [[nodiscard]] ir::Type scalars() const {
        return ir::Type{place_->type.scalar}.with_lanes(lanes_);
    }
    [[nodiscard]] Value all() const { return ir::lanes::size(lanes_); }
    [[nodiscard]] Value half() const { return ir::lanes::size(lanes_ / 2); }
    /// Of the `count` lanes that hold an element, those in one half.
    [[nodiscard]] Value count_in(int which, const Value& count) const {
        return which == 0 ? minimum(count, half()) : maximum(count - half(), 0);
    }

    [[nodiscard]] Expr lane_word(Word kind, const ir::Type& type, std::vector<Expr> operands,
                                 int step = 1) const {
        return ir::lanes::word(kind, lanes_, type, std::move(operands), step);
    }
    /// This word for half as many lanes.
    [[nodiscard]] Expr for_half(std::vector<Expr> operands) const {
        const ir::Type type = e_->type.is_void() ? e_->type : e_->type.with_lanes(lanes_ / 2);
        return ir::lanes::word(e_->as<ir::LaneWord>()->kind, lanes_ / 2, type, std::move(operands),
                               step_);
    }
    /// The first element of a half, if elements are `step` scalars apart.
    [[nodiscard]] Value start_of(int which, const Value& from, const Value& step) const {
        return from[which == 0 ? 0 : step * half()];
    }

    /// vload16 and vstore16 are slower than a cast to such a type.
    void allow_unaligned(Writer& out) const {
        out.evaluate(
            ir::make(ir::Native{fmt::format("typedef {} __attribute__((aligned({}))) Lanes",
                                            type_name(scalars()), place_->type.alignment())},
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
                const Value past = out.let("past", number % all());
                const Value aligned = choose(less(p[1], 8 * all()), 0, past);
                out.give(ir::convert(minimum(p[1], all() - aligned), Scalar::i32));
            });
    }

    void load_halves(Writer& out, Parameters p) const {
        if (step_ == 1) {
            allow_unaligned(out);
            out.when(equal(p[1], all()), [&](Writer& then) {
                then.give(ir::make(ir::Native{unaligned("const ", 0)}, scalars(), {p[0]}));
            });
        }
        out.give(from_halves(out, scalars(), [&](int which) {
            return for_half({start_of(which, p[0], step_), count_in(which, p[1])});
        }));
    }

    /// Whether processors can load a part of such a block at once.
    [[nodiscard]] bool is_masked() const {
        return step_ == 1 && place_->type.bits() >= 32 &&
               memory_of(place_) == ir::Variable::Memory::device;
    }

    [[nodiscard]] Expr load_first(Parameters p) const {
        const std::string pattern = "load_first_" + type_name({place_->type.scalar}) + "({0}, {1})";
        return ir::make(ir::Native{pattern}, scalars(), {p[0], p[1]});
    }

    [[nodiscard]] Expr load() const {
        const std::string name =
            step_ == 1 ? "load"
                       : fmt::format("load_every_{}{}", step_ < 0 ? "minus_" : "", std::abs(step_));
        return at_address(
            name, {"from", "count"}, {e_->operands[1]}, [&](Writer& out, Parameters p) {
                if (lanes_ > 1) return load_halves(out, p);
                const Expr singly =
                    lane_word(Word::load_apart, scalars(),
                              {p[0][0], ir::number(step_, ir::index_type), p[1]}, 0);
                if (step_ < 1 || step_ > longest_shuffled_step) return out.give(singly);
                out.when(less(p[1], sixteen),
                         [&](Writer& then) { then.give(is_masked() ? load_first(p) : singly); });
                allow_unaligned(out);
                // The last part ends at the last value wanted.
                const auto start = [&](int part) {
                    return (part * sixteen) - (part == step_ - 1 ? step_ - 1 : 0);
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
                    const int part = lane * step_ / sixteen;
                    return std::pair(part, (lane * step_) - start(part));
                }));
            });
    }

    [[nodiscard]] Expr load_groups() const {
        const Expr& literal = e_->operands[1];
        const int part = static_cast<int>(ir::whole_value(literal).value());
        const auto body = [&](Writer& out, Parameters p) {
            if (lanes_ > 1) {
                return out.give(from_halves(out, scalars(), [&](int which) {
                    return for_half({start_of(which, p[0], step_), literal, count_in(which, p[1])});
                }));
            }
            out.when(less(p[1], sixteen), [&](Writer& then) {
                then.give(lane_word(Word::load_apart, scalars(),
                                    {p[0][part], ir::number(step_, ir::index_type), p[1]}, 0));
            });
            allow_unaligned(out);
            std::vector<Expr> parts;
            parts.reserve(step_);
            for (int at = 0; at < step_; ++at) {
                parts.push_back(out.let(
                    std::string(1, "abcd"[at]),
                    ir::make(ir::Native{unaligned("const ", at * sixteen)}, scalars(), {p[0]})));
            }
            out.give(shuffled(parts, [&](int lane) {
                const int at = (lane * step_) + part;
                return std::pair(at / sixteen, at % sixteen);
            }));
        };
        return at_address(fmt::format("load_{}_of_{}", "xyzw"[part], step_), {"from", "count"},
                          {e_->operands[2]}, body);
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

    /// The scalars that stand in place of one component of flat vectors.
    struct FlatPart {
        Value first;
        Value count;
    };

    [[nodiscard]] std::vector<FlatPart> flat_parts(Writer& out, const Value& from,
                                                   const Value& vectors) const {
        const Value size = ir::lanes::size(lanes_, ir::index_type);
        const Value total =
            out.let("scalars", Value(ir::convert(vectors, Scalar::index)) * place_->type.width);
        std::vector<FlatPart> parts{{from[0], ir::convert(minimum(total, size), Scalar::i32)}};
        for (int at = 1; at < place_->type.width; ++at) {
            const Value before = at == 1 ? size : at * size;
            parts.push_back({from[before],
                             ir::convert(minimum(maximum(total - before, 0), size), Scalar::i32)});
        }
        return parts;
    }

    [[nodiscard]] Expr load_flat() const {
        const auto body = [&](Writer& out, Parameters p) {
            const std::vector<FlatPart> parts = flat_parts(out, p[0], p[1]);
            out.give(ir::per_component(place_->type.width, [&](int at) {
                return lane_word(Word::load, scalars(), {parts[at].first, parts[at].count});
            }));
        };
        return at_address("load_flat", {"from", "count"}, {e_->operands[1]}, body);
    }

    [[nodiscard]] Expr store_flat() const {
        const auto body = [&](Writer& out, Parameters p) {
            int at = 0;
            for (const FlatPart& part : flat_parts(out, p[0], p[2])) {
                std::vector<Expr> operands{part.first, ir::component(p[1], at++), part.count};
                if (p.size() > 3) operands.push_back(p[3]);
                out.evaluate(lane_word(Word::store, {}, std::move(operands)));
            }
        };
        return at_address("store_flat", {"to", "values", "count", "streaming"},
                          {e_->operands.begin() + 1, e_->operands.end()}, body);
    }

    /// A word whose own step is 0 is not worth a shuffle.
    [[nodiscard]] Expr load_apart() const {
        const std::vector<Expr> others{padded_step(place_, e_->operands[1]), e_->operands[2]};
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
                if (lanes_ > 1) {
                    return out.give(from_halves(out, scalars(), [&](int which) {
                        return for_half({start_of(which, p[0], p[1]), p[1], count_in(which, p[2])});
                    }));
                }
                out.when(equal(p[2], sixteen), [&](Writer& then) {
                    then.give(listed(scalars(), {p[0], p[1]}, [](int lane) {
                        return fmt::format("{{0}}[{} * {{1}}]", lane);
                    }));
                });
                const ir::Var values = ir::array("values", place_->type, sixteen);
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
                              if (!place_->type.is_vector() && lanes_ > 1) {
                                  return out.give(from_halves(out, scalars(), [&](int which) {
                                      return for_half({p[0][0], half_of(p[1], which)});
                                  }));
                              }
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
        const int width = e_->operands[1]->type.width;
        const int spacing = spacing_of(place_, width);
        const bool streams = e_->operands.size() > 3 && width == 1 && place_->type.bits() >= 32;
        const std::vector<Expr> others(e_->operands.begin() + 1,
                                       e_->operands.begin() + (streams ? 4 : 3));
        return at_address(
            "store", {"to", "values", "count", "streaming"}, others,
            [&](Writer& out, Parameters p) {
                const auto singly = [&](Writer& then) {
                    for (int at = 0; at < width; ++at) {
                        then.evaluate(lane_word(Word::store_apart, {},
                                                {p[0][at], ir::number(spacing, ir::index_type),
                                                 ir::component(p[1], at), p[2]}));
                    }
                };
                const auto whole = [&](Writer& then) {
                    std::vector<Expr> components(width);
                    for (int at = 0; at < width; ++at) components[at] = ir::component(p[1], at);
                    for (int part = 0; part < width; ++part) {
                        const Value values =
                            width == 1 ? p[1] : shuffled(components, [&](int lane) {
                                const int at = (part * sixteen) + lane;
                                return std::pair(at % width, at / width);
                            });
                        then.assign(
                            ir::make(ir::Native{unaligned("", part * sixteen)}, scalars(), {p[0]}),
                            values);
                    }
                };
                const auto past_cache = [&](Writer& then) {
                    then.evaluate(
                        ir::make(ir::Native{"stream_out(" + type_name(scalars()) + ", {0}, {1})"},
                                 {}, {p[0], p[1]}));
                };
                const auto in_halves = [&](Writer& then) {
                    for_halves(then, [&](Writer& to, int which) {
                        std::vector<Expr> operands{start_of(which, p[0], width),
                                                   half_of(p[1], which), count_in(which, p[2])};
                        if (streams) operands.push_back(p[3]);
                        to.evaluate(for_half(std::move(operands)));
                    });
                };
                if (spacing != width) return singly(out);
                if (lanes_ > 1 && (width > 1 || streams)) return in_halves(out);
                allow_unaligned(out);
                if (lanes_ > 1) return out.when(less(p[2], all()), in_halves, whole);
                out.when(less(p[2], sixteen), singly, [&](Writer& otherwise) {
                    if (!streams) return whole(otherwise);
                    const Expr is_aligned = ir::make(ir::Native{"((size_t){0} % sizeof {1} == 0)"},
                                                     ir::bool_type, {p[0], p[1]});
                    otherwise.when(both(p[3], is_aligned), past_cache, whole);
                });
            });
    }

    [[nodiscard]] Expr store_over() const {
        const auto body = [&](Writer& out, Parameters p) {
            const Expr takes =
                lane_word(Word::first_lanes, ir::bool_type.with_lanes(lanes_), {p[2]});
            const Expr old = lane_word(Word::load, scalars(), {p[0][0], all()});
            out.evaluate(
                lane_word(Word::store, {}, {p[0][0], ir::select(takes, p[1], old), all()}));
        };
        return at_address("store_over", {"to", "values", "count"},
                          {e_->operands[1], e_->operands[2]}, body);
    }

    [[nodiscard]] Expr store_apart() const {
        const std::vector<Expr> others{padded_step(place_, e_->operands[1]), e_->operands[2],
                                       e_->operands[3]};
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
            ir::Native{"(int)(sizeof {0} / sizeof(" + type_name({place_->type.scalar}) + "))"},
            ir::int_type, {e_->operands[1]});
    }

    [[nodiscard]] Value own_offsets(const Value& step, const Value& index) const {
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
                out.count("lane", 0, all(), ir::Loop::Kind::test_first,
                          [&](Writer& body, const Value& lane) {
                              body.assign(p[0][places[lane]], each[lane]);
                          });
            });
    }

    ir::Module* module_;
    Expr e_;
    Expr place_;
    int step_;
    int lanes_;
};

} // namespace

Expr memory_word(ir::Module& module, const Expr& e) {
    return e->is(Word::address) ? spelled_address(e) : MemoryWriter(module, e).written();
}

} // namespace freshet::emit::opencl
