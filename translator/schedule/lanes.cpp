// The last block of a range overlaps the one before it, so that every block is whole.
#include "schedule/lanes.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;
using Kind = ir::Loop::Kind;

bool is_read(const ir::Parameter& each) {
    return each.role == Role::input || (each.role == Role::output && each.keeps_old);
}

} // namespace

std::optional<Lockstep> Lockstep::of(const Entry& entry, const ir::LaneBlock& block) {
    if (!entry.job.weight.is_small || (block.rows > 1 && !entry.positions().empty())) return {};
    const ir::Function* function =
        ir::in_lockstep(entry.module, entry.element_for(entry.is_general), block,
                        entry.machine == Machine::cpu_work_items);
    return function ? std::optional(Lockstep(entry, *function, block)) : std::nullopt;
}

Value Lockstep::slot(const Value& row, const Value& lane) const {
    return rows() == 1 ? lane : row * lanes() + lane;
}

Lockstep::Arrays Lockstep::declare(Writer& out) const {
    Arrays arrays;
    for (const ir::Parameter& each : function_->parameters) {
        if (each.role != Role::input && each.role != Role::output) {
            arrays.emplace_back();
            continue;
        }
        const ir::Type& type = each.variable->type;
        const ir::Var array = ir::array(entry_->stream(each.bound())->variable()->name + "_lanes",
                                        type, block_.size());
        const bool is_loaded = is_read(each) && rows() == 1;
        out.add({ir::Declare{array, is_loaded ? Arrays{} : Arrays{ir::zero(type)}}});
        arrays.push_back(ir::use(array));
    }
    return arrays;
}

void Lockstep::load(Writer& out, const Arrays& arrays, const Places& places, const Value& start,
                    const Value& row) const {
    out.count("lane", 0, lanes(), Kind::simd, [&](Writer& body, const Value& lane) {
        for (std::size_t at = 0; at < arrays.size(); ++at) {
            ir::Parameter each = function_->parameters[at];
            if (!is_read(each)) continue;
            each.role = Role::input;
            body.assign(Value(arrays[at])[slot(row, lane)],
                        entry_->argument(each, places(start + lane)));
        }
    });
}

void Lockstep::call(Writer& out, const Arrays& arrays, const Entry::Place& first,
                    const Value& extra) const {
    Arrays arguments = arrays;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const ir::Parameter& each = function_->parameters[at];
        if (arguments[at]) continue;
        const bool is_extra =
            each.handed == ir::Handed::first_lane || each.handed == ir::Handed::rows;
        arguments[at] =
            is_extra ? ir::convert(extra, ir::Scalar::i32) : entry_->argument(each, first);
    }
    out.evaluate(ir::call(*function_, std::move(arguments)));
}

Places Lockstep::with_results(const Arrays& arrays, const Places& places, const Value& start,
                              const Value& row) const {
    return [=, *this](const Value& x) {
        Entry::Place place = places(x);
        place.result = [=, *this](int binding) {
            const auto output =
                std::ranges::find_if(function_->parameters, [&](const ir::Parameter& each) {
                    return each.role == Role::output && each.binding == binding;
                });
            const bool is_sum = x->is(Operator::add) && same(x->operands[0], start);
            return Value(arrays[output - function_->parameters.begin()])[slot(
                row, is_sum ? Value(x->operands[1]) : x - start)];
        };
        return place;
    };
}

Places Lockstep::run(Writer& out, const Places& places, const Value& start,
                     const Value& wanted) const {
    const Arrays arrays = declare(out);
    if (std::ranges::any_of(function_->parameters, is_read)) load(out, arrays, places, start, 0);
    call(out, arrays, places(start), same(wanted, start) ? 0 : wanted - start);
    return with_results(arrays, places, start, 0);
}

void Lockstep::store(Writer& out, const Places& ready, const Value& x, const Value& start) const {
    out.count("lane", x, start + lanes(), Kind::simd,
              [&](Writer& body, const Value& lane) { entry_->compute(body, ready(lane)); });
}

void Lockstep::map(Writer& out, const Places& places, const Value& x, const Value& end) const {
    const auto in_blocks = [&](Writer& then) {
        then.loop({}, less(x, end), x, Operator::add, lanes(), [&](Writer& body) {
            const Value start = body.let("start", minimum(x, end - lanes()));
            store(body, run(body, places, start, x), x, start);
        });
        if (entry_->is_general) then.assign(x, end);
    };
    out.when(at_most(x + lanes(), end), in_blocks,
             [&](Writer& otherwise) { one_by_one(*entry_, otherwise, places, x, end); });
}

void Lockstep::map_band(Writer& out, const Value& first, const Value& stop,
                        const Value& height) const {
    const auto block = [&](Writer& body, const Value& x, const Value& start, const Value& down) {
        const Value top = body.let("top", below(entry_->module, first, down));
        const Value count = body.let("rows", minimum(height - down, rows()));
        const Arrays arrays = declare(body);
        const auto each_row =
            [&](const std::function<void(Writer&, const Places&, const Value&)>& work) {
                body.count("row", 0, count, Kind::test_first, [&](Writer& each, const Value& row) {
                    const Row own(*entry_, each, each.let("at", below(entry_->module, top, row)));
                    work(each, own.inside(), row);
                });
            };
        if (std::ranges::any_of(function_->parameters, is_read)) {
            each_row([&](Writer& each, const Places& places, const Value& row) {
                load(each, arrays, places, start, row);
            });
        }
        call(body, arrays, {nullptr, with_x(entry_->module, top, start)}, count);
        each_row([&](Writer& each, const Places& places, const Value& row) {
            store(each, with_results(arrays, places, start, row), x, start);
        });
    };
    out.comment("Going down before going on keeps what the rows share in the cache.");
    ir::Block from_left;
    const Value x = Writer(from_left).declare("x", first.axis(0));
    out.loop(std::move(from_left), less(x, stop), x, Operator::add, lanes(), [&](Writer& strip) {
        const Value start = strip.let("start", minimum(x, stop - lanes()));
        ir::Block from_top;
        const Value down = Writer(from_top).declare("down", ir::zero(ir::index_type));
        strip.loop(std::move(from_top), less(down, height), down, Operator::add, rows(),
                   [&](Writer& body) { block(body, x, start, down); });
    });
}

} // namespace freshet::schedule
