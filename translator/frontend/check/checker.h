// Checks one kernel. IR expressions have no side effects, so checking an expression may first
// write statements, such as an assignment that the user put inside it.
#pragma once

#include "frontend/check/file_scope.h"
#include "frontend/check/literals.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>
#include <span>

namespace freshet::checking {

void require_count(const syntax::Expression& call, std::size_t count);
/// Null unless it is constant.
ir::Expr with_folded_parts(const ir::Expr& value);

class Checker {
public:
    /// Host code is checked by the host's rules, so that a name has one value there and in kernels.
    Checker(FileScope& file, const Names& names, bool is_host_code)
        : file_(&file), names_(&names), is_host_code_(is_host_code),
          real_(is_host_code ? ir::Scalar::f64 : ir::Scalar::f32) {}

    ir::Function function(const syntax::Function& text);
    /// Of the parameters that function() saw, as the host has them.
    [[nodiscard]] const std::vector<ir::Type>& stored_types() const { return stored_types_; }
    ir::Type structure(const std::string& name, const syntax::Struct& text, Location at);
    /// A field's default.
    ir::Expr member_value(const syntax::Declarator& text, const ir::Field& field);
    ir::Expr file_constant(const std::string& key, const syntax::Declaration& text);
    std::int64_t whole_constant(const syntax::Expression& text);

private:
    using Expression = syntax::Expression;
    using Statement = syntax::Statement;
    using Expr = ir::Expr;

    struct Symbol {
        ir::Var variable; ///< null for a typedef or an enumerator
        ir::Type type;
        bool is_const = false;
        Expr enumerator = nullptr;
        std::size_t depth = 0;
        bool has_failed = false; ///< its declaration had an error
    };

    /// A component that is chosen at run time is assigned through a local.
    struct Place {
        Expr target;
        ir::Block write_back = {};
    };

    // recovery.cpp
    /// Reports an error in `check` and goes on as if it had not begun. Gives whether there was
    /// none.
    bool attempt(const std::function<void()>& check);
    /// Makes each use of what failed to be declared a silent failure.
    void bind_failed(const syntax::Declarator& text);
    /// Throws AlreadyReported if an earlier error accounts for the name being unknown.
    void report_once(const std::string& name);
    [[nodiscard]] std::vector<std::string> variable_names() const;

    /// What a push to a vout parameter changes.
    struct Pushes {
        ir::Var stream;
        int most; ///< 0 for no limit
        ir::Var cursor;
    };

    // signature.cpp
    void finish(const syntax::Function& text);
    void add_parameter(const syntax::Parameter& text);
    std::vector<int> declared_sizes(const syntax::Declarator& text);
    void check_signature(const syntax::Function& text) const;
    Expr position(std::optional<int> input = {});

    // pushes.cpp
    ir::Var add_pushes(const syntax::Parameter& text, const ir::Var& stream);
    void declare_pushed();
    Expr push(const Expression& text);
    void finish_pushes();

    // groups.cpp
    void set_group_size(const syntax::Function& text);
    void declare_shared(const syntax::Declarator& text, const ir::Type& type);
    Expr group_call(const Expression& text);

    // reports.cpp
    Expr print(const Expression& text);
    Expr assertion(const Expression& text);

    // structs.cpp
    /// What `T{}` is.
    Expr default_value(const ir::Type& type, Location at);
    Expr default_field(const ir::Type& type, int number, Location at);
    /// For one that has no initial value.
    void give_defaults(ir::Declare& declaration, Location at);
    void require_plain_construction(const ir::Type& type, const Expression& list) const;
    Expr field(const Expr& record, const Expression& text);
    /// Floats, if `part` is fixed-point. With `write_back`, floats to assign.
    Expr opened(const Expr& part, ir::Block* write_back);

    // initializers.cpp
    class ListReader;
    Expr listed_value(const Expression& list, const ir::Type& type);
    /// Row by row, up to the last that is given.
    std::vector<Expr> listed_elements(const Expression& list, std::span<const int> dimensions,
                                      const ir::Type& type, bool is_counted);

    // blocks.cpp
    ir::Type block_of(const ir::Type& element, const syntax::Declarator& text);
    Expr block_argument(const Expression& text, const ir::Parameter& parameter);
    /// A local array with the elements of one that is part of something else.
    Expr copy_of_array(const Expr& array);

    // declarations.cpp
    void declare(const syntax::Declaration& text);
    void declare_one(const syntax::Declaration& text, const syntax::Declarator& declared,
                     const ir::Type& declared_type);
    void enumerate(const syntax::Declaration& text);
    ir::Declare declarator(const syntax::Declarator& text, const ir::Type& type,
                           ir::Variable::Kind kind);
    void bind(const syntax::Declarator& text, Symbol symbol);
    [[nodiscard]] const Symbol* find(const std::string& name) const;
    [[nodiscard]] ir::Type type(const std::string& spelling, Location at) const;
    [[nodiscard]] Expr folded(const Expr& value) const;

    // statements.cpp
    void write(ir::Statement statement) { out_->push_back(std::move(statement)); }
    void append(ir::Block block) { std::ranges::move(block, std::back_inserter(*out_)); }
    ir::Block capture(const std::function<void()>& check);
    ir::Block scoped(const std::function<void()>& check);
    ir::Block body(const Statement& text);
    void statement(const Statement& text);
    void sound_statement(const Statement& text);
    Expr test(const Expression& text);
    void if_chain(const Statement& text, std::size_t branch);
    void loop(const Statement& text);
    void switch_on(const Statement& text);
    void return_from(const Statement& text);

    // expressions.cpp
    /// Unless it is part of a larger one, checks it a second time if it proves to have a double,
    /// with reals that have no suffix as doubles too.
    void full_expression(const std::function<void()>& check);
    Expr full_value(const std::function<Expr()>& check);
    Expr value(const Expression& text);
    /// It may be a struct too.
    Expr any_value(const Expression& text);
    Expr value_as(const Expression& text, const ir::Type& type);
    std::vector<Expr> values(std::span<const Expression> texts);
    Expr unchecked_value(const Expression& text);
    Expr sequence(const Expression& text);
    Expr name(const Expression& text);
    /// A variable or a part of something, as it is stored.
    Expr part(const Expression& text, ir::Block* write_back);
    Expr member(const Expression& text, ir::Block* write_back = nullptr);
    Expr subscript(const Expression& text, ir::Block* write_back = nullptr);
    Expr element(const Expr& array, std::span<const Expression* const> subscripts, Location at);
    Expr vector_component(const Expr& vector, const Expression& text, ir::Block* write_back);
    Expr index_of(const Expression& text);

    // operators.cpp
    Expr convert(const Expr& value, ir::Scalar to);
    Expr coerce(const Expr& value, const ir::Type& type, Location at, bool is_cast = false);
    int common_width(std::vector<Expr>& operands, Location at);
    Expr operate(ir::Operator op, std::vector<Expr> operands, Location at);
    Expr prefix(const Expression& text);
    Expr logical(const Expression& text);
    Expr conditional(const Expression& text);
    Place place(const Expression& text);
    Expr assignment(const Expression& text, bool is_used);
    void discard(const Expression& text);
    Expr kept(const Expr& value, std::string name);
    Expr pinned(const Expr& place);

    // scatter_updates.cpp. Both give the expression's value.
    Expr update_scatter(const Expression& text, Place place);
    Expr update_scalar(const Expression& text, const Expr& place, const Expr& operand,
                       bool is_fixed);

    // calls.cpp
    Expr call(const Expression& text);
    Expr kernel_call(const ir::Function& callee, const Expression& text);
    Expr gather_argument(const Expression& text, const ir::Variable& parameter);
    Expr intrinsic_call(const std::string& name, const Expression& text);
    Expr splitting_call(const Expression& text);
    Expr construction(const ir::Type& type, const Expression& text);

    FileScope* file_;
    const Names* names_;
    std::string space_;
    ir::Function function_;
    ir::Block* out_ = &function_.body;
    std::map<std::string, std::vector<Symbol>> symbols_;
    std::vector<std::vector<std::string>> scopes_{1};
    ir::VarMap<Expr> const_values_;
    std::map<std::optional<int>, ir::Var> positions_;
    ir::Var place_in_group_;
    std::vector<ir::Type> stored_types_;
    std::vector<std::pair<ir::Var, Pushes>> pushes_; ///< by the local that the user names
    ir::Block shared_;
    std::int64_t shared_bytes_ = 0;
    /// Locals whose first values a kernel cannot work out. That is an error only if it needs them.
    std::vector<std::pair<ir::Var, InputError>> unconstructed_;
    /// Constants that lost a fraction, and where they were divided.
    std::unordered_map<Expr, Location> truncated_;
    std::set<std::string> excused_names_;
    bool has_errors_ = false;
    bool is_host_code_;
    ir::Scalar real_; ///< the type of a real with no suffix
    bool is_in_expression_ = false;
    bool has_double_ = false; ///< in this full expression
    int loops_ = 0;
    int switches_ = 0;
};

} // namespace freshet::checking
