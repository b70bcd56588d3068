// The statements that scan, scatter and sort.
#include "frontend/host/walker.h"

#include <array>

namespace freshet::host {
namespace {

using ir::Collective;
using CollectiveKind = Collective::Kind;

struct Usage {
    std::string_view text;
    std::size_t least;
    std::size_t most;
    std::size_t op; ///< which argument it is
};

constexpr std::array<Usage, 5> usages{{
    {"streamScan(t, s, op)", 3, 3, 2},
    {"streamScanExclusive(t, s, op, first)", 4, 4, 2},
    {"streamScatter(t, index, s) or streamScatter(t, index, s, op)", 3, 4, 3},
    {"streamSort(keys) or streamSort(keys, values)", 1, 2, 2},
    {"streamGatherOp(t, index, s, op)", 4, 4, 3},
}};

const Usage& usage_of(CollectiveKind kind) { return usages.at(static_cast<std::size_t>(kind)); }

bool holds_numbers(const ir::Type& type) { return !type.record && type != ir::bool_type; }

/// What one of BrookGPU's constants does. Empty if it only fetches.
std::optional<std::string_view> built_in_word(std::string_view constant) {
    if (is_among(constant, "STREAM_GATHER_FETCH STREAM_SCATTER_ASSIGN")) return "";
    if (is_among(constant, "STREAM_GATHER_FLOAT_INC STREAM_GATHER_INTEGER_INC")) return "increment";
    if (is_among(constant, "STREAM_SCATTER_FLOAT_ADD STREAM_SCATTER_INTEGER_ADD")) return "add";
    if (is_among(constant, "STREAM_SCATTER_FLOAT_MUL STREAM_SCATTER_INTEGER_MUL"))
        return "multiply";
    return {};
}

} // namespace

bool Walker::is_operator(const Argument& argument) const {
    const std::string name = tokens_.joined(argument.tokens);
    return scopes_.is(name, Symbol::Kind::kernel) && kernels_.at(name).is_reduction &&
           kernels_.at(name).parameters == 2;
}

std::optional<Collective> Walker::gather_op_of(const std::vector<Argument>& given) const {
    if (given.size() != usage_of(CollectiveKind::gather_op).most) return {};
    const auto index = element_of(given[1]);
    const auto element = element_of(given[2]);
    if (!index || !holds_numbers(*index) || !element || element != element_of(given[0])) return {};
    const std::string op = tokens_.joined(given[3].tokens);
    Collective made{CollectiveKind::gather_op};
    made.index = *index;
    made.op = op;
    if (is_operator(given[3])) return made;
    const auto word = built_in_word(op);
    if (!word || (!word->empty() && !holds_numbers(*element))) return {};
    made.element = *element;
    made.op = word->empty() ? "" : ir::built_in_operator(*word, *element);
    return made;
}

Collective Walker::collective_of(CollectiveKind kind, const std::vector<Argument>& given) const {
    Collective made{kind};
    const auto place = [&](std::size_t which) {
        return tokens_[given[which].tokens.first].location();
    };
    const auto element = [&](std::size_t which) {
        if (const auto type = element_of(given[which])) return *type;
        fail(place(which), "bad-operator",
             "{} needs a stream here whose declaration Freshet can see, outside a template",
             operation_of(made));
    };
    if (const std::size_t op = usage_of(kind).op; op < given.size()) {
        made.op = tokens_.joined(given[op].tokens);
        if (!is_operator(given[op])) {
            fail(place(op), "bad-operator",
                 "{} needs the name of a reduce function here, with no parameters but its input "
                 "and its result",
                 operation_of(made));
        }
    }
    if (kind == CollectiveKind::scatter) {
        made.index = element(1);
        if (!holds_numbers(made.index)) {
            fail(place(1), "bad-operator",
                 "an index is an integer or a float, or a vector of them, but this stream holds {}",
                 name_of(made.index));
        }
        if (made.op.empty()) made.element = element(element_of(given[0]) ? 0 : 2);
    } else if (kind == CollectiveKind::sort) {
        made.index = element(0);
        if (!holds_numbers(made.index) || made.index.is_vector()) {
            fail(place(0), "bad-operator", "keys are integers or floats, but this stream holds {}",
                 name_of(made.index));
        }
        if (given.size() > 1) made.element = element(1);
    }
    return made;
}

bool Walker::collective_call(Span statement, bool is_body) {
    const Token& name = tokens_[statement.first];
    const auto kind = ir::collective_named(name.text);
    if (!kind || scopes_.find(name.text) || !can_be_moved(statement, statement.first + 1))
        return false;
    std::vector<Argument> given = arguments(statement.first + 1);
    const Usage& usage = usage_of(*kind);
    if (*kind != CollectiveKind::gather_op &&
        (given.size() < usage.least || given.size() > usage.most))
        fail(name.location(), "argument-count", "expected {}", usage.text);
    const auto collective =
        *kind == CollectiveKind::gather_op ? gather_op_of(given) : collective_of(*kind, given);
    if (!collective) return false;
    if (usage.op < given.size()) given.erase(given.begin() + static_cast<std::ptrdiff_t>(usage.op));
    add_call({ir::kernel_name(*collective), {}, {}, {}, collective}, std::move(given), statement,
             is_body);
    return true;
}

} // namespace freshet::host
