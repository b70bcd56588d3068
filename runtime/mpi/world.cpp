#include "mpi/world.h"

#include "core/failure.h"
#include "freshet/mpi.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace freshet {
namespace mpi {
namespace {

constexpr int data_tag = 0;
constexpr int farewell_tag = 1;
constexpr int failure_tag = 2;

World*& the_world() {
    static World* instance = nullptr;
    return instance;
}

bool& must_finalize() {
    static bool has_initialized = false;
    return has_initialized;
}

void finalize() {
    if (!must_finalize()) return;
    int is_over = 0;
    MPI_Finalized(&is_over);
    if (is_over == 0) MPI_Finalize();
}

} // namespace

World::World(MPI_Comm ranks) {
    MPI_Comm_dup(ranks, &ranks_);
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
    show_output(rank_ == 0);
    share_out_cores();
    MPI_Irecv(&neighbours_waits_, 1, MPI_INT64_T, (rank_ + size_ - 1) % size_, farewell_tag, ranks_,
              &farewell_);
    // MPI_Finalize calls this first, whoever calls that.
    const auto at_end = [](MPI_Comm /*self*/, int /*key*/, void* own, void* /*state*/) {
        static_cast<World*>(own)->say_farewell();
        return int{MPI_SUCCESS};
    };
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
}

/// The launcher may have bound ranks to cores of their own, or to the same ones.
void World::share_out_cores() {
    MPI_Comm machine = MPI_COMM_NULL;
    int neighbours = 0;
    MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_size(machine, &neighbours);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> all(neighbours);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
    MPI_Comm_free(&machine);
    const auto sharers = std::count_if(all.begin(), all.end(), [&](cpu_set_t others) {
        CPU_AND(&others, &others, &own);
        return CPU_COUNT(&others) > 0;
    });
    if (sharers <= 1) return;
    const int cores = std::max(CPU_COUNT(&own) / static_cast<int>(sharers), 1);
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(cores).c_str(), 0);
#ifdef _OPENMP
    if (!std::getenv("OMP_NUM_THREADS")) omp_set_num_threads(cores);
#endif
}

void World::send(int to, const void* data, std::size_t bytes) {
    if (to != rank_) sent_bytes_ += bytes;
    for (std::size_t done = 0; done < bytes; done += longest_message) {
        MPI_Isend(static_cast<const std::byte*>(data) + done,
                  static_cast<int>(std::min(bytes - done, longest_message)), MPI_BYTE, to, data_tag,
                  ranks_, &pending_.emplace_back());
    }
}

void World::receive(int from, void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes; done += longest_message) {
        MPI_Irecv(static_cast<std::byte*>(data) + done,
                  static_cast<int>(std::min(bytes - done, longest_message)), MPI_BYTE, from,
                  data_tag, ranks_, &pending_.emplace_back());
    }
}

void World::wait() {
    const double start = MPI_Wtime();
    ++waits_;
    auto left = static_cast<int>(pending_.size());
    pending_.push_back(farewell_);
    std::vector<int> finished(pending_.size());
    while (left > 0) {
        check_farewell(false);
        int count = 0;
        MPI_Waitsome(static_cast<int>(pending_.size()), pending_.data(), &count, finished.data(),
                     MPI_STATUSES_IGNORE);
        left -= count - (pending_.back() == farewell_ ? 0 : 1);
        farewell_ = pending_.back();
    }
    pending_.clear();
    seconds_waited_ += MPI_Wtime() - start;
}

void World::check_farewell(bool is_leaving) {
    if (farewell_ != MPI_REQUEST_NULL || neighbours_waits_ == waits_ ||
        (neighbours_waits_ > waits_ && !is_leaving))
        return;
    const int early = neighbours_waits_ < waits_ ? (rank_ + size_ - 1) % size_ : rank_;
    abort("freshet: error: rank " + std::to_string(early) +
          " ended while others were still making stream calls");
}

void World::say_farewell() {
    std::fflush(nullptr);
    MPI_Send(&waits_, 1, MPI_INT64_T, (rank_ + 1) % size_, farewell_tag, ranks_);
    MPI_Wait(&farewell_, MPI_STATUS_IGNORE);
    check_farewell(true);
}

std::vector<Bytes> World::gather(const Bytes& own, const std::vector<Index>& sizes) {
    std::vector<Bytes> all(size_);
    const auto total =
        static_cast<std::size_t>(std::accumulate(sizes.begin(), sizes.end(), Index{0}));
    if (total > longest_message) return deal(std::vector<Bytes>(size_, own));
    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> starts(size_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    Bytes joined(total);
    MPI_Iallgatherv(own.data(), counts[rank_], MPI_BYTE, joined.data(), counts.data(),
                    starts.data(), MPI_BYTE, ranks_, &pending_.emplace_back());
    sent_bytes_ += own.size();
    wait();
    for (int each = 0; each < size_; ++each)
        all[each].assign(joined.begin() + starts[each],
                         joined.begin() + starts[each] + counts[each]);
    return all;
}

std::vector<Bytes> World::gather(const Bytes& own) {
    return gather(own, gather(static_cast<Index>(own.size())));
}

std::vector<Index> World::gather(Index own) {
    std::vector<Index> all(size_);
    MPI_Iallgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, ranks_,
                   &pending_.emplace_back());
    sent_bytes_ += sizeof own;
    wait();
    return all;
}

std::vector<Bytes> World::deal(const std::vector<Bytes>& outgoing) {
    std::vector<Index> sizes(size_);
    std::vector<Index> incoming_sizes(size_);
    for (int to = 0; to < size_; ++to) sizes[to] = static_cast<Index>(outgoing[to].size());
    MPI_Ialltoall(sizes.data(), 1, MPI_INT64_T, incoming_sizes.data(), 1, MPI_INT64_T, ranks_,
                  &pending_.emplace_back());
    sent_bytes_ += (size_ - 1) * sizeof(Index);
    wait();
    std::vector<Bytes> incoming(size_);
    for (int other = 0; other < size_; ++other) {
        incoming[other].resize(incoming_sizes[other]);
        receive(other, incoming[other].data(), incoming[other].size());
        send(other, outgoing[other].data(), outgoing[other].size());
    }
    wait();
    return incoming;
}

std::vector<Index> World::combine(std::vector<Index> own, MPI_Op op) {
    MPI_Iallreduce(MPI_IN_PLACE, own.data(), static_cast<int>(own.size()), MPI_INT64_T, op, ranks_,
                   &pending_.emplace_back());
    sent_bytes_ += own.size() * sizeof(Index);
    wait();
    return own;
}

bool World::agrees_on(Index value) {
    const std::size_t bytes = sent_bytes_; // which count streams' traffic
    const std::vector<Index> extremes = combine({value, -value}, MPI_MAX);
    sent_bytes_ = bytes;
    return extremes[0] == -extremes[1];
}

std::vector<Index> World::sum_before(const std::vector<Index>& own) {
    std::vector<Index> sums(own.size());
    MPI_Iscan(own.data(), sums.data(), static_cast<int>(own.size()), MPI_INT64_T, MPI_SUM, ranks_,
              &pending_.emplace_back());
    sent_bytes_ += own.size() * sizeof(Index);
    wait();
    for (std::size_t at = 0; at < own.size(); ++at) sums[at] -= own[at];
    return sums;
}

// A rank that fails tells all the others, and leaves the message to an earlier or a lower one.
void World::abort(const std::string& text) {
    using namespace std::chrono_literals;
    const auto has_failed = [&](int other) {
        int has_told = 0;
        // A probe may only fetch what the next one finds.
        for (int turn = 0; turn < 2; ++turn)
            MPI_Iprobe(other, failure_tag, ranks_, &has_told, MPI_STATUS_IGNORE);
        return has_told != 0;
    };
    std::fflush(nullptr);
    int is_over = 0;
    MPI_Finalized(&is_over);
    const bool is_alone = size_ == 1 || is_over != 0;
    bool speaks = is_alone || !has_failed(MPI_ANY_SOURCE);
    for (int other = 0; speaks && !is_alone && other < size_; ++other) {
        if (other != rank_)
            MPI_Isend(nullptr, 0, MPI_BYTE, other, failure_tag, ranks_, &pending_.emplace_back());
    }
    for (int turn = 0; speaks && !is_alone && turn < 10; ++turn) {
        std::this_thread::sleep_for(25ms);
        has_failed(MPI_ANY_SOURCE); // lets the messages leave
        for (int other = 0; speaks && other < rank_; ++other) speaks = !has_failed(other);
    }
    if (!speaks) std::this_thread::sleep_for(10s);
    std::fprintf(stderr, "%s\n", text.c_str());
    if (!is_alone) MPI_Abort(ranks_, 1);
    std::_Exit(1);
}

void finalize_at_exit() { std::atexit(finalize); }

World* started_world() { return the_world(); }

World& world() {
    if (the_world()) return *the_world();
    int has_begun = 0;
    MPI_Initialized(&has_begun);
    if (has_begun == 0) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        must_finalize() = true;
    }
    // Never destroyed, since MPI_Finalize may come at any time.
    the_world() = new World(MPI_COMM_WORLD);
    return *the_world();
}

int launched_rank() {
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
        if (const char* value = std::getenv(name))
            return static_cast<int>(std::strtol(value, nullptr, 10));
    }
    return 0;
}

void show_output(bool is_shown) {
    static const int original = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    static const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    static bool was_shown = true;
    const char* wish = std::getenv("FRESHET_MPI_OUTPUT");
    if (is_shown == was_shown || (wish && std::string_view(wish) == "all")) return;
    std::fflush(stdout);
    dup2(is_shown ? original : nowhere, STDOUT_FILENO);
    was_shown = is_shown;
}

} // namespace mpi

void use_communicator(MPI_Comm ranks) {
    as_operation("use_communicator", {}, [&] {
        if (mpi::the_world()) throw Failure("it must come before any stream call");
        mpi::the_world() = new mpi::World(ranks);
    });
}

} // namespace freshet
