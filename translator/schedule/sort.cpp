// One pass of a stable radix sort takes a byte of each key as its digit. Each part counts its
// digits. The counts, digit by digit and then part by part, are summed into offsets elsewhere.
#include "schedule/algorithms.h"
#include "schedule/sweeps.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Scalar;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int radix = 256;

Value shifted_right(const Value& bits, const Value& by) {
    return ir::binary(Operator::shift_right, bits, ir::convert(by, bits->type.scalar));
}
Value masked(const Value& bits, const Value& mask) {
    return arithmetic(Operator::bit_and, bits, mask);
}
Value hexadecimal(std::uint64_t bits, const ir::Type& type) {
    return ir::make(ir::Literal{.whole = static_cast<std::int64_t>(bits), .is_hexadecimal = true},
                    type);
}

/// An unsigned integer that is ordered as the key is.
Value ordered_bits(Writer& out, const Value& key) {
    const int width = key->type.bits();
    const ir::Type word{width == 64 ? Scalar::u64 : Scalar::u32};
    const std::uint64_t top = std::uint64_t{1} << static_cast<unsigned>(width - 1);
    const Value sign = hexadecimal(top, word);
    if (key->type.is_unsigned()) return ir::convert(key, word.scalar);
    if (key->type.is_whole()) return Value(ir::convert(key, word.scalar)) + sign;

    const bool is_float = width == 32;
    const Value bits = out.let(
        "bits", ir::make(ir::Intrinsic{is_float ? "float_bits" : "double_bits"}, word, {key}));
    const Value magnitude = out.let("magnitude", masked(bits, hexadecimal(top - 1, word)));
    const Value infinity = hexadecimal(is_float ? 0x7f800000 : 0x7ff0000000000000, word);
    // Without a branch, since signs cannot be predicted.
    const Value minus = out.let("minus", Value(ir::zero(word)) - shifted_right(bits, width - 1));
    const Value number =
        out.let("number", sign + arithmetic(Operator::bit_xor, magnitude, minus) - minus);
    return out.let("ordered",
                   choose(greater(magnitude, infinity), hexadecimal(top - 1 + top, word), number));
}

Value digit_of(ir::Module& module, const Value& key, const Value& shift) {
    const auto body = [](Writer& out, const Values& p) {
        out.give(narrowed(masked(shifted_right(ordered_bits(out, p[0]), p[1]), radix - 1)));
    };
    return call_helper(module, "digit_of_" + name_of(key->type), {"key", "shift"}, {key, shift},
                       body,
                       key->type.is_real() ? "-0 is ordered as 0, and NaN after infinity." : "");
}

/// The parameters that both stages end with, but for those of a part's range.
struct Pass {
    explicit Pass(Entry& entry)
        : parts(entry.add_index("parts")),
          shift(entry.add_parameter(ir::variable("shift", ir::int_type))) {}

    Value parts;
    Value shift;
};

struct Tile {
    Tile(Entry& entry, const Tiling& tiling)
        : self(local_thread(entry.out)), part(group_number(entry.out, "part")),
          start(entry.out.let("start", part * tiling.tile())),
          filled(entry.out.let(
              "filled", narrowed(minimum(entry.add_index("elements") - start, tiling.tile())))) {}

    Value self;
    Value part;
    Value start;
    Value filled;
};

using Move = std::function<void(Writer&, const Value& from, const Value& to)>;

void place_on_cpu(Entry& entry, const Value& keys, const Value& offsets, const Move& move) {
    Writer& out = entry.out;
    const Pass pass(entry);
    const Task task(entry);
    const Value next = out.declare(ir::array("next", ir::index_type, radix));
    out.count("digit", 0, radix, Kind::test_first, [&](Writer& body, const Value& digit) {
        body.assign(next[digit], offsets[digit * pass.parts + task.number]);
    });
    out.count(
        "i", task.range.begin, task.range.end, Kind::test_first, [&](Writer& body, const Value& i) {
            const Value digit = body.let("digit", digit_of(entry.module, keys[i], pass.shift));
            const Value to = body.let("to", next[digit]);
            body.assign(next[digit], to + 1);
            move(body, i, to);
        });
}

/// Sorts the tile's words by the four bits from `low`.
void sort_by_half(Writer& out, const Tiling& tiling, const Value& self, const GroupScan& threads,
                  const std::pair<Value, Value>& shared, const Value& low) {
    const Value& words = shared.first;
    const Value& counters = shared.second;
    const auto counter_of = [&](const Value& word) {
        return counters[masked(shifted_right(word, low), 15) * tiling.group + self];
    };
    const int rows = counters->variable()->dimensions[0] / tiling.group;
    const auto repeat = [&](const char* name, int count, const CountedWork& work) {
        out.count(name, 0, count, Kind::test_first, work);
    };
    barrier(out);
    repeat("row", rows, [&](Writer& body, const Value& row) {
        body.assign(counters[row * tiling.group + self], 0);
    });
    const Value held = out.declare(ir::array("held", ir::int_type, tiling.items));
    const Value ranks = out.declare(ir::array("ranks", ir::int_type, tiling.items));
    repeat("item", tiling.items, [&](Writer& body, const Value& item) {
        body.assign(held[item], words[self * tiling.items + item]);
        body.assign(ranks[item], counter_of(held[item]));
        body.assign(counter_of(held[item]), ranks[item] + 1);
    });
    barrier(out);
    const Value count = out.declare("count", 0);
    repeat("row", rows, [&](Writer& body, const Value& row) {
        body.update(count, Operator::add, counters[self * rows + row]);
    });
    const Value next = out.declare("next", threads.sum_before(out, count));
    repeat("row", rows, [&](Writer& body, const Value& row) {
        const Value counted = body.let("counted", counters[self * rows + row]);
        body.assign(counters[self * rows + row], next);
        body.update(next, Operator::add, counted);
    });
    barrier(out);
    repeat("item", tiling.items, [&](Writer& body, const Value& item) {
        body.assign(words[counter_of(held[item]) + ranks[item]], held[item]);
    });
}

void place_on_gpu(Entry& entry, const Value& keys, const Value& offsets, const Move& move,
                  const Tiling& tiling) {
    constexpr int digit_shift = 16;
    // One for each half of a digit, and a spare that spreads threads over the banks of memory.
    constexpr int counters_per_thread = 17;
    Writer& out = entry.out;
    const Pass pass(entry);
    const Tile tile(entry, tiling);
    const Value words = shared_array(out, "words", ir::int_type, tiling.tile());
    const Value counters =
        shared_array(out, "counters", {Scalar::u16}, counters_per_thread * tiling.group);
    const Value bases = shared_array(out, "bases", ir::index_type, radix);
    const GroupScan threads(entry, ir::int_type, tiling.group, tile.self);

    out.comment("A word is a digit above the place of its key. Padding sorts last.");
    each_stripe(out, tiling, tile.self, [&](Writer& body, const Value& at, const Value&) {
        const Value digit = body.let(
            "digit", choose(less(at, tile.filled),
                            digit_of(entry.module, keys[tile.start + at], pass.shift), radix - 1));
        body.assign(words[at], digit * (1 << digit_shift) + at);
    });
    stride(out, "low", digit_shift, digit_shift + 8, 4, [&](Writer& body, const Value& low) {
        sort_by_half(body, tiling, tile.self, threads, {words, counters}, low);
    });
    const auto each_word =
        [&](const std::function<void(Writer&, const Value&, const Value&)>& work) {
            barrier(out);
            each_stripe(out, tiling, tile.self, [&](Writer& body, const Value& at, const Value&) {
                body.when(less(at, tile.filled), [&](Writer& then) {
                    work(then, at, then.let("digit", shifted_right(words[at], digit_shift)));
                });
            });
        };
    each_word([&](Writer& body, const Value& at, const Value& digit) {
        body.when(either(equal(at, 0), less(shifted_right(words[at - 1], digit_shift), digit)),
                  [&](Writer& then) {
                      then.assign(bases[digit], offsets[digit * pass.parts + tile.part] - at);
                  });
    });
    each_word([&](Writer& body, const Value& at, const Value& digit) {
        const Value from = body.let("from", tile.start + masked(words[at], (1 << digit_shift) - 1));
        move(body, from, body.let("to", bases[digit] + at));
    });
}

} // namespace

void count_digits(Entry& entry, const ir::Type& key, const Tiling& tiling) {
    Writer& out = entry.out;
    const Value keys = entry.add_buffer("keys", key, true);
    const Value counts = entry.add_buffer("counts", ir::index_type, false);
    const Pass pass(entry);
    if (entry.is_cpu()) {
        const Task task(entry);
        const ir::Var own = ir::array("own", ir::index_type, radix);
        out.add({ir::Declare{own, {ir::zero(own->type)}}});
        out.count("i", task.range.begin, task.range.end, Kind::test_first,
                  [&](Writer& body, const Value& i) {
                      body.update(Value(own)[digit_of(entry.module, keys[i], pass.shift)],
                                  Operator::add, 1);
                  });
        return out.count(
            "digit", 0, radix, Kind::test_first, [&](Writer& body, const Value& digit) {
                body.assign(counts[digit * pass.parts + task.number], Value(own)[digit]);
            });
    }
    const Tile tile(entry, tiling);
    const Value own = shared_array(out, "own", ir::int_type, radix);
    stride(out, "digit", tile.self, radix, tiling.group,
           [&](Writer& body, const Value& digit) { body.assign(own[digit], 0); });
    barrier(out);
    each_stripe(out, tiling, tile.self, [&](Writer& body, const Value& at, const Value&) {
        body.when(less(at, tile.filled), [&](Writer& then) {
            const Value count = own[digit_of(entry.module, keys[tile.start + at], pass.shift)];
            then.evaluate(ir::make(ir::Intrinsic{"atomic_add"}, ir::int_type, {count, Value(1)}));
        });
    });
    barrier(out);
    stride(out, "digit", tile.self, radix, tiling.group, [&](Writer& body, const Value& digit) {
        body.assign(counts[digit * pass.parts + tile.part], own[digit]);
    });
}

void place_by_digits(Entry& entry, const ir::Type& key, const ir::Type& value,
                     const Tiling& tiling) {
    std::vector<std::pair<Value, Value>> buffers;
    for (const auto& [name, type] : {std::pair("keys", key), std::pair("values", value)}) {
        if (type.is_void()) continue;
        const Value from = entry.add_buffer(name, type, true);
        buffers.emplace_back(from, entry.add_buffer(std::string("sorted_") + name, type, false));
    }
    const Value offsets = entry.add_buffer("offsets", ir::index_type, true);
    const Move move = [&](Writer& out, const Value& from, const Value& to) {
        for (const auto& [given, sorted] : buffers) out.assign(sorted[to], given[from]);
    };
    const Value& keys = buffers[0].first;
    entry.is_cpu() ? place_on_cpu(entry, keys, offsets, move)
                   : place_on_gpu(entry, keys, offsets, move, tiling);
}

} // namespace freshet::schedule
