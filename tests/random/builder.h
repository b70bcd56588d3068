// Grows a program statement by statement, and finds arguments for the next one. It rehearses the
// program after each, to learn the shapes and to refuse what is undefined.
#pragma once

#include "kernel_pool.h"
#include "reference.h"

#include <functional>
#include <set>

namespace random_programs {

/// A stream or a domain of one, and what it is when first reached.
struct Place {
    Argument argument;
    Element element;
    Shape shape;
};

/// What a statement added now can see.
struct Scope {
    int function = 0;
    std::vector<Statement>* block = nullptr;
    std::vector<int> streams = {};
    std::vector<int> scalars = {};
    int size = none;        ///< an int variable from which extents are computed
    int latest = none;      ///< the stream last written
    int last_result = none; ///< the scalar last reduced into
    std::set<int> unread = {};
    int last_scalar = none; ///< the one last named, which side effects should aim at
    std::vector<int> objects = {};
    int invocations = 8; ///< the percentage of constants that invoke an object
    bool is_in_try = false;
    bool is_in_object = false;
};

class Builder {
public:
    Builder(KernelPool& kernels, Dice& chance) : pool(kernels), dice(chance) {}

    /// Undoes what `change` did, and returns false, if the program became undefined.
    bool attempt(const std::function<void()>& change);
    void add(Statement statement) { add_to(*scope.block, std::move(statement)); }
    /// Adds it to the start of the function, where it ends no run of calls.
    void add_to_setup(Statement statement);

    int add_variable(const HostVariable& variable);
    /// Shapeless if the rank is 0.
    Place declare(const Element& element, const Shape& shape, bool filled);
    Place declare_global(const Element& element, const Shape& shape);
    Expression declare_scalar(Type type);
    /// Another name for a scalar or a stream.
    void declare_reference(int referent);
    /// Adds a statement, and has `fill` add to its body. Returns what that saw at its end.
    Scope add_block(const Statement& head, const std::function<void()>& fill);

    [[nodiscard]] const HostVariable& about(int variable) const {
        return program.variables[variable];
    }
    /// By this name.
    [[nodiscard]] Argument named(int variable) const;
    /// Whether the start of the function can see it.
    [[nodiscard]] bool is_early(int variable) const { return early.contains(variable); }
    [[nodiscard]] bool was_refused() const { return now_.was_refused; }
    /// Prints it, if it can be.
    void show(int variable);

    [[nodiscard]] Place place(int stream) const;
    /// With the shape that it has by now.
    [[nodiscard]] Place refreshed(const Place& old) const {
        return old.argument.domains.empty() ? place(old.argument.stream) : old;
    }
    [[nodiscard]] bool takes_any_shape(int stream) const { return now_.takes_any_shape[stream]; }
    [[nodiscard]] std::vector<int> streams(const std::function<bool(const Place&)>& suits) const;
    Extents spell(const Shape& shape);
    Place domain(const Place& whole, const Shape& shape);

    /// Something to read. Often what was last written, so that there are chains to fuse.
    Place any_source();
    /// Usually of this shape, or one that broadcasts to it.
    Place source(const Element& element, const Shape& shape);
    Place gather_source(Type type, int rank);
    /// Something of this shape to write, or that will take it.
    Place target(const Element& element, const Shape& shape, bool may_be_shapeless);
    /// A variable for a vout parameter, whose inputs have this shape.
    Place push_target(const Element& element, const Shape& shape);
    void note_read(const Place& source) { scope.unread.erase(source.argument.stream); }
    void note_written(const Place& target);

    Expression scalar_variable(Type type);
    /// By any of its names.
    Expression mention(int scalar);
    Expression constant(Type type);
    Shape any_shape(int rank);

    KernelPool& pool;
    Dice& dice;
    Program program;
    Scope scope;
    Shape usual_shape;
    Type usual_type = Type::int_;
    std::set<int> read_only;
    std::set<int> early;

private:
    void add_to(std::vector<Statement>& block, Statement statement);
    Expression spell(int number, bool is_size);
    Place sometimes_a_domain(const Place& whole);

    Snapshot now_;
    PushedShapes pushed_shapes_;
    int next_id_ = 0;
};

// These add statements, or throw Undefined.

/// Calls the kernel with `first` as its main source, and finds arguments for all parameters but
/// those `given`. Returns what it wrote.
std::vector<Place> add_launch(Builder& builder, const KernelPtr& kernel, std::optional<Place> first,
                              const Shape& shape, const std::map<int, Argument>& given = {});
Place add_view(Builder& builder, const Place& source, Statement::Kind kind,
               const Shape& extent = {});
void add_map(Builder& builder, const Place& source);
void add_reduction(Builder& builder, const Place& source, const Argument& target);
void add_reductions(Builder& builder, const Place& source);
/// A scan, a filter, a scatter or a sort, and often what reads its result.
void add_collective(Builder& builder, const Place& source);
/// Any of them, on any source.
void add_operation(Builder& builder);

/// A map that has a constant of this type, if the pool yields one. It may be given its value.
void add_map_with_constant(Builder& builder, const Place& source, Type type,
                           const std::optional<Expression>& value = {});
/// Gives an int or a float a new value.
void change_scalar(Builder& builder, const Expression& target);

/// Invokes an object, which may be a new one. The type is int or float.
Expression make_invocation(Builder& builder, Type type, bool must_throw = false);
/// A statement that invokes an object.
void add_invocation(Builder& builder, bool must_throw = false);
/// A lambda with captures of its own, whose body `fill` adds.
void add_lambda(Builder& builder, const std::function<void()>& fill);
/// A `try` in which something throws between two calls of `fill`, and then prints of what was
/// written.
void add_try(Builder& builder, const std::function<void(int statements)>& fill);
/// Something that may throw.
void add_thrower(Builder& builder);

/// One whose result is defined.
Case make_program(KernelPool& pool, Dice& dice);

} // namespace random_programs
