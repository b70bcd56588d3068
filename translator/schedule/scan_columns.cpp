// The rows of a transposed view are the columns of its source. So each of a CPU's lanes scans a row
// of its own, and together they load whole rows of the source. The prefixes wait in a tile until
// the consumer takes them, along their rows again.
#include "schedule/algorithms.h"
#include "schedule/operators.h"
#include "schedule/rows.h"
#include "schedule/threads.h"

#include <algorithm>
#include <bit>

namespace freshet::schedule {
namespace {

using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int columns_in_tile = 32;
constexpr int most_band_bytes = 32768;
constexpr int lowest_band = 32;
constexpr int fewest_rows = 2 * lowest_band;

int band_for(const ir::Type& element) {
    const int fitting = std::min(most_band_bytes / columns_in_tile / element.bytes(), 256);
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(fitting)));
}

class ColumnScan {
public:
    explicit ColumnScan(Entry& entry)
        : entry_(&entry), scan_(entry.nest.collective()), pitch_(band_for(scan_.element)) {}

    void run() {
        Writer& out = entry_->out;
        const Value band = entry_->add_index("band");
        const Value task = entry_->task();
        const Value size = entry_->box().field("size");
        const Value bands = out.let("bands", (size.axis(1) + band - 1) / band);
        const Value y = out.let("y", task % bands * band);
        const Value height = out.let("height", minimum(band, size.axis(1) - y));
        const Value first = (task / bands * size.axis(1) + y) * size.axis(0);
        const Value top = out.let("top", position_in_box(entry_->module, first, entry_->box()));
        const Value carries = out.declare(ir::array("carries", scan_.element, pitch_));
        const Value start = is_exclusive() ? entry_->stream(entry_->nest.collect()->first.value())
                                           : Value(ir::zero(scan_.element));
        out.count("row", 0, height, Kind::test_first,
                  [&](Writer& body, const Value& row) { body.assign(carries[row], start); });
        stride(out, "left", index(0), size.axis(0), columns_in_tile,
               [&](Writer& body, const Value& left) {
                   const Value right =
                       body.let("right", minimum(left + columns_in_tile, size.axis(0)));
                   const Part tile{
                       body.declare(ir::array("tile", scan_.element, columns_in_tile * pitch_)),
                       body.let("corner", with_x(entry_->module, top, left)), left, right};
                   body.count("row", 0, height, Kind::simd, [&](Writer& lane, const Value& row) {
                       scan_row(lane, tile, row, carries[row]);
                   });
                   body.count(
                       "row", 0, height, Kind::test_first,
                       [&](Writer& each, const Value& row) { consume_row(each, tile, row); });
               });
    }

private:
    struct Part {
        Value values;
        Value corner;
        Value left;
        Value right;
    };

    [[nodiscard]] bool is_exclusive() const {
        return scan_.kind == ir::Collective::Kind::exclusive_scan;
    }

    [[nodiscard]] Value slot(const Part& tile, const Value& x, const Value& row) const {
        return tile.values[(x - tile.left) * pitch_ + row];
    }

    /// Joining a tile's operands before the carry makes sums lose less.
    void scan_row(Writer& out, const Part& tile, const Value& row, const Value& kept) const {
        ir::Module& module = entry_->module;
        const Combine combine = combiner(module, scan_.op);
        const Value carry = out.let("carry", kept);
        const Value within = out.declare("within", ir::zero(scan_.element));
        const Value prefix = out.declare("prefix", carry);
        out.count("x", tile.left, tile.right, Kind::test_first, [&](Writer& body, const Value& x) {
            const Entry::Place place =
                entry_->general(body, below(module, with_x(module, tile.corner, x), row));
            const Value operand =
                body.let("operand", entry_->hand_over(body, place).at(ir::Handed::value));
            body.assign(within, ir::select(equal(x, tile.left), operand, combine(within, operand)));
            if (is_exclusive()) body.assign(slot(tile, x, row), prefix);
            const Value joined = combine(carry, within);
            body.assign(prefix, is_exclusive()
                                    ? joined
                                    : Value(ir::select(equal(tile.left, 0), within, joined)));
            if (!is_exclusive()) body.assign(slot(tile, x, row), prefix);
        });
        out.assign(kept, prefix);
    }

    void consume_row(Writer& out, const Part& tile, const Value& row) const {
        const auto consume = [&](Writer& body, const Entry::Place& place, const Value& x) {
            entry_->consume(body, place, slot(tile, x, row));
        };
        walk_row(*entry_, out, out.let("first", below(entry_->module, tile.corner, row)),
                 tile.right, each_element(tile.right, Kind::simd, consume));
    }

    Entry* entry_;
    ir::Collective scan_;
    int pitch_;
};

} // namespace

std::optional<Variant> scan_columns(Driver& driver) {
    const ir::Type& element = driver.nest.collective().element;
    if (!driver.job.positions.are_transposed || driver.scheduling.kernels.is_for_mpi ||
        columns_in_tile * lowest_band * element.bytes() > most_band_bytes)
        return {};
    const Value height = fact("box").field("size").axis(1);
    const auto launch = [&driver, height, most = band_for(element)](Writer& out) {
        const Value share = driver.divide_up(height, fact("cores") * lowest_band) * lowest_band;
        const Value band = out.let("band", minimum(share, most));
        const EntryPoint entry_point{driver.job.name + "_columns",
                                     [](Entry& entry) { ColumnScan(entry).run(); },
                                     Entry::Form::general};
        driver.launch(out, entry_point, fact("results") / height * driver.divide_up(height, band),
                      is_worth_threads(driver.job, fact("elements")), {{"band", band}});
    };
    return Variant{at_least(height, fewest_rows), launch};
}

} // namespace freshet::schedule
