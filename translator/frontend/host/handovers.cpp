#include "frontend/host/handovers.h"

#include <algorithm>

namespace freshet::host {

std::vector<stream::Handover> find_handovers(const Outline& outline, const Tokens& tokens,
                                             const FunctionCalls& calls) {
    std::map<std::string_view, std::vector<std::size_t>> mentions;
    for (const Definition& each : outline.definitions) {
        if (!each.streams.empty()) mentions[tokens[each.head.end].text];
    }
    for (std::size_t at = 0; at < tokens.size() && !mentions.empty(); ++at) {
        const auto found = mentions.find(tokens[at].text);
        if (found != mentions.end() && !calls.contains(at)) found->second.push_back(at);
    }
    std::map<std::string_view, std::vector<const std::vector<int>*>> given;
    for (const auto& [at, arguments] : calls) {
        if (!arguments.empty()) given[tokens[at].text].push_back(&arguments);
    }

    std::vector<stream::Handover> all;
    for (const Definition& each : outline.definitions) {
        const std::string& name = tokens[each.head.end].text;
        // Beside the definition, there may be an overload or a pointer to the function.
        if (each.streams.empty() || mentions.at(name).size() > 1) continue;
        const bool is_static = each.is_hidden || tokens.find(each.head, "static") < each.head.end;
        const std::vector<Span> parameters = tokens.split(each.parameters);
        for (const int stream : each.streams) {
            const std::size_t token = outline.stream_scopes[stream].span.first;
            const auto position = static_cast<std::size_t>(
                std::ranges::upper_bound(parameters, token, {}, &Span::end) - parameters.begin());
            stream::Handover& made = all.emplace_back(stream::Handover{stream, is_static});
            for (const std::vector<int>* arguments : given[name])
                made.arguments.push_back(position < arguments->size() ? (*arguments)[position]
                                                                      : none);
        }
    }
    return all;
}

} // namespace freshet::host
