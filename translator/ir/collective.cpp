#include "ir/collective.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace freshet::ir {
namespace {

using CollectiveKind = Collective::Kind;

constexpr std::array<std::string_view, 5> operations{
    "streamScan", "streamScanExclusive", "streamScatter", "streamSort", "streamGatherOp"};

Value add_parameter(Function& kernel, std::string name, const Type& type, Role role,
                    Handed handed = Handed::nothing) {
    Variable made{std::move(name), type};
    if (role == Role::output || role == Role::accumulator) made.kind = Variable::Kind::reference;
    if (role == Role::scatter || role == Role::destination) {
        made.kind = Variable::Kind::scatter;
        made.dimensions = {0};
    }
    kernel.parameters.push_back({.variable = std::make_shared<Variable>(std::move(made)),
                                 .role = role,
                                 .binding = static_cast<int>(kernel.parameters.size()),
                                 .keeps_old = role == Role::accumulator,
                                 .handed = handed});
    return kernel.parameters.back().variable;
}

void hand_over(Writer& out, const Value& handed, const Value& source, const Collective& collective,
               const Module& module) {
    if (collective.operand_function.empty()) return out.assign(handed, source);
    const Function& function = module[collective.operand_function];
    const bool takes_first = function.parameters[0].role == Role::input;
    out.evaluate(call(function, {takes_first ? source : handed, takes_first ? handed : source}));
}

void write_scan(Function& kernel, const Collective& scan, const Module& module) {
    const Type& type = scan.element;
    const Value destination = add_parameter(kernel, "destination", type, Role::output);
    const Value source = add_parameter(kernel, "source", type, Role::input);
    if (scan.kind == CollectiveKind::exclusive_scan)
        add_parameter(kernel, "first", type, Role::constant);
    Writer out(kernel.body);
    hand_over(out, add_parameter(kernel, "operand", type, Role::output, Handed::value), source,
              scan, module);
    out.assign(destination, add_parameter(kernel, "scanned", type, Role::input, Handed::scanned));
}

void write_indexed(Function& kernel, const Collective& collective, const Module& module) {
    const Type& type = collective.element;
    const bool scatters = collective.kind == CollectiveKind::scatter;
    add_parameter(kernel, "destination", type, Role::destination);
    const Value index = add_parameter(kernel, "index", collective.index, Role::input);
    const Value source =
        add_parameter(kernel, "source", type, scatters ? Role::input : Role::destination);
    Writer out(kernel.body);
    out.assign(add_parameter(kernel, "where", index->type, Role::output, Handed::index), index);
    if (scatters)
        hand_over(out, add_parameter(kernel, "what", type, Role::output, Handed::value), source,
                  collective, module);
}

} // namespace

std::optional<CollectiveKind> collective_named(std::string_view operation) {
    const auto* found = std::ranges::find(operations, operation);
    if (found == operations.end()) return {};
    return static_cast<CollectiveKind>(found - operations.begin());
}

std::string operation_of(const Collective& collective) {
    return std::string(operations.at(static_cast<std::size_t>(collective.kind)));
}

std::string word_of(const Collective& collective) {
    constexpr std::array words{"scan",      "exclusive_scan", "scatter", "sort",
                               "gather_op", "filter",         "push"};
    return words.at(static_cast<std::size_t>(collective.kind));
}

std::string kernel_name(const Collective& collective) {
    const auto text = [](const Type& type) { return type.is_void() ? "" : name_of(type); };
    return fmt::format(".{} {} {} {}", word_of(collective), text(collective.element),
                       text(collective.index), collective.op);
}

Function collective_kernel(const Collective& collective, const Module& module) {
    Function kernel{kernel_name(collective)};
    kernel.is_static = true;
    kernel.collective = collective;
    if (collective.is_scan()) {
        write_scan(kernel, collective, module);
    } else if (collective.kind == CollectiveKind::sort) {
        add_parameter(kernel, "keys", collective.index, Role::scatter);
        if (!collective.element.is_void())
            add_parameter(kernel, "values", collective.element, Role::scatter);
    } else {
        write_indexed(kernel, collective, module);
    }
    return kernel;
}

std::string built_in_operator(std::string_view word, const Type& type) {
    return fmt::format(".{} {}", word, name_of(type));
}

void add_built_in_operator(Module& module, const std::string& name, const Type& type) {
    if (module.find(name)) return;
    Function function{name};
    function.is_static = true;
    const Value later = add_parameter(function, "later", type, Role::input);
    const Value result = add_parameter(function, "result", type, Role::accumulator);
    const std::string word = word_of(name);
    Operator op = word == "multiply" ? Operator::multiply : Operator::add;
    if (word == "any_kept") op = Operator::bit_or;
    Writer(function.body)
        .assign(result,
                arithmetic(op, result, word == "increment" ? Value(number(1, type)) : later));
    module.add(std::move(function));
}

void drop_destinations(Module& module) {
    const auto is_destination = [](const Parameter& each) {
        return each.role == Role::destination;
    };
    const auto without_them = [&](const Expr& e) {
        if (!e->as<Call>()) return e;
        const std::vector<Parameter>& parameters = module[e->as<Call>()->function].parameters;
        if (std::ranges::none_of(parameters, is_destination)) return e;
        std::vector<Expr> arguments;
        for (std::size_t at = 0; at < parameters.size(); ++at) {
            if (!is_destination(parameters[at])) arguments.push_back(e->operands[at]);
        }
        return make(e->form, e->type, std::move(arguments));
    };
    module.for_each_function([&](Function& function) {
        if (function.hands_over()) rewrite(function.body, without_them);
    });
    module.for_each_function(
        [&](Function& function) { std::erase_if(function.parameters, is_destination); });
}

} // namespace freshet::ir
