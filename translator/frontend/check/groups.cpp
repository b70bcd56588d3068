// Kernels whose threads run in groups that share memory.
#include "frontend/check/checker.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::checking {
namespace {

void require_groups(const ir::Function& function, Location at, std::string_view what) {
    if (function.group_size > 0) return;
    fail(at, "bad-group", "{} needs Attribute[GroupSize(n, 1, 1)] before its kernel", what);
}

} // namespace

void Checker::set_group_size(const syntax::Function& text) {
    const Expression& call = *text.attribute;
    if (call.text != "GroupSize" || call.operands.empty() || call.operands.size() > 3) {
        fail(call.at, "bad-group", "the only attribute is GroupSize(n, 1, 1)");
    }
    for (const Expression& extent : std::span(call.operands).subspan(1)) {
        if (whole_constant(extent) != 1)
            fail(extent.at, "bad-group", "a group has one dimension, so this must be 1");
    }
    const std::int64_t size = whole_constant(call.operands[0]);
    if (size < 1 || size > limits::group_size) {
        fail(call.operands[0].at, "bad-group", "a group has from 1 to {} threads",
             limits::group_size);
    }
    const bool has_others =
        std::ranges::any_of(function_.parameters, [](const ir::Parameter& parameter) {
            return parameter.is_written() || parameter.is_pushed;
        });
    if (has_others || !function_.result.is_void()) {
        fail(text.at, "bad-group",
             "a kernel with groups writes only to scatter parameters, such as 'out float d[]'");
    }
    function_.group_size = static_cast<int>(size);
}

void Checker::declare_shared(const syntax::Declarator& text, const ir::Type& type) {
    require_groups(function_, text.at, "a shared array");
    if (text.dimensions.empty() || text.initializer) {
        fail(text.at, "bad-group", "a shared variable is an array with no initial values");
    }
    const ir::Declare made = declarator(text, type, ir::Variable::Kind::shared);
    // OpenCL pads three components to four.
    const int bytes = type.width == 3 ? type.with_width(4).bytes() : type.bytes();
    shared_bytes_ += bytes * ir::elements_in(made.variable->dimensions);
    if (shared_bytes_ > limits::shared_bytes) {
        fail(text.at, "bad-group", "a group shares at most {} bytes", limits::shared_bytes);
    }
    bind(text, {made.variable, type});
    shared_.push_back({made});
}

ir::Expr Checker::group_call(const Expression& text) {
    require_count(text, 0);
    require_groups(function_, text.at, text.text + "()");
    if (text.text == "instanceInGroup") {
        if (!place_in_group_) place_in_group_ = ir::variable("in_group", ir::point_type());
        const Expr member = ir::convert(ir::Value(place_in_group_).axis(0), ir::Scalar::i32);
        return ir::per_component(
            4, [&](int axis) { return axis == 0 ? member : ir::zero(ir::int_type); });
    }
    if (switches_ > 0) fail(text.at, "bad-group", "syncGroup() cannot stand in a switch");
    write({ir::Evaluate{ir::make(ir::Intrinsic{"sync_group"}, {})}});
    return ir::make(ir::Literal{}, {});
}

} // namespace freshet::checking
