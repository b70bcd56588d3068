// Checks each operation as every rank does, so that all throw alike. Any later failure is one
// rank's own, and ends the job, since the others would wait for it.
#include "collectives/run.h"
#include "core/failure.h"
#include "core/map.h"
#include "core/profile.h"
#include "core/reshaping.h"
#include "core/sweep.h"
#include "mpi/agreement.h"
#include "mpi/operations.h"
#include "mpi/transfers.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace freshet {
namespace mpi {
namespace {

template <typename Work>
void together(const char* operation, const Site& site, const Work& work) {
    World& all = world();
    const Index waits = all.waits();
    const std::size_t bytes = all.sent_bytes();
    const double seconds = all.seconds_waited();
    try {
        const OnThisRank scope(true);
        as_operation(operation, site, work);
    } catch (const Error& error) {
        all.abort(error.what() + (", on rank " + std::to_string(all.rank())));
    }
    if (profile::is_on() && all.waits() > waits)
        profile::note_exchange(operation, site, all.sent_bytes() - bytes,
                               all.seconds_waited() - seconds);
}

/// Whether every rank can do all of it, with what it has.
bool is_small(const Call& call) {
    return !is_large(call.shape) &&
           std::none_of(call.arguments.begin(), call.arguments.end(), [](const Argument& each) {
               return has_elements(each) && each.stream().storage() &&
                      is_spread(*each.stream().storage());
           });
}

void require_runnable(const Call& call) {
    code_of(call.kernel, current_device());
    for (const Argument& each : call.arguments) {
        if (has_elements(each) && each.is_written())
            storage_of(each.stream(), each.name()).require_writable();
    }
}

/// Each rank fetches all that the call reads, and does it whole.
void run_everywhere(Operation operation, const Call& call, const Box& box) {
    SharedSweep sweep(call, Division::everywhere(box));
    sweep.visit(false, [&](const Box& /*all*/) { run_here(operation, sweep.call()); });
    sweep.finish();
}

void share_map(const Call& call, const Box& box) {
    SharedSweep sweep(call, divide(call, box));
    sweep.visit(true, [&](const Box& part) {
        const DomainScope scope({part.origin, part.size});
        run_map(call.kernel, call.site, call.shape, sweep.call().arguments);
    });
    sweep.finish();
}

void share(Operation operation, const Call& call, const Box& box) {
    if (operation == Operation::map) return share_map(call, box);
    if (operation == Operation::push) return share_push(call, box);
    // A checked scatter looks for collisions among all its elements, and streamGatherOp is serial.
    if (!call.kernel.sharing || operation == Operation::gather_op ||
        (operation == Operation::scatter && call.kernel.program().checks()))
        return run_everywhere(operation, call, box);
    (operation == Operation::scan      ? share_scan
     : operation == Operation::scatter ? share_scatter
                                       : share_sort)(call);
}

class MpiLayer final : public Layer {
public:
    int rank() override { return world().rank(); }
    int size() override { return world().size(); }
    int local_rank() override { return world().local_rank(); }
    [[nodiscard]] bool is_leader() const override {
        return (started_world() ? started_world()->rank() : launched_rank()) == 0;
    }
    [[nodiscard]] std::size_t sent_bytes() const override {
        return started_world() ? started_world()->sent_bytes() : 0;
    }

    [[noreturn]] void abort(const std::string& text) override {
        if (started_world()) started_world()->abort(text);
        // If the first rank fails too, the launcher ends this one meanwhile.
        if (!is_leader()) std::this_thread::sleep_for(std::chrono::seconds(3));
        std::fprintf(stderr, "%s\n", text.c_str());
        std::_Exit(1);
    }

    void launch(Operation operation, const Call& given) override {
        Call call = given;
        if (operation == Operation::sort) {
            check_sort(call);
            call.shape = call.arguments[0].stream().shape();
        }
        require_agreement(call.kernel.operation, call.site, call.shape, call.arguments);
        const bool may_collide =
            (operation == Operation::map || operation == Operation::push) &&
            std::any_of(call.arguments.begin(), call.arguments.end(), [](const Argument& each) {
                return each.access() == Argument::Access::scatter;
            });
        Reshaping reshaping;
        reshaping.prepare(call.arguments, call.shape);
        const bool has_domain = operation == Operation::map || operation == Operation::push;
        const Box box = has_domain ? box_in(call.shape) : all_of(call.shape);
        if (count_of(box) == 0 || (is_small(call) && !may_collide)) {
            const OnThisRank scope(false);
            return run_here(operation, given);
        }
        std::vector<Argument> swept;
        std::copy_if(call.arguments.begin(), call.arguments.end(), std::back_inserter(swept),
                     [&](const Argument& each) {
                         return operation == Operation::map ||
                                each.access() < Argument::Access::scatter;
                     });
        begin_sweep(call.kernel, call.site, call.shape, swept);
        require_runnable(call);
        if (operation == Operation::gather_op) check_gather_op(call);
        if (call.kernel.group_size > 0) require_whole_groups(count_of(box), call.kernel.group_size);
        together(call.kernel.operation, call.site, [&] { share(operation, call, box); });
        reshaping.commit();
    }

    void reduce(const ReductionCall& call) override {
        require_agreement(call.kernel.operation, call.site, call.shape, call.arguments,
                          call.targets);
        bool has_spread_target = false;
        for (const UntypedTarget& target : call.targets) {
            if (target.stream) target.stream->storage()->require_writable();
            has_spread_target =
                has_spread_target || (target.stream && is_spread(*target.stream->storage()));
        }
        if (is_small(call) && !has_spread_target) {
            const OnThisRank scope(false);
            return call.run();
        }
        require_runnable(call);
        together(call.kernel.operation, call.site, [&] { share_reduction(call); });
    }

    Stretch block_of(const UntypedStream& stream) override {
        return blocks_of(stream).ordinals(rank());
    }

    void read(const UntypedStream& stream, const void* from, bool is_local,
              const Site& site) override {
        const char* const operation = is_local ? "read_local" : "streamRead";
        require_agreement(operation, site, stream.shape());
        stream.storage()->require_writable();
        together(operation, site, [&] {
            require_block(stream, from, is_local);
            read_from_host(stream, from, is_local);
        });
    }

    void write(const UntypedStream& stream, void* to, bool is_local, const Site& site) override {
        const char* const operation = is_local ? "write_local" : "streamWrite";
        require_agreement(operation, site, stream.shape());
        together(operation, site, [&] {
            require_block(stream, to, is_local);
            write_to_host(stream, to, is_local);
        });
    }

    void replicate(Storage& storage, const char* operation, const Site& site) override {
        require_agreement(operation, site, storage.shape());
        together(operation, site, [&] {
            open_window(storage, {0, storage.shape().count()}, storage.shape().count());
            Exchange exchange;
            exchange.fetch(storage, Regions(size(), {all_of(storage.shape())}));
            exchange.finish_if_under_way();
        });
    }

    void move_bytes(const char* path, bool writes, Index offset, Bytes& bytes,
                    Index length) override {
        const char* const operation = writes ? "write_file" : "read_file";
        require_agreement(operation, {}, Shape(length));
        std::string cause;
        together(operation, {},
                 [&] { cause = move_file_bytes(path, writes, offset, bytes, length); });
        if (!cause.empty()) throw Failure(cause);
    }

private:
    void require_block(const UntypedStream& stream, const void* host, bool is_local) {
        if (!host && is_local && block_of(stream).count > 0)
            throw Failure("the host pointer is null");
    }
};

} // namespace
} // namespace mpi

Cluster::Cluster() noexcept {
    if (installed_layer()) return;
    // Never destroyed, since a static destructor may use a stream.
    install_layer(*new (std::nothrow) mpi::MpiLayer);
    mpi::finalize_at_exit();
    const UncaughtErrorReporter reporter;
    mpi::show_output(mpi::launched_rank() == 0);
}

} // namespace freshet
