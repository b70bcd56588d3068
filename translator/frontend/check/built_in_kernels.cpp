#include "frontend/check/built_in_kernels.h"

#include "support/limits.h"

namespace freshet::checking {
namespace {

ir::Function view_kernel(ir::View view, Location at, FileScope& scope) {
    view.element = scope.complete(view.element, at);
    ir::Function kernel = ir::view_kernel(view);
    if (kernel.parameters[0].variable->type.bytes() > limits::struct_bytes)
        fail(at, "array-size", "an array in a stream has at most {} bytes", limits::struct_bytes);
    return kernel;
}

ir::Function collective_kernel(ir::Collective collective, Location at, FileScope& scope) {
    collective.element = scope.complete(collective.element, at);
    if (collective.op.starts_with('.')) {
        ir::add_built_in_operator(scope.module, collective.op, collective.element);
    } else if (!collective.op.empty()) {
        const ir::Function* op = scope.module.find(collective.op);
        if (!op) throw AlreadyReported{};
        if (op->is_external) {
            fail(at, "bad-operator", "{} needs the body of '{}', which is not in this file",
                 operation_of(collective), op->name);
        }
        collective.element = op->parameters[0].variable->type;
        if (!op->combiner.empty() && collective.kind != ir::Collective::Kind::gather_op) {
            collective.operand_function = op->operand_function;
            collective.op = op->combiner;
        }
    }
    return ir::collective_kernel(collective, scope.module);
}

} // namespace

void add_kernel_for(const stream::Apply& call, FileScope& scope) {
    ir::Function kernel = call.view ? view_kernel(*call.view, call.at, scope)
                                    : collective_kernel(call.collective.value(), call.at, scope);
    kernel.name = call.kernel;
    scope.module.add(std::move(kernel));
}

} // namespace freshet::checking
