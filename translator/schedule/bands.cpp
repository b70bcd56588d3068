#include "schedule/bands.h"

#include "ir/lanes/rows.h"
#include "ir/lanes/words.h"
#include "schedule/facts.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;
using Kind = ir::Loop::Kind;

// Sixteen of the widest registers hold a matrix product's sums.
constexpr int rows_sharing_loads = 4;
constexpr int widest_strip = 64;
constexpr int highest_band = 64;
constexpr int line_of_words = ir::cache_line / 4;
// A transpose reads as many rows at once as its strip is wide, and as far along them as its band is
// high.
constexpr int transposed_band = 256;
// A cache line from each of this many rows fits the first cache.
constexpr int widest_transposed_strip = 384;
constexpr int words_kept_in_cache = 4096;
constexpr int lowest_transposed_band = 32;
// Four copies of a heavier kernel would take long to compile, and would not wait for loads.
constexpr int most_work_in_band = 4000;

/// One call works out the places of all the rows, whose results are then stored.
void compute_together(const Entry& entry, Writer& out, const ir::Function& together,
                      std::vector<Entry::Place> places) {
    std::vector<std::map<int, Value>> results(places.size());
    std::vector<ir::Expr> arguments;
    std::size_t own = 0;
    for (const ir::Parameter& each : together.parameters) {
        const bool is_rows_own =
            each.role == Role::input || each.role == Role::output || each.role == Role::position;
        const std::size_t row = is_rows_own ? own++ % places.size() : 0;
        if (each.role != Role::output) {
            arguments.push_back(entry.argument(each, places[row]));
            continue;
        }
        const Value stream = entry.stream(each.bound());
        const std::string name = stream->variable()->name + "_value";
        arguments.push_back(each.keeps_old
                                ? out.declare(name, stream[places[row].offset(each.bound())])
                                : out.declare(ir::variable(name, each.variable->type)));
        results[row].emplace(each.bound(), arguments.back());
    }
    out.evaluate(ir::call(together, std::move(arguments)));
    for (std::size_t row = 0; row < places.size(); ++row) {
        places[row].result = [&](int binding) { return results[row].at(binding); };
        entry.compute(out, places[row]);
    }
}

void map_shared_band(const Entry& entry, Writer& out, const ir::Function& together,
                     const Value& first, const Value& stop, const Value& height) {
    const auto block = [&](Writer& body, const Value& left, const Value& right, const Value& down) {
        const Row own(entry, body, body.let("top", below(entry.module, first, down)),
                      rows_sharing_loads);
        body.count("x", left, right, Kind::simd, [&](Writer& lane, const Value& x) {
            std::vector<Entry::Place> places;
            places.reserve(rows_sharing_loads);
            for (int row = 0; row < rows_sharing_loads; ++row)
                places.push_back(own.place(x, true, Value(row)));
            compute_together(entry, lane, together, std::move(places));
        });
    };
    stride(out, "left", first.axis(0), stop, widest_strip, [&](Writer& columns, const Value& left) {
        const Value right = columns.let("right", minimum(left + widest_strip, stop));
        stride(columns, "down", ir::zero(ir::index_type), height, rows_sharing_loads,
               [&](Writer& body, const Value& down) { block(body, left, right, down); });
    });
}

/// Rows whose length is a multiple of a large power of two evict one another from the first cache.
/// It is always a multiple of `line_of_words`.
Value transposed_strip(const Entry& entry) {
    const bool has_narrow_elements = std::ranges::any_of(entry.nest.bindings, [](const auto& each) {
        return each.is_stream() && each.is_argument() &&
               variable_for(each)->type.bytes() < ir::float_type.bytes();
    });
    const Value length = entry.extent().axis(1);
    const Value power = ir::binary(Operator::bit_and, length, ir::unary(Operator::negate, length));
    const Value narrowest =
        has_narrow_elements ? Value(2 * line_of_words) : maximum(ir::lanes::size(2), line_of_words);
    return maximum(minimum(words_kept_in_cache / power, widest_transposed_strip), narrowest);
}

void map_transposed_band(const Entry& entry, Writer& out, const Value& first, const Value& stop,
                         const Value& height) {
    std::vector<int> outputs = entry.swept_bindings();
    std::erase_if(outputs, [&](int at) { return !entry.nest.bindings[at].is_output(); });
    const Value strip = out.let("strip", transposed_strip(entry));
    const auto block = [&](Writer& body, const Value& left, const Value& down) {
        const Row own(entry, body, body.let("top", below(entry.module, first, down)));
        Value from = left;
        if (!outputs.empty()) {
            body.comment("Each row's part begins at a multiple of 16, so its stores are aligned.");
            from =
                body.let("from", left - own.place(left, true).offset(outputs[0]) % line_of_words);
        }
        const Value right = body.let("right", minimum(from + strip, stop));
        body.count("x", maximum(from, first.axis(0)), right, Kind::simd,
                   [&](Writer& lane, const Value& x) { entry.compute(lane, own.place(x, true)); });
    };
    stride(out, "left", first.axis(0), stop + (line_of_words - 1), strip,
           [&](Writer& columns, const Value& left) {
               stride(columns, "down", ir::zero(ir::index_type), height, 1,
                      [&](Writer& body, const Value& down) { block(body, left, down); });
           });
}

} // namespace

int rows_for_bands(const Job& job, const ir::Module& module) {
    // A stencil's rows all have ends, which a band has no room for.
    const auto& interior = job.interior;
    const bool has_ends = interior && std::ranges::any_of(interior->margins, [](const auto& each) {
                              return each.low != 0 || each.high != 0;
                          });
    const Value size = fact("box").field("size");
    if (!job.positions.are_needed || has_ends ||
        !may_hold(job.forecast,
                  both(at_least(size.axis(0), widest_strip), greater(size.axis(1), 1)), module))
        return 0;
    if (job.positions.are_transposed) return lowest_transposed_band;
    return job.sizes.knobs.contains(Knob::lanes) && job.weight.work <= most_work_in_band
               ? rows_sharing_loads
               : 0;
}

bool map_in_bands(Entry& entry, const Range& range) {
    if (!entry.is_general || entry.module.is_checked ||
        rows_for_bands(entry.job, entry.module) == 0)
        return false;
    const ir::Function* together =
        ir::with_rows_together(entry.module, entry.element_for(true), rows_sharing_loads);
    if (!together && !entry.job.positions.are_transposed) return false;
    if (together) entry.function.lanes = widest_strip / ir::lanes::widest_register;
    const int rows = together ? rows_sharing_loads : 1;
    each_row(
        entry, entry.out, range,
        [&](Writer& out, const Value& i, const Value& first, const Value& stop) {
            const Value width = out.let("width", stop - first.axis(0));
            const Value size = entry.box().field("size");
            const Value left = entry.box().field("origin").axis(1) + size.axis(1) - first.axis(1);
            Value most = minimum(minimum((range.end - i) / width, left),
                                 together ? highest_band : transposed_band);
            if (together) most = most / rows * rows;
            const Value height =
                out.let("height", choose(equal(width, size.axis(0)), most, together ? 0 : 1));
            const auto band = [&](Writer& then) {
                then.comment("Going down before going on keeps what the rows share in the cache.");
                together ? map_shared_band(entry, then, *together, first, stop, height)
                         : map_transposed_band(entry, then, first, stop, height);
                then.update(i, Operator::add, height * width);
            };
            const auto one_row = [&](Writer& otherwise) {
                sweep_row(entry, otherwise, i, first, stop, Kind::simd,
                          [&](Writer& body, const Entry::Place& place, const Value& /*i*/) {
                              entry.compute(body, place);
                          });
            };
            ir::Expr fits = is_all_inside(entry, first, stop);
            if (together) fits = fits ? both(greater(height, 0), fits) : greater(height, 0);
            fits ? out.when(fits, band, one_row) : band(out);
        });
    return true;
}

} // namespace freshet::schedule
