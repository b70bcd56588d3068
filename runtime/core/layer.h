// How the MPI layer takes over stream operations. It does this rank's part of each by calling back.
#pragma once

#include "core/storage.h"
#include "freshet/launch.h"

#include <vector>

namespace freshet {

struct ReductionCall;

struct Call {
    const Kernel& kernel;
    const Site& site;
    Shape shape;
    std::vector<Argument> arguments;
    std::size_t operands = 0; ///< the last ones, which every pass of a reduction takes
};

enum class Operation : std::uint8_t { map, scan, scatter, gather_op, sort, push };

/// Does it all on this rank. Throws Failure.
void run_here(Operation operation, Call call);

/// Its operations throw Failure, but only if all ranks do.
class Layer {
public:
    Layer() = default;
    Layer(const Layer&) = delete;
    Layer& operator=(const Layer&) = delete;
    virtual ~Layer() = default;

    // These two join the other ranks, if that has not happened yet.
    virtual int rank() = 0;
    virtual int size() = 0;
    /// Among the ranks of this machine.
    virtual int local_rank() = 0;
    /// Whether it speaks for all the ranks.
    [[nodiscard]] virtual bool is_leader() const = 0;
    [[nodiscard]] virtual std::size_t sent_bytes() const = 0;
    /// Prints the text, unless another rank prints its own, and ends every rank.
    [[noreturn]] virtual void abort(const std::string& text) = 0;

    virtual void launch(Operation operation, const Call& call) = 0;
    /// Its arguments have been checked.
    virtual void reduce(const ReductionCall& call) = 0;

    virtual Stretch block_of(const UntypedStream& stream) = 0;
    virtual void read(const UntypedStream& stream, const void* from, bool is_local,
                      const Site& site) = 0;
    virtual void write(const UntypedStream& stream, void* to, bool is_local, const Site& site) = 0;
    /// Leaves a present copy of every element on this rank.
    virtual void replicate(Storage& storage, const char* operation, const Site& site) = 0;

    /// Moves this rank's part of a file that has `length` bytes in all.
    virtual void move_bytes(const char* path, bool writes, Index offset,
                            std::vector<std::byte>& bytes, Index length) = 0;
};

void install_layer(Layer& layer) noexcept;
/// Null without --mpi.
Layer* installed_layer();
/// Also null on a single rank, and while the layer calls back.
Layer* active_layer();

/// Whether to print what every rank would print.
inline bool speaks_for_all() { return !installed_layer() || installed_layer()->is_leader(); }

/// While one lives, this thread's operations stay on this rank.
class OnThisRank {
public:
    /// With `is_part`, they are parts of a sweep that has been checked and counted already.
    explicit OnThisRank(bool is_part);
    OnThisRank(const OnThisRank&) = delete;
    OnThisRank& operator=(const OnThisRank&) = delete;
    ~OnThisRank();

    static bool is_part();

private:
    const OnThisRank* outer_;
    bool is_part_;
};

/// Runs it, here or through the layer. Throws Error.
void launch_call(Operation operation, Call call);

} // namespace freshet
