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
    Expression constant(Type type);
    Shape any_shape(int rank);

    KernelPool& pool;
    Dice& dice;
    Program program;
    Scope scope;
    Shape usual_shape;
    Type usual_type = Type::int_;
    std::set<int> read_only;

private:
    void add_to(std::vector<Statement>& block, Statement statement);
    Expression mention(int scalar);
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
void add_reductions(Builder& builder, const Place& source);
/// A scan, a filter, a scatter or a sort, and often what reads its result.
void add_collective(Builder& builder, const Place& source);
/// Any of them, on any source.
void add_operation(Builder& builder);

/// One whose result is defined.
Case make_program(KernelPool& pool, Dice& dice);

} // namespace random_programs
