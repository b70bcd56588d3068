#include "core/layer.h"

#include "collectives/run.h"
#include "core/call_checks.h"
#include "core/failure.h"
#include "core/map.h"
#include "core/reshaping.h"

namespace freshet {
namespace {

Layer*& the_layer() {
    static Layer* layer = nullptr;
    return layer;
}

const OnThisRank*& innermost_scope() {
    thread_local const OnThisRank* scope = nullptr;
    return scope;
}

} // namespace

void install_layer(Layer& layer) noexcept { the_layer() = &layer; }

Layer* installed_layer() { return the_layer(); }

Layer* active_layer() {
    Layer* const layer = the_layer();
    return layer && !innermost_scope() && layer->size() > 1 ? layer : nullptr;
}

OnThisRank::OnThisRank(bool is_part)
    : outer_(std::exchange(innermost_scope(), this)), is_part_(is_part) {}

OnThisRank::~OnThisRank() { innermost_scope() = outer_; }

bool OnThisRank::is_part() { return innermost_scope() && innermost_scope()->is_part_; }

void run_here(Operation operation, Call call) {
    switch (operation) {
    case Operation::scan: return run_scan(call);
    case Operation::scatter: return run_scatter(call);
    case Operation::gather_op: return run_gather_op(call);
    case Operation::sort: return run_sort(call);
    case Operation::push: return run_push(call);
    case Operation::map: break;
    }
    Reshaping reshaping;
    reshaping.prepare(call.arguments, call.shape);
    run_map(call.kernel, call.site, call.shape, std::move(call.arguments));
    reshaping.commit();
}

void launch_call(Operation operation, Call call) {
    as_operation(call.kernel.operation, call.site, [&] {
        for (const Argument& each : call.arguments) {
            if (each.access() == Argument::Access::push) require_pushable(each.variable());
        }
        const WriteLock lock(call.arguments);
        Layer* const layer = active_layer();
        layer ? layer->launch(operation, call) : run_here(operation, std::move(call));
    });
}

} // namespace freshet
