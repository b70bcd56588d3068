// The private state of a kernel: numbers, arrays and structs, and the loops that change them. Each
// element must have its own copy of all this, which is what SIMD lanes and fused stages can get
// wrong. So subscripts and trip counts mostly depend on the element's data.
#include "kernel_draft.h"

namespace random_programs {
namespace {

class LocalMaker {
public:
    explicit LocalMaker(KernelDraft& draft) : draft_(draft), dice_(draft.dice) {}

    void add_any() {
        const int choice = dice_.below(100);
        if (choice < 20) return add_number();
        if (choice < 32) return add_narrow();
        if (choice < 62) return add_array();
        if (choice < 74) return add_struct();
        add_loop();
    }

private:
    Expression of_two_terms(Type type) {
        return draft_.mix(working_type(type), {dice_.pick(draft_.terms), dice_.pick(draft_.terms)});
    }

    /// A compound assignment to the target, or to one scalar in it.
    void update(const Expression& whole) {
        const Expression target = is_struct(whole.type) ? draft_.any_lane(whole) : whole;
        Step step{Step::Kind::update, target, draft_.any_term(working_type(target.type))};
        if (is_integer(target.type)) {
            step.op = dice_.pick({Op::add, Op::add, Op::subtract, Op::subtract, Op::bit_xor,
                                  Op::multiply, Op::divide, Op::shift_left, Op::shift_right});
        }
        if (step.op == Op::multiply) step.value = binary(Op::bit_or, step.value, literal(1));
        if (step.op == Op::divide || step.op == Op::shift_left || step.op == Op::shift_right) {
            step.value = binary(Op::bit_and, step.value, literal(3));
        }
        if (dice_.percent(25)) return draft_.add_if({step});
        draft_.add(step);
    }

    void add_number() {
        const Expression local = draft_.declare(of_two_terms(dice_.pick(draft_.terms).type));
        if (dice_.percent(15)) draft_.call_with_output(local);
        if (dice_.percent(15)) update(local);
        draft_.terms.push_back(local);
    }

    void add_narrow() {
        const Type type = draft_.narrow_type();
        Expression first = of_two_terms(Type::int_);
        // A float saturates where an integer wraps around.
        if (dice_.percent(15)) first = cast(type, cast(Type::float_, first));
        const Expression local = draft_.declare(type, first);
        draft_.terms.push_back(local);
        for (int count = dice_.below(3); count > 0; --count) update(local);
        if (dice_.percent(15)) draft_.call_with_output(local);
    }

    void add_struct() {
        const Type type = dice_.pick({Type::cell, Type::packet});
        Expression local;
        if (dice_.percent(25)) {
            Expression call{Op::call, type};
            draft_.callee("pack", call).give_to(call);
            local = draft_.declare(call);
        } else {
            local = draft_.value_of(type);
        }
        update(local);
        if (dice_.percent(15)) draft_.call_with_output(local);
        if (dice_.percent(30)) {
            const Expression copy = draft_.declare(local);
            update(copy);
            local = draft_.declare({Op::select, type, {draft_.condition(), local, copy}});
        }
        draft_.terms.push_back(local);
        draft_.terms.push_back(draft_.any_lane(local));
    }

    void add_array() {
        const Type type =
            dice_.percent(70)
                ? dice_.pick({Type::int_, Type::int_, Type::float_})
                : dice_.pick({draft_.narrow_type(), Type::float2, Type::cell, Type::packet});
        Shape size{1, {dice_.pick({2, 2, 3, 3, 4, 5, 8, 20}), 1, 1, 1}};
        if (dice_.percent(15)) size = {2, {dice_.between(2, 3), dice_.between(2, 3), 1, 1}};
        Expression items{Op::list, type};
        const int most = std::min(size.count(), is_struct(type) ? 2 : 5);
        for (int count = dice_.percent(70) ? most : dice_.below(most); count > 0; --count) {
            items.operands.push_back(
                is_struct(type) ? draft_.value_of(type)
                                : draft_.mix(working_type(type), {dice_.pick(draft_.terms)}));
        }
        const int array = draft_.add_variable(Role::local, {type, size});
        draft_.add({Step::Kind::declare_array, draft_.named(array), items});
        draft_.arrays.push_back(array);
        for (int count = items.operands.empty() ? 2 : dice_.below(3); count > 0; --count) {
            write_element(array);
        }
        if (depth_ == 0 && dice_.percent(20)) add_loop();
        if (dice_.percent(15)) return pass_array(array);
        for (int count = dice_.between(1, 2); count > 0; --count) {
            draft_.terms.push_back(draft_.declare(draft_.any_element(array)));
        }
    }

    void write_element(int array) {
        const Expression element = draft_.any_element(array);
        if (is_struct(element.type) || dice_.percent(50)) return update(element);
        draft_.assign(element, false);
    }

    /// To a kernel that takes it as a gather.
    void pass_array(int array) {
        const Element element = draft_.kernel.variables[array].element;
        Expression call{Op::call, working_type(element.type)};
        KernelDraft callee = draft_.callee("look_up", call);
        call.operands.push_back(draft_.named(array));
        callee.rank = element.window.rank;
        Expression read{Op::subscript, element.type};
        read.variable = callee.add_variable(Role::gather, {element.type, {}});
        for (int axis = callee.rank - 1; axis >= 0; --axis) {
            read.operands.push_back(callee.subscript(element.window.extent[axis]));
        }
        callee.terms.push_back(read);
        callee.give_to(call);
        draft_.terms.push_back(draft_.declare(call));
    }

    /// Known when translating, or the same for all elements, or each element's own.
    Expression trip_count() {
        const int choice = dice_.below(10);
        // Loops of more than 16 turns are not unrolled.
        if (choice < 2) return literal(dice_.pick({2, 3, 5, depth_ == 0 ? 18 : 4}));
        const std::vector<int> constants = draft_.with(Role::constant);
        const Expression number = choice < 6 && !constants.empty()
                                      ? draft_.as(Type::int_, draft_.named(dice_.pick(constants)))
                                      : draft_.any_term(Type::int_);
        if (dice_.percent(20)) return binary(Op::min, number, literal(5));
        return binary(Op::bit_and, number, literal(dice_.pick({3, 7})));
    }

    void add_jump() {
        const Step::Kind kind = dice_.pick({Step::Kind::break_, Step::Kind::continue_});
        if (dice_.percent(90)) return draft_.add_if({{kind}});
        draft_.kernel.keeps_old_values = true;
        draft_.add_if({{Step::Kind::leave}});
    }

    void fill_loop(const Expression& total, const Expression& counter) {
        // Jumps should depend on the turn as well as on the element.
        const Expression other = draft_.any_term(Type::int_);
        draft_.terms = {dice_.pick(draft_.terms), binary(Op::add, other, counter), counter};
        const Terms::difference_type first_new = std::ssize(draft_.terms) - 1;
        if (dice_.percent(35)) add_jump();
        if (depth_ < 2 && dice_.percent(25)) add_any();
        if (!draft_.arrays.empty() && dice_.percent(70)) {
            const int array = dice_.pick(draft_.arrays);
            if (dice_.percent(60)) write_element(array);
            draft_.terms.push_back(draft_.any_element(array));
        }
        Terms mixed(draft_.terms.begin() + first_new, draft_.terms.end());
        mixed.insert(mixed.end(), {total, draft_.terms[0]});
        draft_.add({Step::Kind::assign, total, draft_.mix(working_type(total.type), mixed)});
        if (!dice_.percent(30)) return;
        draft_.terms.push_back(total);
        add_jump();
        update(total);
    }

    void add_loop() {
        const Type type = dice_.pick({Type::int_, Type::int_, Type::float_, draft_.narrow_type()});
        const Expression total = draft_.declare(type, draft_.any_term(working_type(type)));
        const Type counter_type = dice_.percent(80) ? Type::int_ : draft_.narrow_type();
        Step loop{dice_.pick({Step::Kind::loop, Step::Kind::loop, Step::Kind::loop,
                              Step::Kind::while_, Step::Kind::do_while})};
        const bool counts_up = loop.kind == Step::Kind::loop;
        loop.value = trip_count();
        if (counts_up) {
            loop.target = draft_.named(draft_.add_variable(Role::local, {counter_type, {}}));
        } else {
            loop.target =
                draft_.declare(loop.value.op == Op::min ? Type::int_ : counter_type, loop.value);
            loop.value = binary(Op::less, literal(0), loop.target);
        }
        ++depth_;
        loop.body = draft_.nested([&] {
            // It comes first, so that `continue` cannot skip it.
            if (!counts_up) draft_.add(count_down(loop.target));
            fill_loop(total, loop.target);
        });
        --depth_;
        draft_.add(loop);
        draft_.terms.push_back(total);
        if (!counts_up) draft_.terms.push_back(loop.target);
    }

    Step count_down(const Expression& counter) {
        const bool may_be_negative = counter.type != Type::uchar_ && counter.type != Type::ushort_;
        const Op op = may_be_negative && dice_.percent(70) ? Op::subtract : Op::shift_right;
        return {.kind = Step::Kind::update, .target = counter, .value = literal(1), .op = op};
    }

    KernelDraft& draft_;
    Dice& dice_;
    int depth_ = 0; ///< of loops
};

} // namespace

void add_local(KernelDraft& draft) { LocalMaker(draft).add_any(); }

} // namespace random_programs
