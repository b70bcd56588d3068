// A launcher is the host function that a call statement becomes. It works out and checks the shapes
// of its calls, tests what the plan could not prove, and then starts a nest on its arguments.
#pragma once

#include "graph/legality.h"
#include "nest/nest.h"

#include <algorithm>
#include <functional>

namespace freshet::graph {

/// A parameter of a launcher, or a shape that it works out. All else names these by number.
struct HostValue {
    enum class Kind : std::uint8_t {
        constant,
        stream,
        shape,     ///< of a stream that lives only inside the nest
        shapeless, ///< such a stream that has none of its own, so nothing is passed
        computed,  ///< a shape, by a ShapeRule
        target,
        pushed, ///< a variable that the call makes a handle to a new stream
    };

    std::string name;
    ir::Type type;
    Kind kind;
    bool is_passed = true;
    std::vector<int> sizes = {}; ///< of a host array that may stand for the stream
    bool is_iterator = false;
    bool is_variable = false; ///< a target that is known not to be a stream
    std::string literal = {}; ///< of a constant that the kernel holds, so it is not passed

    [[nodiscard]] bool is_unstored() const {
        return kind == Kind::shape || kind == Kind::shapeless;
    }
};

/// The shape that a call gives its outputs.
struct ShapeRule {
    int result;
    std::vector<int> sources; ///< it covers them all, unless it is a view's
    std::vector<int> outputs; ///< which may have shapes of their own
    std::optional<ir::View> view = {};
    std::vector<int> extents = {}; ///< a reshape's
    std::string operation = {};    ///< that refuses outputs of any other shape, if one does
    int index = none;              ///< a scatter's, which must have that shape too
    int part = 0;                  ///< which of the launcher's calls it is for

    [[nodiscard]] bool may_throw() const {
        return !operation.empty() && (!outputs.empty() || !extents.empty() || index != none);
    }
};

/// What one call needs of its streams.
struct ShapeCheck {
    struct Use {
        enum class Kind : std::uint8_t { input, output, target, destination, fetched_into, push };

        Kind kind;
        int value;
        std::string name;
        std::vector<int> sizes; ///< that a table is declared with
    };

    int part; ///< which of the launcher's calls it is for
    int swept;
    std::vector<Use> uses;
    /// Another call's result must be there if this one, or its ShapeRule, fails.
    bool follows_result = false;
};

/// What a launcher does when its calls cannot run fused after all.
struct Fallback {
    /// A Condition, between the launcher's values.
    struct Test {
        Condition::Kind kind;
        int first;
        int second;
    };
    struct Step {
        std::string launcher;
        std::vector<int> values; ///< for each of that launcher's own
        std::vector<int> parts;  ///< likewise
    };

    std::vector<Test> tests = {};
    /// To run instead if a test fails, or a check that follows a result.
    std::vector<Step> steps = {};
    bool is_forbidden = false; ///< by a pragma, so a test that fails is an error
};

/// Who can call the launcher of one of the user's kernels.
struct Linkage {
    bool is_external = false;
    bool is_offered = false;   ///< to C++, in the generated header
    bool is_exported = false;  ///< to files that have only its prototype
    bool is_mentioned = false; ///< by host code, other than in a call that is a statement
    bool is_object = false;    ///< host code gives it execution domains
};

/// Where one of the nest's bindings comes from.
struct Source {
    int value = none; ///< none for what a kernel hands to its collective
    int shape = none; ///< that an output takes, if it has none of its own
    IteratorPart iterator_part = IteratorPart::none;
};

/// The streams of one of a fused launcher's calls.
struct Flow {
    std::vector<int> taken = {};
    std::vector<int> written = {};
};

struct Launcher {
    std::string name = {};
    std::string comment = {};
    /// As the calls spell them. None if it is one of the user's kernels, unchanged.
    std::vector<std::string> parts = {};
    Linkage linkage = {};

    std::vector<HostValue> values = {};
    std::vector<ShapeRule> rules = {};
    std::vector<ShapeCheck> checks = {};
    Fallback fallback = {};
    std::vector<Flow> flows = {}; ///< for each part

    nest::Nest nest = {};             ///< empty if it only checks
    int swept = none;                 ///< the shape of the sweep, if no output need have it
    std::vector<Source> sources = {}; ///< for each binding
    std::vector<int> targets = {};    ///< for each reduction but that of a Keep's flags

    int bind(nest::Binding binding, const Source& source) {
        sources.push_back(source);
        return nest.add(std::move(binding));
    }
    /// Whether some binding of this value is such.
    template <typename Test>
    [[nodiscard]] bool binds(int value, const Test& is_such) const {
        for (std::size_t at = 0; at < sources.size(); ++at) {
            if (sources[at].value == value && std::invoke(is_such, nest.bindings[at])) return true;
        }
        return false;
    }
    [[nodiscard]] bool is_target(int value) const { return std::ranges::count(targets, value) > 0; }
    [[nodiscard]] bool is_fused() const { return !parts.empty(); }
    [[nodiscard]] bool has_late_checks() const {
        return std::ranges::any_of(checks, &ShapeCheck::follows_result);
    }
    /// Whether errors can come from several of its calls, so that it must know where each stands.
    [[nodiscard]] bool takes_sites() const {
        return parts.size() > 1 && (!checks.empty() || !fallback.steps.empty() ||
                                    std::ranges::any_of(rules, &ShapeRule::may_throw));
    }
};

} // namespace freshet::graph
