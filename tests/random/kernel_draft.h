// A kernel while it is being made. It keeps a list of terms, which are what the kernel has read or
// computed so far, and makes each new value from them. Outputs mix all the terms, so a mistake
// anywhere in a kernel shows in what it writes.
//
// Each statement of a maker has at most one call that throws dice, or has them within braces,
// because C++ does not fix the order of a call's arguments.
#pragma once

#include "kernel_pool.h"

#include <functional>

namespace random_programs {

using Terms = std::vector<Expression>;

/// The type that arithmetic on it has.
inline Type working_type(Type type) {
    return is_integer(type) || is_struct(type) ? Type::int_ : type;
}

Expression swizzle(const Expression& whole, const std::vector<int>& lanes);

struct KernelDraft {
    KernelDraft(const Theme& shared, Dice& chance, std::string_view family, int stream_rank)
        : theme(shared), dice(chance), kernel{family, {}, {}}, rank(stream_rank) {}

    int add_variable(Role role, const Element& element);
    [[nodiscard]] Expression named(int at) const {
        return variable(at, kernel.variables[at].element.type);
    }
    [[nodiscard]] std::vector<int> with(Role role) const { return variables_with(kernel, role); }

    Type narrow_type() {
        return dice.pick({Type::char_, Type::uchar_, Type::short_, Type::ushort_});
    }
    Expression factor(Type type);
    /// The term as an int, a float or a vector of floats.
    Expression as(Type type, const Expression& term);
    Expression any_term(Type type);
    /// A component of a vector, or a scalar in a struct.
    Expression any_lane(const Expression& whole);
    /// It depends on a term, and is often out of range.
    Expression subscript(int size);
    Expression any_element(int array);
    Expression condition();
    /// Depends on each of the terms, mostly in ways that lose no difference between them.
    Expression mix(Type type, Terms chosen);
    /// Joins the term to another by an operator that may lose differences.
    Expression twist(const Expression& term);
    /// Depends on every term. A struct is first declared as a local.
    Expression value_of(Type type);

    void add(const Step& step) { kernel.body.push_back(step); }
    void add_if(const std::vector<Step>& steps) {
        add({Step::Kind::branch, {}, condition(), steps});
    }
    Expression declare(Type type, const Expression& value);
    Expression declare(const Expression& value) { return declare(value.type, value); }
    std::vector<Step> assignments(const Expression& target, bool uses_every_term = true);
    void assign(const Expression& target, bool uses_every_term = true) {
        for (const Step& step : assignments(target, uses_every_term)) add(step);
    }
    /// The steps that `fill` adds, as a block of their own.
    std::vector<Step> nested(const std::function<void()>& fill);

    /// Starts a kernel for `call`, and passes it one of the terms.
    KernelDraft callee(std::string_view family, Expression& call);
    /// Ends such a kernel with a result.
    void give_to(Expression& call);
    void call_with_output(const Expression& target);

    const Theme& theme;
    Dice& dice;
    Kernel kernel;
    int rank;
    Terms terms;
    std::vector<int> arrays; ///< the local ones in scope
};

/// Declares a number, an array or a struct, works on it, perhaps in a loop, and adds it to the
/// terms.
void add_local(KernelDraft& draft);

} // namespace random_programs
