// Brings a rank what its part of a sweep reads, and afterwards takes what it wrote to the owners.
#pragma once

#include "core/layer.h"
#include "mpi/exchange.h"

#include <functional>

namespace freshet::mpi {

inline bool has_elements(const Argument& argument) {
    return argument.is_stream() && argument.access() != Argument::Access::push;
}

/// Follows the first output or input that is spread and has the sweep's shape.
Division divide(const Call& call, const Box& box);

class SharedSweep {
public:
    /// `results` are the positions of any work on a reduction's results.
    SharedSweep(Call call, const Division& division, const Division& results);
    SharedSweep(Call call, const Division& division)
        : SharedSweep(std::move(call), division, division) {}

    /// With its inputs as they were before, whatever the outputs overwrite.
    [[nodiscard]] const Call& call() const { return call_; }

    /// Visits this rank's part, unless it is empty. With `may_cut`, its interior may come first,
    /// while halos travel, and then its two borders.
    void visit(bool may_cut, const std::function<void(const Box&)>& visit_part);
    void finish();

private:
    struct Use {
        Storage* storage = nullptr;
        Regions read = Regions(world().size());
        Regions written = Regions(world().size());
        bool is_written = false;
        bool is_replaced = false;
        bool is_sought = false;
        std::size_t grain = 0; ///< if it is scattered to
        Bytes before = {};     ///< what that may change and others keep
    };

    void add_use(std::size_t argument, const Division& division);
    void open_windows();
    void separate_inputs_from_outputs();
    [[nodiscard]] Box interior() const;

    Call call_;
    Division division_;
    std::deque<Use> uses_; ///< in the order of the arguments, which all ranks share
    std::vector<std::size_t> sought_;
    std::deque<UntypedStream> snapshots_;
    Exchange halos_;
    bool overwrites_halos_ = false;
    std::string printed_;
};

/// Fetches the pages of these arguments that the kernel's scout asks for.
void fetch_sought(const Call& call, const Division& division,
                  const std::vector<std::size_t>& sought);

/// What a kernel's scatter may change on this rank that others keep.
Stretches exposed_part(Storage& storage);
/// Sends them what differs from `before`, in whole grains, and applies what they send.
void share_changes(Storage& storage, const Bytes& before, std::size_t grain);

} // namespace freshet::mpi
