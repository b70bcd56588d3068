// A kernel's scout works out only its subscripts, and marks the pages that they fall in. Those are
// fetched, and it runs again, since one subscript may come from another gather.
#include "core/map.h"
#include "mpi/footprints.h"
#include "mpi/sweep.h"

#include <algorithm>
#include <map>

namespace freshet::mpi {
namespace {

// As translator/graph/mpi/scouts.cpp has them. An absent page is 0.
constexpr std::byte wanted_mark{1};
constexpr std::byte present_mark{2};

constexpr Index most_pages = Index{1} << 20U;
constexpr int most_rounds = 8;
/// After the scout has been of no use.
constexpr int calls_without_scout = 16;

class Search {
public:
    Search(const Call& call, const Division& division, const std::vector<std::size_t>& sought)
        : call_(&call), part_(division.part(world().rank())), sought_(&sought) {
        Index longest = 0;
        for (const std::size_t at : sought)
            longest = std::max(longest, call.arguments[at].stream().shape().count());
        while (shift_ > 0 && longest >> shift_ < 16) --shift_;
        while (longest >> shift_ > most_pages) ++shift_;
    }

    /// Gives whether every rank has what it needs.
    bool run() {
        for (int round = 0; round < most_rounds; ++round) {
            const std::vector<Stretches> wanted = scout();
            std::vector<Index> flags{0, 0};
            for (std::size_t at = 0; at < wanted.size(); ++at) {
                Storage& own = storage(at);
                const Index foreign = own.shape().count() - kept_by(own, world().rank()).count;
                const Index fetched = count_of(copies_of(own).present) + count_of(wanted[at]);
                flags[0] += wanted[at].empty() ? 0 : 1;
                flags[1] += !wanted[at].empty() && fetched > foreign - (foreign / 4) ? 1 : 0;
            }
            flags = world().combine(flags, MPI_MAX);
            if (flags[0] == 0 || flags[1] > 0) return flags[0] == 0;
            for (std::size_t at = 0; at < wanted.size(); ++at) fetch(storage(at), wanted[at]);
        }
        return false;
    }

private:
    [[nodiscard]] Storage& storage(std::size_t which) const {
        return *call_->arguments[(*sought_)[which]].stream().storage();
    }
    [[nodiscard]] static Stretches at_hand(Storage& storage) {
        return united({kept_by(storage, world().rank())}, copies_of(storage).present);
    }

    [[nodiscard]] Bytes marks_for(Storage& storage) const {
        const Index count = storage.shape().count();
        const Index page = Index{1} << shift_;
        Bytes marks(drivers::divide_up(count, page));
        for (const Stretch& each : at_hand(storage)) {
            const Index first = drivers::divide_up(each.first, page);
            const Index end =
                each.end() == count ? drivers::divide_up(count, page) : each.end() / page;
            if (first < end) std::fill(marks.begin() + first, marks.begin() + end, present_mark);
        }
        return marks;
    }

    [[nodiscard]] std::vector<Stretches> scout() const {
        std::vector<Stretches> wanted(sought_->size());
        if (count_of(part_) == 0) return wanted;
        std::vector<Argument> arguments;
        std::map<std::size_t, UntypedStream> marks;
        for (std::size_t at = 0; at < call_->arguments.size() - call_->operands; ++at) {
            const Argument& each = call_->arguments[at];
            if (each.access() == Argument::Access::push) continue;
            const bool is_sought = std::count(sought_->begin(), sought_->end(), at) > 0;
            const bool has_marks = is_indexed(each) || each.is_spread();
            if (has_marks)
                marks[at] = local_stream(
                    is_sought ? marks_for(*each.stream().storage()) : Bytes{present_mark}, 1);
            arguments.push_back(
                !each.is_stream()
                    ? each
                    : (has_marks ? Argument::gather : Argument::input)(each.name(), each.stream()));
        }
        arguments.push_back(Argument::constant(shift_));
        for (const auto& [at, stream] : marks)
            arguments.push_back(Argument::scatter("marks", stream));
        {
            const DomainScope scope({part_.origin, part_.size});
            run_map(*call_->kernel.sharing->scout, call_->site, call_->shape, std::move(arguments));
        }
        for (std::size_t at = 0; at < wanted.size(); ++at) {
            Storage& own = *marks[(*sought_)[at]].storage();
            const Bytes found = Elements(own).download({own.held()});
            for (Index page = 0; page < own.held().count; ++page) {
                if (found[page] == wanted_mark)
                    wanted[at].push_back({page << shift_, Index{1} << shift_});
            }
            wanted[at] = without(within(united(wanted[at]), {0, storage(at).shape().count()}),
                                 at_hand(storage(at)));
        }
        return wanted;
    }

    static void fetch(Storage& storage, const Stretches& wanted) {
        std::vector<Bytes> requests(world().size());
        for (int owner = 0; owner < world().size(); ++owner)
            requests[owner] = bytes_of(within(wanted, kept_by(storage, owner)));
        const std::vector<Bytes> asked = world().deal(requests);
        const Elements elements(storage);
        Exchange exchange;
        for (int other = 0; other < world().size(); ++other) {
            exchange.receive(other, elements, values_in<Stretch>(requests[other]));
            exchange.send(other, elements, values_in<Stretch>(asked[other]));
        }
        exchange.finish();
        Copies& copies = copies_of(storage);
        copies.present = united(copies.present, wanted);
        copies.are_scattered = true;
    }

    const Call* call_;
    Box part_;
    const std::vector<std::size_t>* sought_;
    std::int32_t shift_ = 8;
};

} // namespace

void fetch_sought(const Call& call, const Division& division,
                  const std::vector<std::size_t>& sought) {
    static auto& calls_to_skip = *new std::map<std::pair<const Kernel*, int>, int>;
    int& skips = calls_to_skip[{&call.kernel, call.site.line}];
    if (skips == 0 && Search(call, division, sought).run()) return;
    skips = skips == 0 ? calls_without_scout : skips - 1;
    Exchange exchange;
    for (const std::size_t at : sought) {
        const UntypedStream& stream = call.arguments[at].stream();
        exchange.fetch(*stream.storage(), Regions(world().size(), {box_of(stream)}));
    }
    exchange.finish_if_under_way();
}

} // namespace freshet::mpi
