#include "emit/host/launch_text.h"

#include "emit/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace freshet::emit {
namespace {

using graph::HostValue;
using graph::Launcher;
using ir::View;

std::string constant_text(const graph::Source& source, const std::string& name) {
    if (source.iterator_part == graph::IteratorPart::none) return name;
    return fmt::format("freshet::{}_of({})",
                       source.iterator_part == graph::IteratorPart::low ? "low" : "high", name);
}

std::string view_shape(const graph::ShapeRule& rule, const View& view, const std::string& source,
                       const ValueNames& names, const std::string& site) {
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
    for (const int value : rule.extents) extents.push_back(names[value]);
    return fmt::format("freshet::reshaped({}, freshet::Shape({}), {})", source,
                       fmt::join(extents, ", "), site);
}

std::string rule_text(const Launcher& launcher, const ValueNames& names,
                      const graph::ShapeRule& rule) {
    std::vector<std::string> sources;
    sources.reserve(rule.sources.size());
    for (const int value : rule.sources) sources.push_back(shape_text(launcher, names, value));
    std::string text = sources.size() == 1
                           ? sources[0]
                           : fmt::format("freshet::covering({{{}}})", fmt::join(sources, ", "));
    const std::string site = site_text(launcher, rule.part);
    if (rule.view) text = view_shape(rule, *rule.view, text, names, site);
    if (rule.index != graph::none) {
        text = fmt::format("freshet::matching_index({}, {}, {})",
                           shape_text(launcher, names, rule.index), text, site);
    }
    for (const int output : rule.outputs) {
        text = rule.operation.empty()
                   ? fmt::format("{}.shape_or({})", names[output], text)
                   : fmt::format("freshet::matching({}, {}, {}, {})", names[output], text,
                                 string_literal(rule.operation), site);
    }
    return text;
}

std::string use_text(const Launcher& launcher, const ValueNames& names,
                     const graph::ShapeCheck::Use& use) {
    using enum graph::ShapeCheck::Use::Kind;
    const std::string& own = names[use.value];
    const std::string name = string_literal(use.name);
    switch (use.kind) {
    case target: return fmt::format("Use::target({})", own);
    case output: return fmt::format("Use::output({}, {})", name, own);
    case destination: return fmt::format("Use::destination({}, {})", name, own);
    case fetched_into: return fmt::format("Use::fetched_into({}, {})", name, own);
    case push: return fmt::format("Use::push({}, *{}.stream)", name, own);
    case input: break;
    }
    const std::string shape = shape_text(launcher, names, use.value);
    if (use.sizes.empty()) return fmt::format("Use::input({}, {})", name, shape);
    return fmt::format("Use::table({}, {}, freshet::Shape({}))", name, shape,
                       fmt::join(use.sizes, ", "));
}

std::string check_text(const Launcher& launcher, const ValueNames& names,
                       const graph::ShapeCheck& check, Api api) {
    std::vector<std::string> uses;
    for (graph::ShapeCheck::Use use : check.uses) {
        // The original compilers let any stream stand for a table.
        if (api != Api::native) use.sizes.clear();
        uses.push_back(use_text(launcher, names, use));
    }
    if (uses.empty() || (api != Api::native && !launcher.is_fused())) return "";
    return fmt::format(
        "freshet::check_call({}, {}, {}, {{{}}});",
        string_literal(launcher.is_fused() ? launcher.parts[check.part] : launcher.name),
        site_text(launcher, check.part),
        check.swept == graph::none ? "{}" : shape_text(launcher, names, check.swept),
        fmt::join(uses, ", "));
}

std::string source_text(const Launcher& launcher, const ValueNames& names,
                        const nest::Binding& binding, const graph::Source& source) {
    using enum nest::Binding::Use;
    const std::string& name = names[source.value];
    if (binding.use == constant) return constant_text(source, name);
    if (binding.use == extent) {
        return string_literal(binding.name.substr(0, binding.name.rfind('_'))) + ", " +
               shape_text(launcher, names, source.value);
    }
    const bool takes_shape =
        binding.use == spread || (source.shape != graph::none && source.shape != source.value);
    return fmt::format("{}, {}{}", string_literal(launcher.values[source.value].name), name,
                       takes_shape ? ", " + shape_text(launcher, names, source.shape) : "");
}

} // namespace

std::string shape_text(const Launcher& launcher, const ValueNames& names, int value) {
    const HostValue::Kind kind = launcher.values[value].kind;
    return names[value] +
           (kind == HostValue::Kind::shape || kind == HostValue::Kind::computed ? "" : ".shape()");
}

std::string site_text(const Launcher& launcher, int part) {
    return launcher.takes_sites() ? fmt::format("sites[{}]", part) : "site";
}

ShapeStatements shape_statements(const Launcher& launcher, const ValueNames& names, Api api) {
    const auto late = std::ranges::find_if(launcher.checks, &graph::ShapeCheck::follows_result);
    const int first_tried = late == launcher.checks.end() ? INT_MAX : late->part;
    ShapeStatements text;
    auto rule = launcher.rules.begin();
    const auto add_rules = [&](int last_part, bool is_tried) {
        for (; rule != launcher.rules.end() && rule->part <= last_part; ++rule) {
            const bool is_named = rule->result != graph::none;
            const std::string statement =
                (is_named ? "const freshet::Shape " + names[rule->result] + " = " : "") +
                rule_text(launcher, names, *rule) + ";";
            (rule->part < first_tried ? text.first : text.last) += wrapped(1, statement);
            if (rule->part >= first_tried && is_tried)
                text.tried += wrapped(2, (is_named ? "[[maybe_unused]] " : "") + statement);
        }
    };
    for (const graph::ShapeCheck& check : launcher.checks) {
        add_rules(check.part, true);
        const std::string statement = check_text(launcher, names, check, api);
        if (statement.empty()) continue;
        (check.follows_result ? text.tried : text.first) +=
            wrapped(check.follows_result ? 2 : 1, statement);
    }
    add_rules(INT_MAX, false);
    return text;
}

std::string failure_test(const Launcher& launcher, const ValueNames& names) {
    using enum graph::Condition::Kind;
    const auto handle = [&](int value) {
        return launcher.values[value].kind == HostValue::Kind::pushed
                   ? "*" + names[value] + ".stream"
                   : names[value];
    };
    std::vector<std::string> tests;
    for (auto [kind, first, second] : launcher.fallback.tests) {
        if (kind == apart && launcher.values[second].kind == HostValue::Kind::target)
            std::swap(first, second);
        const std::string shape = shape_text(launcher, names, first);
        if (kind == same_shape)
            tests.push_back(shape + " != " + shape_text(launcher, names, second));
        if (kind == not_empty) tests.push_back(shape + ".count() == 0");
        if (kind == single) tests.push_back(shape + ".count() != 1");
        if (kind == one_row) {
            tests.push_back(fmt::format("freshet::is_pushed_in_rows({}, {})", handle(first),
                                        shape_text(launcher, names, second)));
        }
        if (kind == apart) tests.push_back(names[first] + ".overlaps(" + handle(second) + ")");
    }
    return fmt::format("{}", fmt::join(tests, " || "));
}

std::vector<int> argument_numbers(const nest::Nest& nest) {
    std::vector<int> numbers;
    numbers.reserve(nest.bindings.size());
    int next = 0;
    for (const nest::Binding& each : nest.bindings)
        numbers.push_back(each.is_argument() && !each.is_in_every_pass() ? next++ : -1);
    return numbers;
}

std::string argument_list(const Launcher& launcher, const ValueNames& names, bool of_every_pass) {
    std::vector<std::string> arguments;
    for (std::size_t at = 0; at < launcher.sources.size(); ++at) {
        const nest::Binding& binding = launcher.nest.bindings[at];
        if (!binding.is_argument() || binding.is_in_every_pass() != of_every_pass) continue;
        const graph::Source& source = launcher.sources[at];
        // The runtime adds a push's cursor itself.
        if (binding.is_stream() && !launcher.values[source.value].is_passed) continue;
        arguments.push_back(fmt::format("Argument::{}({}){}", nest::word_of(binding.use),
                                        source_text(launcher, names, binding, source),
                                        binding.is_on_results() ? ".on_results()" : ""));
    }
    return fmt::format("{{{}}}", fmt::join(arguments, ", "));
}

} // namespace freshet::emit
