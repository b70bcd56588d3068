#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/walk.h"

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Value;
using Parameters = const std::vector<Value>&;

/// The field that `e` reads as a vector, or null.
Expr packed_in(const Expr& e) {
    const auto* called = e->as<ir::Call>();
    return called && called->function.starts_with(".unpack_") ? e->operands[0] : nullptr;
}

Expr from_components(const Expr& vector) {
    std::vector<Expr> parts(vector->type.width);
    for (int at = 0; at < vector->type.width; ++at) parts[at] = ir::component(vector, at);
    return ir::construct(ir::packed_type(vector->type), std::move(parts));
}

class Packer {
public:
    explicit Packer(ir::Module& module) : module_(&module) {}

    [[nodiscard]] Expr read(const Expr& e) const {
        if (e->type.lanes > 0) return e;
        if (e->as<ir::Construct>() && e->type.record) return with_packed_parts(e, e->type);
        if (e->as<ir::List>() && e->type.is_vector())
            return with_packed_parts(e, ir::packed_type(e->type));
        const auto* mask = e->as<ir::Swizzle>();
        if (const Expr field = mask && !e->type.is_vector() ? packed_in(e->operands[0]) : nullptr) {
            return Value(field).axis(mask->components[0]);
        }
        const bool is_field =
            e->as<ir::Member>() || (e->as<ir::Subscript>() && e->operands[0]->as<ir::Member>());
        if (!is_field || !e->type.is_vector()) return e;
        Expr field = ir::make(e->form, ir::packed_type(e->type), e->operands);
        if (!ir::dimensions_of(e).empty()) return field;
        return call_helper(*module_, "unpack_" + name_of(e->type), {"v"}, {field},
                           [&](ir::Writer& out, Parameters p) {
                               out.give(ir::per_component(
                                   e->type.width, [&](int at) -> Expr { return p[0].axis(at); }));
                           });
    }

    /// For an assignment whose place has been through read().
    void write(ir::Assign& assign) const {
        const auto* mask = assign.place->as<ir::Swizzle>();
        const Expr field = packed_in(mask ? assign.place->operands[0] : assign.place);
        if (!field) return;
        if (!mask) {
            assign = {field, packed(assign.value)};
            return;
        }
        std::string name = "with_";
        for (const int which : mask->components) name += "xyzw"[which];
        const auto body = [&](ir::Writer& out, Parameters p) {
            for (int at = 0; at < p[1]->type.width; ++at) {
                out.assign(p[0].axis(mask->components[at]), ir::component(p[1], at));
            }
            out.give(p[0]);
        };
        assign = {field, call_helper(*module_, name, {"v", "to"}, {field, assign.value}, body)};
    }

private:
    [[nodiscard]] Expr packed(const Expr& e) const {
        if (!e->type.is_vector()) return e;
        if (Expr field = packed_in(e)) return field;
        const bool is_of_scalars = std::ssize(e->operands) == e->type.width;
        if (e->as<ir::Construct>() && (is_of_scalars || ir::is_cheap(e))) return from_components(e);
        return call_helper(*module_, "pack_" + name_of(e->type), {"v"}, {e},
                           [](ir::Writer& out, Parameters p) { out.give(from_components(p[0])); });
    }

    [[nodiscard]] Expr with_packed_parts(const Expr& e, const ir::Type& type) const {
        std::vector<Expr> parts = e->operands;
        for (Expr& part : parts) part = packed(part);
        return ir::make(e->form, type, std::move(parts));
    }

    ir::Module* module_;
};

} // namespace

void pack_constants(ir::Module& module) {
    const Packer packer(module);
    const auto read = [&](const Expr& e) { return packer.read(e); };
    for (ir::Declare& constant : module.constants) {
        for (Expr& value : constant.values) value = ir::rewrite(value, read);
    }
}

void pack_fields(ir::Function& function, const Legalizing& to) {
    const Packer packer(to.module);
    ir::rewrite(function.body, [&](const Expr& e) { return packer.read(e); });
    ir::for_each_block(function.body, [&](ir::Block& block) {
        for (ir::Statement& statement : block) {
            if (auto* assign = statement.as<ir::Assign>()) packer.write(*assign);
        }
    });
}

} // namespace freshet::emit
