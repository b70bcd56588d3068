// A kernel as a whole, and its parameters.
#include "frontend/check/checker.h"
#include "frontend/check/unread_assignments.h"
#include "ir/assignment.h"
#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using ir::Role;
using VariableKind = ir::Variable::Kind;

Role role_of(const syntax::Parameter& text) {
    const syntax::Declarator& declared = text.declarator;
    const bool has_brackets = !declared.dimensions.empty() && !declared.is_stream;
    if (has_brackets && !text.direction.empty() && text.direction != "out") {
        fail(declared.at, "syntax", "'{}' parameters are streams; write {}<>", text.direction,
             declared.name);
    }
    if (declared.dimensions.size() > 4)
        fail(declared.at, "too-many-dimensions", "{} has at most 4 dimensions",
             has_brackets ? "a gather" : "an array in a stream");
    if (has_brackets) return text.direction.empty() ? Role::gather : Role::scatter;
    if (text.direction == "vout") return Role::scatter;
    if (text.direction == "out") return Role::output;
    if (text.direction == "reduce") return Role::accumulator;
    return declared.is_stream || text.direction == "iter" ? Role::input : Role::constant;
}

bool is_made_of_constants(const syntax::Expression& text, const host::Outline& outline,
                          const Names& names) {
    using enum syntax::Expression::Kind;
    if (text.kind == name) return outline.constants.contains(names.key_of(text.text));
    return (text.kind == number || text.kind == binary) &&
           std::ranges::all_of(text.operands, [&](const auto& operand) {
               return is_made_of_constants(operand, outline, names);
           });
}

} // namespace

ir::Function Checker::function(const syntax::Function& text) {
    space_ = text.space;
    function_.name = text.name;
    function_.at = text.at;
    function_.comment = text.comment;
    function_.is_external = !text.body;
    function_.is_static = text.is_static || text.at.file != 0;
    function_.is_private = text.is_static;
    attempt([&] { function_.result = ir::as_seen(type(text.result.spelling, text.result.at)); });
    if (has_errors_) throw AlreadyReported{};
    const bool takes_void = text.parameters.size() == 1 &&
                            text.parameters[0].type.spelling == "void" &&
                            text.parameters[0].declarator.name.empty();
    for (const syntax::Parameter& parameter : text.parameters) {
        if (takes_void || attempt([&] { add_parameter(parameter); })) continue;
        bind_failed(parameter.declarator);
    }
    const bool has_signature = !has_errors_ && attempt([&] { check_signature(text); });
    if (text.attribute && !attempt([&] { set_group_size(text); })) throw AlreadyReported{};
    declare_pushed();

    if (text.lost_words) excused_names_ = *text.lost_words;
    if (text.body) {
        for (const Statement& inner : text.body->children) statement(inner);
    }
    if (!has_signature) throw AlreadyReported{};
    if (has_errors_ || text.lost_words) {
        function_.body.clear(); // Calls can still be checked against the signature.
    } else {
        finish(text);
    }
    return std::move(function_);
}

void Checker::finish(const syntax::Function& text) {
    ir::Statement* last = ir::last_statement(function_.body);
    if (last && last->as<ir::Return>() && function_.result.is_void()) {
        function_.body.erase(function_.body.begin() + (last - function_.body.data()));
    }
    if (!function_.result.is_void() && ir::falls_through(function_.body)) {
        if (text.body)
            file_->warn(text.at, "missing-return",
                        fmt::format("'{}' may end without a return, and then gives 0", text.name));
        write({ir::Return{ir::zero(function_.result)}});
    }
    function_.body.insert(function_.body.begin(), shared_.begin(), shared_.end());
    finish_pushes();
    if (place_in_group_) {
        function_.parameters.push_back({.variable = place_in_group_,
                                        .role = Role::position,
                                        .handed = ir::Handed::place_in_group});
    }
    for (const auto& [input, variable] : positions_) {
        function_.parameters.push_back({variable, Role::position, input});
    }
    const ir::Unassigned unassigned = ir::find_unassigned(function_, file_->module);
    for (const auto& [variable, error] : unconstructed_) {
        if (unassigned.contains(variable)) file_->diagnostics().error(error);
    }
    for (const auto& [input, at] : unread_assignments(function_, file_->module)) {
        file_->warn(at, "forgotten-out",
                    fmt::format("'{0}' is an input, so nothing sees this value; to give it to the "
                                "caller, put 'out' before the type of '{0}'",
                                input->name));
    }
    if (file_->meter.of(function_.body).local_bytes > limits::local_bytes) {
        fail(text.at, "array-size", "the variables of '{}' take more than {} MiB for each element",
             text.name, limits::local_bytes >> 20U);
    }
    for (ir::Parameter& parameter : function_.parameters) {
        parameter.keeps_old =
            unassigned.contains(parameter.variable) || parameter.role == Role::accumulator;
        if (parameter.role == Role::output && parameter.variable->type.is_block() &&
            ir::fills_block(function_, parameter.variable, file_->module)) {
            parameter.keeps_old = false;
        }
        // One that is read first, as by `o += x`, keeps its value on purpose.
        if (text.body && parameter.is_declared() && parameter.role == Role::output &&
            unassigned.left.contains(parameter.variable) &&
            !unassigned.read_first.contains(parameter.variable)) {
            file_->warn(text.parameters[parameter.bound()].declarator.at, "unassigned-output",
                        fmt::format("'{}' may stay unassigned, wholly or in part, and then keeps "
                                    "its old value",
                                    parameter.variable->name));
        }
    }
}

void Checker::add_parameter(const syntax::Parameter& text) {
    const syntax::Declarator& declared = text.declarator;
    const Role role = role_of(text);
    ir::Variable variable{declared.name.empty() ? "unused" : declared.name,
                          type(text.type.spelling, text.type.at)};
    if (variable.type.is_void()) fail(text.type.at, "void-type", "a parameter cannot be void");
    if (declared.is_stream && !declared.dimensions.empty()) {
        variable.type = block_of(variable.type, declared);
    } else {
        variable.dimensions.resize(declared.dimensions.size());
    }
    stored_types_.push_back(variable.type);
    if (text.direction == "vout") variable.dimensions.resize(1);
    if (variable.dimensions.empty()) variable.type = ir::as_seen(variable.type);
    if (role == Role::gather) variable.kind = VariableKind::gather;
    if (role == Role::scatter) variable.kind = VariableKind::scatter;
    if (role == Role::output || role == Role::accumulator) variable.kind = VariableKind::reference;

    ir::Parameter parameter{std::make_shared<ir::Variable>(std::move(variable)), role,
                            static_cast<int>(function_.parameters.size())};
    if (role == Role::gather) parameter.sizes = declared_sizes(declared);
    parameter.is_iterator = text.direction == "iter";
    parameter.is_pushed = text.direction == "vout";
    const ir::Var named =
        parameter.is_pushed ? add_pushes(text, parameter.variable) : parameter.variable;
    function_.parameters.push_back(std::move(parameter));
    if (!declared.name.empty()) bind(declared, {named, named->type, text.type.is_const});
}

/// Empty unless all are known. BrookGPU ignores them, so they may be anything.
std::vector<int> Checker::declared_sizes(const syntax::Declarator& text) {
    std::vector<int> sizes;
    for (const auto& dimension : text.dimensions) {
        if (!dimension || !is_made_of_constants(*dimension, file_->outline(), *names_)) return {};
        const std::int64_t size = ir::whole_value(value(*dimension)).value_or(0);
        if (size < 1 || size > INT32_MAX) return {};
        sizes.push_back(static_cast<int>(size));
    }
    return sizes;
}

void Checker::check_signature(const syntax::Function& text) const {
    std::vector<const ir::Parameter*> inputs;
    std::vector<const ir::Parameter*> accumulators;
    for (const ir::Parameter& parameter : function_.parameters) {
        const Location at = text.parameters[parameter.bound()].declarator.at;
        if (parameter.role == Role::input) inputs.push_back(&parameter);
        if (parameter.role == Role::accumulator) accumulators.push_back(&parameter);
        if (!text.is_reduction && !accumulators.empty()) {
            fail(at, "reduce-signature",
                 "only a reduce function has a reduce parameter; write 'reduce void {}'",
                 text.name);
        }
        if (text.is_reduction &&
            (parameter.role == Role::output || parameter.role == Role::scatter)) {
            fail(at, "reduce-signature", "a reduce function cannot have an out parameter");
        }
    }
    const bool has_output = std::ranges::any_of(function_.parameters, &ir::Parameter::is_written);
    if (!pushes_.empty() && inputs.empty() && !has_output) {
        fail(text.at, "bad-push", "'{}' needs an input stream to run over", text.name);
    }
    if (!text.is_reduction) return;
    if (!function_.result.is_void())
        fail(text.result.at, "reduce-signature", "a reduce function returns void");
    if (inputs.size() != 1 || accumulators.size() != 1) {
        fail(text.at, "reduce-signature",
             "a reduce function has one input stream and one reduce parameter, as in "
             "(float x<>, reduce float sum<>)");
    }
    const ir::Type& from = stored_types_[inputs[0]->bound()];
    const ir::Type& to = stored_types_[accumulators[0]->bound()];
    if (from != to) {
        fail(text.parameters[accumulators[0]->bound()].type.at, "reduce-signature",
             "the reduce parameter is {} but the input is {}; they must have the same type",
             name_of(to), name_of(from));
    }
}

ir::Expr Checker::position(std::optional<int> input) {
    if (input && function_.parameters[*input].role != Role::input) input.reset();
    ir::Var& variable = positions_[input];
    if (!variable) {
        variable = ir::variable(input ? function_.parameters[*input].variable->name + "_at" : "at",
                                ir::point_type());
    }
    return ir::use(variable);
}

} // namespace freshet::checking
