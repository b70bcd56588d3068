#include "frontend/check/checker.h"
#include "frontend/host/tokens.h"
#include "frontend/type_words.h"
#include "ir/array_arguments.h"
#include "ir/intrinsics.h"
#include "support/suggestion.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using ir::Role;
using ir::Scalar;
using Family = ir::IntrinsicFacts::Kind;

const ir::IntrinsicFacts* brook_intrinsic(const std::string& name) {
    static const std::map<std::string, std::string> aliases{
        {"frc", "frac"}, {"len", "length"}, {"fabs", "abs"}, {"fmin", "min"}, {"fmax", "max"}};
    const auto* facts = ir::find_intrinsic(aliases.contains(name) ? aliases.at(name) : name);
    return facts && facts->kind != Family::internal ? facts : nullptr;
}

std::vector<std::string> callable_names(const FileScope& file) {
    std::vector<std::string> names = file.kernel_names();
    std::ranges::move(ir::intrinsic_names(), std::back_inserter(names));
    names.insert(names.end(), {"frexp", "indexof", "instance", "instanceInGroup", "modf", "push",
                               "sincos", "syncGroup"});
    std::ranges::move(type_words(file.outline()), std::back_inserter(names));
    return names;
}

} // namespace

void require_count(const syntax::Expression& call, std::size_t count) {
    if (call.operands.size() == count) return;
    fail(call.at, "argument-count", "'{}' takes {} argument{}, not {}", call.text, count,
         count == 1 ? "" : "s", call.operands.size());
}

ir::Expr Checker::call(const Expression& text) {
    const std::string& name = text.text;
    const bool is_intrinsic = brook_intrinsic(name) != nullptr;
    const bool is_hidden = is_intrinsic && !names_->sees(name) && !file_->is_around(name, space_);
    if (const ir::Function* callee = is_hidden ? nullptr : file_->kernel(name, text.at))
        return kernel_call(*callee, text);
    if (is_intrinsic) return intrinsic_call(name, text);
    if (host::is_among(name, "modf frexp sincos modff frexpf sincosf")) return splitting_call(text);
    if (name == "instance") {
        require_count(text, 0);
        if (function_.is_reduction())
            fail(text.at, "position-in-reduction", "a reduce function cannot use instance()");
        const ir::Value at = position();
        return ir::per_component(4,
                                 [&](int axis) { return ir::convert(at.axis(axis), Scalar::i32); });
    }
    if (name == "push") return push(text);
    if (host::is_among(name, "syncGroup instanceInGroup")) return group_call(text);
    if (find(name)) fail(text.at, "not-callable", "'{}' is a variable and cannot be called", name);
    if (name == "printf") return print(text);
    if (name == "assert") return assertion(text);
    if (file_->outline().function_names.contains(name)) {
        report_once(name);
        fail(text.at, "host-function",
             "a kernel cannot call the host function '{}'; declare it as a kernel", name);
    }
    if (name.ends_with('f') && brook_intrinsic(name.substr(0, name.size() - 1))) {
        return intrinsic_call(name.substr(0, name.size() - 1), text);
    }
    report_once(name);
    const std::string suggestion = did_you_mean(name, callable_names(*file_));
    fail(text.at, "unknown-function", "'{}' is not a kernel or an intrinsic{}", name,
         suggestion.empty() ? ", and a kernel can call nothing else" : suggestion);
}

ir::Expr Checker::gather_argument(const Expression& text, const ir::Variable& parameter) {
    const Expression* whole = &text;
    std::size_t subscripts = 0;
    for (; whole->kind == Expression::Kind::subscript; ++subscripts) whole = whole->operands.data();
    if (subscripts > 0 && subscripts < ir::dimensions_of(part(*whole, nullptr)).size()) {
        fail(text.at, "argument-type",
             "a row of '{0}' cannot be passed; pass all of '{0}' and the row's number, or copy the "
             "row into a local array",
             whole->text);
    }
    Expr argument = unchecked_value(text);
    const bool scatters = parameter.kind == ir::Variable::Kind::scatter;
    if (argument->as<ir::Member>() && !ir::dimensions_of(argument).empty() && !scatters)
        argument = copy_of_array(argument);
    const ir::Var gather = argument->variable();
    const std::size_t rank = ir::dimensions_of(argument).size();
    const bool is_stream = gather && gather->is_indexed_stream();
    if (rank == 0 || argument->type != parameter.type ||
        (!is_stream && rank != parameter.dimensions.size())) {
        fail(text.at, "argument-type", "'{}' needs a {} of {}, or such an array", parameter.name,
             scatters ? "scatter" : "gather", name_of(parameter.type));
    }
    if (!gather || gather->kind == ir::Variable::Kind::shared) {
        fail(text.at, "argument-type",
             "an array that is {} cannot be passed{}; copy it into a local one",
             gather ? "shared" : "part of a struct or a stream", gather ? "" : " to be written");
    }
    const Symbol* symbol = find(text.text);
    if (scatters && (!symbol || symbol->is_const || gather->kind == ir::Variable::Kind::gather)) {
        fail(text.at, "not-assignable", "'{}' is written, but '{}' can only be read",
             parameter.name, gather->name);
    }
    return argument;
}

ir::Expr Checker::kernel_call(const ir::Function& callee, const Expression& text) {
    if (callee.is_external) {
        fail(text.at, "not-callable",
             "only the host can call '{}', because this file has no body for it", text.text);
    }
    if (callee.group_size > 0 ||
        std::ranges::any_of(callee.parameters, &ir::Parameter::is_pushed)) {
        fail(text.at, "not-callable", "only the host can call '{}', because it {}", text.text,
             callee.group_size > 0 ? "has groups" : "pushes");
    }
    require_count(text, std::ranges::count_if(callee.parameters, &ir::Parameter::is_declared));
    std::vector<Expr> arguments;
    std::vector<std::size_t> outputs;
    std::deque<ir::Block> write_backs;
    for (const ir::Parameter& parameter : callee.parameters) {
        if (parameter.role == Role::position) {
            if (function_.is_reduction()) {
                fail(text.at, "position-in-reduction",
                     "'{}' uses indexof, which a reduce function cannot", text.text);
            }
            const ir::Var passed =
                parameter.binding ? arguments[parameter.bound()]->variable() : nullptr;
            const auto own =
                std::ranges::find(function_.parameters, passed, &ir::Parameter::variable);
            arguments.push_back(
                position(own == function_.parameters.end() ? std::nullopt : own->binding));
            continue;
        }
        const Expression& argument = text.operands[parameter.bound()];
        if (parameter.variable->type.is_block()) {
            if (parameter.is_written()) {
                outputs.push_back(arguments.size());
                write_backs.emplace_back();
            }
            arguments.push_back(block_argument(argument, parameter));
        } else if (parameter.is_written()) {
            outputs.push_back(arguments.size());
            Place found = place(argument);
            arguments.push_back(pinned(found.target));
            write_backs.push_back(std::move(found.write_back));
        } else if (parameter.variable->is_indexed_stream()) {
            arguments.push_back(gather_argument(argument, *parameter.variable));
        } else {
            arguments.push_back(value_as(argument, parameter.variable->type));
        }
    }
    const bool may_only_report = file_->module.is_checked && callee.result.is_void();
    if (outputs.empty() && !callee.scatters() && !may_only_report)
        return ir::with_arrays_bound(file_->module, ir::call(callee, std::move(arguments)));

    // Outputs are copied in and out, unless passing the variable itself comes to the same.
    ir::VarMap<int> times_passed;
    for (const std::size_t at : outputs) ++times_passed[ir::root_of(arguments[at])];
    ir::Writer out(*out_);
    ir::Block copies_out;
    for (const std::size_t at : outputs) {
        const ir::Parameter& parameter = callee.parameters[at];
        const ir::Type& type = parameter.variable->type;
        has_double_ = has_double_ || type.scalar == Scalar::f64;
        const Expr target = arguments[at];
        if (!target->variable() || target->type != type || times_passed[target->variable()] > 1) {
            const Location where = text.operands[at].at;
            arguments[at] =
                parameter.keeps_old
                    ? out.declare(parameter.variable->name, coerce(target, type, where, true))
                    : out.declare(ir::variable(parameter.variable->name, type));
            copies_out.push_back({ir::Assign{target, coerce(arguments[at], target->type, where)}});
        }
        std::ranges::move(write_backs.front(), std::back_inserter(copies_out));
        write_backs.pop_front();
    }
    Expr result = ir::with_arrays_bound(file_->module, ir::call(callee, std::move(arguments)));
    if (callee.result.is_void()) {
        out.evaluate(result);
    } else {
        result = out.let("returned", result);
    }
    append(std::move(copies_out));
    return result;
}

ir::Expr Checker::intrinsic_call(const std::string& name, const Expression& text) {
    const ir::IntrinsicFacts& facts = *brook_intrinsic(name);
    require_count(text, facts.parameters.size());
    std::vector<Expr> arguments = values(text.operands);
    if (facts.kind == Family::summary) {
        return arguments[0]->type.is_vector()
                   ? ir::make(ir::Intrinsic{name}, ir::bool_type, std::move(arguments))
                   : ir::truth(arguments[0]);
    }
    const bool keeps_integers = facts.kind == Family::numeric && !name.starts_with('f');
    const bool has_suffix = name != text.text;
    const bool widens_integers =
        real_ == Scalar::f64 && !has_suffix && name != "ldexp" &&
        std::ranges::any_of(arguments, [](const Expr& each) { return each->type.is_whole(); });
    ir::Type type{widens_integers ? Scalar::f64 : Scalar::f32, common_width(arguments, text.at)};
    if (keeps_integers) type.scalar = Scalar::i32;
    for (const Expr& argument : arguments)
        type.scalar = std::max(type.scalar, argument->type.scalar);
    if (has_suffix) type.scalar = Scalar::f32;
    const bool takes_vectors = facts.kind == Family::geometric || facts.kind == Family::direction;
    if (name == "cross") {
        if (type.width < 3)
            fail(text.at, "argument-type", "cross needs two vectors of three components");
        type.width = 3;
    }
    for (Expr& argument : arguments) {
        const bool is_exponent = name == "ldexp" && &argument == &arguments[1];
        argument = takes_vectors ? coerce(argument, type, text.at)
                                 : convert(argument, is_exponent ? Scalar::i32 : type.scalar);
    }
    if (facts.kind == Family::geometric) type.width = 1;
    if (facts.kind == Family::predicate && !type.is_vector()) type = ir::bool_type;
    const Expr result =
        ir::make(ir::Intrinsic{std::string(facts.name)}, type, std::move(arguments));
    const Expr known = is_host_code_ ? library_value(result) : nullptr;
    return known ? known : result;
}

/// The intrinsics that assign their later arguments.
ir::Expr Checker::splitting_call(const Expression& text) {
    require_count(text, text.text.starts_with("sincos") ? 3 : 2);
    ir::Writer out(*out_);
    const Expr given = value(text.operands[0]);
    const ir::Value x = out.let("x", ir::convert(given, std::max(given->type.scalar, Scalar::f32)));
    const ir::Type& type = x->type;
    const auto set = [&](std::size_t argument, const Expr& to) {
        auto [target, write_back] = place(text.operands[argument]);
        write({ir::Assign{target, coerce(to, target->type, text.operands[argument].at)}});
        append(std::move(write_back));
    };
    const auto per_part = [&](const std::function<Expr(const Expr&)>& each) {
        return ir::per_component(type.width, [&](int at) { return each(ir::component(x, at)); });
    };
    const auto is_finite = [](const Expr& e) {
        return ir::make(ir::Intrinsic{"isfinite"}, ir::bool_type, {e});
    };
    if (text.text.starts_with("sincos")) {
        set(1, ir::intrinsic("sin", {x}));
        set(2, ir::intrinsic("cos", {x}));
        return ir::make(ir::Literal{}, {});
    }
    if (text.text.starts_with("modf")) {
        set(1, ir::intrinsic("trunc", {x}));
        return per_part([&](const Expr& e) -> Expr {
            const ir::Value whole = ir::intrinsic("trunc", {e});
            return ir::choose(ir::equal(e, whole), 0, e - whole);
        });
    }
    const Expr exponent =
        out.let("exponent", per_part([&](const Expr& e) -> Expr {
                    const ir::Value power = ir::convert(ir::intrinsic("logb", {e}), Scalar::i32);
                    return ir::choose(ir::both(ir::truth(e), is_finite(e)), power + 1, 0);
                }));
    set(1, exponent);
    return ir::make(ir::Intrinsic{"ldexp"}, type, {x, ir::unary(ir::Operator::negate, exponent)});
}

ir::Expr Checker::construction(const ir::Type& type, const Expression& text) {
    if (type.is_void()) fail(text.at, "void-type", "there are no values of type void");
    if (text.operands.empty()) return default_value(type, text.at);
    if (type.record && text.operands.size() > 1) {
        fail(text.at, "struct-mismatch", "a kernel cannot call a constructor; write '{}{{...}}'",
             name_of(type));
    }
    if (text.operands.size() == 1) {
        return coerce(any_value(text.operands[0]), type, text.at, true);
    }
    std::vector<Expr> parts;
    int width = 0;
    for (const Expression& part : text.operands) {
        parts.push_back(convert(value(part), type.scalar));
        width += parts.back()->type.width;
    }
    if (width != type.width) {
        fail(text.at, "component-count", "{} has {} component{}, but these arguments give {}",
             name_of(type), type.width, type.is_vector() ? "s" : "", width);
    }
    return ir::construct(type, std::move(parts));
}

} // namespace freshet::checking
