#include "emit/legalize/opencl_words.h"

#include "emit/dialect.h"

namespace freshet::emit::opencl {

std::string type_name(const ir::Type& type) { return type_text(type, dialect_of(Target::opencl)); }

ir::Type test_for(const ir::Type& type) {
    if (type.bits() >= 32) return type.with_scalar(type.bits() == 64 ? Scalar::i64 : Scalar::i32);
    return type.with_scalar(type.bits() == 16 ? Scalar::i16 : Scalar::i8);
}

Expr as_mask(const Expr& comparison, const ir::Type& compared) {
    if (compared.bits() == 32) return comparison;
    return ir::make(ir::Native{"convert_" + type_name(comparison->type) + "({0})"},
                    comparison->type, {comparison});
}

Value in_array(Writer& out, const char* name, const Value& lanes) {
    const int times = lanes->type.lanes;
    const Value array = out.declare(ir::array(name, lanes->type.of_one_lane(), times * sixteen));
    out.evaluate(times > 1 ? ir::lanes::word(Word::store, times, {},
                                             {array[0], lanes, ir::lanes::size(times)})
                           : ir::make(ir::Native{"vstore16({0}, 0, {1})"}, {}, {lanes, array}));
    return array;
}

Value half_of(const Value& value, int which) {
    const ir::Type& type = value->type;
    if (type.lanes == 0) return value;
    if (type.is_vector()) {
        return ir::per_component(type.width,
                                 [&](int at) { return half_of(ir::component(value, at), which); });
    }
    return ir::make(ir::Native{which == 0 ? "low_half({0})" : "high_half({0})"},
                    type.with_lanes(type.lanes / 2), {value});
}

void for_halves(Writer& out, const std::function<void(Writer&, int)>& work) {
    work(out, 0);
    out.when(ir::make(ir::Native{"FRESHET_WIDE"}, ir::bool_type),
             [&](Writer& then) { work(then, 1); });
}

Value from_halves(Writer& out, const ir::Type& type, const std::function<Expr(int)>& half) {
    const Value whole = out.declare("whole", ir::spread(ir::zero(type.of_one_lane()), type.lanes));
    for_halves(out, [&](Writer& to, int which) { to.assign(half_of(whole, which), half(which)); });
    return whole;
}

} // namespace freshet::emit::opencl
