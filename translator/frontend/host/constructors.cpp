#include "frontend/host/constructors.h"

#include "frontend/host/plain_declarations.h"

#include <algorithm>

namespace freshet::host {
namespace {

struct DataMember {
    std::string name;
    bool has_default;
};

bool is_zero(const std::string& value) {
    const bool is_number = value.starts_with('0') || value.starts_with('.');
    return value.empty() || value == "false" ||
           (is_number && value.find_first_not_of("0.fFuUlL") == std::string::npos);
}

/// What its initialisers and statements give each field. Nothing, if it does anything else.
std::optional<std::map<std::string, std::string>> values_given(const Tokens& tokens, Span rest) {
    std::map<std::string, std::string> values;
    if (tokens[rest.end - 2].is("default") || tokens[rest.end - 2].is("delete")) return values;
    if (!tokens[rest.end - 1].is("}")) return {};
    const std::size_t body = tokens.partner(rest.end - 1);
    const std::size_t colon = tokens.find({rest.first, body}, ":");
    for (const Span& each : tokens.split({std::min(colon + 1, body), body}))
        values[tokens[each.first].text] = tokens.joined(tokens.inside(each.first + 1));
    for (std::size_t at = body + 1, end = 0; at < rest.end - 1; at = end + 1) {
        end = tokens.find({at, rest.end}, ";");
        // As in `x = y = 0;`
        for (; at + 1 < end; at += 2) {
            if (tokens[at].is("this")) at += 2;
            if (!tokens[at + 1].is("=")) return {};
            values[tokens[at].text] = tokens[end - 1].text;
        }
    }
    return values;
}

bool copies_in_order(const Tokens& tokens, const std::vector<Span>& parameters,
                     std::map<std::string, std::string> values,
                     const std::vector<DataMember>& fields) {
    for (std::size_t at = 0; at < fields.size(); ++at) {
        const auto value = values.extract(fields[at].name);
        if (at < parameters.size()) {
            if (!value || !tokens[tokens.find(parameters[at], "=") - 1].is(value.mapped()))
                return false;
        } else if (value && (fields[at].has_default || !is_zero(value.mapped()))) {
            return false;
        }
    }
    return values.empty() && parameters.size() <= fields.size();
}

} // namespace

std::set<std::size_t> computing_constructors(const Tokens& tokens,
                                             const std::vector<Span>& constructors,
                                             const std::vector<Span>& members) {
    if (constructors.empty()) return {};
    Scopes nothing;
    nothing.open({});
    std::vector<DataMember> fields;
    for (const Span& member : members) {
        const Span declaration{member.first, member.end - 1};
        for (const auto& each : plain_declaration(tokens, declaration, nothing, true, {}).names)
            fields.push_back(
                {tokens[each.token].text, is_among(tokens[each.token + 1].text, "= {")});
    }
    std::set<std::size_t> counts;
    for (const auto& [name, end] : constructors) {
        const Span list = tokens.inside(name + 1);
        if (tokens.find(list, tokens[name].text) != list.end) continue; // it copies or moves
        const auto parameters = tokens.split(tokens.joined(list) == "void" ? Span{} : list);
        const auto values = values_given(tokens, {list.end + 1, end});
        bool computes = !values || !copies_in_order(tokens, parameters, *values, fields);
        for (std::size_t count = parameters.size();; --count) {
            if (computes) counts.insert(count);
            const Span last = count == 0 ? Span{} : parameters[count - 1];
            const std::size_t equals = tokens.find(last, "=");
            if (equals == last.end) break;
            computes = computes || fields[count - 1].has_default ||
                       !is_zero(tokens.joined({equals + 1, last.end}));
        }
    }
    return counts;
}

} // namespace freshet::host
