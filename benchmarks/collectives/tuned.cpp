// The main rows written by hand for this CPU. Counts are multiples of a task.
#include "host_trial.h"
#include "radix_sort.h"

#include "../simd.h"

#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <thread>
#include <utility>

namespace benchmark::collectives {
namespace {

/// Stays in the L2 cache between being read and being written.
constexpr std::size_t block = std::size_t{1} << 14U;
constexpr std::size_t cache_line = 64;
constexpr std::size_t line_floats = cache_line / sizeof(float);

/// Deals blocks out in order, and hands a running total from each to the next, so that memory is
/// read only once.
template <typename T>
class Relay {
public:
    /// Where a block that no thread has yet starts.
    std::size_t take() { return untaken_.fetch_add(block, std::memory_order_relaxed); }

    /// Adds the block's own part, and returns the total of all before it.
    T pass(std::size_t start, T own) {
        while (reached_.load(std::memory_order_acquire) != start) std::this_thread::yield();
        const T before = std::exchange(total_, total_ + own);
        reached_.store(start + block, std::memory_order_release);
        return before;
    }

    [[nodiscard]] T total() const { return total_; }

private:
    alignas(cache_line) std::atomic<std::size_t> untaken_ = 0;
    alignas(cache_line) std::atomic<std::size_t> reached_ = 0;
    T total_ = 0;
};

constexpr auto each_lane = std::make_index_sequence<lanes>();

template <std::size_t by, std::size_t... lane>
Vector shifted_up(Vector value, std::index_sequence<lane...> /*lanes*/) {
    return __builtin_shufflevector(Vector{}, value, (lanes + lane - by)...);
}

template <std::size_t... lane>
Vector last_in_every_lane(Vector value, std::index_sequence<lane...> /*lanes*/) {
    return __builtin_shufflevector(value, value, std::max(lane, lanes - 1)...);
}

template <std::size_t by = 1>
Vector prefix_sums(Vector value) {
    if constexpr (by < lanes) {
        return prefix_sums<2 * by>(value + shifted_up<by>(value, each_lane));
    } else {
        return value;
    }
}

float block_sum(const float* from) {
    std::array<Vector, 4> partial{};
    for (std::size_t at = 0; at < block; at += partial.size() * lanes) {
        for (std::size_t n = 0; n < partial.size(); ++n) {
            partial[n] += load(from + at + (n * lanes));
        }
    }
    return static_cast<float>(sum_of_lanes(partial[0] + partial[1] + partial[2] + partial[3]));
}

std::size_t scan(const float* from, std::size_t count, float* to) {
    Relay<float> relay;
#pragma omp parallel
    {
        for (std::size_t start = relay.take(); start < count;) {
            Vector carry = Vector{} + relay.pass(start, block_sum(from + start));
            // The next block is fetched while this one is written.
            const std::size_t next = relay.take();
            const float* const ahead = from + (next < count ? next : start);
            for (std::size_t at = 0; at < block; at += lanes) {
                __builtin_prefetch(ahead + at, 0, 2);
                const Vector sums = prefix_sums(load(from + start + at));
                store_past_cache(to + start + at, carry + sums);
                carry += last_in_every_lane(sums, each_lane);
            }
            start = next;
        }
        finish_stores();
    }
    return count;
}

/// Free of branches. It may write a vector past what it keeps.
std::size_t filter_block(const float* from, float* to) {
    std::size_t kept = 0;
#ifdef __AVX512F__
    // Compressing straight to memory is far slower on some CPUs.
    for (std::size_t at = 0; at < block; at += lanes) {
        const Vector x = load(from + at);
        const __mmask16 keep = _mm512_cmplt_ps_mask(_mm512_abs_ps(x), Vector{} + filter_limit);
        store(to + kept, _mm512_maskz_compress_ps(keep, x));
        kept += std::popcount(keep);
    }
#elif defined(__AVX2__)
    for (std::size_t at = 0; at < block; at += lanes) {
        const Vector x = load(from + at);
        const auto keep = static_cast<unsigned>(
            _mm256_movemask_ps(Vector((x < filter_limit) & (x > -filter_limit))));
        const auto bytes =
            _pext_u64(0x0706050403020100, _pdep_u64(keep, 0x0101010101010101) * 0xff);
        const __m256i order =
            _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<long long>(bytes)));
        store(to + kept, _mm256_permutevar8x32_ps(x, order));
        kept += std::popcount(keep);
    }
#else
    for (std::size_t at = 0; at < block; ++at) {
        const float x = from[at];
        to[kept] = x;
        kept += std::abs(x) < filter_limit ? 1 : 0;
    }
#endif
    return kept;
}

std::size_t compact(const float* from, std::size_t count, float* to) {
    Relay<std::size_t> relay;
#pragma omp parallel
    {
        std::array<float, block + lanes> buffer;
        for (std::size_t start = relay.take(); start < count; start = relay.take()) {
            const std::size_t kept = filter_block(from + start, buffer.data());
            const std::size_t place = relay.pass(start, kept);

            // Only whole cache lines go past the cache; the two ends share theirs with neighbours.
            std::size_t at = std::min(kept, (0 - place) % line_floats);
            std::copy_n(buffer.data(), at, to + place);
            for (; at + line_floats <= kept; at += line_floats) {
                for (std::size_t part = at; part < at + line_floats; part += lanes) {
                    store_past_cache(to + place + part, load(buffer.data() + part));
                }
            }
            std::copy_n(buffer.data() + at, kept - at, to + place + at);
        }
        finish_stores();
    }
    return relay.total();
}

std::size_t histogram(const float* from, std::size_t count, Word* counts) {
    // Neighbours count in different tables, so that one need not wait for the other's store.
    constexpr std::size_t tables = 2;
    constexpr std::size_t strip = 128;
    std::fill_n(counts, bins, 0);
#pragma omp parallel
    {
        std::array<std::array<Word, bins>, tables> own{};
#pragma omp for schedule(dynamic, task_elements / strip) nowait
        for (std::size_t start = 0; start < count; start += strip) {
            alignas(cache_line) std::array<Word, strip> bin;
            for (std::size_t n = 0; n < strip; ++n) {
                bin[n] = static_cast<std::int32_t>(from[start + n] * bins);
            }
            // Keeps the bins in memory, since loading one is faster than taking it from a vector.
            asm volatile("" : : "r"(bin.data()) : "memory");
#pragma GCC unroll 4
            for (std::size_t n = 0; n < strip; n += tables) {
                for (std::size_t table = 0; table < tables; ++table) ++own[table][bin[n + table]];
            }
        }
#pragma omp critical
        for (const auto& table : own) {
            for (std::size_t n = 0; n < bins; ++n) counts[n] += table[n];
        }
    }
    return bins;
}

} // namespace

std::optional<Trial> tuned_trial(const Problem& problem) {
    const std::size_t count = problem.first.size();
    switch (problem.operation) {
    case Operation::scan: return host_trial<float>(problem, count, scan);
    case Operation::compact: return host_trial<float>(problem, count, compact);
    case Operation::histogram: return host_trial<Word>(problem, bins, histogram);
    case Operation::sort:
        return host_sort_trial(problem, [scratch = zeros<Word>(count)](Word* keys, std::size_t n) {
            radix_sort(keys, scratch->data(), n);
        });
    default: return std::nullopt;
    }
}

} // namespace benchmark::collectives
