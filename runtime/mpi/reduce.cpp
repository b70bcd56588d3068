// A layer of results reduces a band of the input. If there are enough layers, each rank takes whole
// ones. Otherwise it reduces its piece of each band, and all ranks join the pieces, in order.
#include "core/pass.h"
#include "mpi/operations.h"

#include <map>

namespace freshet::mpi {
namespace {

void reduce_whole_bands(const ReductionCall& call, Axis axis) {
    const Division bands = Division::even(all_of(call.shape), axis, call.block.*axis);
    const Division results = Division::even(all_of(call.results()), axis);
    SharedSweep sweep(call, bands, results);
    const ReductionCall local{sweep.call(), call.targets, call.block, call.is_dense};
    Partials partials;
    sweep.visit(false, [&](const Box& part) {
        partials = local.reduce(part, call.block, results.part(world().rank()));
    });
    sweep.finish();
    if (call.works_on_results()) return;
    auto next = partials.begin();
    for (const UntypedTarget& target : call.targets) store_part(*target.stream, results, *next++);
}

class Pieces {
public:
    Pieces(const ReductionCall& call, const Division& division)
        : division_(division), results_(all_of(call.results())), axis_(division.axis()),
          sweep_(call, division, Division::everywhere(results_)),
          call_{sweep_.call(), call.targets, call.block, call.is_dense},
          per_layer_(count_of(results_) / results_.size.*axis_) {
        for (const UntypedTarget& target : call.targets)
            layer_bytes_ += per_layer_ * static_cast<Index>(target.element_size);
    }

    void run() {
        // By layer, and then by where the piece starts.
        std::map<Index, std::map<Index, Bytes>> own;
        sweep_.visit(true, [&](const Box& part) {
            for_each_piece(part, [&](Index layer, const Box& piece) {
                Point size = call_.block;
                size.*axis_ = piece.size.*axis_;
                own[layer][piece.origin.*axis_] = downloaded(call_.reduce(piece, size, none()));
            });
        });
        Bytes mine;
        for (const auto& [layer, by_start] : own) {
            std::vector<Bytes> pieces;
            for (const auto& each : by_start) pieces.push_back(each.second);
            const Bytes one = join(pieces, none());
            mine.insert(mine.end(), one.begin(), one.end());
        }
        std::vector<Bytes> finished;
        for (const std::vector<Bytes>& pieces : shared(mine)) {
            const auto layer = static_cast<Index>(finished.size());
            finished.push_back(join(pieces, layers(results_, axis_, layer, layer + 1)));
        }
        sweep_.finish();
        if (!call_.works_on_results()) deliver(finished);
    }

private:
    [[nodiscard]] Finished none() const { return {{}, {}, results_.extent}; }

    template <typename Visit>
    void for_each_piece(const Box& part, const Visit& visit) const {
        const Index band = call_.block.*axis_;
        const Index end = part.origin.*axis_ + part.size.*axis_;
        for (Index layer = part.origin.*axis_ / band; count_of(part) > 0 && layer * band < end;
             ++layer)
            visit(layer, layers(part, axis_, layer * band, (layer + 1) * band));
    }

    /// One target's values after another's.
    [[nodiscard]] Bytes downloaded(const Partials& partials) const {
        std::vector<Bytes> all;
        for (const UntypedTarget& target : call_.targets)
            all.push_back(
                Elements(partials[all.size()], 0, target.element_size).download({{0, per_layer_}}));
        return joined(all);
    }

    [[nodiscard]] Bytes join(const std::vector<Bytes>& pieces, const Finished& finished) const {
        const bool works = call_.works_on_results() && finished.size.x > 0;
        if (pieces.size() == 1 && !works) return pieces[0];
        Partials values;
        std::size_t start = 0;
        for (const UntypedTarget& target : call_.targets) {
            const std::size_t size = target.element_size;
            Bytes side_by_side;
            for (Index result = 0; result < per_layer_; ++result, start += size) {
                for (const Bytes& piece : pieces)
                    side_by_side.insert(side_by_side.end(), &piece[start], &piece[start] + size);
            }
            values.push_back(Elements(*local_stream(side_by_side, size).storage()).buffer);
        }
        values = call_.join(values, per_layer_, static_cast<Index>(pieces.size()), finished);
        return works ? Bytes() : downloaded(values);
    }

    /// The pieces of each layer.
    [[nodiscard]] std::vector<std::vector<Bytes>> shared(const Bytes& mine) const {
        const int ranks = division_.is_everywhere() ? 1 : world().size();
        std::vector<Index> sizes(ranks);
        for (int rank = 0; rank < ranks; ++rank)
            for_each_piece(division_.part(rank), [&](Index /*layer*/, const Box& /*piece*/) {
                sizes[rank] += layer_bytes_;
            });
        const std::vector<Bytes> all =
            division_.is_everywhere() ? std::vector<Bytes>(1, mine) : world().gather(mine, sizes);
        std::vector<std::vector<Bytes>> by_layer(results_.size.*axis_);
        for (int rank = 0; rank < ranks; ++rank) {
            auto next = all[rank].begin();
            for_each_piece(division_.part(rank), [&](Index layer, const Box& /*piece*/) {
                by_layer[layer].emplace_back(next, next + layer_bytes_);
                next += layer_bytes_;
            });
        }
        return by_layer;
    }

    void deliver(const std::vector<Bytes>& by_layer) const {
        std::vector<Bytes> by_target;
        std::size_t start = 0;
        for (const UntypedTarget& target : call_.targets) {
            const std::size_t bytes = per_layer_ * target.element_size;
            Bytes& own = by_target.emplace_back();
            for (const Bytes& layer : by_layer)
                own.insert(own.end(), &layer[start], &layer[start] + bytes);
            start += bytes;
            if (is_guard(target) && values_in<std::int32_t>(own)[0] == 0) return;
        }
        auto next = by_target.begin();
        for (const UntypedTarget& target : call_.targets) {
            if (target.stream)
                store_part(*target.stream, Division::everywhere(results_), next->data());
            if (target.variable) std::memcpy(target.variable, next->data(), next->size());
            if (target.variable) count_wait();
            ++next;
        }
    }

    Division division_;
    Box results_;
    Axis axis_;
    SharedSweep sweep_;
    ReductionCall call_;
    Index per_layer_;
    Index layer_bytes_ = 0;
};

} // namespace

void share_reduction(const ReductionCall& call) {
    const Box all = all_of(call.shape);
    const Division division = divide(call, all);
    const Axis axis = split_axis(all.size);
    if (!division.is_everywhere() && call.results().extent().*axis >= world().size())
        return reduce_whole_bands(call, axis);
    Pieces(call, division).run();
}

} // namespace freshet::mpi
