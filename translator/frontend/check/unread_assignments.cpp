#include "frontend/check/unread_assignments.h"

#include "ir/walk.h"

namespace freshet::checking {
namespace {

/// Goes through the text in order, and forgets each assignment at a later mention.
void find_unread(const ir::Block& block, const ir::Module& module, ir::VarMap<Location>& unread) {
    const auto note_reads = [&](const ir::Expr& root) {
        ir::for_each_expression(root, [&](const ir::Expr& e) { unread.erase(e->variable()); });
    };
    for (const ir::Statement& statement : block) {
        for (const ir::Expr& each : expressions_of(statement)) note_reads(each);
        for (const ir::Expr& place : places_written(statement, module))
            unread[root_of(place)] = statement.at;
        for (const ir::Block* inner : blocks_of(statement)) find_unread(*inner, module, unread);
        const auto* loop = statement.as<ir::Loop>();
        if (!loop) continue;
        // The next turn reads what this one assigned, but a variable's own update does not count.
        if (loop->test) note_reads(loop->test);
        for (const ir::Block* inner : {&loop->body, &loop->step}) {
            ir::for_each_statement(*inner, [&](const ir::Statement& each) {
                const auto* assign = each.as<ir::Assign>();
                const auto own = unread.extract(assign ? root_of(assign->place) : nullptr);
                for (const ir::Expr& value : expressions_of(each)) note_reads(value);
                if (own) unread.emplace(own.key(), own.mapped());
            });
        }
    }
}

} // namespace

std::vector<std::pair<ir::Var, Location>> unread_assignments(const ir::Function& kernel,
                                                             const ir::Module& module) {
    const ir::VarSet written = ir::variables_written(kernel.body, module);
    std::vector<std::pair<ir::Var, Location>> found;
    for (const ir::Parameter& each : kernel.parameters) {
        if (each.role == ir::Role::input && written.contains(each.variable))
            found.emplace_back(each.variable, Location{});
    }
    if (found.empty()) return found;
    ir::VarMap<Location> unread;
    find_unread(kernel.body, module, unread);
    std::erase_if(found, [&](const auto& each) { return !unread.contains(each.first); });
    for (auto& [input, at] : found) at = unread.at(input);
    return found;
}

} // namespace freshet::checking
