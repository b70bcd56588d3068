// One pass of a stable radix sort takes a byte of each key as its digit. Each part counts its
// digits. The counts, digit by digit and then part by part, are summed into offsets elsewhere.
#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "schedule/sweeps.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Scalar;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int radix = 256;
constexpr int digit_bits = 8;
constexpr int most_cpu_parts = 64;
// A tile's words are ints.
constexpr Tiling sort_tiling{largest_group, 15};
constexpr int digit_shift = 16;
// One for each half of a digit, and a spare that spreads threads over the banks of memory.
constexpr int counters_per_thread = 17;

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
    const Value bits = out.let("bits", ir::bits_of(key));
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
        : parts(entry.add_index("parts")), shift(narrowed(entry.add_index("shift"))) {}

    Value parts;
    Value shift;
};

struct Tile {
    explicit Tile(Entry& entry)
        : self(local_thread(entry.out)), part(group_number(entry.out, "part")),
          start(entry.out.let("start", part * sort_tiling.tile())),
          filled(entry.out.let("filled", narrowed(minimum(entry.add_index("elements") - start,
                                                          sort_tiling.tile())))) {}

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
void sort_by_half(ir::Module& module, Writer& out, const Value& self, const GroupScan& threads,
                  const std::pair<Value, Value>& shared, const Value& low) {
    const Value& words = shared.first;
    const Value& counters = shared.second;
    const auto counter_of = [&](const Value& word) {
        return counters[masked(shifted_right(word, low), 15) * sort_tiling.group + self];
    };
    const int rows = counters_per_thread;
    const auto repeat = [&](const char* name, int count, const CountedWork& work) {
        out.count(name, 0, count, Kind::test_first, work);
    };
    barrier(out);
    repeat("row", rows, [&](Writer& body, const Value& row) {
        body.assign(counters[row * sort_tiling.group + self], 0);
    });
    const Value held = out.declare(ir::array("held", ir::int_type, sort_tiling.items));
    const Value ranks = out.declare(ir::array("ranks", ir::int_type, sort_tiling.items));
    repeat("item", sort_tiling.items, [&](Writer& body, const Value& item) {
        body.assign(held[item], words[self * sort_tiling.items + item]);
        body.assign(ranks[item], counter_of(held[item]));
        body.assign(counter_of(held[item]), ranks[item] + 1);
    });
    barrier(out);
    const Value count = out.declare("count", 0);
    repeat("row", rows, [&](Writer& body, const Value& row) {
        body.update(count, Operator::add, counters[self * rows + row]);
    });
    const Value next = out.declare("next", threads.sum_before(module, count));
    repeat("row", rows, [&](Writer& body, const Value& row) {
        const Value counted = body.let("counted", counters[self * rows + row]);
        body.assign(counters[self * rows + row], next);
        body.update(next, Operator::add, counted);
    });
    barrier(out);
    repeat("item", sort_tiling.items, [&](Writer& body, const Value& item) {
        body.assign(words[counter_of(held[item]) + ranks[item]], held[item]);
    });
}

/// For each of the tile's words that has a key.
void each_word(Writer& out, const Value& words, const Value& self, const Value& filled,
               const std::function<void(Writer&, const Value& at, const Value& digit)>& work) {
    each_stripe(out, sort_tiling, self, [&](Writer& body, const Value& at, const Value&) {
        body.when(less(at, filled), [&](Writer& then) {
            work(then, at, then.let("digit", shifted_right(words[at], digit_shift)));
        });
    });
}

/// Takes the words, the counters, the bases, the offsets, how many words are filled, and the number
/// of parts.
Value sort_tile(ir::Module& module, const GroupScan& threads, Values arguments) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value& words = p[0];
        const Value self = local_thread(out);
        const Value part = group_number(out, "part");
        stride(out, "low", digit_shift, digit_shift + digit_bits, 4,
               [&](Writer& half, const Value& low) {
                   sort_by_half(module, half, self, {threads.by_warps, p[6], sort_tiling.group},
                                {words, p[1]}, low);
               });
        barrier(out);
        each_word(out, words, self, p[4], [&](Writer& each, const Value& at, const Value& digit) {
            each.when(
                either(equal(at, 0), less(shifted_right(words[at - 1], digit_shift), digit)),
                [&](Writer& then) { then.assign(p[2][digit], p[3][digit * p[5] + part] - at); });
        });
        barrier(out);
    };
    arguments.push_back(threads.shared);
    return call_library(module, threads.named("sort_tile"),
                        {"words", "counters", "bases", "offsets", "filled", "parts", "scratch"},
                        arguments, body,
                        "Sorts the words by their digits. Each then goes to its place in the tile "
                        "plus its digit's base.");
}

void place_on_gpu(Entry& entry, const Value& keys, const Value& offsets, const Move& move) {
    Writer& out = entry.out;
    const Pass pass(entry);
    const Tile tile(entry);
    const Value words = shared_array(out, "words", ir::int_type, sort_tiling.tile());
    const Value counters =
        shared_array(out, "counters", {Scalar::u16}, counters_per_thread * sort_tiling.group);
    const Value bases = shared_array(out, "bases", ir::index_type, radix);
    const GroupScan threads = GroupScan::of(out, entry.machine, ir::int_type, sort_tiling.group);

    out.comment("A word is a digit above the place of its key. Padding sorts last.");
    each_stripe(out, sort_tiling, tile.self, [&](Writer& body, const Value& at, const Value&) {
        const Value digit = body.let(
            "digit", choose(less(at, tile.filled),
                            digit_of(entry.module, keys[tile.start + at], pass.shift), radix - 1));
        body.assign(words[at], digit * (1 << digit_shift) + at);
    });
    out.evaluate(sort_tile(entry.module, threads,
                           {words, counters, bases, offsets, tile.filled, pass.parts}));
    each_word(out, words, tile.self, tile.filled,
              [&](Writer& body, const Value& at, const Value& digit) {
                  const Value from =
                      body.let("from", tile.start + masked(words[at], (1 << digit_shift) - 1));
                  move(body, from, body.let("to", bases[digit] + at));
              });
}

void count_digits(Entry& entry, const ir::Type& key) {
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
    const Tile tile(entry);
    const Value own = shared_array(out, "own", ir::int_type, radix);
    stride(out, "digit", tile.self, radix, sort_tiling.group,
           [&](Writer& body, const Value& digit) { body.assign(own[digit], 0); });
    barrier(out);
    each_stripe(out, sort_tiling, tile.self, [&](Writer& body, const Value& at, const Value&) {
        body.when(less(at, tile.filled), [&](Writer& then) {
            const Value count = own[digit_of(entry.module, keys[tile.start + at], pass.shift)];
            then.evaluate(ir::make(ir::Intrinsic{"atomic_add"}, ir::int_type, {count, Value(1)}));
        });
    });
    barrier(out);
    stride(out, "digit", tile.self, radix, sort_tiling.group,
           [&](Writer& body, const Value& digit) {
               body.assign(counts[digit * pass.parts + tile.part], own[digit]);
           });
}

void place_by_digits(Entry& entry, const ir::Type& key, const ir::Type& value) {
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
                   : place_on_gpu(entry, keys, offsets, move);
}

void write_passes(Driver& driver, const ir::Type& key, const ir::Type& value) {
    Values columns{driver.take_buffer("keys", key)};
    if (!value.is_void()) columns.push_back(driver.take_buffer("values", value));
    const Value count = driver.take_index("count");
    const Value digits = driver.take_index("digits");
    Writer& out = driver.out;
    const Value span = driver.is_cpu()
                           ? out.let("span", span_for(driver.module, {}, count, most_cpu_parts))
                           : index(sort_tiling.tile());
    const Value parts = out.let("parts", driver.divide_up(count, span));
    const Value counts = allocate(out, "counts", ir::index_type, radix * parts);
    const Value offsets = allocate(out, "offsets", ir::index_type, radix * parts);
    Values others;
    for (const Value& each : columns)
        others.push_back(allocate(out, "other_" + each->variable()->name, each->type, count));
    const Value threads = driver.is_cpu() ? flag(true) : index(sort_tiling.group);
    const std::string& name = driver.job.sorter;

    stride(
        out, "shift", index(0), digits * digit_bits, digit_bits,
        [&](Writer& pass, const Value& shift) {
            Given given{{"counts", counts}, {"offsets", offsets}, {"parts", parts},
                        {"shift", shift},   {"span", span},       {"elements", count}};
            for (std::size_t at = 0; at < columns.size(); ++at) {
                const std::string& own = columns[at]->variable()->name;
                given.insert(given.end(), {{own, columns[at]}, {"sorted_" + own, others[at]}});
            }
            driver.launch(pass, {name + "_counts", [&](Entry& entry) { count_digits(entry, key); }},
                          parts, threads, given);
            scan_offsets(driver, pass, counts, offsets, radix * parts);
            driver.launch(
                pass, {name + "_place", [&](Entry& entry) { place_by_digits(entry, key, value); }},
                parts, threads, given);
            for (std::size_t at = 0; at < columns.size(); ++at) {
                const Value sorted =
                    hold(pass, "sorted_" + columns[at]->variable()->name, others[at]);
                pass.assign(others[at], columns[at]);
                pass.assign(columns[at], sorted);
            }
        });
}

} // namespace

void radix_sort(Driver& driver, Writer& out, const Values& columns, const Value& count,
                const Value& digits) {
    Values arguments = columns;
    arguments.insert(arguments.end(), {count, digits});
    driver.call(out, for_machine(driver.job.sorter + "_passes", driver.scheduling.machine),
                arguments, [&](Driver& shared) {
                    write_passes(shared, columns[0]->type,
                                 columns.size() > 1 ? columns[1]->type : ir::Type{});
                });
}

void sort(Driver& driver) {
    const ir::Collective& sort = driver.nest.collective();
    Values columns{driver.take_buffer("keys", sort.index)};
    if (!sort.element.is_void()) columns.push_back(driver.take_buffer("values", sort.element));
    radix_sort(driver, driver.out, columns, fact("elements"), index(sort.index.bytes()));
    request_on_list(driver.out, "deliver", columns);
}

void list_sort(Library& library) {
    using enum Scalar;
    const Value count = Library::any(ir::int_type);
    for (const Scalar key : {i32, u32, f32, f64})
        digit_of(library.module, Library::any({key}), count);
    if (runs_tasks(library.machine)) return;
    const Value ints = Library::shared(ir::int_type);
    sort_tile(library.module, {true, ints, count},
              {ints, Library::shared({u16}), Library::shared(ir::index_type),
               ir::buffer("any", ir::index_type, true), count, Library::any()});
}

} // namespace freshet::schedule
