#include "freshet/indexed_ops.h"

#include "core/call_checks.h"
#include "core/failure.h"
#include "core/storage.h"

#include <algorithm>
#include <cmath>

namespace freshet {
namespace {

/// Elements in host memory.
class Elements {
public:
    Elements(std::size_t count, std::size_t size) : size_(size), bytes_(count * size) {}
    Elements(const UntypedStream& stream, const Site& site)
        : Elements(static_cast<std::size_t>(stream.shape().count()), stream.element_size()) {
        stream.write(data(), site);
    }

    [[nodiscard]] std::byte* data() { return bytes_.data(); }
    [[nodiscard]] std::size_t count() const { return bytes_.size() / size_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    void set(std::size_t at, const Elements& from, std::size_t which) {
        std::memcpy(&bytes_[at * size_], &from.bytes_[which * size_], size_);
    }

private:
    std::size_t size_;
    std::vector<std::byte> bytes_;
};

/// Rounds halves up and clamps, as a gather does.
Index nearest(double coordinate, Index extent) {
    if (!(coordinate > 0)) return 0;
    return static_cast<Index>(std::min(std::round(coordinate), static_cast<double>(extent - 1)));
}

/// The element of `source` that each of `destination` fetches.
std::vector<std::size_t> fetched_by(const UntypedStream& destination, const Indices& indices,
                                    const UntypedStream& source, const Site& site) {
    storage_of(destination, "the destination");
    storage_of(*indices.stream, "the index");
    storage_of(source, "the source");
    require_index_for(destination.shape(), indices.stream->shape());
    if (source.shape().count() == 0 && destination.shape().count() > 0) {
        throw Failure("the source is empty");
    }
    Elements coordinates(*indices.stream, site);
    std::vector<std::size_t> fetched(coordinates.count());
    for (std::size_t at = 0; at < fetched.size(); ++at) {
        Index stride = 1;
        for (std::size_t axis = 0; axis < std::min(indices.width, axes.size()); ++axis) {
            const Index extent = source.shape().extent().*axes.at(axis);
            const double given = indices.component(coordinates.data(), (at * indices.width) + axis);
            fetched[at] += static_cast<std::size_t>(nearest(given, extent) * stride);
            stride *= extent;
        }
    }
    return fetched;
}

Elements combined(Elements pairs, const Combiner& op, const Site& site) {
    const std::size_t count = pairs.count() / 2;
    const UntypedStream rows(Shape(count, 2), pairs.size());
    const UntypedStream results(Shape(count, 1), pairs.size());
    rows.read(pairs.data(), site);
    op.apply(op.op, rows, results);
    return {results, site};
}

/// Round n holds the nth fetch of each element, so that no round has one twice.
std::vector<std::vector<std::size_t>> rounds_of(const std::vector<std::size_t>& fetched,
                                                std::size_t elements) {
    std::vector<std::size_t> times(elements);
    std::vector<std::vector<std::size_t>> rounds;
    for (std::size_t at = 0; at < fetched.size(); ++at) {
        const std::size_t round = times[fetched[at]]++;
        if (round == rounds.size()) rounds.emplace_back();
        rounds[round].push_back(at);
    }
    return rounds;
}

} // namespace

void gather_op(const UntypedStream& destination, const Indices& indices,
               const UntypedStream& source, const Combiner& op, const Site& site) {
    as_operation("streamGatherOp", site, [&] {
        const std::vector<std::size_t> fetched = fetched_by(destination, indices, source, site);
        Elements table(source, site);
        Elements results(fetched.size(), table.size());
        {
            // There may be a round for each element, and a launch costs least on the CPU.
            const CpuScope on_cpu;
            for (const std::vector<std::size_t>& round : rounds_of(fetched, table.count())) {
                Elements pairs(2 * round.size(), table.size());
                for (std::size_t at = 0; at < 2 * round.size(); ++at) {
                    pairs.set(at, table, fetched[round[at / 2]]);
                }
                const Elements changed = combined(std::move(pairs), op, site);
                for (std::size_t at = 0; at < round.size(); ++at) {
                    results.set(round[at], table, fetched[round[at]]);
                    table.set(fetched[round[at]], changed, at);
                }
            }
        }
        source.read(table.data(), site);
        destination.read(results.data(), site);
    });
}

void scatter_op(const UntypedStream& destination, const Indices& indices,
                const UntypedStream& source, const Combiner& op, const Site& site) {
    as_operation("streamScatterOp", site, [&] {
        const std::vector<std::size_t> fetched = fetched_by(destination, indices, source, site);
        const Elements table(source, site);
        const Elements old(destination, site);
        Elements pairs(2 * fetched.size(), table.size());
        for (std::size_t at = 0; at < fetched.size(); ++at) {
            pairs.set(2 * at, old, at);
            pairs.set((2 * at) + 1, table, fetched[at]);
        }
        destination.read(combined(std::move(pairs), op, site).data(), site);
    });
}

} // namespace freshet
