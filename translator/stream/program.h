// The stream IR: what each host function does to streams, in order.
//
// Host code may be any C++, so all but the stream operations stays opaque, and the IR says only
// what such code may touch. Nothing here is a token. An operation has the number of its `source`,
// by which the editor of the host file finds its text, so a pass can copy or rebind operations and
// leave the text alone.
#pragma once

#include "ir/collective.h"
#include "ir/view.h"
#include "stream/refusal.h"
#include "stream/shape.h"
#include "support/source.h"

#include <set>
#include <variant>

namespace freshet::stream {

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
    Shape shape = {};
    Shaping shaping = Shaping::unknown;
    /// Whether code that Freshet cannot follow may see its elements.
    bool escapes = false;
    std::string why_escapes = {};
    bool is_only_pushed = false; ///< it escapes only in that pushes give it new storage
    /// Whether such code may also make it a handle to other storage.
    bool may_be_rebound = false;
    bool is_const = false; ///< the handle is, though its elements may change
    bool is_filled_by_host = false;
    bool is_read_by_host = false;
    bool is_measured = false; ///< by streamSize
    bool is_iterator = false; ///< declared with bounds, and never transferred
    bool is_variable = false; ///< a host variable that a pass has put on the device
    int instance = none;      ///< that declares it

    void escape(std::string why) {
        if (!escapes) why_escapes = std::move(why);
        escapes = true;
        is_only_pushed = false;
    }
};

/// Whether two streams of different names may share storage.
bool may_alias(const Stream& a, const Stream& b);

/// A function's own variable, which some operation takes by name.
struct Variable {
    std::string name;
    ir::Type type;
    int function = none;
    bool could_be_stream = false; ///< as far as its declaration goes
    bool has_initial_value = false;
    bool is_named_elsewhere = false; ///< than as a whole argument
    int instance = none;             ///< that declares it
    int stream = none;               ///< that it has become
};

/// The host variables that some code may read or write.
struct Mentions {
    std::set<std::string> variables;
    bool may_be_any = false; ///< through a pointer or a reference
    /// By variable, such as "the printf on line 3".
    std::map<std::string, std::string> printers = {};

    void add(const Mentions& other);
    [[nodiscard]] bool may_meet(const Mentions& other) const;
};

/// A number, or a vector of numbers, that is spelled out, and not by a macro.
struct Number {
    ir::Expr value;
    std::string text;
    bool is_held = false; ///< by the kernel, which therefore does not read it

    /// As a parameter of this type would get it, or null if that is left to the C++ compiler.
    [[nodiscard]] ir::Expr as(const ir::Type& wanted) const;
};

struct Argument {
    enum class Kind : std::uint8_t { stream, domain, literal, variable, array, unknown };

    Kind kind = Kind::unknown;
    int stream = none;   ///< that it is, or is a domain of
    int variable = none; ///< that it is
    std::string text = {};
    Location at = {};
    bool is_one_word = false;
    bool has_effects = false;
    bool calls_function = false; ///< or may, for all that Freshet can tell
    bool is_sure_stream = false; ///< though perhaps not one that Freshet can follow
    bool takes_domain = false;
    bool pushes_to_caller = false;    ///< through a parameter, for which a domain may be passed
    bool asks_unknown_stream = false; ///< for its shape or a domain, as `(c ? a : b).domain(0, 4)`
    /// The rank that what it measures must have, for streamExtent not to throw. 0 if it measures
    /// nothing, and more than any stream has if that is unknown.
    int rank_measured = 0;
    std::optional<ir::Type> type = {}; ///< if it is a variable's name and nothing else
    std::optional<Number> number = {};
    ir::Expr length = nullptr; ///< of a domain of one dimension, as an extent
    Mentions mentions = {};
    Mentions in_subscripts = {};    ///< those that say where it is, if it is a place
    std::vector<int> measured = {}; ///< the streams whose shapes it asks for
};

/// Where an operation stands among the host's blocks. Each number is its function's alone.
struct Nesting {
    int block = 0;
    int control = 0;        ///< the innermost body of a loop, a branch or the like
    int fused_block = none; ///< that a #pragma asks to be one sweep
};

/// A kernel or a stream operator runs.
struct Apply {
    std::string kernel;
    std::string name; ///< as it is spelled
    std::vector<Argument> arguments;
    std::optional<ir::View> view = {};
    /// Its element is left void if a reduce function says what it is.
    std::optional<ir::Collective> collective = {};
    Location at = {};
    int line = 0;
    Nesting nesting = {};
    std::set<std::string> words = {}; ///< that must mean the same wherever it comes to run
    std::size_t source = 0;
    int instance = none;

    [[nodiscard]] bool is_built_in() const { return view || collective; }
};

/// Host code that is no stream operation.
struct Opaque {
    Refusal barrier = {}; ///< unless it is harmless, so that calls may wait past it
    Mentions uses = {};
    Mentions assigns = {};                    ///< among those
    bool has_effects = false;                 ///< it assigns or prints
    std::map<std::string, int> declares = {}; ///< names, and their lines
};

struct Declare {
    int stream;
};

/// Host code asks for a stream's shape.
struct Measure {
    int stream;
};

struct Transfer {
    std::string name; ///< streamRead, streamWrite or streamPrint
    int stream;
    int line;
    Mentions memory = {};

    [[nodiscard]] bool fills() const { return name == "streamRead"; }
};

struct Swap {
    int first;
    int second;
};

/// Of a routine.
struct Call {
    struct Value {
        Argument argument;
        bool is_substituted = true; ///< it is a name that can stand for the parameter's
        bool is_harmless = true;    ///< to evaluate into a variable
        ir::Expr extent = nullptr;
    };
    /// The variable in `x = f()` or `float x = f()`.
    struct Receiver {
        std::string name;
        int variable = none;
        Mentions mentions = {};
        bool is_declared = false;
        bool is_in_place = false; ///< it can stand for the variable that is returned
        bool is_harmless = false; ///< to assign
    };

    int function;
    std::vector<Value> arguments;
    std::optional<Receiver> receiver = {};
    int line = 0;
    Nesting nesting = {};
    int epoch = none; ///< as in a Shape
    int region = none;
    std::size_t source = 0;
};

struct Operation;
using Block = std::vector<Operation>;

/// A host loop.
struct Repeat {
    Block body;
};

struct Operation {
    std::variant<Apply, Opaque, Declare, Measure, Transfer, Swap, Call, Repeat> form;

    template <typename T>
    [[nodiscard]] T* as() {
        return std::get_if<T>(&form);
    }
    template <typename T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&form);
    }
};

/// What more is known of a function that has only declarations, kernel calls, views and calls of
/// other such functions. Its operations can stand in place of a call.
struct Routine {
    /// Either a stream or a variable.
    struct Parameter {
        std::string name;
        int stream = none;
        int variable = none;
    };

    std::vector<Parameter> parameters = {};
    std::vector<std::string> locals = {};
    int result = none;           ///< the variable that it returns
    int epoch = none;            ///< at its start
    std::size_t size = 0;        ///< in tokens, with the routines that it calls
    bool is_only_called = false; ///< it is static, and nothing but a Call can name it
};

struct Function {
    std::string name;
    bool may_jump = false;  ///< by goto, or in code that Freshet did not see
    bool is_lambda = false; ///< inside the function whose name it has
    bool may_catch = false; ///< so that its own streams outlive an exception
    Block body = {};
    std::optional<Routine> routine = {};
};

/// A copy of a routine's operations, in place of a call.
struct Instance {
    Call call;
    int function; ///< that now holds it
    int parent = none;
    // What the routine's own have become.
    Renaming names = {};
    std::map<int, int> streams = {};
    std::map<int, int> variables = {};
};

/// A host function's stream parameter, if every call of the function in this file is known.
struct Handover {
    int parameter;
    bool is_static;
    /// A stream for each call that is no Call, or none if it is no plain name.
    std::vector<int> arguments = {};
};

/// How host code names a kernel outside an Apply.
struct KernelMention {
    std::optional<Location> first_call = {};
    bool is_object = false;     ///< it is given execution domains
    bool is_overloaded = false; ///< so the name may mean a host function
};

struct Program {
    std::vector<Stream> streams;
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<Instance> instances; ///< each after its parent
    std::vector<Handover> handovers;
    std::vector<Location> fused_blocks; ///< their #pragmas
    std::map<std::string, KernelMention> mentioned_kernels;
    std::map<std::string, Range> kernel_definitions;
    std::set<std::string, std::less<>> words; ///< that a new name must avoid
    std::size_t size = 0;                     ///< in tokens

    /// The instance that stands for a call in a function's own text.
    [[nodiscard]] int outermost(int instance) const;
};

/// Visits the operations of one type in order.
template <typename Form, typename Operations, typename Visit>
void for_each_in(Operations& block, const Visit& visit) {
    for (auto& operation : block) {
        if (auto* own = operation.template as<Form>()) visit(*own);
        if (auto* loop = operation.template as<Repeat>()) for_each_in<Form>(loop->body, visit);
    }
}

template <typename Form, typename Whole, typename Visit>
void for_each(Whole& program, const Visit& visit) {
    for (auto& function : program.functions) for_each_in<Form>(function.body, visit);
}

} // namespace freshet::stream
