// Statements and functions of the kernel IR. Control flow stays structured, as the user wrote it.
#pragma once

#include "ir/check_site.h"
#include "ir/collective.h"
#include "ir/expression.h"
#include "support/source.h"

#include <map>
#include <unordered_map>

namespace freshet::ir {

struct Statement;
using Block = std::vector<Statement>;

struct Declare {
    Var variable;
    /// None, one, or an array's leading elements in row-major order. Its others are then zero.
    std::vector<Expr> values = {};
    bool is_const = false;
};
struct Assign {
    enum class Style : std::uint8_t {
        plain,
        compound,
        increment,
        /// Of a scalar in a scatter. The value is made from a variable that `is_replaced_value` and
        /// was read from the place. If another thread has got in between, it is read again.
        atomic,
    };
    Expr place;
    Expr value;
    Style style = Style::plain; ///< how to print it, if `value` is still `place op something`
};
struct Evaluate {
    Expr call;
};
struct If {
    Expr test;
    Block then;
    Block otherwise; ///< clang refuses a default here, where Statement is incomplete
};
struct Loop {
    enum class Kind : std::uint8_t {
        test_first,
        test_last,
        simd,     ///< tests first, and its iterations are independent
        unrolled, ///< tests first, and is worth unrolling
    };
    Block start; ///< one declaration, or assignments and calls
    Expr test;   ///< null for always
    Block step;  ///< assignments and calls
    Block body;
    Kind kind = Kind::test_first;
    std::string hint = {}; ///< what stands before it in one target's file
};
/// Its body holds the Cases directly, and no declaration.
struct Switch {
    Expr value;
    Block body;
};
struct Case {
    Expr value; ///< null for default
};
struct Break {};
struct Continue {};
struct Return {
    Expr value = nullptr;
};
struct Scope {
    Block body;
};
/// A blank line, if it has no text.
struct Comment {
    std::string text = {};
    bool ends_line = false; ///< stands after the previous statement
};

/// Only in a driver. It declares a buffer of `count` elements.
struct Allocate {
    Var variable;
    Expr count;
    bool is_zeroed = false;
};

/// Only in a driver.
struct Launch {
    std::string entry; ///< as its file names it
    Expr groups;       ///< or tasks
    Expr threads;      ///< in a group. For tasks, whether they are worth more than one thread
    std::vector<Expr> arguments;
    bool runs_tasks = false;
    bool is_survey = false; ///< it only reads the call's streams
};

struct Statement {
    std::variant<Declare, Assign, Evaluate, If, Loop, Switch, Case, Break, Continue, Return, Scope,
                 Comment, Allocate, Launch>
        form;
    Location at = {}; ///< if it is the user's

    template <typename T>
    [[nodiscard]] T* as() {
        return std::get_if<T>(&form);
    }
    template <typename T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&form);
    }
};

enum class Role : std::uint8_t {
    constant,
    input,
    gather,
    output,
    scatter,
    destination, ///< a stream that a collective writes, and the kernel does not touch
    accumulator,
    position, ///< the Point that indexof gives
    layout,   ///< of a gather
    task,     ///< the number of a CPU's task, which the device supplies
};

struct Parameter {
    Var variable;
    Role role = Role::constant;
    /// The number of the call's argument, or of the nest's binding, that it takes or describes. A
    /// position that has none is the one being visited.
    std::optional<int> binding = {};
    /// Whether an output may be read before it is assigned, or may stay unassigned.
    bool keeps_old = false;
    /// A gather's, if all are declared. The host may then pass an array.
    std::vector<int> sizes = {};
    bool is_iterator = false;
    /// A vout parameter is a filter's destination, or else a scatter that has a cursor.
    bool is_pushed = false;
    Handed handed = Handed::nothing;

    [[nodiscard]] int bound() const { return binding.value(); }
    [[nodiscard]] bool is_visited_position() const {
        return role == Role::position && !binding && handed == Handed::nothing;
    }
    [[nodiscard]] bool is_declared() const {
        return role != Role::position && handed == Handed::nothing;
    }
    [[nodiscard]] bool is_written() const {
        return role == Role::output || role == Role::accumulator;
    }
};

struct Function {
    enum class Kind : std::uint8_t { kernel, helper, entry, driver };

    /// A function of the library, written out for one reduce function.
    struct Instance {
        std::string of;
        std::string combiner; ///< for a driver, the entry point that runs it
    };

    std::string name; ///< unique. One that Freshet made starts with a full stop
    Kind kind = Kind::kernel;
    Type result = {};
    std::vector<Parameter> parameters = {}; ///< the declared ones come first
    Block body = {};
    std::string comment = {};
    Location at = {};
    std::optional<int> returned_binding = {}; ///< an output that has become the result
    int group_size = 0;                 ///< of the threads that share memory, if it has such groups
    bool is_launched_in_groups = false; ///< an entry point whose groups have just that size
    bool is_static = false;             ///< no other Brook file can call it
    bool is_private = false;            ///< nor can C++
    bool is_external = false;           ///< another file has its body
    std::optional<Collective> collective = {};
    /// A reduce function that transforms its operands is launched as these two.
    std::string operand_function = {};
    std::string combiner = {};
    std::optional<Instance> instance = {};
    int lanes = 0; ///< that an entry point's simd loops are to take, if that has been chosen
    bool sweeps_many = false; ///< an entry point that is expected to meet long streams
    /// Its atomic assignments need not be atomic, and each is `before op operand`. See tallies.h.
    bool updates_alone = false;
    bool only_counts = false; ///< lanes, threads and places, so its integers never overflow

    [[nodiscard]] bool is_reduction() const;
    [[nodiscard]] bool scatters() const;
    [[nodiscard]] bool hands_over() const;
    /// Whether the host can call it.
    [[nodiscard]] bool is_launchable() const;
};

/// How a function's name is printed: without a leading full stop, or what follows a space, which
/// only make it unique.
std::string word_of(std::string_view function);

class Module {
public:
    /// References to functions stay valid when more are added.
    Function& add(Function function);
    [[nodiscard]] const Function* find(const std::string& name) const;
    [[nodiscard]] const Function& operator[](const std::string& name) const;
    [[nodiscard]] Function& edit(const std::string& name) {
        return functions_[positions_.at(name)];
    }

    /// Visits those that `visit` adds too.
    template <typename Visit>
    void for_each_function(Visit visit) {
        // Adding a function invalidates iterators.
        std::size_t at = 0;
        while (at < functions_.size()) visit(functions_[at++]);
    }
    [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }

    std::vector<Declare> constants;
    bool is_checked = false;
    bool is_for_mpi = false;
    std::vector<CheckSite> check_sites;

private:
    std::deque<Function> functions_;
    std::unordered_map<std::string, std::size_t> positions_;
};

} // namespace freshet::ir
