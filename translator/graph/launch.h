// A launch: a host function that starts one sweep, and the kernel that the device runs for it.
#pragma once

#include "graph/legality.h"

#include <algorithm>

namespace freshet::graph {

/// A parameter of the host function, or a shape that it works out.
struct Slot {
    enum class Kind : std::uint8_t {
        constant,
        stream,
        shape,     ///< of a stream that lives only inside the kernel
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

/// The shape that a call gives its outputs. The numbers are slots.
struct ShapeRule {
    int result;
    std::vector<int> sources; ///< it covers them all, unless it is a view's
    std::vector<int> outputs; ///< which may have shapes of their own
    std::optional<ir::View> view = {};
    std::vector<int> extents = {}; ///< a reshape's
    std::string operation = {};    ///< that refuses outputs of any other shape, if one does
    int index = none;              ///< a scatter's, which must have that shape too
    int part = 0;                  ///< which of the launch's calls it is for

    [[nodiscard]] bool may_throw() const {
        return !operation.empty() && (!outputs.empty() || !extents.empty() || index != none);
    }
};

/// What one call needs of its streams. The numbers are slots.
struct ShapeCheck {
    struct Use {
        enum class Kind : std::uint8_t { input, output, target, destination, fetched_into };

        Kind kind;
        int slot;
        std::string name;
        std::vector<int> sizes; ///< that a table is declared with
    };

    int part; ///< which of the launch's calls it is for
    int swept;
    std::vector<Use> uses;
    /// An earlier call's result must be there if this one, or its ShapeRule, fails.
    bool follows_result = false;
};

/// A parameter of the kernel that the device runs.
struct Port {
    int slot;
    ir::Role role;
    bool keeps_old = false;
    bool is_stored = true;   ///< if an output. One that is not has no argument
    std::string name = {};   ///< if not its slot's
    int shape = none;        ///< the slot whose shape an output takes, if it has none of its own
    bool is_extent = false;  ///< a constant that is its slot's shape, as a Point
    bool on_results = false; ///< it belongs to the epilogue
    /// The reduction whose constant or gather it is, or whose result it is in the epilogue.
    int reduction = none;
    int reduce_port = none; ///< which of that reduce function's parameters it is for

    IteratorPart iterator_part = IteratorPart::none; ///< of its slot, if it is such a constant
    ir::Handed handed = ir::Handed::nothing;

    /// Whether it is a streamFlatten's destination, all of which gets written.
    [[nodiscard]] bool is_spread() const { return role == ir::Role::scatter && shape != none; }
    [[nodiscard]] bool is_indexed() const {
        return role == ir::Role::gather || role == ir::Role::scatter;
    }
    [[nodiscard]] bool is_result() const { return on_results && reduction != none; }
    [[nodiscard]] bool has_argument() const {
        return (role != ir::Role::output || is_stored) && !is_result() &&
               handed != ir::Handed::scanned;
    }
    /// Whether a reduction's later passes take it too.
    [[nodiscard]] bool is_in_every_pass() const { return on_results || reduction != none; }
};

struct Launch {
    struct Reduction {
        std::string kernel;
        int source; ///< the port whose values it reduces
        int target; ///< a slot, or none for the one that tells if a filter kept anything
        std::string operand = {}; ///< the function that each value goes through first
    };
    /// A Condition, between slots.
    struct Test {
        Condition::Kind kind;
        int first;
        int second;
    };
    struct Step {
        std::string launch;
        std::vector<int> slots; ///< for each of that launch's own
        std::vector<int> parts; ///< likewise
    };

    std::string name = {};
    std::string comment = {};
    /// The function that works on one element. Its parameters' ports are numbers in `ports`.
    std::string element = {};
    std::vector<Reduction> reductions = {};
    std::string epilogue = {}; ///< the function that works on one result of each reduction
    int swept = none;          ///< the slot with the sweep's shape, if no output need have it
    std::vector<Slot> slots = {};
    std::vector<ShapeRule> rules = {};
    std::vector<ShapeCheck> checks = {};
    std::vector<Port> ports = {};

    std::optional<ir::Collective> collective = {};
    /// A scan's `element` gives an operand and stores nothing. This takes a result and stores.
    std::string consumer = {};
    int first = none; ///< the port that an exclusive scan starts from

    bool is_external = false;
    bool is_offered = false;   ///< to C++, in the generated header
    bool is_exported = false;  ///< to files that have only its prototype
    bool is_mentioned = false; ///< by host code, other than in a call that is a statement
    bool is_object = false;    ///< host code gives it execution domains

    // Unless it is one of the user's own kernels:
    std::vector<std::string> parts = {}; ///< as the calls spell them
    std::vector<Test> tests = {};
    /// To run instead if a test fails, or a check that follows a result.
    std::vector<Step> steps = {};
    bool is_forced = false; ///< by a pragma, so a test that fails is an error

    [[nodiscard]] bool is_fused() const { return !parts.empty(); }
    /// Whether it reduces what a filter keeps. A second reduction then tells what is not empty.
    [[nodiscard]] bool is_guarded() const {
        return !reductions.empty() && reductions.back().target == none;
    }
    [[nodiscard]] int port_of(ir::Handed handed) const {
        return static_cast<int>(std::ranges::find(ports, handed, &Port::handed) - ports.begin());
    }
    /// Whether the later passes of its reductions cannot be a reduce function's own kernel.
    [[nodiscard]] bool has_own_combiner() const {
        return reductions.size() > 1 || !epilogue.empty() ||
               (!reductions.empty() && !reductions[0].operand.empty());
    }
    [[nodiscard]] bool has_late_checks() const {
        return std::ranges::any_of(checks, &ShapeCheck::follows_result);
    }
    /// Whether errors can come from several of its calls, so that it must know where each stands.
    [[nodiscard]] bool takes_sites() const {
        return parts.size() > 1 && (!checks.empty() || !steps.empty() ||
                                    std::ranges::any_of(rules, &ShapeRule::may_throw));
    }
};

/// Of the values at `source`, with a reduce function of the user's.
inline Launch::Reduction reduction_by(const ir::Function& function, int source, int target) {
    return {function.combiner.empty() ? function.name : function.combiner, source, target,
            function.operand_function};
}

} // namespace freshet::graph
