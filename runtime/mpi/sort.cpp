// Each rank sorts its block. Bisection finds the keys at which the blocks will meet, the runs
// between those go to their ranks, and each sorts again. Equal keys keep the order of their ranks.
#include "mpi/operations.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace freshet::mpi {
namespace {

/// In the order that the kernel sorts them.
template <typename T>
std::uint64_t place_of(T key) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(key)) return std::numeric_limits<std::uint64_t>::max();
        const double value = key == 0 ? 0.0 : key;
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        return (bits & sign) != 0 ? ~bits : bits | sign;
    }
    return std::is_signed_v<T> ? static_cast<std::uint64_t>(static_cast<std::int64_t>(key)) ^ sign
                               : static_cast<std::uint64_t>(key);
}

/// For each rank and one more, how many of these sorted keys go to earlier ranks.
template <typename T>
std::vector<Index> cuts_in(const std::vector<T>& keys, const Division& division) {
    const int ranks = world().size();
    const auto count_before = [&](std::uint64_t place, bool with_equals) -> Index {
        return std::partition_point(keys.begin(), keys.end(),
                                    [&](T key) {
                                        return with_equals ? place_of(key) <= place
                                                           : place_of(key) < place;
                                    }) -
               keys.begin();
    };
    // Each becomes the greatest place that has no more keys before it than come before that rank.
    std::vector<std::uint64_t> places(ranks);
    std::vector<Index> counts(ranks);
    for (std::uint64_t bit = std::uint64_t{1} << 63U; bit != 0; bit >>= 1U) {
        for (int rank = 0; rank < ranks; ++rank)
            counts[rank] = count_before(places[rank] | bit, false);
        counts = world().combine(counts, MPI_SUM);
        for (int rank = 0; rank < ranks; ++rank)
            places[rank] |= counts[rank] <= division.ordinals(rank).first ? bit : 0;
    }
    std::vector<Index> cuts(ranks);
    std::vector<Index> equals(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
        cuts[rank] = count_before(places[rank], false);
        equals[rank] = count_before(places[rank], true) - cuts[rank];
    }
    counts = world().combine(cuts, MPI_SUM);
    const std::vector<Index> earlier_equals = world().sum_before(equals);
    for (int rank = 0; rank < ranks; ++rank)
        cuts[rank] +=
            std::clamp(division.ordinals(rank).first - counts[rank] - earlier_equals[rank],
                       Index{0}, equals[rank]);
    cuts.push_back(static_cast<Index>(keys.size()));
    return cuts;
}

} // namespace

void share_sort(const Call& call) {
    const UntypedStream& keys = call.arguments[0].stream();
    const Box all = all_of(keys.shape());
    const Division division = Division::even(all, &Point::x);
    std::vector<UntypedStream> columns;
    columns.reserve(call.arguments.size());
    for (const Argument& each : call.arguments)
        columns.push_back(take_part(each.stream(), division));
    const auto sort = [&] {
        std::vector<Argument> arguments = call.arguments;
        for (std::size_t at = 0; at < columns.size(); ++at)
            arguments[at] = arguments[at].on(columns[at]);
        run_here(Operation::sort, {call.kernel, call.site, {}, std::move(arguments)});
    };
    sort();
    const std::vector<Index> cuts = with_type_of(call.kernel.sharing->numbers, [&](auto zero) {
        return cuts_in(values_in<decltype(zero)>(contents_of(columns[0])), division);
    });
    for (UntypedStream& column : columns) {
        std::vector<Bytes> runs(world().size());
        for (int to = 0; to < world().size(); ++to)
            runs[to] = Elements(*column.storage()).download({{cuts[to], cuts[to + 1] - cuts[to]}});
        column = local_stream(joined(world().deal(runs)), column.element_size());
    }
    sort();
    // Where the two overlap, the keys win.
    for (std::size_t at = columns.size(); at-- > 0;)
        store_part(call.arguments[at].stream(), division, Elements(*columns[at].storage()).buffer);
}

} // namespace freshet::mpi
