// Each does this rank's share of a call that has been checked and counted.
#pragma once

#include "core/reduction.h"
#include "mpi/sweep.h"

namespace freshet::mpi {

void share_reduction(const ReductionCall& call);
void share_scan(const Call& call);
void share_scatter(const Call& call);
void share_sort(const Call& call);
void share_push(const Call& call, const Box& box);

/// Calls `visit` with a zero of their type.
template <typename Visit>
auto with_type_of(const Numbers& numbers, const Visit& visit) {
    const bool is_signed = numbers.kind == 'i';
    if (numbers.kind == 'f') return numbers.bytes == 4 ? visit(float{}) : visit(double{});
    switch (numbers.bytes) {
    case 1: return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2: return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4: return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default: return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
    }
}

inline Bytes contents_of(const UntypedStream& local) {
    return Elements(*local.storage()).download({local.storage()->held()});
}

inline Bytes joined(const std::vector<Bytes>& parts) {
    Bytes all;
    for (const Bytes& each : parts) all.insert(all.end(), each.begin(), each.end());
    return all;
}

} // namespace freshet::mpi
