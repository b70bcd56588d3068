#include "evaluate.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace random_programs {
namespace {

/// Shrinking may leave a loop that never ends.
constexpr int most_turns = 300;

std::int64_t on_integers(Op op, std::int64_t a, std::int64_t b) {
    switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return b == 0 ? 0 : a / b;
    case Op::remainder: return b == 0 ? 0 : a % b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return a << (b & 31);
    case Op::shift_right: return a >> (b & 31);
    default: throw std::logic_error("not an operator on integers");
    }
}

double on_scalars(Op op, Type type, double a, double b) {
    if (op == Op::less) return a < b ? 1 : 0;
    if (op == Op::min) return std::min(a, b);
    if (op == Op::max) return std::max(a, b);
    if (is_integer(type)) {
        return static_cast<std::int32_t>(
            on_integers(op, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
    }
    // A double is wide enough that rounding twice gives what a float operation does.
    return convert(op == Op::add ? a + b : op == Op::subtract ? a - b : a * b, Type::float_);
}

Value on_lanes(Op op, Type type, const Expression& left, const Expression& right, Frame& frame) {
    const Value a = evaluate(left, frame);
    const Value b = evaluate(right, frame);
    Value result{};
    for (int lane = 0; lane < lanes_of(type); ++lane) {
        result[lane] = on_scalars(op, type, a[lanes_of(left.type) > 1 ? lane : 0],
                                  b[lanes_of(right.type) > 1 ? lane : 0]);
    }
    return result;
}

int index_in(const Shape& shape, const std::vector<Expression>& subscripts, Frame& frame) {
    Value wanted{};
    if (subscripts.size() == 1) {
        wanted = evaluate(subscripts[0], frame);
    } else {
        for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
            wanted[axis] = evaluate(subscripts[subscripts.size() - 1 - axis], frame)[0];
        }
    }
    Point at{};
    for (int axis = 0; axis < shape.rank; ++axis) {
        at[axis] = static_cast<int>(
            std::clamp<double>(std::floor(wanted[axis] + 0.5), 0, shape.extent[axis] - 1));
    }
    return shape.index_of(at);
}

Value& place_of(const Expression& target, Frame& frame) {
    Grid& grid = frame.slots[target.variable].own;
    return grid
        .values[target.op == Op::variable ? 0 : index_in(grid.shape, target.operands, frame)];
}

int lane_of_part(const Expression& part, Frame& frame) {
    const double wanted = evaluate(part.operands[1], frame)[0];
    return static_cast<int>(std::clamp<double>(wanted, 0, packet_parts - 1));
}

void store(const Expression& target, const Value& value, Frame& frame) {
    if (target.op == Op::part) {
        const int lane = lane_of_part(target, frame);
        place_of(target.operands[0], frame)[lane] = convert(value[0], target.type);
        return;
    }
    const bool is_part = target.op == Op::swizzle;
    Value& place = place_of(is_part ? target.operands[0] : target, frame);
    for (int lane = 0; lane < lanes_of(target.type); ++lane) {
        place[is_part ? target.lanes[lane] : lane] =
            convert(value[lane], lane_type(target.type, lane));
    }
}

Value call(const Expression& expression, Frame& caller) {
    const Kernel& callee = *expression.callee;
    const std::vector<Expression>& arguments = expression.operands;
    Frame frame = frame_for(callee);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (callee.variables[at].role == Role::gather) {
            const Slot& given = caller.slots[arguments[at].variable];
            frame.slots[at].gather = given.gather ? given.gather : &given.own;
        } else {
            frame.slots[at].own.values[0] = evaluate(arguments[at], caller);
        }
    }
    run_kernel(callee, frame);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (callee.variables[at].role != Role::output) continue;
        store(arguments[at], frame.slots[at].own.values[0], caller);
    }
    return frame.result;
}

void declare_array(const Step& step, Frame& frame) {
    std::vector<Value>& values = frame.slots[step.target.variable].own.values;
    std::ranges::fill(values, Value{});
    const Type type = step.target.type;
    for (std::size_t at = 0; at < step.value.operands.size(); ++at) {
        const Value item = evaluate(step.value.operands[at], frame);
        for (int lane = 0; lane < lanes_of(type); ++lane) {
            values[at][lane] = convert(item[lane], lane_type(type, lane));
        }
    }
}

/// How a list of steps ended.
enum class Flow : std::uint8_t { onward, break_, continue_, return_ };

Flow run_steps(const std::vector<Step>& steps, Frame& frame);

Flow run_loop(const Step& loop, Frame& frame) {
    for (int turn = 0;; ++turn) {
        require(turn < most_turns);
        if (loop.kind == Step::Kind::loop) {
            store(loop.target, {static_cast<double>(turn)}, frame);
            if (turn >= evaluate(loop.value, frame)[0]) return Flow::onward;
        } else if (loop.kind == Step::Kind::while_ || turn > 0) {
            if (evaluate(loop.value, frame)[0] == 0) return Flow::onward;
        }
        const Flow flow = run_steps(loop.body, frame);
        if (flow == Flow::break_) return Flow::onward;
        if (flow == Flow::return_) return flow;
    }
}

Flow run_step(const Step& step, Frame& frame) {
    const Expression& target = step.target;
    switch (step.kind) {
    case Step::Kind::nothing: break;
    case Step::Kind::declare:
    case Step::Kind::assign: store(target, evaluate(step.value, frame), frame); break;
    case Step::Kind::declare_array: declare_array(step, frame); break;
    case Step::Kind::update:
        store(target, on_lanes(step.op, target.type, target, step.value, frame), frame);
        break;
    case Step::Kind::call: evaluate(step.value, frame); break;
    case Step::Kind::branch:
        return run_steps(evaluate(step.value, frame)[0] != 0 ? step.body : step.otherwise, frame);
    case Step::Kind::loop:
    case Step::Kind::while_:
    case Step::Kind::do_while: return run_loop(step, frame);
    case Step::Kind::break_: return Flow::break_;
    case Step::Kind::continue_: return Flow::continue_;
    case Step::Kind::give: frame.result = evaluate(step.value, frame); return Flow::return_;
    case Step::Kind::leave: return Flow::return_;
    case Step::Kind::push:
        frame.slots[step.value.variable].pushes.push_back(evaluate(step.value, frame));
        break;
    }
    return Flow::onward;
}

Flow run_steps(const std::vector<Step>& steps, Frame& frame) {
    for (const Step& step : steps) {
        if (const Flow flow = run_step(step, frame); flow != Flow::onward) return flow;
    }
    return Flow::onward;
}

} // namespace

Frame frame_for(const Kernel& kernel) {
    Frame frame;
    for (const KernelVariable& each : kernel.variables) {
        const Shape& window = each.element.window;
        frame.slots.push_back({{window, std::vector<Value>(window.count())}});
    }
    return frame;
}

Value evaluate(const Expression& expression, Frame& frame) {
    const std::vector<Expression>& operands = expression.operands;
    Value result{};
    switch (expression.op) {
    case Op::literal: return {expression.number};
    case Op::sample: return sample(expression.type, static_cast<int>(expression.number));
    case Op::variable: return frame.scalar(expression.variable);
    case Op::increment: return {frame.scalar(expression.variable)[0]++};
    case Op::invoke:
    case Op::extent: return frame.host(expression);
    case Op::subscript: {
        const Slot& slot = frame.slots[expression.variable];
        const Grid& grid = slot.gather ? *slot.gather : slot.own;
        return grid.values[index_in(grid.shape, operands, frame)];
    }
    case Op::indexof:
        std::ranges::copy(frame.slots[expression.variable].position, result.begin());
        return result;
    case Op::instance: return {static_cast<double>(frame.instance[expression.lanes[0]])};
    case Op::swizzle: {
        const Value whole = evaluate(operands[0], frame);
        std::ranges::transform(expression.lanes, result.begin(), [&](int at) { return whole[at]; });
        return result;
    }
    case Op::part: return {evaluate(operands[0], frame)[lane_of_part(expression, frame)]};
    case Op::list:
    case Op::construct:
        std::ranges::transform(operands, result.begin(),
                               [&](const Expression& part) { return evaluate(part, frame)[0]; });
        return result;
    case Op::convert: {
        const bool saturates = is_integer(expression.type) && !is_integer(operands[0].type);
        return {(saturates ? saturate : convert)(evaluate(operands[0], frame)[0], expression.type)};
    }
    case Op::select: return evaluate(operands[evaluate(operands[0], frame)[0] != 0 ? 1 : 2], frame);
    case Op::call: return call(expression, frame);
    default: return on_lanes(expression.op, expression.type, operands[0], operands[1], frame);
    }
}

void run_kernel(const Kernel& kernel, Frame& frame) { run_steps(kernel.body, frame); }

} // namespace random_programs
