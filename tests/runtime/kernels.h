// The kernels of kernels.inc, as generated host code would see them.
#pragma once

#include "freshet/launch.h"

namespace freshet::test {

const CpuEntry* cpu_entries();
const CudaEntry* cuda_entries();
const char* const* opencl_source();

/// Has code for every back end that was built.
const Program& program();

inline constexpr Site site{"test.br", 12};

using drivers::Operand;

/// With a task, or else a thread, for each of `parts`.
template <bool IsCpu, typename... Arguments>
void start(drivers::Sweep& sweep, const char* entry, Index parts, const Arguments&... arguments) {
    if (IsCpu) return sweep.run(entry, parts, true, {arguments..., parts});
    const Index group = sweep.group_size(entry, 64);
    sweep.launch(entry, drivers::divide_up(parts, group), group, {arguments..., parts});
}

template <bool IsCpu>
void drive_weigh(drivers::Sweep& sweep, Operand& a, Operand& b, Operand& weights, Operand& out) {
    if (sweep.is_dense)
        return start<IsCpu>(sweep, "weigh_dense", sweep.elements, a, b, weights, out);
    start<IsCpu>(sweep, "weigh_general", sweep.elements, a, b, weights, out,
                 sweep.table({sweep.layout(a), sweep.layout(b), sweep.layout(out)}), sweep.box);
}

template <bool IsCpu>
void drive_dense_weigh(drivers::Sweep& sweep, Operand& a, Operand& b, Operand& weights,
                       Operand& out) {
    start<IsCpu>(sweep, "weigh_dense", sweep.elements, a, b, weights, out);
}

template <bool IsCpu>
void drive_add_reversed(drivers::Sweep& sweep, Operand& table, Operand& out) {
    start<IsCpu>(sweep, "add_reversed", sweep.elements, table, sweep.layout(table), out);
}

/// With `IsDense`, it takes each block to be the next `length` elements in memory.
template <bool IsCpu, bool IsDense>
void drive_fold(drivers::Sweep& sweep, Operand& in, Operand& modulus) {
    constexpr Index span = 64;
    Operand values = in;
    Index length = sweep.length;
    for (bool is_first = true; is_first || length > 1; is_first = false) {
        const Point all{sweep.results * length, 1, 1, 1};
        const bool is_dense = IsDense || !is_first;
        const Index cuts = drivers::divide_up(length, span);
        const Operand partials = sweep.allocate(sweep.results * cuts, sizeof(int));
        start<IsCpu>(
            sweep, "fold", sweep.results * cuts, values,
            is_dense ? Layout{all, {}, 0} : sweep.layout(in), modulus, sweep.layout(modulus).offset,
            is_dense ? Box{{}, {length, 1, 1, 1}, all} : sweep.box, partials, length, span);
        values = partials;
        length = cuts;
    }
    sweep.deliver({values});
}

using drivers::drivers_of;

inline constexpr Kernel weigh{program, "weigh", drivers_of<drive_weigh<true>, drive_weigh<false>>};
inline constexpr Kernel aligned_weigh{program, "weigh", weigh.drivers, Takes::aligned};
inline constexpr Kernel dense_weigh{
    program, "weigh", drivers_of<drive_dense_weigh<true>, drive_dense_weigh<false>>, Takes::dense};
inline constexpr Kernel add_reversed{
    program, "add_reversed", drivers_of<drive_add_reversed<true>, drive_add_reversed<false>>};
inline constexpr Kernel fold{program, "fold",
                             drivers_of<drive_fold<true, false>, drive_fold<false, false>>};
inline constexpr Kernel dense_fold{
    program, "fold", drivers_of<drive_fold<true, true>, drive_fold<false, true>>, Takes::dense};

/// out = 10 * a + b + 1000
inline void run_weigh(const Stream<int>& a, const Stream<int>& b, const Stream<int>& out,
                      const Kernel& kernel = weigh) {
    launch_map(kernel, site,
               {Argument::input("a", a), Argument::input("b", b),
                Argument::constant(int3(10, 1, 1000)), Argument::output("out", out)});
}

} // namespace freshet::test
