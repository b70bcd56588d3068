// The stores of lanes in OpenCL, and the length of the first block that aligns them.
#include "emit/legalize/opencl_memory.h"

namespace freshet::emit::opencl {
namespace {

class StoreWriter : MemoryWord {
public:
    using MemoryWord::MemoryWord;

    [[nodiscard]] Expr written() const {
        switch (word->as<ir::LaneWord>()->kind) {
        case Word::lanes_for: return lanes_until_aligned();
        case Word::store: return store();
        case Word::store_flat: return store_flat();
        case Word::store_over: return store_over();
        case Word::store_apart: return store_apart();
        case Word::set_own_element: return set_own_element();
        default: return nullptr;
        }
    }

private:
    [[nodiscard]] Expr lanes_until_aligned() const {
        return at_address(
            "lanes_for", {"from", "elements"}, {word->operands[0]}, [&](Writer& out, Parameters p) {
                const Value number = ir::make(ir::Native{"(long)((size_t){0} / sizeof *{0})"},
                                              ir::index_type, {p[0]});
                const Value past = out.let("past", number % all());
                const Value aligned = choose(less(p[1], 8 * all()), 0, past);
                out.give(ir::convert(minimum(p[1], all() - aligned), Scalar::i32));
            });
    }

    [[nodiscard]] Expr store() const {
        const int width = word->operands[1]->type.width;
        const int spacing = spacing_of(place, width);
        const bool streams = word->operands.size() > 3 && width == 1 && place->type.bits() >= 32;
        const std::vector<Expr> others(word->operands.begin() + 1,
                                       word->operands.begin() + (streams ? 4 : 3));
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
                        then.assign(unaligned("", p[0], part * sixteen), values);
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
                if (lanes > 1 && (width > 1 || streams)) return in_halves(out);
                allow_unaligned(out);
                if (lanes > 1) return out.when(less(p[2], all()), in_halves, whole);
                out.when(less(p[2], sixteen), singly, [&](Writer& otherwise) {
                    if (!streams) return whole(otherwise);
                    const Expr is_aligned = ir::make(ir::Native{"((size_t){0} % sizeof {1} == 0)"},
                                                     ir::bool_type, {p[0], p[1]});
                    otherwise.when(both(p[3], is_aligned), past_cache, whole);
                });
            });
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
                          {word->operands.begin() + 1, word->operands.end()}, body);
    }

    [[nodiscard]] Expr store_over() const {
        const auto body = [&](Writer& out, Parameters p) {
            const Expr takes =
                lane_word(Word::first_lanes, ir::bool_type.with_lanes(lanes), {p[2]});
            const Expr old = lane_word(Word::load, scalars(), {p[0][0], all()});
            out.evaluate(
                lane_word(Word::store, {}, {p[0][0], ir::select(takes, p[1], old), all()}));
        };
        return at_address("store_over", {"to", "values", "count"},
                          {word->operands[1], word->operands[2]}, body);
    }

    [[nodiscard]] Expr store_apart() const {
        const std::vector<Expr> others{padded_step(place, word->operands[1]), word->operands[2],
                                       word->operands[3]};
        return at_address("store_apart", {"to", "step", "values", "count"}, others,
                          [&](Writer& out, Parameters p) {
                              const Value each = in_array(out, "each", p[2]);
                              out.count("lane", 0, p[3], ir::Loop::Kind::test_first,
                                        [&](Writer& body, const Value& lane) {
                                            body.assign(p[0][lane * p[1]], each[lane]);
                                        });
                          });
    }

    [[nodiscard]] Expr set_own_element() const {
        const std::vector<Expr> others{own_step(), word->operands[2], word->operands[3],
                                       word->operands[4]};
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
};

} // namespace

Expr store_word(ir::Module& module, const Expr& e) { return StoreWriter(module, e).written(); }

} // namespace freshet::emit::opencl
