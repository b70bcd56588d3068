#include "analysis/effort.h"

#include "ir/counted_loop.h"
#include "ir/intrinsics.h"
#include "ir/offsets.h"

#include <algorithm>

namespace freshet::analysis {
namespace {

constexpr std::int64_t most_counted = std::int64_t{1} << 40U;
constexpr double most_work = 1e6;
constexpr std::int64_t most_bytes = std::int64_t{1} << 30U;
constexpr int size_of_gather = 8;
constexpr int cost_of_division = 4;

std::int64_t bytes_declared(const ir::Statement& statement) {
    const auto* declared = statement.as<ir::Declare>();
    if (!declared || declared->variable->kind != ir::Variable::Kind::value) return 0;
    std::int64_t bytes = declared->variable->type.bytes();
    for (const int size : declared->variable->dimensions)
        bytes = std::min(bytes * size, most_bytes);
    return bytes;
}

} // namespace

bool only_moves(const ir::Expr& e) {
    return e->as<ir::Swizzle>() || e->as<ir::Member>() || e->as<ir::Subscript>() ||
           e->as<ir::Literal>() || e->as<ir::Use>() || e->as<ir::Construct>() || e->as<ir::List>();
}

std::int64_t Effort::work() const {
    return static_cast<std::int64_t>(
        std::min(arithmetic + (gathers * cost_of_far_read), most_work));
}

void Effort::add(const Effort& more, double times) {
    instructions = std::min(instructions + more.instructions, most_counted);
    size = std::min(size + more.size, most_counted);
    arithmetic = std::min(arithmetic + (more.arithmetic * times), most_work);
    gathers = std::min(gathers + (more.gathers * times), most_work);
    has_loop |= more.has_loop;
    has_open_loop |= more.has_open_loop;
    has_atomics |= more.has_atomics;
    trusts_position |= more.trusts_position;
}

const Effort& Meter::of(const std::string& function) {
    if (const auto found = known_.find(function); found != known_.end()) return found->second;
    const Effort effort = of((*module_)[function].body);
    return known_[function] = effort;
}

void Meter::count(const ir::Expr& e, bool is_subscript, Effort& total) {
    const bool gathers = e->as<ir::Gather>() != nullptr;
    for (const ir::Expr& each : e->operands) count(each, is_subscript || gathers, total);
    if (only_moves(e)) return;
    const int width = e->type.width;
    // Compilers fold offsets into addresses.
    const bool is_free = e->type == ir::index_type || (is_subscript && e->type.is_whole());
    Effort own{.instructions = 1};
    if (gathers) {
        own.size = size_of_gather;
        own.gathers = 1;
        own.trusts_position = e->operands[1]->type == ir::point_type();
    } else if (e->as<ir::Operation>() || e->as<ir::Select>()) {
        own.size = width;
        if (!is_free) own.arithmetic = width * (e->is(ir::Operator::divide) ? cost_of_division : 1);
    } else if (const auto* named = e->as<ir::Intrinsic>()) {
        const ir::IntrinsicFacts& facts = *ir::find_intrinsic(named->name);
        own.size = width;
        if (!is_free) own.arithmetic = width * facts.work;
    } else if (!e->as<ir::Convert>()) {
        own.size = 1; // even calls of functions that do nothing can multiply when they are inlined
    }
    total.add(own);
    if (const auto* called = e->as<ir::Call>()) {
        const Effort& callee = of(called->function);
        total.add(callee);
        total.local_bytes = std::max(total.local_bytes, callee.local_bytes);
    }
}

Effort Meter::of(const ir::Expr& root) {
    Effort total;
    count(root, false, total);
    return total;
}

Effort Meter::of(const ir::Block& block) {
    Effort total;
    std::int64_t own_bytes = 0;
    for (const ir::Statement& statement : block) {
        const auto* loop = statement.as<ir::Loop>();
        const auto counting = loop ? ir::counted(*loop, *module_) : std::nullopt;
        const double turns = counting ? static_cast<double>(counting->turns)
                             : loop   ? ir::guessed_turns
                                      : 1;
        // Counting takes no time beside the work that is counted.
        const double header_turns = counting ? 0 : turns;
        for (const ir::Expr& root : expressions_of(statement)) {
            const Effort part = of(root);
            total.add(part, header_turns);
            // Calls take turns, so only the largest counts.
            total.local_bytes = std::max(total.local_bytes, part.local_bytes);
        }
        for (const ir::Block* inner : blocks_of(statement)) {
            const Effort part = of(*inner);
            const bool only_counts = loop && inner == &loop->step && inner->size() == 1;
            total.add(part, loop && inner == &loop->start ? 1 : only_counts ? header_turns : turns);
            own_bytes += part.local_bytes;
        }
        const auto* assign = statement.as<ir::Assign>();
        total.has_atomics |= assign && assign->style == ir::Assign::Style::atomic;
        total.has_loop |= loop != nullptr;
        total.has_open_loop |= loop && !counting;
        own_bytes = std::min(own_bytes + bytes_declared(statement), most_bytes);
    }
    total.local_bytes = std::min(total.local_bytes + own_bytes, most_bytes);
    return total;
}

} // namespace freshet::analysis
