// Edits that drop a kernel's steps and prune its expressions. Declarations stay, and the printer
// leaves out those that nothing needs any longer.
#include "edits.h"

namespace random_programs {
namespace {

/// The way down to a step or an expression. It stays valid while other parts of the kernel change.
using Path = std::vector<std::size_t>;

/// The steps of `otherwise` are numbered after those of `body`.
Step* inner_step(Step& outer, std::size_t at) {
    if (at < outer.body.size()) return &outer.body[at];
    at -= outer.body.size();
    return at < outer.otherwise.size() ? &outer.otherwise[at] : nullptr;
}

/// Changes the kernel for all its calls, since a second kernel would make the program longer.
Edit at_step(int id, const Path& path, const std::function<void(Step&, Kernel&)>& change) {
    return [=](Program& program) {
        KernelPtr old;
        at_statement(id, [&](const Statement& own) { old = own.kernel; })(program);
        if (!old) return;
        const auto kernel = std::make_shared<Kernel>(*old);
        Step* step = &kernel->body[path[0]];
        for (std::size_t at = 1; step && at < path.size(); ++at) step = inner_step(*step, path[at]);
        if (step) change(*step, *kernel);
        visit(program, [&](Statement& each) {
            if (each.kernel == old) each.kernel = kernel;
        });
    };
}

void replace_part(Expression& whole, const Path& path, const Expression& kept) {
    Expression* place = &whole;
    for (const std::size_t at : path) {
        if (at >= place->operands.size()) return;
        place = &place->operands[at];
    }
    if (place->type == kept.type || (is_integer(place->type) && is_integer(kept.type))) {
        *place = kept;
    }
}

/// Offers each part of the expression, with something smaller that could stand for it.
void find_prunings(const Expression& whole, Path& path,
                   const std::function<void(const Path&, const Expression&)>& offer) {
    if (whole.op != Op::list && !whole.operands.empty() && lanes_of(whole.type) == 1) {
        offer(path, literal(1, is_integer(whole.type) ? Type::int_ : whole.type));
    }
    if (whole.op == Op::call) return;
    for (std::size_t at = 0; at < whole.operands.size(); ++at) {
        const Expression& operand = whole.operands[at];
        if (operand.op == Op::literal) continue;
        if (whole.op != Op::list) offer(path, operand);
        path.push_back(at);
        find_prunings(operand, path, offer);
        path.pop_back();
    }
}

void add_step_edits(int id, Step& step, Path& path, std::vector<Edit>& edits) {
    if (step.kind == Step::Kind::nothing) return;
    if (!declares(step)) {
        edits.push_back(at_step(id, path, [](Step& own, Kernel& kernel) {
            own = {};
            kernel.keeps_old_values = true;
        }));
    }
    Path within;
    find_prunings(step.value, within, [&](const Path& part, const Expression& kept) {
        edits.push_back(
            at_step(id, path, [=](Step& own, Kernel&) { replace_part(own.value, part, kept); }));
    });
    for (std::size_t at = 0; inner_step(step, at); ++at) {
        path.push_back(at);
        add_step_edits(id, *inner_step(step, at), path, edits);
        path.pop_back();
    }
}

} // namespace

std::vector<Edit> simpler_kernels(Program program) {
    std::vector<Edit> edits;
    visit(program, [&](const Statement& each) {
        // A reduce function might not stay associative.
        if (!each.kernel || each.kernel->family == "reduce") return;
        std::vector<Step> body = each.kernel->body;
        // Last first: once an output needs less, much of what came before is not printed.
        for (std::size_t at = body.size(); at-- > 0;) {
            Path path{at};
            add_step_edits(each.id, body[at], path, edits);
        }
    });
    return edits;
}

} // namespace random_programs
