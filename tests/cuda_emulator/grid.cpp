// Blocks run one after another. A fiber runs a block's threads to their ends, one by one, and
// another fiber takes over only when a thread has to wait.
#include "grid.h"

#include "block_order.h"
#include "fault.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <array>
#include <deque>
#include <vector>

namespace cuda_emulator {
namespace {

using Fiber = boost::context::fiber;

constexpr std::size_t stack_bytes = std::size_t{1} << 20U;
constexpr unsigned long long poison = ~0ULL;

struct Position {
    uint3 thread;
    uint3 block;
    dim3 block_size;
    dim3 grid_size;
};

Position position{};

struct Thread {
    uint3 index{};
    Fiber fiber;  ///< only while it waits
    int line = 0; ///< of the call that it waits in
    Shuffle shuffle = Shuffle::down;
    Mask shuffle_mask = 0;
    unsigned source_lane = 0;
    unsigned long long offered = 0;
    unsigned long long received = 0;
};

std::string describe(const uint3& index) {
    return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " +
           std::to_string(index.z) + ")";
}

bool names(Mask mask, unsigned lane) { return (mask >> lane & 1U) != 0; }

std::string shuffle_at(Shuffle kind, int line) {
    constexpr std::array spellings{"__shfl_sync", "__shfl_up_sync", "__shfl_down_sync"};
    return std::string("the ") + spellings.at(static_cast<std::size_t>(kind)) + " at line " +
           std::to_string(line);
}

/// A warp is cut into sections of `width` lanes, and no value leaves its section.
unsigned source_lane(Shuffle kind, unsigned lane, unsigned operand, unsigned width) {
    const unsigned place = lane % width;
    if (kind == Shuffle::indexed) return lane - place + (operand % width);
    if (kind == Shuffle::up) return operand <= place ? lane - operand : lane;
    return operand < width - place ? lane + operand : lane;
}

class Scheduler {
public:
    void run(const Call& call, dim3 grid, dim3 block) {
        call_ = call;
        position.grid_size = grid;
        position.block_size = block;
        threads_.clear();
        for (const uint3 index : positions_in(block)) threads_.emplace_back().index = index;
        shuffling_lanes_.assign((threads_.size() + call_.lanes - 1) / call_.lanes, 0);
        at_barrier_.clear();
        ready_.clear();
        complaint_.clear();
        backwards_ = false;
        for (const uint3 index : next_block_order(grid)) {
            position.block = index;
            run_block();
            // A missing barrier goes unnoticed if the writer happens to run first, so take turns.
            backwards_ = !backwards_;
        }
    }

    void barrier(int line) {
        if (!at_barrier_.empty() && at_barrier_.front()->line != line) {
            abandon("threads wait in different calls of __syncthreads, at lines " +
                    std::to_string(at_barrier_.front()->line) + " and " + std::to_string(line));
        }
        current_->line = line;
        at_barrier_.push_back(current_);
        if (at_barrier_.size() == threads_.size()) {
            ready_.insert(ready_.end(), at_barrier_.begin(), at_barrier_.end());
            at_barrier_.clear();
        }
        yield();
    }

    unsigned long long shuffle(Shuffle kind, Mask mask, unsigned long long bits, unsigned operand,
                               unsigned width, int line) {
        Thread& self = *current_;
        const auto number = static_cast<unsigned>(current_ - threads_.data());
        const unsigned lane = number % call_.lanes;
        if (width == 0 || width > call_.lanes || (width & (width - 1)) != 0) {
            abandon(shuffle_at(kind, line) + " has a width that is not a power of two up to " +
                    std::to_string(call_.lanes));
        }
        if (!names(mask, lane)) {
            abandon(shuffle_at(kind, line) + " has a mask that omits its caller, thread " +
                    describe(self.index));
        }
        self.line = line;
        self.shuffle = kind;
        self.shuffle_mask = mask;
        self.source_lane = source_lane(kind, lane, operand, width);
        self.offered = bits;
        shuffling_lanes_[number / call_.lanes] |= Mask{1} << lane;
        exchange_if_complete(number / call_.lanes, kind, mask);
        yield();
        return self.received;
    }

private:
    void run_block() {
        started_ = 0;
        finished_ = 0;
        while (finished_ < threads_.size()) {
            if (!ready_.empty()) {
                enter(*ready_.front());
                ready_.pop_front();
                resume(std::move(current_->fiber));
            } else if (started_ < threads_.size()) {
                resume(take_idle_fiber());
            } else {
                complaint_ = explain_deadlock();
            }
            if (!complaint_.empty()) {
                throw Fault(cudaErrorLaunchFailure,
                            "in block " + describe(position.block) + ", " + complaint_);
            }
        }
    }

    void enter(Thread& thread) {
        current_ = &thread;
        position.thread = thread.index;
    }

    void resume(Fiber&& fiber) {
        Fiber suspended = std::move(fiber).resume();
        if (current_) {
            current_->fiber = std::move(suspended);
        } else {
            idle_.push_back(std::move(suspended));
        }
    }

    Fiber take_idle_fiber() {
        if (idle_.empty()) {
            return {std::allocator_arg, boost::context::protected_fixedsize_stack(stack_bytes),
                    [this](Fiber&& scheduler) { return work(std::move(scheduler)); }};
        }
        Fiber fiber = std::move(idle_.back());
        idle_.pop_back();
        return fiber;
    }

    /// Never returns, but AddressSanitizer warns of a [[noreturn]] call on a fiber.
    Fiber work(Fiber&& scheduler) {
        scheduler_ = std::move(scheduler);
        for (;;) {
            while (started_ < threads_.size()) {
                enter(threads_[backwards_ ? threads_.size() - 1 - started_ : started_]);
                ++started_;
                call_.run(call_.closure);
                ++finished_;
            }
            current_ = nullptr;
            yield();
        }
    }

    void yield() { scheduler_ = std::move(scheduler_).resume(); }

    /// Never returns: the next launch unwinds the thread's fiber.
    void abandon(std::string complaint) {
        complaint_ = std::move(complaint);
        yield();
    }

    void exchange_if_complete(std::size_t warp, Shuffle kind, Mask mask) {
        Thread* const lanes = &threads_[warp * call_.lanes];
        const std::size_t existing = threads_.size() - (warp * call_.lanes);
        const Mask members = existing < call_.lanes ? mask & ((Mask{1} << existing) - 1) : mask;
        if ((shuffling_lanes_[warp] & members) != members) return;
        for (unsigned lane = 0; lane < call_.lanes; ++lane) {
            if (!names(members, lane)) continue;
            if (lanes[lane].shuffle != kind || lanes[lane].shuffle_mask != mask) return;
        }
        for (unsigned lane = 0; lane < call_.lanes; ++lane) {
            if (!names(members, lane)) continue;
            const unsigned source = lanes[lane].source_lane;
            lanes[lane].received = names(members, source) ? lanes[source].offered : poison;
            ready_.push_back(&lanes[lane]);
        }
        shuffling_lanes_[warp] &= ~members;
    }

    [[nodiscard]] std::string explain_deadlock() const {
        for (unsigned number = 0; number < threads_.size(); ++number) {
            if (!names(shuffling_lanes_[number / call_.lanes], number % call_.lanes)) continue;
            return "thread " + describe(threads_[number].index) + " waits in " +
                   shuffle_at(threads_[number].shuffle, threads_[number].line) +
                   " for threads that never reach it with the same mask";
        }
        return "only " + std::to_string(at_barrier_.size()) + " of " +
               std::to_string(threads_.size()) + " threads reach the __syncthreads at line " +
               std::to_string(at_barrier_.front()->line);
    }

    Call call_{};
    std::vector<Thread> threads_;
    std::size_t started_ = 0;
    std::size_t finished_ = 0;
    bool backwards_ = false;
    Thread* current_ = nullptr;

    std::deque<Thread*> ready_;
    std::vector<Thread*> at_barrier_;
    std::vector<Mask> shuffling_lanes_; ///< a mask per warp
    std::string complaint_;

    Fiber scheduler_;
    std::vector<Fiber> idle_;
};

// Never destroyed, because a static object's destructor may still launch.
Scheduler& scheduler() {
    static auto* const instance = new Scheduler;
    return *instance;
}

} // namespace

void run_grid(const Call& call, dim3 grid, dim3 block) { scheduler().run(call, grid, block); }

unsigned long long shuffle_bits(Shuffle kind, Mask mask, unsigned long long bits, unsigned operand,
                                int width, int line) {
    return scheduler().shuffle(kind, mask, bits, operand, static_cast<unsigned>(width), line);
}

} // namespace cuda_emulator

const uint3& threadIdx = cuda_emulator::position.thread;
const uint3& blockIdx = cuda_emulator::position.block;
const dim3& blockDim = cuda_emulator::position.block_size;
const dim3& gridDim = cuda_emulator::position.grid_size;

void __syncthreads(int line) { cuda_emulator::scheduler().barrier(line); }
