// What Freshet knows of host code: where the kernels, the streams and the stream operations are.
// Everything else is C++ for the user's compiler, and the outline assumes the worst of it.
#pragma once

#include "frontend/names.h"
#include "frontend/preprocess/preprocess.h"
#include "ir/view.h"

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

constexpr int none = -1;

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

struct Stream {
    enum class Home : std::uint8_t { local, parameter, elsewhere };
    enum class Shaping : std::uint8_t {
        fixed,
        shapeless, ///< each operation that writes all of it gives it a shape
        unknown,
    };

    std::string name;
    std::optional<ir::Type> element;
    Home home = Home::local;
    int function = none;
    Span scope;
    Span extents = {};
    /// The same for streams that were declared with equal shapes. Empty if the shape is unknown.
    std::string shape_key = {};
    /// Whether code that Freshet cannot follow may see its elements.
    bool escapes = false;
    /// Whether such code may also make it a handle to other storage.
    bool may_be_rebound = false;
    /// Where its elements are needed, other than by kernel calls.
    std::vector<std::size_t> other_reads = {};
    bool is_filled_by_host = false;
    bool is_measured = false; ///< by streamSize
    std::size_t block = 0;    ///< the first token of the scope that declares it
    std::string why_escapes = {};
    Shaping shaping = Shaping::unknown;
    std::vector<int> sizes = {}; ///< the extents that go with its key; 0 if not a constant
    bool is_only_pushed = false; ///< it escapes only in that pushes give it new storage

    void escape(std::string why) {
        if (!escapes) why_escapes = std::move(why);
        escapes = true;
        is_only_pushed = false;
    }
};

/// The host variables that some code may read or write.
struct Mentions {
    std::set<std::string> variables;
    bool may_be_any = false; ///< through a pointer or a reference
    std::map<std::string, std::string> printers =
        {}; ///< by variable, such as "the printf on line 3"

    void add(const Mentions& other);
    [[nodiscard]] bool may_meet(const Mentions& other) const;
};

struct Argument {
    enum class Kind : std::uint8_t { stream, domain, literal, variable, array, unknown };

    Span tokens;
    Kind kind = Kind::unknown;
    int stream = none; ///< that it is, or is a domain of
    bool has_effects = false;
    bool calls_function = false; ///< or may, for all that Freshet can tell
    bool is_object = false;      ///< of a class, which may have conversions
    bool is_sure_stream = false; ///< though perhaps not one that Freshet can follow
    bool takes_domain = false;
    /// The rank that what it measures must have, for streamExtent not to throw. 0 if it measures
    /// nothing, and more than any stream has if that is unknown.
    int rank_measured = 0;
    std::optional<ir::Type> type = {}; ///< if it is a variable's name and nothing else
    Mentions mentions = {};
    Mentions in_subscripts = {};    ///< those that say where it is, if it is a place
    std::vector<int> measured = {}; ///< the streams whose shapes it asks for
};

/// A statement that is a call of a kernel or a stream operator, and nothing else.
struct Call {
    std::string kernel;
    Span statement;
    std::vector<Argument> arguments;
    int function = none;
    std::vector<std::size_t> loops = {}; ///< where those around it start, outermost first
    /// Why it is not in one run with the call before. Empty if it is.
    std::string separator = {};
    /// Whether declarations cannot go before it: it is the body of an `if`, or follows a label.
    bool needs_braces = false;
    /// By the host statements between the call before and this one.
    Mentions mentions_before = {};
    Mentions assigned_before = {}; ///< those of them that may have changed
    bool follows_effects = false;  ///< they assign or print
    std::optional<ir::View> view = {};
    Location at = {};
    int fused_block = none; ///< that it is in
    /// Its element is left void if a reduce function says what it is.
    std::optional<ir::Collective> collective = {};

    [[nodiscard]] bool is_built_in() const { return view || collective; }
};

/// A statement that is streamRead, streamWrite or streamPrint.
struct Transfer {
    Span statement;
    int stream = none; ///< if it is known
    int function = none;
};

struct Function {
    std::string name;
    bool may_jump = false;  ///< by goto, or in code that Freshet did not see
    bool is_lambda = false; ///< inside the function whose name it has
    bool may_catch = false; ///< so that its own streams outlive an exception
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
    int function = none;
    Span scope;        ///< from its name
    int stream = none; ///< that it has become
};

/// A call of a host function, whose statements now stand in its place.
struct InlinedCall {
    std::string function;
    std::size_t definition = 0; ///< its first token
    Range call;
    Span tokens;
};

struct Routines;

struct Outline {
    std::vector<KernelText> kernels;
    std::vector<Function> functions;
    std::vector<Declaration> declarations;
    std::vector<Stream> streams;
    std::vector<Call> calls;
    std::vector<Transfer> transfers;
    std::map<std::size_t, Local> locals;         ///< by their names' tokens
    std::vector<Declaration> plain_declarations; ///< of locals, and of no stream
    std::shared_ptr<const Routines> routines;
    std::vector<InlinedCall> inlined;
    std::vector<Location> fused_blocks; ///< the #pragma that asks each to be one sweep
    /// Kernels that host code names outside a Call, and where it first calls them so, if it does.
    std::map<std::string, std::optional<Location>> kernels_mentioned;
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

    /// The struct that a key names, if it does.
    [[nodiscard]] const std::pair<const std::string, Struct>*
    struct_named(const std::string& word) const;
};

/// Throws InputError for a mistake that hides the file's structure, and reports any other.
Outline outline(const Preprocessed& input, const Sources& sources, Diagnostics& diagnostics);

/// Whether two streams of different names may share storage.
bool may_alias(const Stream& a, const Stream& b);

} // namespace freshet::host
