// What a generated driver sees of the runtime. A driver chooses a kernel's entry points, sizes
// their launches and allocates their scratch memory. The translator writes it beside those entry
// points, so the runtime holds no algorithm's sizes or parameter lists: it checks a call, protects
// inputs from overlapping outputs, and then hands the call to the driver as a Sweep.
#pragma once

#include "freshet/geometry.h"

#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

namespace freshet {

class Argument;
class Buffer;

namespace drivers {

/// One argument of the call, or else memory that a driver has allocated.
struct Operand {
    const Argument* argument = nullptr;
    std::shared_ptr<Buffer> memory = nullptr;
};

/// What a launch passes for one parameter: an operand, a number, or a struct of numbers.
class Passed {
public:
    Passed(const Operand& operand) : operand_(&operand) {}
    Passed(Index number) : number_(number) {}
    template <typename Numbers, typename = std::enable_if_t<std::is_class_v<Numbers>>>
    Passed(const Numbers& numbers) : numbers_(&numbers), size_(sizeof numbers) {}

    [[nodiscard]] const Operand* operand() const { return operand_; }
    [[nodiscard]] const void* data() const { return numbers_ ? numbers_ : &number_; }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    const Operand* operand_ = nullptr;
    const void* numbers_ = nullptr;
    Index number_ = 0;
    std::size_t size_ = sizeof(Index);
};

using PassedList = std::initializer_list<Passed>;

/// One call's visit to its elements, on one device. Names of entry points are string literals.
class Sweep {
public:
    explicit Sweep(const Box& visited) : box(visited), swept(visited) {}
    Sweep(const Sweep&) = delete;
    Sweep& operator=(const Sweep&) = delete;
    virtual ~Sweep() = default;

    Box box;        ///< the positions to visit. In a reduction, its size is of one result's block
    Box swept;      ///< all that this rank visits
    Box finished{}; ///< the results that a reduction's further work is for
    Index elements = 0;
    Index results = 0; ///< of a reduction, or the rows of a scan
    Index length = 0;  ///< of each of those
    Index cores = 0;
    /// Whether it visits every position, and each stream that it sweeps is whole and of that shape.
    bool is_dense = false;
    /// Whether groups that have started make progress, so that one may wait for another.
    bool groups_may_wait = false;

    virtual Layout layout(const Operand& stream) = 0;
    /// The elements in a stream's buffer.
    virtual Index capacity(const Operand& stream) = 0;
    /// The same, for a schedule that numbers them in 32 bits. Throws if it cannot.
    virtual Index narrow_capacity(const Operand& stream) = 0;
    /// The largest power of two, up to `wanted`, that the device allows this entry point.
    virtual Index group_size(const char* entry, Index wanted) = 0;
    /// Throws, because a thread's stack cannot hold the local arrays of so many.
    virtual void refuse_group(Index threads) = 0;

    virtual Operand allocate(Index count, Index element_size) = 0;
    virtual Operand zeros(Index count, Index element_size) = 0;
    /// Memory that holds these structs, for an entry point that has no room for them by value.
    virtual Operand table(PassedList structs) = 0;
    /// Memory for as many pushes to a stream.
    virtual Operand room_for(const Operand& stream, Index count) = 0;

    /// Under the GPU schedule.
    virtual void launch(const char* entry, Index groups, Index group_size, PassedList passed) = 0;
    /// Under the CPU schedule.
    virtual void run(const char* entry, Index tasks, bool is_worth_threads, PassedList passed) = 0;
    /// Says that the next launch only reads its streams, and that a later one repeats its work.
    virtual Sweep& survey() = 0;
    /// Asks that the next three launches run as a relay, and gives whether they will. Each task
    /// then goes through all three on one thread, and the tasks take turns at the second.
    virtual bool relay_if(bool is_wanted) = 0;
    /// Gives whether the next launch does the further work on a reduction's results.
    virtual bool finish_if(bool is_last_pass) = 0;

    /// Waits for one number of type Index.
    virtual Index read(const Operand& numbers, Index at) = 0;
    /// Hands back a reduction's results, or what a sort has sorted.
    virtual void deliver(std::initializer_list<Operand> buffers) = 0;
    virtual void deliver_pushes(const Operand& room, Index count) = 0;
};

using Driver = void (*)(Sweep& sweep, Operand* operands);

struct Drivers {
    Driver on_cpu = nullptr;
    Driver on_gpu = nullptr;
};

template <typename Wanted>
Wanted given(const Sweep& sweep, Operand* operands, std::size_t at) {
    if constexpr (std::is_same_v<Wanted, Index>) {
        return sweep.length;
    } else {
        return operands[at];
    }
}

template <typename... Parameters, std::size_t... Positions>
void call(void (*driver)(Sweep&, Parameters...), Sweep& sweep, [[maybe_unused]] Operand* operands,
          std::index_sequence<Positions...> /*positions*/) {
    driver(sweep, given<Parameters>(sweep, operands, Positions)...);
}

template <typename... Parameters>
constexpr auto positions_of(void (* /*driver*/)(Sweep&, Parameters...)) {
    return std::index_sequence_for<Parameters...>();
}

template <auto Function>
void adapted(Sweep& sweep, Operand* operands) {
    call(Function, sweep, operands, positions_of(Function));
}

/// Each function takes the sweep and then its operands. It may take the sweep's length last.
template <auto... Functions>
constexpr Drivers drivers_of{adapted<Functions>...};

} // namespace drivers
} // namespace freshet
