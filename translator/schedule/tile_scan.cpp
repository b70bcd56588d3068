#include "schedule/tile_scan.h"

#include "schedule/cuts.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;

/// A thread has `owned` of the tile's items from `own`. The first is in `column` of its row and the
/// last in `reach`, though neither counts past a tile. Item `first_row` starts a row, and so does
/// every `row_step`th after it.
const ir::Type& thread_type() {
    static const ir::Type type = struct_of(
        "ScanThread", {},
        {"self", "group", "items", "own", "owned", "column", "reach", "first_row", "row_step"});
    return type;
}

void each_own_item(Writer& out, const Value& thread,
                   const std::function<void(Writer&, const Value&, const Value&)>& work) {
    const Value next_row = out.declare("next_row", thread.field("first_row"));
    out.count("item", 0, thread.field("owned"), ir::Loop::Kind::test_first,
              [&](Writer& body, const Value& item) {
                  const Value starts_row = body.let("starts_row", equal(item, next_row));
                  body.when(starts_row, [&](Writer& then) {
                      then.update(next_row, Operator::add, thread.field("row_step"));
                  });
                  work(body, item, starts_row);
              });
}

} // namespace

Value scan_thread(ir::Module& module, const Value& start, const Value& filled, const Value& length,
                  const Tiling& tiling) {
    const auto body = [](Writer& out, const Values& p) {
        const Value& items = p[4];
        const Value self = local_thread(out);
        const Value own = out.let("own", self * items);
        const Value owned = out.let("owned", maximum(minimum(p[1] - own, items), 0));
        const Value x = out.let("x", choose(greater(owned, 0), (p[0] + own) % p[2], 0));
        const Value column = out.let("column", narrowed(minimum(x, p[3] * items)));
        const Value first_row =
            out.let("first_row", choose(equal(x, 0), 0, narrowed(minimum(p[2] - x, items))));
        const Value row_step = out.let("row_step", narrowed(minimum(p[2], items)));
        const Value reach =
            out.let("reach", choose(less(first_row, owned), (owned - 1 - first_row) % row_step,
                                    column + owned - 1));
        out.give(made_of(thread_type(),
                         {self, p[3], items, own, owned, column, reach, first_row, row_step}));
    };
    return call_library(module, "scan_thread", {"start", "filled", "length", "group", "items"},
                        {start, filled, length, tiling.group, tiling.items}, body,
                        "Where rows of `length` start among this thread's items of a tile.");
}

Value spans_tile(const Value& thread) {
    return at_least(thread.field("reach"), thread.field("group") * thread.field("items"));
}

Value take_ticket(ir::Module& module, const Value& board) {
    const auto body = [](Writer& out, const Values& p) {
        const Value ticket = shared_array(out, "ticket", ir::index_type, 1)[0];
        out.when(equal(local_thread(out), 0), [&](Writer& then) {
            const ir::Type& word = p[0]->type;
            then.assign(ticket, ir::make(ir::Intrinsic{"atomic_add"}, word,
                                         {p[0][0], ir::number(1, word)}));
        });
        barrier(out);
        out.give(ticket);
    };
    return call_library(
        module, "take_ticket", {"board"}, {board}, body,
        "Tiles go to blocks in the order that those start, so none waits for a later one.");
}

Value board_words(const Value& tiles, const ir::Type& element) {
    // A ticket, and a tree over the tiles, with a flag beside each 32 bits.
    constexpr int most_levels = 16;
    const Value nodes = tiles + tiles / (warp - 1) + (1 + most_levels);
    const int words = (element.bytes() + 3) / 4;
    return words == 1 ? nodes : nodes * words;
}

Value TileScan::combine(const Value& earlier, const Value& later) const {
    return combiner(*module, op)(earlier, later);
}

Value TileScan::joined_if(const Value& test, const Value& earlier, const Value& later) const {
    return ir::select(test, combine(earlier, later), later);
}

Value TileScan::fold(const Value& thread) const {
    const auto body = [&](Writer& out, const Values& p) {
        const Value& own = p[2];
        barrier(out);
        const Value through = out.declare("through", ir::zero(tile->type));
        each_own_item(out, own, [&](Writer& each, const Value& item, const Value& starts_row) {
            const Value operand = each.let("operand", p[0][own.field("own") + item]);
            each.assign(through, ir::select(either(starts_row, equal(item, 0)), operand,
                                            combine(through, operand)));
        });
        GroupScan{threads.by_warps, p[1], own.field("group")}.run(
            out, own.field("self"), through, combiner(*module, op), [&](const Value& distance) {
                return at_least(own.field("reach"), distance * own.field("items"));
            });
        out.give(through);
    };
    return call_generic(*module, threads.named("fold_tile"), op, {"tile", "scratch", "thread"},
                        {tile, threads.shared, thread}, body,
                        "Each thread totals consecutive items, and the group scans those totals.");
}

Value TileScan::finish(const Value& results, const Value& carry, const Value& thread,
                       const ir::Expr& first) const {
    const auto body = [&](Writer& out, const Values& p) {
        const Value& own = p[3];
        const Value self = own.field("self");
        barrier(out);
        const Value running = out.declare("running", ir::zero(tile->type));
        out.when(greater(own.field("column"), 0), [&](Writer& then) {
            const Value before =
                then.let("before", ir::select(equal(self, 0), p[2][0], p[1][self - 1]));
            const Value reaches_carry =
                both(greater(self, 0), greater(own.field("column"), own.field("own")));
            then.assign(running, joined_if(reaches_carry, p[2][0], before));
            if (first) then.assign(running, combine(p[4], running));
        });
        each_own_item(out, own, [&](Writer& each, const Value& item, const Value& starts_row) {
            const Value place = p[0][own.field("own") + item];
            const Value operand = each.let("operand", place);
            const Value next = combine(running, operand);
            each.assign(running, first ? ir::select(starts_row, p[4], running)
                                       : ir::select(starts_row, operand, next));
            each.assign(place, running);
            if (first) each.assign(running, next);
        });
        barrier(out);
    };
    Values arguments{tile, results, carry, thread};
    if (first) arguments.emplace_back(first);
    return call_generic(*module, first ? "exclusive_prefixes" : "inclusive_prefixes", op,
                        {"tile", "of_threads", "carry", "thread", "first"}, arguments, body,
                        "Replaces the tile's operands by their prefixes.");
}

Value TileScan::look_back(const Value& board, const Value& carry, const Value& through,
                          const Value& thread, const Place& place) const {
    const auto body = [&](Writer& out, const Values& p) {
        const Value& node = p[4];
        const Value& oldest = p[5];
        const Value back = out.let("back", p[3].field("group") - p[3].field("self"));
        out.when(greater(back, warp), [](Writer& then) { then.add({ir::Return{}}); });
        const Value is_last = out.let("is_last", equal(back, 1));
        const Value level = out.declare("level", index(1));
        const Value nodes = out.declare("nodes", p[6] + 1);
        const Value posts = out.declare("posts", ir::number(1, ir::bool_type));
        const Value has_before = out.declare("has_before", ir::zero(ir::bool_type));
        const Value before = out.declare("before", ir::zero(tile->type));

        ir::Block steps;
        Writer turn(steps);
        turn.when(both(posts, is_last), [&](Writer& then) {
            const Value total = joined_if(both(has_before, spans_tile(p[3])), before, p[2]);
            then.evaluate(ir::make(ir::Intrinsic{"publish"}, {}, {p[0], level + node, total}));
        });
        turn.assign(posts, both(posts, equal(node % warp, warp - 1)));
        const Value siblings = turn.let("siblings", narrowed(minimum(node - oldest, node % warp)));
        const Value sibling = turn.declare("sibling", ir::zero(tile->type));
        turn.when(at_most(back, siblings), [&](Writer& then) {
            then.assign(sibling, ir::make(ir::Intrinsic{"awaited"}, tile->type,
                                          {p[0], level + node - back, sibling}));
        });
        scan_warp(turn, sibling, combiner(*module, op),
                  [&](const Value& gap) { return at_most(back + gap, siblings); });
        turn.when(both(is_last, greater(siblings, 0)), [&](Writer& then) {
            then.assign(before, ir::select(has_before, combine(sibling, before), sibling));
            then.assign(has_before, ir::number(1, ir::bool_type));
        });
        turn.update(level, Operator::add, nodes);
        turn.assign(nodes, nodes / warp + 1);
        turn.update(node, Operator::divide, warp);
        turn.update(oldest, Operator::divide, warp);
        out.add({ir::Loop{{}, either(posts, less(oldest, node)), {}, std::move(steps)}});
        out.when(is_last, [&](Writer& then) { then.assign(p[1][0], before); });
    };
    return call_generic(
        *module, "look_back", op, {"board", "carry", "through", "thread", "node", "oldest", "last"},
        {board, carry, through, thread, place.own, place.oldest, place.last}, body,
        "The board holds a tree with 32 children to a node. Tiles post their totals, and the last "
        "of every 32 nodes posts theirs a level up. A tile's last warp joins the earlier siblings "
        "of each of its ancestors, so the grouping never depends on timing.");
}

void list_tile_scan(Library& library) {
    const Value i = Library::any();
    const Value count = Library::any(ir::int_type);
    const Value shared = Library::shared(library.element);
    const Value board = ir::buffer("any", {ir::Scalar::u64}, false);
    const Value element = Library::any(library.element);
    const TileScan scan{&library.module, library.op, shared, {true, shared, count}};
    const Value thread = scan_thread(library.module, i, count, i, {});
    take_ticket(library.module, board);
    (void)scan.fold(thread);
    (void)scan.look_back(board, shared, element, thread, {i, i, i});
    (void)scan.finish(shared, shared, thread, nullptr);
    (void)scan.finish(shared, shared, thread, element);
}

} // namespace freshet::schedule
