// The ranks, and all that passes between them. Every rank makes the same calls, in the same order.
#pragma once

#include "freshet/geometry.h"

#include <mpi.h>

#include <cstring>
#include <string>
#include <vector>

namespace freshet::mpi {

using Bytes = std::vector<std::byte>;

/// MPI counts in ints.
inline constexpr std::size_t longest_message = std::size_t{1} << 30U;

template <typename T>
Bytes bytes_of(const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const std::byte*>(values.data());
    return {first, first + (values.size() * sizeof(T))};
}

template <typename T>
std::vector<T> values_in(const Bytes& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
    return values;
}

class World {
public:
    explicit World(MPI_Comm ranks);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() = default;

    [[nodiscard]] MPI_Comm communicator() const { return ranks_; }
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] int local_rank() const { return local_rank_; }
    [[nodiscard]] std::size_t sent_bytes() const { return sent_bytes_; }
    [[nodiscard]] double seconds_waited() const { return seconds_waited_; }
    [[nodiscard]] Index waits() const { return waits_; }

    // These two only start, and the memory must last until the next wait.
    void send(int to, const void* data, std::size_t bytes);
    void receive(int from, void* data, std::size_t bytes);
    /// Ends the job if a rank has left that it might be waiting for.
    void wait();

    /// Each rank gives as many bytes as `sizes` has for it.
    std::vector<Bytes> gather(const Bytes& own, const std::vector<Index>& sizes);
    std::vector<Bytes> gather(const Bytes& own);
    std::vector<Index> gather(Index own);
    /// Takes what is for each rank, and gives what came from each.
    std::vector<Bytes> deal(const std::vector<Bytes>& outgoing);
    /// `op` is such as MPI_SUM.
    std::vector<Index> combine(std::vector<Index> own, MPI_Op op);
    /// Whether every rank has the same.
    bool agrees_on(Index value);
    /// Over the ranks before this one.
    std::vector<Index> sum_before(const std::vector<Index>& own);

    /// Of the ranks that fail at about the same time, only one prints.
    [[noreturn]] void abort(const std::string& text);

private:
    void share_out_cores();
    void say_farewell();
    void check_farewell(bool is_leaving);

    MPI_Comm ranks_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    int local_rank_ = 0;
    std::vector<MPI_Request> pending_;
    std::size_t sent_bytes_ = 0;
    double seconds_waited_ = 0;

    // At its end each rank tells the next how often it has waited.
    Index waits_ = 0;
    Index neighbours_waits_ = 0;
    MPI_Request farewell_ = MPI_REQUEST_NULL;
};

/// Starts MPI, unless the program has.
World& world();
/// Null until then.
World* started_world();
/// Ends MPI if world() starts it. The earlier this is called, the more destructors can use streams.
void finalize_at_exit();

/// The rank that the launcher gave this process.
int launched_rank();
/// Makes standard output go nowhere, or where it went at first.
void show_output(bool is_shown);

} // namespace freshet::mpi
