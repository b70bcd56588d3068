#include "ir/lanes/profile.h"

#include "ir/counted_loop.h"
#include "ir/intrinsics.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lanes {

void Profile::add(const Profile& more, std::int64_t times) {
    constexpr std::int64_t most = 1 << 30;
    size = std::min(size + (more.size * times), most);
    local_bytes = std::min(local_bytes + more.local_bytes, most);
    accesses = std::min(accesses + (more.accesses * times), most);
    narrowest = std::min(narrowest, more.narrowest);
    widest = std::max(widest, more.widest);
    has_vectors |= more.has_vectors;
    has_loop |= more.has_loop;
    has_long_loop |= more.has_long_loop;
    has_subscript |= more.has_subscript;
    long_loop_reads |= more.long_loop_reads;
    trusts_position |= more.trusts_position;
    scatters |= more.scatters;
}

// Narrow elements should fill a register, and more registers hide the latency of a loop's
// turns, above all if it only computes. But each register more takes the compiler longer, and
// leaves fewer for other values.
int Profile::lanes() const {
    constexpr int largest_for_four = 400;
    constexpr int largest_for_two = 800;
    constexpr int largest_light = 30;
    const bool has_bytes = narrowest == 8;
    const int for_light = has_bytes ? 4 : 2;
    if (size <= largest_light && !has_long_loop) return for_light;
    if (widest == 64 || size > largest_for_two) return 1;
    if (has_long_loop) return size <= 2 * largest_light && !long_loop_reads ? 4 : 2;
    if (has_vectors) return 1;
    if (size <= 4 * largest_light) return for_light;
    if (has_bytes && size <= largest_for_four) return 4;
    return narrowest < 32 || has_loop ? 2 : 1;
}

const Profile& Profiler::of(const std::string& function) {
    if (const auto known = known_.find(function); known != known_.end()) return known->second;
    const Function& callee = (*module_)[function];
    Profile profile = of(callee.body);
    // An offset is mostly the same for all lanes, and is worked out once for a row.
    if (callee.kind == Function::Kind::helper && callee.result == index_type) profile.size = 0;
    return known_[function] = profile;
}

Profile Profiler::of(const Expr& root) {
    Profile profile;
    for_each_expression(root, [&](const Expr& e) {
        const Type& type = e->type;
        if (const auto* called = e->as<Call>()) profile.add(of(called->function));
        if (const auto* named = e->as<Intrinsic>())
            profile.size += std::int64_t{find_intrinsic(named->name)->work} * type.width;
        // An array's element at a literal index is a variable like any other.
        const bool is_looked_up = e->as<Subscript>() && (dimensions_of(e->operands[0]).empty() ||
                                                         !e->operands.back()->as<Literal>());
        if (is_looked_up || ((e->as<Operation>() || e->as<Select>()) && type != index_type))
            profile.size += type.width;
        profile.has_subscript |= e->as<Subscript>() != nullptr;
        if (e->as<Subscript>() && !type.record)
            profile.narrowest = std::min(profile.narrowest, type.bits());
        if (const Var stream = e->as<Subscript>() ? e->operands[0]->variable() : nullptr;
            stream && stream->kind == Variable::Kind::buffer) {
            const auto address = address_in(e->operands[1]);
            profile.accesses += type.width;
            profile.trusts_position |= !address || !address->is_clamped;
        }
        profile.has_vectors |= type.is_vector() && (type.is_real() || e->as<Subscript>());
        if (type.is_real()) profile.widest = std::max(profile.widest, type.bits());
    });
    return profile;
}

Profile Profiler::of(const Block& block) {
    Profile profile;
    for (const Statement& statement : block) {
        profile.scatters |= starts_scatter({&statement, block.data() + block.size()});
        for (const Expr& root : expressions_of(statement)) profile.add(of(root));
        if (const auto* declare = statement.as<Declare>()) {
            const Variable& local = *declare->variable;
            if (!local.dimensions.empty() || (local.type.record && local.type != point_type()))
                profile.local_bytes += local.type.bytes() * elements_in(local.dimensions);
        }
        const auto* loop = statement.as<Loop>();
        const bool is_unrolled = loop && loop->kind == Loop::Kind::unrolled;
        const auto count = is_unrolled ? counted(*loop, *module_) : std::nullopt;
        profile.has_loop |= loop != nullptr;
        profile.has_long_loop |= loop && !is_unrolled;
        for (const Block* inner : blocks_of(statement)) {
            const Profile own = of(*inner);
            profile.add(own, count && inner == &loop->body ? count->turns : 1);
            profile.long_loop_reads |= loop && !is_unrolled && own.has_subscript;
        }
    }
    return profile;
}

} // namespace freshet::ir::lanes
