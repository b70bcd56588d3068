#include "emit/host/launch_text.h"

#include "emit/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace freshet::emit {
namespace {

using graph::Launch;
using graph::Slot;
using ir::Role;
using ir::View;

std::string_view access_of(const graph::Port& port, const Slot& slot) {
    switch (port.role) {
    case Role::gather: return "gather";
    case Role::scatter:
    case Role::destination:
        if (port.is_spread()) return "spread";
        return slot.kind == Slot::Kind::pushed ? "push" : "scatter";
    case Role::output: return port.keeps_old ? "update" : "output";
    default: return "input";
    }
}

std::string constant_text(const graph::Port& port, const std::string& name) {
    if (port.iterator_part == graph::IteratorPart::none) return name;
    return fmt::format("freshet::{}_of({})",
                       port.iterator_part == graph::IteratorPart::low ? "low" : "high", name);
}

std::string view_shape(const graph::ShapeRule& rule, const View& view, const std::string& source,
                       const SlotNames& names, const std::string& site) {
    const bool is_halo = view.bounds == View::Bounds::halo;
    const auto with_sizes = [&](std::string_view function) {
        return fmt::format("freshet::{}({}, freshet::Shape({}))", function, source,
                           fmt::join(view.sizes, ", "));
    };
    switch (view.kind) {
    case View::Kind::stencil: return is_halo ? with_sizes("whole_windows") : source;
    case View::Kind::group: return with_sizes(is_halo ? "whole_groups" : "groups");
    case View::Kind::flatten: return with_sizes("flattened");
    case View::Kind::transpose: return fmt::format("freshet::transposed({})", source);
    case View::Kind::reshape: break;
    }
    std::vector<std::string> extents;
    extents.reserve(rule.extents.size());
    for (const int slot : rule.extents) extents.push_back(names[slot]);
    return fmt::format("freshet::reshaped({}, freshet::Shape({}), {})", source,
                       fmt::join(extents, ", "), site);
}

std::string rule_text(const Launch& launch, const SlotNames& names, const graph::ShapeRule& rule) {
    std::vector<std::string> sources;
    sources.reserve(rule.sources.size());
    for (const int slot : rule.sources) sources.push_back(shape_text(launch, names, slot));
    std::string text = sources.size() == 1
                           ? sources[0]
                           : fmt::format("freshet::covering({{{}}})", fmt::join(sources, ", "));
    const std::string site = site_text(launch, rule.part);
    if (rule.view) text = view_shape(rule, *rule.view, text, names, site);
    if (rule.index != graph::none) {
        text = fmt::format("freshet::matching_index({}, {}, {})",
                           shape_text(launch, names, rule.index), text, site);
    }
    for (const int output : rule.outputs) {
        text = rule.operation.empty()
                   ? fmt::format("{}.shape_or({})", names[output], text)
                   : fmt::format("freshet::matching({}, {}, {}, {})", names[output], text,
                                 string_literal(rule.operation), site);
    }
    return text;
}

std::string use_text(const Launch& launch, const SlotNames& names,
                     const graph::ShapeCheck::Use& use) {
    using enum graph::ShapeCheck::Use::Kind;
    const std::string& own = names[use.slot];
    const std::string name = string_literal(use.name);
    switch (use.kind) {
    case target: return fmt::format("Use::target({})", own);
    case output: return fmt::format("Use::output({}, {})", name, own);
    case destination: return fmt::format("Use::destination({}, {})", name, own);
    case fetched_into: return fmt::format("Use::fetched_into({}, {})", name, own);
    case input: break;
    }
    const std::string shape = shape_text(launch, names, use.slot);
    if (use.sizes.empty()) return fmt::format("Use::input({}, {})", name, shape);
    return fmt::format("Use::table({}, {}, freshet::Shape({}))", name, shape,
                       fmt::join(use.sizes, ", "));
}

std::string check_text(const Launch& launch, const SlotNames& names, const graph::ShapeCheck& check,
                       Api api) {
    std::vector<std::string> uses;
    for (graph::ShapeCheck::Use use : check.uses) {
        // The original compilers let any stream stand for a table.
        if (api != Api::native) use.sizes.clear();
        uses.push_back(use_text(launch, names, use));
    }
    if (uses.empty() || (api != Api::native && !launch.is_fused())) return "";
    return fmt::format("freshet::check_call({}, {}, {}, {{{}}});",
                       string_literal(launch.is_fused() ? launch.parts[check.part] : launch.name),
                       site_text(launch, check.part),
                       check.swept == graph::none ? "{}" : shape_text(launch, names, check.swept),
                       fmt::join(uses, ", "));
}

} // namespace

std::string shape_text(const Launch& launch, const SlotNames& names, int slot) {
    const Slot::Kind kind = launch.slots[slot].kind;
    return names[slot] +
           (kind == Slot::Kind::shape || kind == Slot::Kind::computed ? "" : ".shape()");
}

std::string site_text(const Launch& launch, int part) {
    return launch.takes_sites() ? fmt::format("sites[{}]", part) : "site";
}

ShapeStatements shape_statements(const Launch& launch, const SlotNames& names, Api api) {
    const auto late = std::ranges::find_if(launch.checks, &graph::ShapeCheck::follows_result);
    const int first_tried = late == launch.checks.end() ? INT_MAX : late->part;
    ShapeStatements text;
    auto rule = launch.rules.begin();
    const auto add_rules = [&](int last_part, bool is_tried) {
        for (; rule != launch.rules.end() && rule->part <= last_part; ++rule) {
            const bool is_named = rule->result != graph::none;
            const std::string statement =
                (is_named ? "const freshet::Shape " + names[rule->result] + " = " : "") +
                rule_text(launch, names, *rule) + ";";
            (rule->part < first_tried ? text.first : text.last) += wrapped(1, statement);
            if (rule->part >= first_tried && is_tried)
                text.tried += wrapped(2, (is_named ? "[[maybe_unused]] " : "") + statement);
        }
    };
    for (const graph::ShapeCheck& check : launch.checks) {
        add_rules(check.part, true);
        const std::string statement = check_text(launch, names, check, api);
        if (statement.empty()) continue;
        (check.follows_result ? text.tried : text.first) +=
            wrapped(check.follows_result ? 2 : 1, statement);
    }
    add_rules(INT_MAX, false);
    return text;
}

std::string failure_test(const Launch& launch, const SlotNames& names) {
    using enum graph::Condition::Kind;
    const auto handle = [&](int slot) {
        return launch.slots[slot].kind == Slot::Kind::pushed ? "*" + names[slot] + ".stream"
                                                             : names[slot];
    };
    std::vector<std::string> tests;
    for (auto [kind, first, second] : launch.tests) {
        if (kind == apart && launch.slots[second].kind == Slot::Kind::target)
            std::swap(first, second);
        const std::string shape = shape_text(launch, names, first);
        if (kind == same_shape) tests.push_back(shape + " != " + shape_text(launch, names, second));
        if (kind == not_empty) tests.push_back(shape + ".count() == 0");
        if (kind == single) tests.push_back(shape + ".count() != 1");
        if (kind == one_row) {
            tests.push_back(fmt::format("freshet::is_pushed_in_rows({}, {})", handle(first),
                                        shape_text(launch, names, second)));
        }
        if (kind == apart) tests.push_back(names[first] + ".overlaps(" + handle(second) + ")");
    }
    return fmt::format("{}", fmt::join(tests, " || "));
}

std::vector<int> argument_numbers(const graph::Launch& launch) {
    std::vector<int> numbers;
    numbers.reserve(launch.ports.size());
    int next = 0;
    for (const graph::Port& port : launch.ports) {
        numbers.push_back(port.has_argument() && !port.is_in_every_pass() ? next++ : -1);
    }
    return numbers;
}

std::string argument_list(const Launch& launch, const SlotNames& names, bool of_every_pass) {
    std::vector<std::string> arguments;
    for (const graph::Port& port : launch.ports) {
        if (!port.has_argument() || port.is_in_every_pass() != of_every_pass) continue;
        const Slot& slot = launch.slots[port.slot];
        const std::string& name = names[port.slot];
        if (port.is_extent) {
            const std::string stream = port.name.substr(0, port.name.rfind('_'));
            arguments.push_back(fmt::format("Argument::extent({}, {}){}", string_literal(stream),
                                            shape_text(launch, names, port.slot),
                                            port.on_results ? ".on_results()" : ""));
        } else if (port.role == Role::constant) {
            arguments.push_back(fmt::format("Argument::constant({}){}", constant_text(port, name),
                                            port.on_results ? ".on_results()" : ""));
        } else if (slot.is_passed) {
            const bool takes_shape =
                port.is_spread() || (port.shape != graph::none && port.shape != port.slot);
            arguments.push_back(fmt::format(
                "Argument::{}({}, {}{}){}", access_of(port, slot), string_literal(slot.name), name,
                takes_shape ? ", " + shape_text(launch, names, port.shape) : "",
                port.on_results ? ".on_results()" : ""));
        }
    }
    return fmt::format("{{{}}}", fmt::join(arguments, ", "));
}

} // namespace freshet::emit
