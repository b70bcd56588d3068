// A compiler fills a local array anew for each element, even if it never changes. At file scope it
// is filled once, and lanes can gather from it.
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir {
namespace {

/// OpenCL promises 64 KiB for a file's constants.
constexpr std::int64_t most_constant_bytes = 48 << 10;

std::int64_t bytes_of(const Variable& table) {
    // A vector of three takes the room of four there.
    const Type padded = table.type.width == 3 ? table.type.with_width(4) : table.type;
    return elements_in(table.dimensions) * padded.bytes();
}

/// The local arrays that are only ever subscripted, somewhere by a value that is not a literal.
VarSet looked_up_in(const Function& function, const Module& module) {
    VarSet arrays;
    VarMap<int> subscripts;
    for_each_expression(function.body, [&](const Expr& e) {
        const Var array = e->as<Subscript>() ? e->operands[0]->variable() : nullptr;
        if (!array || array->kind != Variable::Kind::value || array->type.record) return;
        ++subscripts[array];
        if (!std::ranges::all_of(std::span(e->operands).subspan(1),
                                 [](const Expr& index) { return fold(index) != nullptr; }))
            arrays.insert(array);
    });
    if (arrays.empty()) return arrays;
    const VarMap<int> mentions = mentions_in(function.body);
    const VarSet written = variables_written(function.body, module);
    std::erase_if(arrays, [&](const Var& array) {
        return written.contains(array) || mentions.at(array) != subscripts.at(array);
    });
    return arrays;
}

/// PoCL and NVRTC do not take INFINITY and NAN for constants.
bool is_not_finite(const Expr& e) {
    return e->as<Literal>() && !std::isfinite(e->as<Literal>()->real);
}

/// Nothing unless its values are all known.
std::optional<Declare> as_constant(const Declare& local) {
    if (local.values.empty()) return {};
    Variable table = *local.variable;
    table.kind = Variable::Kind::constant;
    Declare made{std::make_shared<Variable>(std::move(table)), {}, true};
    for (const Expr& value : local.values) {
        const Expr known = fold(value);
        if (!known || holds_any(known, is_not_finite)) return {};
        // OpenCL has no names for values in the initialiser of a constant array.
        made.values.push_back(rewrite(known, [](const Expr& e) {
            const auto* literal = e->as<Literal>();
            if (!literal) return e;
            return make(Literal{literal->whole, literal->real, {}, literal->is_hexadecimal},
                        e->type);
        }));
    }
    return made;
}

} // namespace

void hoist_tables(Module& module) {
    std::int64_t room = most_constant_bytes;
    for (const Declare& constant : module.constants) room -= bytes_of(*constant.variable);
    module.for_each_function([&](Function& function) {
        const VarSet candidates = looked_up_in(function, module);
        if (candidates.empty()) return;
        VarMap<Var> moved;
        for_each_block(function.body, [&](Block& block) {
            Block kept;
            bool was_moved = false;
            for (Statement& statement : block) {
                const auto* local = statement.as<Declare>();
                const auto table = local && candidates.contains(local->variable) &&
                                           bytes_of(*local->variable) <= room
                                       ? as_constant(*local)
                                       : std::nullopt;
                if (auto* comment = statement.as<Comment>(); comment && was_moved)
                    comment->ends_line = false;
                was_moved = table.has_value();
                if (!table) {
                    kept.push_back(std::move(statement));
                    continue;
                }
                room -= bytes_of(*table->variable);
                moved[local->variable] = table->variable;
                module.constants.push_back(*table);
            }
            block = std::move(kept);
        });
        replace_variables(function.body, moved);
    });
}

} // namespace freshet::ir
