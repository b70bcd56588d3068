// One pass over host code, which fills in the outline.
#pragma once

#include "frontend/host/arguments.h"
#include "frontend/host/escapes.h"
#include "frontend/host/handovers.h"
#include "frontend/host/plain_declarations.h"
#include "frontend/host/recorder.h"
#include "frontend/host/routines.h"

#include <functional>

namespace freshet::host {

class Walker {
public:
    Walker(const Preprocessed& input, const Sources& sources, Diagnostics& diagnostics);
    Outline run();

private:
    enum class Context : std::uint8_t { file, record, function };

    struct Body {
        std::optional<std::size_t> parameters;
        std::size_t open;
        std::vector<Span> template_values = {};
    };
    /// How far things had come when a function began.
    struct Tally {
        std::size_t names;
        int epoch;
    };

    // outline.cpp: statements. Each gives the token after what it read.
    void note_directives();
    void note_kernel_objects();
    void block(Span span);
    void statements(Span span);
    std::size_t statement_or_skip(Span rest);
    std::size_t statement(Span rest, bool is_body = false);
    std::optional<std::size_t> control(Span rest);
    std::size_t control_chain(Span rest);
    std::size_t controlled(std::size_t keyword, Span rest);
    std::optional<std::size_t> wrapper(Span rest);
    std::optional<std::size_t> unknown_macros(Span rest);
    std::size_t other_statement(Span rest, bool is_body = false);

    // harmless.cpp: the host statements that a run may hold.
    /// Reads a block or a control statement. The run goes on if nothing in it ended one.
    std::size_t keeping_run(const std::function<std::size_t()>& read);
    /// These give whether it is harmless, and note the variables that it uses.
    bool note_initializers(const PlainDeclaration& declared, Span span);
    bool note_expression(Span span);
    bool note_output(Span span);
    bool note_header(const PlainDeclaration& declared, Span inside);
    /// Whether it surely runs none of the user's code, and sees no stream.
    [[nodiscard]] bool is_plain(Span expression) const;
    /// And changes nothing.
    [[nodiscard]] bool is_inert(Span expression) const;

    // locals.cpp
    void note_plain_locals(const PlainDeclaration& declared, Span span);
    void note_locals(const Declaration& declaration);
    /// The variable that this word names, or none if that is not a function's own.
    int variable_at(std::size_t word);
    int variable_for(const Symbol& symbol);
    /// Finds whether anything but the operations names each variable.
    void settle_variables();

    // routines.cpp
    void note_routine(const Body& body, const Tally& before);
    [[nodiscard]] std::size_t head_of(std::size_t name) const;
    [[nodiscard]] const Symbol* declared_at(std::size_t name, const Tally& before) const;
    /// These give whether it is one.
    bool read_routine_head(Routine& routine, const Body& body, const Tally& before) const;
    bool read_routine_body(Routine& routine, const Tally& before) const;
    void note_only_called();
    stream::Routine facts_of(const Routine& routine, const Tally& before);
    bool read_routine_words(Routine& routine, Span span) const;

    // routine_calls.cpp
    bool routine_call(Span statement);
    /// Says why the run ends, if the statement calls a function whose kernel calls might have
    /// joined it.
    void note_missed_routine(Span statement);
    /// Whether an exception from the routine could show that it had assigned its receiver early.
    [[nodiscard]] bool may_show_early_result(const Routine& routine, std::size_t receiver) const;
    stream::Call call_for(const RoutineCall& call);
    stream::Call::Receiver receiver_for(const RoutineCall& call);
    bool bind_arguments(RoutineCall& call, std::size_t open) const;
    bool bind_result(RoutineCall& call, std::size_t open) const;
    [[nodiscard]] bool means_the_same_here(const Routine& routine, std::size_t call) const;

    // definitions.cpp: the functions, classes and lambdas inside other statements.
    /// With `is_statement`, stops after a function's body or a semicolon.
    std::size_t scan(Span span, bool is_statement = false);
    /// Gives whether they held statements.
    bool braces(std::size_t open, std::size_t statement_start);
    void record(std::size_t key, std::size_t open);
    void parentheses(std::size_t open);
    [[nodiscard]] std::optional<std::size_t> body_after(std::size_t open, std::size_t end,
                                                        bool may_be_declared) const;
    [[nodiscard]] std::size_t name_before(std::size_t parameters) const;
    void function(Body body);
    void read_function(const Body& body);
    void declare_parameters(const Body& body, const stream::Function& function);
    void declare_captures(std::size_t close);
    /// One that was passed by value and may be a stream, or a reference to it. A lambda's copy is
    /// neither.
    [[nodiscard]] bool names_parameter(std::size_t word) const;
    void note_external(std::size_t name);

    // declarations.cpp
    std::size_t kernel(std::size_t first, std::size_t name);
    /// For a declarator that makes no stream: a plain variable, a pointer, an array or a typedef.
    [[nodiscard]] Symbol symbol_beside_streams(const Declaration& declaration,
                                               const Declaration::Declarator& declarator,
                                               bool is_typedef) const;
    std::optional<std::size_t> declare_streams(std::size_t first, bool is_parameter, bool binds);
    int add_stream(const Declaration& declaration, const Declaration::Declarator& declarator,
                   bool is_parameter);
    [[nodiscard]] stream::Shape shape_of(Span extents) const;
    /// Macros keep their meanings for as long as this does.
    [[nodiscard]] int region_at(std::size_t token) const;
    PlainDeclaration declare_plain(Span span);
    void declare(std::size_t name, Symbol symbol);
    void declare_function(std::size_t name);
    void enumeration(std::size_t key, std::size_t open);

    // namespaces.cpp
    std::size_t name_space(std::size_t keyword, std::size_t open);
    void using_statement(Span statement);
    /// For something that is declared at file scope, or in the scoped enum `within`.
    std::string add_global(std::size_t name, const std::string& within = {});
    [[nodiscard]] Names names_in(Span span) const;

    // structs.cpp
    /// The struct that a declaration at file scope defines, or first mentions.
    std::optional<ir::Type> note_struct(Span declaration);

    // views.cpp
    [[nodiscard]] std::optional<ir::Type>
    element_of(const Declaration& declaration, const Declaration::Declarator& declarator) const;
    bool view_call(Span statement, bool is_body);
    [[nodiscard]] ir::View view_of(ir::View::Kind kind, const std::vector<Argument>& given,
                                   Location at) const;

    // collectives.cpp
    bool collective_call(Span statement, bool is_body);
    [[nodiscard]] ir::Collective collective_of(ir::Collective::Kind kind,
                                               const std::vector<Argument>& given) const;
    /// Nothing, if it is left to the host's template.
    [[nodiscard]] std::optional<ir::Collective>
    gather_op_of(const std::vector<Argument>& given) const;
    [[nodiscard]] bool is_operator(const Argument& argument) const;

    // operations.cpp
    [[nodiscard]] std::optional<ir::Type> element_of(const Argument& argument) const;
    [[nodiscard]] bool can_be_moved(Span statement, std::size_t open) const;
    [[nodiscard]] bool is_in_doubtful_macro(std::size_t token) const;
    bool kernel_call(Span statement, bool is_body);
    [[nodiscard]] bool may_mean_other_function(const std::string& name,
                                               const std::vector<Argument>& given) const;
    void note_pushed_parameters(std::size_t kernel);
    void add_call(stream::Apply call, std::vector<Argument> given, Span statement, bool is_body);
    [[nodiscard]] bool names_stream(Span span) const;
    stream::Argument operand(const Argument& argument);
    /// Ends the run if the C++ compiler may see more than Freshet did since the last operation.
    void note_directives_before(Span statement);
    bool stream_operation(Span statement);
    std::vector<Argument> arguments(std::size_t open) const;
    void follow(const Argument& argument);
    void mention(std::size_t word);
    void mention_kernel(std::size_t word);
    [[nodiscard]] std::optional<std::size_t> directive_in(std::size_t first,
                                                          std::size_t last) const;
    void end_run(std::string_view cause, std::size_t token);
    /// The same, unless the statement that this is a part of proves harmless.
    void suspend_run(std::string_view cause, std::size_t token);
    [[nodiscard]] int line_of(std::size_t token) const;

    struct Interruption {
        std::string what;
        Location at;
        stream::Edit edit = stream::Edit::move_directive;
    };
    struct KernelFacts {
        std::size_t parameters;
        bool is_reduction;
        std::set<std::size_t> pushed = {};  ///< its vout parameters
        std::set<std::size_t> structs = {}; ///< and those of a struct's type
    };

    const Preprocessed* input_;
    const Sources* sources_;
    Diagnostics* diagnostics_;
    Tokens tokens_;
    Outline outline_;
    stream::Program& program_ = outline_.program;
    Recorder recorder_; ///< of the function being read
    Scopes scopes_;
    std::map<std::string, KernelFacts> kernels_;
    /// Whether a host function's parameter takes a copy of a handle, in all its overloads.
    std::map<std::pair<std::string, std::size_t>, bool> takes_copy_;
    FunctionCalls function_calls_;
    /// The tokens before which the C++ compiler may see something that Freshet did not.
    std::map<std::size_t, Interruption> directives_;
    /// Those where what it sees may govern one statement, as an `if` does.
    std::set<std::size_t> may_be_governed_;
    std::set<std::string> template_parameters_;
    std::vector<Span> template_values_; ///< the other parameters, for the next function or class
    std::set<std::string> declared_otherwise_;
    int anonymous_namespaces_ = 0;
    bool has_unread_headers_ = false;
    /// A class's functions are read after the rest of it, because they see all its members.
    std::vector<Body> methods_;

    Context context_ = Context::file;
    int function_ = none;
    int depth_ = 0;
    bool has_labels_ = false;
    /// Host variables keep their values for as long as this does.
    int epoch_ = 0;
    int effects_ = 0; ///< calls, and statements that are not harmless
    std::size_t last_call_end_ = 0;
    Span function_span_;              ///< from its parameters
    std::vector<Span> capture_lists_; ///< of the lambdas that are being read
    stream::Nesting nesting_;
    int blocks_ = 0;
    /// For each variable, the tokens that its name may stand in.
    std::vector<Span> variable_scopes_;
    std::map<std::size_t, int> variables_;         ///< by the tokens that declare them
    std::set<std::size_t> variable_uses_;          ///< the tokens that the IR knows as variables
    std::map<std::size_t, Location> fuse_pragmas_; ///< by the next token

    Routines routines_;
    HiddenWords hidden_;
    std::vector<std::pair<std::size_t, Symbol>> declared_; ///< every name so far, by its token
    std::set<std::size_t> inert_declarations_;             ///< by their first tokens
    std::map<std::string, std::set<std::string>> signatures_;
    std::set<std::string> functions_with_calls_;
    /// For each word, the last token at which code may have taken a reference to it.
    std::map<std::string, std::size_t> exposures_;
    bool is_in_global_function_ = false;
};

} // namespace freshet::host
