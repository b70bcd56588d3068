// The stream graph: for each straight run of kernel calls, what each reads and writes, and which
// call made what it reads.
#pragma once

#include "graph/extent.h"
#include "graph/runs.h"
#include "ir/function.h"

namespace freshet::graph {

using stream::Edit;
using stream::Refusal;
using Shaping = stream::Stream::Shaping;

struct ArgumentOf {
    int call = none;
    int number = none;

    auto operator<=>(const ArgumentOf&) const = default;
};

/// A stream by name, or the value of one argument, such as a domain.
struct Stream {
    stream::Stream facts;
    int root = none; ///< the named stream whose storage it is, if that is known
    bool is_named = false;
    std::string text;    ///< as the call spells it
    int declared_at = 0; ///< as a Step's position
};

/// What a kernel needs of an iterator, to compute its elements.
enum class IteratorPart : std::uint8_t { none, extent, low, high };

/// A number that a call spells out, which a fused kernel can hold as its own.
struct Literal {
    ir::Expr value; ///< of the parameter's type
    std::string text;
    bool is_held; ///< by the call's kernel already
};

struct Operand {
    ir::Parameter parameter;
    ArgumentOf argument;
    int stream = none; ///< none for a constant or a host variable
    bool reads = false;
    bool writes = false;
    Extent extent = {}; ///< of the stream, before the call

    /// If it reads: the node that wrote this version of the stream, or none if no node here did.
    int producer = none;
    /// Whether it keeps old values that are known to be a new stream's zeros.
    bool starts_as_zero = false;
    /// If it writes: the nodes that read this version by name, and whether anything else may.
    std::vector<int> consumers = {};
    bool is_observed = false;

    std::optional<Literal> literal = {};
    int extent_of = none; ///< the node whose shape it is, if it is such a constant
    IteratorPart iterator_part = IteratorPart::none; ///< of its argument, if it is such a constant
    bool is_counted = false; ///< it is an iterator whose elements are computed, not loaded
    bool is_spread = false;  ///< it is an output that gets a block of elements at each position
    /// The streams that may be written before it is read. If one overlaps it, a copy is read.
    std::vector<int> threats = {};
    bool may_throw = false;  ///< when its argument is evaluated
    bool is_doubted = false; ///< the call may refuse its stream

    [[nodiscard]] ir::Role role() const { return parameter.role; }
    [[nodiscard]] int bytes() const { return parameter.variable->type.bytes(); }
};

/// One Apply of the stream IR.
struct Node : Step {
    enum class Kind : std::uint8_t { map, reduce };

    Kind kind = Kind::map;
    std::string kernel; ///< the function in the module
    std::string name;   ///< as the call spells it
    int line = 0;
    std::optional<ir::View> view = {};
    std::optional<ir::Collective> collective = {};
    std::vector<Operand> operands = {};
    Extent extent = {};     ///< that it sweeps
    Refusal why_alone = {}; ///< if it can never fuse
    int fused_block = none;

    /// The host variables that its arguments use, and the one that it reduces into.
    stream::Mentions own_uses = {};
    stream::Mentions target = {};

    bool may_fail = false;        ///< other than through its device
    bool may_throw_first = false; ///< while its arguments are evaluated
    bool is_visible = false;      ///< it writes what the handler of an exception could read

    /// It has no sweep, because its readers compute its elements as they need them.
    bool is_recomputed = false;
    /// It is in a copy of a routine that is called after all, or in a routine that is replaced.
    bool never_runs = false;
    Refusal why_not_recomputed = {};
    std::vector<int> recomputes = {}; ///< the nodes that this one computes so
    /// The call's own operands, if `kernel` and `operands` have taken in such nodes or iterators.
    std::vector<Operand> declared = {};

    [[nodiscard]] const std::vector<Operand>& own_operands() const {
        return declared.empty() ? operands : declared;
    }
    [[nodiscard]] const stream::Argument& argument(const Operand& operand) const {
        return call->arguments[operand.argument.number];
    }
    [[nodiscard]] bool has_effects() const;
    /// It must have one.
    [[nodiscard]] const Operand& first(ir::Role role) const;
    [[nodiscard]] bool has(ir::Role role) const;
    [[nodiscard]] bool is(ir::Collective::Kind wanted) const {
        return collective && collective->kind == wanted;
    }
    /// Whether it is a stream operator, whose outputs must have the shape that its rule gives.
    [[nodiscard]] bool is_built_in() const {
        return view || (collective && collective->is_built_in());
    }
    /// To name kernels and variables with.
    [[nodiscard]] std::string word() const;
};

struct Graph {
    const stream::Program* program = nullptr;
    std::vector<Stream> streams = {}; ///< starting with the program's, under the same numbers
    std::vector<Node> nodes = {};
    /// A call that fails leaves an error on its outputs, and the calls after it still run.
    bool errors_stick = false;
    std::set<int> inlined = {};                       ///< the outermost instances that are kept
    std::vector<const stream::Call*> host_calls = {}; ///< of routines, that stay calls
    std::set<int> replaced = {}; ///< the routines that only their copies are left of

    [[nodiscard]] const stream::Argument& argument(ArgumentOf of) const {
        return nodes[of.call].call->arguments[of.number];
    }
    [[nodiscard]] const stream::Function& function_of(int node) const {
        return program->functions[nodes[node].function];
    }
    /// Whether an instance's statements will stand in the host file. So do those of none.
    [[nodiscard]] bool is_written_out(int instance) const {
        return instance == none || inlined.contains(program->outermost(instance));
    }
    [[nodiscard]] const std::string& name(int stream) const { return streams[stream].facts.name; }
    [[nodiscard]] const std::string& text(int stream) const { return streams[stream].text; }
    [[nodiscard]] Shaping shaping(int stream) const { return streams[stream].facts.shaping; }
    /// Whether two streams may have an element in common.
    [[nodiscard]] bool may_overlap(int a, int b) const;
    /// Whether they may, and share a name.
    [[nodiscard]] bool have_one_root(int a, int b) const;
    /// Whether the operand's stream is computed where it is read.
    [[nodiscard]] bool is_fed(const Operand& operand) const {
        return operand.is_counted ||
               (operand.producer != none && nodes[operand.producer].is_recomputed);
    }
    /// These nodes and those that they recompute, in the order of the source.
    [[nodiscard]] std::vector<int> calls_in(const std::vector<int>& sweep) const;
};

/// Those whose shapes give one to a shapeless output: the inputs, else the gathers. A scatter's
/// index is not among them.
std::vector<const Operand*> shape_givers(const Node& node);

/// It points into the program.
Graph build_graph(const stream::Program& program, const ir::Module& module, bool errors_stick);

std::string to_text(const Graph& graph);

} // namespace freshet::graph
