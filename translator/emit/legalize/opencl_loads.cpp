// The loads of lanes in OpenCL that clamp nothing.
#include "emit/legalize/opencl_memory.h"
#include "ir/fold.h"

#include <fmt/format.h>

namespace freshet::emit::opencl {
namespace {

constexpr int longest_shuffled_step = 4;

/// A vector of sixteen, from a pattern for each lane.
Expr listed(const ir::Type& type, std::vector<Expr> operands,
            const std::function<std::string(int)>& lane) {
    std::string pattern;
    for (int at = 0; at < sixteen; ++at) pattern += (at == 0 ? "" : ", ") + lane(at);
    return ir::make(ir::Native{"(" + type_name(type) + ")(" + pattern + ")"}, type,
                    std::move(operands));
}

class LoadWriter : MemoryWord {
public:
    using MemoryWord::MemoryWord;

    [[nodiscard]] Expr written() const {
        switch (word->as<ir::LaneWord>()->kind) {
        case Word::load: return place->type.is_vector() ? load_vector() : load();
        case Word::load_flat: return load_flat();
        case Word::load_groups: return load_groups();
        case Word::load_apart: return load_apart();
        case Word::pick: return pick();
        case Word::fetch:
            return ir::make(ir::Native{"fetch_lanes({0}, {1})"}, {},
                            {place->type.record ? ir::make(ir::Native{"&{0}"}, place->type, {place})
                                                : address(place),
                             all() * place->type.bytes()});
        case Word::own_element: return own_element();
        default: return nullptr;
        }
    }

private:
    void load_halves(Writer& out, Parameters p) const {
        if (word_step == 1) {
            allow_unaligned(out);
            out.when(equal(p[1], all()),
                     [&](Writer& then) { then.give(unaligned("const ", p[0], 0)); });
        }
        out.give(from_halves(out, scalars(), [&](int which) {
            return for_half({start_of(which, p[0], word_step), count_in(which, p[1])});
        }));
    }

    /// Whether processors can load a part of such a block at once.
    [[nodiscard]] bool is_masked() const {
        return word_step == 1 && place->type.bits() >= 32 &&
               memory_of(place) == ir::Variable::Memory::device;
    }

    [[nodiscard]] Expr load_first(Parameters p) const {
        const std::string pattern = "load_first_" + type_name({place->type.scalar}) + "({0}, {1})";
        return ir::make(ir::Native{pattern}, scalars(), {p[0], p[1]});
    }

    /// Every `word_step`th scalar from number `first` on. The last of its loads starts so many
    /// `early`.
    void give_shuffled(Writer& out, const Value& from, int first, int early) const {
        allow_unaligned(out);
        if (word_step == 1) return out.give(unaligned("const ", from, 0));
        const auto start = [&](int part) {
            return (part * sixteen) - (part == word_step - 1 ? early : 0);
        };
        std::vector<Expr> parts;
        parts.reserve(word_step);
        for (int part = 0; part < word_step; ++part)
            parts.push_back(
                out.let(std::string(1, "abcd"[part]), unaligned("const ", from, start(part))));
        out.give(shuffled(parts, [&](int lane) {
            const int at = (lane * word_step) + first;
            return std::pair(at / sixteen, at - start(at / sixteen));
        }));
    }

    [[nodiscard]] Expr load() const {
        const std::string name = word_step == 1
                                     ? "load"
                                     : fmt::format("load_every_{}{}", word_step < 0 ? "minus_" : "",
                                                   std::abs(word_step));
        return at_address(
            name, {"from", "count"}, {word->operands[1]}, [&](Writer& out, Parameters p) {
                if (lanes > 1) return load_halves(out, p);
                const Expr singly =
                    lane_word(Word::load_apart, scalars(),
                              {p[0][0], ir::number(word_step, ir::index_type), p[1]}, 0);
                if (word_step < 1 || word_step > longest_shuffled_step) return out.give(singly);
                out.when(less(p[1], sixteen),
                         [&](Writer& then) { then.give(is_masked() ? load_first(p) : singly); });
                // The last part ends at the last value wanted.
                give_shuffled(out, p[0], 0, word_step - 1);
            });
    }

    [[nodiscard]] Expr load_groups() const {
        const Expr& literal = word->operands[1];
        const int part = static_cast<int>(ir::whole_value(literal).value());
        const auto body = [&](Writer& out, Parameters p) {
            if (lanes > 1) {
                return out.give(from_halves(out, scalars(), [&](int which) {
                    return for_half(
                        {start_of(which, p[0], word_step), literal, count_in(which, p[1])});
                }));
            }
            out.when(less(p[1], sixteen), [&](Writer& then) {
                then.give(lane_word(Word::load_apart, scalars(),
                                    {p[0][part], ir::number(word_step, ir::index_type), p[1]}, 0));
            });
            give_shuffled(out, p[0], part, 0);
        };
        return at_address(fmt::format("load_{}_of_{}", "xyzw"[part], word_step), {"from", "count"},
                          {word->operands[2]}, body);
    }

    [[nodiscard]] Expr load_vector() const {
        return at_address(fmt::format("load {}", word_step), {"from", "count"}, {word->operands[1]},
                          [&](Writer& out, Parameters p) {
                              out.give(ir::per_component(place->type.width, [&](int at) {
                                  return lane_word(Word::load, scalars(), {p[0][at], p[1]},
                                                   word_step * spacing_of(place));
                              }));
                          });
    }

    [[nodiscard]] Expr load_flat() const {
        const auto body = [&](Writer& out, Parameters p) {
            const std::vector<FlatPart> parts = flat_parts(out, p[0], p[1]);
            out.give(ir::per_component(place->type.width, [&](int at) {
                return lane_word(Word::load, scalars(), {parts[at].first, parts[at].count});
            }));
        };
        return at_address("load_flat", {"from", "count"}, {word->operands[1]}, body);
    }

    /// A word whose own step is 0 is not worth a shuffle.
    [[nodiscard]] Expr load_apart() const {
        const std::vector<Expr> others{padded_step(place, word->operands[1]), word->operands[2]};
        if (word_step != 0) {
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
                if (lanes > 1) {
                    return out.give(from_halves(out, scalars(), [&](int which) {
                        return for_half({start_of(which, p[0], p[1]), p[1], count_in(which, p[2])});
                    }));
                }
                out.when(equal(p[2], sixteen), [&](Writer& then) {
                    then.give(listed(scalars(), {p[0], p[1]}, [](int lane) {
                        return fmt::format("{{0}}[{} * {{1}}]", lane);
                    }));
                });
                const ir::Var values = ir::array("values", place->type, sixteen);
                out.add({ir::Declare{values, {ir::zero(place->type)}}});
                out.count("lane", 0, p[2], ir::Loop::Kind::test_first,
                          [&](Writer& body, const Value& lane) {
                              body.assign(Value(values)[lane], p[0][lane * p[1]]);
                          });
                out.give(ir::make(ir::Native{"vload16(0, {0})"}, scalars(), {ir::use(values)}));
            });
    }

    [[nodiscard]] Expr pick() const {
        return at_address("pick", {"from", "offsets"}, {word->operands[1]},
                          [&](Writer& out, Parameters p) {
                              if (!place->type.is_vector() && lanes > 1) {
                                  return out.give(from_halves(out, scalars(), [&](int which) {
                                      return for_half({p[0][0], half_of(p[1], which)});
                                  }));
                              }
                              if (!place->type.is_vector()) {
                                  return out.give(listed(scalars(), {p[0], p[1]}, [](int lane) {
                                      return fmt::format("{{0}}[{{1}}.s{:x}]", lane);
                                  }));
                              }
                              const Value firsts = out.let("firsts", p[1] * spacing_of(place));
                              out.give(ir::per_component(place->type.width, [&](int at) {
                                  return lane_word(Word::pick, scalars(), {p[0][at], firsts});
                              }));
                          });
    }

    [[nodiscard]] Expr own_element() const {
        return at_address(
            "own_element", {"from", "step", "index"}, {own_step(), word->operands[2]},
            [&](Writer& out, Parameters p) {
                out.give(lane_word(Word::pick, scalars(), {p[0][0], own_offsets(p[1], p[2])}));
            });
    }
};

} // namespace

Expr load_word(ir::Module& module, const Expr& e) { return LoadWriter(module, e).written(); }

} // namespace freshet::emit::opencl
