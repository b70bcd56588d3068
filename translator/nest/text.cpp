#include "nest/nest.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::nest {
namespace {

class TextWriter {
public:
    TextWriter(const Nest& nest, const ir::Module& module) : nest_(&nest), module_(&module) {}

    [[nodiscard]] std::string of(const Loop& loop, int depth) const {
        const std::string indent(2 * static_cast<std::size_t>(depth), ' ');
        std::string text = indent + (loop.over == Loop::Over::results ? "for each result\n"
                                                                      : "for each element\n");
        for (const Stage& stage : loop.body) {
            const auto* inner = stage.as<Loop>();
            text += inner ? of(*inner, depth + 1) : fmt::format("{}  {}\n", indent, line(stage));
        }
        return text;
    }

private:
    using Numbers = std::vector<int>;

    [[nodiscard]] std::string names(const Numbers& numbers) const {
        std::vector<std::string_view> all;
        for (const int number : numbers) all.emplace_back(nest_->bindings[number].name);
        return fmt::format("{}", fmt::join(all, ", "));
    }

    [[nodiscard]] std::string flow(const Numbers& taken, const Numbers& given) const {
        return fmt::format("({}){}{}", names(taken), given.empty() ? "" : " -> ", names(given));
    }

    [[nodiscard]] std::string line(const Compute& compute) const {
        const ir::Function& function = (*module_)[compute.function];
        Numbers taken;
        Numbers given;
        for (const ir::Parameter& each : function.parameters) {
            if (each.role == ir::Role::position || each.role == ir::Role::layout) continue;
            const bool writes = each.is_written() || each.role == ir::Role::scatter;
            (writes ? given : taken).push_back(each.bound());
        }
        if (function.returned_binding) given.push_back(*function.returned_binding);
        return "compute " + ir::word_of(function.name) + flow(taken, given);
    }

    [[nodiscard]] std::string line(const Reduce& reduce) const {
        Numbers taken{reduce.source};
        for (const auto& each : reduce.arguments) taken.push_back(each.second);
        return "reduce " + ir::word_of(reduce.combiner) +
               flow(taken, reduce.result ? Numbers{*reduce.result} : Numbers{});
    }

    [[nodiscard]] std::string line(const Collect& collect) const {
        const ir::Collective& collective = collect.collective;
        Numbers taken;
        Numbers given;
        for (const auto& [handed, number] : collect.handed)
            (handed == ir::Handed::scanned ? given : taken).push_back(number);
        if (collect.first) taken.push_back(*collect.first);
        for (int number = 0; number < std::ssize(nest_->bindings); ++number) {
            if (nest_->bindings[number].role() == ir::Role::destination ||
                collective.kind == ir::Collective::Kind::sort)
                given.push_back(number);
        }
        return ir::word_of(collective) + (collective.op.empty() ? "" : " ") +
               ir::word_of(collective.op) + flow(taken, given);
    }

    [[nodiscard]] std::string line(const Stage& stage) const {
        if (const auto* compute = stage.as<Compute>()) return line(*compute);
        if (const auto* reduce = stage.as<Reduce>()) return line(*reduce);
        if (const auto* collect = stage.as<Collect>()) return line(*collect);
        return "keep if " + names({std::get<Keep>(stage.form).flag});
    }

    const Nest* nest_;
    const ir::Module* module_;
};

} // namespace

std::string_view word_of(Binding::Use use) {
    using enum Binding::Use;
    switch (use) {
    case constant: return "constant";
    case extent: return "extent";
    case input: return "input";
    case output: return "output";
    case update: return "update";
    case gather: return "gather";
    case scatter:
    case destination: return "scatter";
    case spread: return "spread";
    case push:
    case filtered: return "push";
    case value: break;
    }
    return "value";
}

std::string to_text(const Nest& nest, const ir::Module& module) {
    std::string text = "nest " + nest.name + '\n';
    for (const Binding& each : nest.bindings)
        text += fmt::format("  {} {} {}\n", word_of(each.use), name_of(each.type), each.name);
    return text + TextWriter(nest, module).of(nest.root, 1);
}

} // namespace freshet::nest
