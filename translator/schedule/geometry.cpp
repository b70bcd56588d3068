#include "schedule/geometry.h"

namespace freshet::schedule {
namespace {

using ir::Writer;
using Parameters = const std::vector<Value>&;

} // namespace

Value position(ir::Module& module, const Value& i, const Value& size) {
    return lowered(module, ir::position(i, size));
}

Value position_in_box(ir::Module& module, const Value& i, const Value& box) {
    const auto body = [&](Writer& out, Parameters p) {
        const Value within = out.let("within", position(module, p[0], p[1].field("size")));
        out.give(
            point([&](int axis) { return p[1].field("origin").axis(axis) + within.axis(axis); }));
    };
    return call_helper(module, "position_in_box", {"i", "box"}, {i, box}, body);
}

Value position_in_block(ir::Module& module, const Value& segment, const Value& i,
                        const Value& box) {
    const auto body = [&](Writer& out, Parameters p) {
        const Value size = out.let("size", p[2].field("size"));
        const Value blocks = out.let("blocks", point([&](int axis) {
                                         return p[2].field("extent").axis(axis) / size.axis(axis);
                                     }));
        const Value block = out.let("block", position(module, p[0], blocks));
        const Value within = out.let("within", position(module, p[1], size));
        out.give(point([&](int axis) {
            return p[2].field("origin").axis(axis) + block.axis(axis) * size.axis(axis) +
                   within.axis(axis);
        }));
    };
    return call_helper(module, "position_in_block", {"segment", "i", "box"}, {segment, i, box},
                       body);
}

Value row_start(ir::Module& module, const Value& layout, const Value& at, const Value& swept) {
    const auto body = [&](Writer& out, Parameters p) {
        Value offset = p[0].field("offset");
        for (int axis = 1; axis < 4; ++axis) {
            const Value own = p[0].field("extent").axis(axis);
            const Value coordinate =
                out.let(std::string(1, "xyzw"[axis]),
                        resized_coordinate(module, p[1].axis(axis), own, p[2].axis(axis)));
            offset = offset + coordinate * p[0].field("stride").axis(axis);
        }
        out.give(offset);
    };
    return call_helper(module, "row_start", {"layout", "at", "swept"}, {layout, at, swept}, body);
}

Value row_offset(ir::Module& module, const Value& at, const Value& extent) {
    const auto body = [](Writer& out, Parameters p) {
        Value offset = p[0].axis(3) * p[1].axis(2);
        for (int axis = 2; axis > 0; --axis)
            offset = (offset + p[0].axis(axis)) * p[1].axis(axis - 1);
        out.give(offset);
    };
    return call_helper(module, "row_offset", {"at", "extent"}, {at, extent}, body);
}

Value offset_of(ir::Module& module, const Value& layout, const Value& at, const Value& swept) {
    const auto body = [&](Writer& out, Parameters p) {
        out.give(
            row_start(module, p[0], p[1], p[2]) +
            resized_coordinate(module, p[1].axis(0), p[0].field("extent").axis(0), p[2].axis(0)));
    };
    return call_helper(module, "offset_of", {"layout", "at", "swept"}, {layout, at, swept}, body);
}

void list_geometry(Library& library) {
    const Value i = Library::any();
    const Value at = Library::any(ir::point_type());
    const Value box = Library::any(ir::box_type());
    position_in_box(library.module, i, box);
    position_in_block(library.module, i, i, box);
    row_offset(library.module, at, at);
    offset_of(library.module, Library::any(ir::layout_type()), at, at);
}

} // namespace freshet::schedule
