// What Freshet knows of host code: where the kernels, the streams and the stream operations are
// among the tokens, and the stream IR of what they do. Everything else is C++ for the user's
// compiler, and the outline assumes the worst of it.
#pragma once

#include "frontend/names.h"
#include "frontend/preprocess/preprocess.h"
#include "stream/program.h"

#include <map>
#include <memory>

namespace freshet::host {

/// The tokens from `first` up to but not including `end`.
struct Span {
    std::size_t first = 0;
    std::size_t end = 0;

    [[nodiscard]] bool is_empty() const { return first == end; }
    [[nodiscard]] bool holds(std::size_t token) const { return first <= token && token < end; }
};

using stream::Mentions;
using stream::none;
using stream::Stream;

/// `float a<10>, x, b<20>;`, or a parameter `float a<>`.
struct Declaration {
    struct Declarator {
        std::size_t first = 0; ///< after the type or a comma
        std::size_t name = 0;
        Span shape = {};      ///< with its angle brackets; empty if this is not a stream
        bool is_plain = true; ///< no pointer or reference
        bool creates = false; ///< a stream of this shape
        int stream = none;
        Span sizes = {}; ///< the brackets of a stream of arrays
        std::vector<Span> each_size = {};
        Span bounds = {}; ///< `iter(low, high)`, if that is its value
    };

    Span specifiers; ///< such as static
    Span type;
    std::optional<ir::Type> element = {}; ///< unknown in a template
    std::vector<Declarator> declarators = {};
    std::size_t end = 0;
    Span direction = {}; ///< an `out` that a host function's parameter has no use for
    Span iterator_word = {};
};

/// Where a stream's name holds.
struct StreamScope {
    Span span;         ///< from its name
    std::size_t block; ///< the first token of the scope that declares it
};

/// The source of a stream::Apply.
struct Call {
    Span statement;
    std::vector<Span> arguments;
    /// Whether declarations cannot go before it: it is the body of an `if`, or follows a label.
    bool needs_braces = false;
};

/// A statement that is streamRead, streamWrite, streamPrint, streamGatherOp or streamScatterOp.
struct Transfer {
    Span statement;
    int stream = none; ///< if it is known
    int function = none;
};

/// A function that is no member, and is defined in a namespace.
struct Definition {
    std::string space; ///< as in a::b::
    Span head;         ///< up to its name
    Span parameters;
    std::vector<int> streams; ///< those of its parameters that are, in order
    bool is_hidden = false;   ///< in an unnamed namespace
};

struct KernelText {
    std::string name;
    Span tokens;
    Names names = {};
    std::string space = {}; ///< its namespace, as in a::b::
};

/// Something outside any function or class.
struct Global {
    std::string qualified; ///< as C++ names it anywhere
    std::size_t token = 0;
};

/// A file-scope declaration of something const, or the last explicit value of an enumerator.
struct Constant {
    Span tokens;
    std::optional<int> enumerator_steps = {};
    std::optional<ir::Type> enumeration = {}; ///< the type that holds its values
    Names names = {};                         ///< in the two parts below
    Span own_tokens = {};                     ///< its declarator, or its value
    Span type_tokens = {};
};

/// A struct at file scope. In the outline its type has only a name.
struct Struct {
    Span tokens = {};
    std::vector<Span> members = {}; ///< the declarations of its data
    std::string obstacle = "it is not defined in this file";
    Names names = {};
    bool has_private_data = false;
    /// How many arguments reach a constructor that does not just copy them to the fields, in order.
    std::set<std::size_t> computing_constructors = {};
};

/// A variable of a function that could be declared as a stream of one element instead.
struct Local {
    ir::Type type;
    Span scope;          ///< from its name
    int variable = none; ///< if an operation takes it
};

struct Routines;

struct Outline {
    stream::Program program;
    std::vector<KernelText> kernels;
    std::vector<Declaration> declarations;
    std::vector<StreamScope> stream_scopes;
    std::vector<Call> calls;
    std::vector<Transfer> transfers;
    std::vector<Definition> definitions;
    std::map<std::size_t, Local> locals;         ///< by their names' tokens
    std::vector<Declaration> plain_declarations; ///< of locals, and of no stream
    std::shared_ptr<const Routines> routines;
    std::set<std::string> kernels_as_objects; ///< that are given execution domains
    std::set<std::string> kernels_as_values;  ///< such as function pointers

    std::vector<std::size_t> manipulators; ///< where `fixed` is std::fixed, not the type

    std::vector<Location> scatter_ops;    ///< where streamScatterOp is called
    std::set<std::string> host_operators; ///< of a streamGatherOp or streamScatterOp on the host
    /// The parameters that a call pushes to, and that are copies of the caller's handles.
    std::set<std::size_t> pushed_parameters;
    /// A function that no other file of a program can define too. Empty if none is known.
    std::string first_external;

    // What is declared at file scope, by the keys of Names.
    std::map<std::string, Global> globals;
    std::set<std::string> shared_names;                   ///< that several of them have
    std::map<std::string, Struct> structs;                ///< by their types' names
    std::map<std::string, std::optional<ir::Type>> types; ///< empty for pointers and the like
    std::map<std::string, Constant> constants;
    std::set<std::string> variables;
    std::set<std::string> function_names;

    [[nodiscard]] bool has_pushed_parameter(Span span) const {
        return pushed_parameters.lower_bound(span.first) != pushed_parameters.lower_bound(span.end);
    }
    /// The struct that a key names, if it does.
    [[nodiscard]] const std::pair<const std::string, Struct>*
    struct_named(const std::string& word) const;
};

/// Throws InputError for a mistake that hides the file's structure, and reports any other.
Outline outline(const Preprocessed& input, const Sources& sources, Diagnostics& diagnostics);

} // namespace freshet::host
