#include "emit/host/copies.h"

#include <fmt/format.h>

#include <ranges>

namespace freshet::emit {

Copies::Copies(const host::Outline& outline, const graph::Graph& graph, TokenEdits& file)
    : routines_(outline.routines.get()), program_(graph.program), replaced_(&graph.replaced),
      file_(&file) {
    for (int number = 0; number < std::ssize(program_->instances); ++number) {
        if (graph.is_written_out(number))
            edits_.emplace(number, file.for_copy(program_->instances[number].names));
    }
}

std::vector<int> Copies::instances() const {
    const auto numbers = std::views::keys(edits_);
    return {numbers.begin(), numbers.end()};
}

const host::RoutineCall& Copies::call_of(int instance) const {
    return routines_->calls.at(program_->instances[instance].call.source);
}

const host::Routine& Copies::routine_of(int instance) const {
    return routines_->all[call_of(instance).routine];
}

std::string Copies::text_of(int instance) {
    const host::RoutineCall& call = call_of(instance);
    const host::Routine& routine = routine_of(instance);
    const TokenEdits& outer = edits(program_->instances[instance].parent);
    TokenEdits& own = edits(instance);
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < call.arguments.size(); ++at) {
        if (call.arguments[at].is_substituted) continue;
        const host::Routine::Parameter& parameter = routine.parameters[at];
        const bool becomes_const = !routine.assigns_others && !parameter.is_const;
        lines.push_back(fmt::format("{}{} = {};", becomes_const ? "const " : "",
                                    own.edited(parameter.declaration),
                                    outer.spelling(call.arguments[at].tokens)));
    }
    if (routine.result && call.receives_in_place && call.receiver.end == call.receiver.first + 2) {
        // The receiver is declared already, so only an initial value is left.
        host::Span dropped = routine.result->declaration;
        if (own.spelling({dropped.end + 1, dropped.end + 2}) == ";") dropped.end += 2;
        own.replace_whole(dropped, "");
    }
    lines.push_back(own.edited(routine.body));
    if (routine.result && !call.receives_in_place) {
        lines.push_back(outer.spelling(call.receiver) + ' ' +
                        own.spelling({routine.result->name, routine.result->name + 2}));
    }
    std::erase(lines, "");
    return fmt::format("{}", fmt::join(lines, "\n"));
}

void Copies::finish() {
    std::set<int> copied;
    // A copy's text holds those of its children, which come after it.
    for (const int instance : std::views::reverse(std::views::keys(edits_))) {
        const int parent = program_->instances[instance].parent;
        const host::Routine& routine = routine_of(instance);
        const std::string heading =
            parent == host::none ? fmt::format("/* {}(), inlined */\n", routine.name) : "";
        edits(parent).replace_whole(call_of(instance).statement, heading + text_of(instance));
        copied.insert(routine.function);
    }
    if (copied.empty()) return;
    for (const host::Routine& each : routines_->all) {
        if (replaced_->contains(each.function)) {
            file_->replace_whole(each.definition,
                                 fmt::format("/* {}() is inlined at every call. */", each.name));
        } else if (copied.contains(each.function)) {
            file_->insert_before(each.definition.first, "[[maybe_unused]] ");
        }
    }
}

} // namespace freshet::emit
