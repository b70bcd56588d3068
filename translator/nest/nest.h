// A nest says what one sweep computes, and where: it is a tree of loops with stages in them.
//
// It is all that a schedule is told. It knows nothing of the host's calls or arguments, so a pass
// of a kernel that was split, or a scout, is a nest like any other. Nor does it say how a loop is
// shared out among threads and lanes, which is for each machine's schedule to choose.
#pragma once

#include "ir/function.h"

namespace freshet::nest {

/// A stream, a constant, or a value that one stage gives to another. Stages name it by its number.
struct Binding {
    enum class Use : std::uint8_t {
        value, ///< it stays inside the nest, so nothing is passed for it
        constant,
        extent, ///< of a stream, as a Point
        input,
        output,
        update, ///< an output whose old elements are read too
        gather,
        scatter,
        spread,      ///< a scatter that gets a block of elements from each position
        push,        ///< a scatter that is written at a cursor
        destination, ///< that only a Collect touches
        filtered,    ///< a destination that gets just what a filter keeps
    };
    enum class Level : std::uint8_t {
        element,
        combiner, ///< a reduce function takes it
        result,   ///< the stages that follow a reduction take it
    };

    std::string name;
    ir::Type type;
    Use use;
    Level level = Level::element;

    [[nodiscard]] bool is_argument() const { return use != Use::value; }
    [[nodiscard]] bool is_stream() const {
        return is_argument() && use != Use::constant && use != Use::extent;
    }
    [[nodiscard]] bool is_output() const { return use == Use::output || use == Use::update; }
    [[nodiscard]] bool is_indexed() const {
        return role() == ir::Role::gather || role() == ir::Role::scatter;
    }
    [[nodiscard]] bool is_pushed() const { return use == Use::push || use == Use::filtered; }
    [[nodiscard]] bool is_on_results() const { return level == Level::result; }
    /// Whether a reduction's later passes take it too.
    [[nodiscard]] bool is_in_every_pass() const { return level != Level::element; }
    /// Of a parameter that takes it. For a value, of the one that gives it.
    [[nodiscard]] ir::Role role() const;
};

/// How a kernel that runs alone uses what one of its parameters takes.
Binding::Use use_of(const ir::Parameter& parameter);
std::string_view word_of(Binding::Use use);

/// Calls a function, whose parameters name their bindings.
struct Compute {
    std::string function;
};

/// The first Reduce that follows sees only the elements whose `flag` is not 0. The second reduces
/// the flags, and so tells whether there were any.
struct Keep {
    int flag;
};

struct Reduce {
    std::string combiner;
    int source;
    std::string operand = {}; ///< the function that each value goes through first
    /// For the constants and gathers of those functions, by their own numbers.
    std::map<int, int> arguments = {};
    std::optional<int> result = {}; ///< if a later stage takes it
    bool is_for_scan = false;       ///< so it meets only long rows, and a later pass stores
};

/// Of the values at `source`, with a reduce function of the user's.
Reduce reduce_by(const ir::Function& function, int source);

/// A scan, a scatter, a sort or the like.
struct Collect {
    ir::Collective collective;
    std::map<ir::Handed, int> handed = {};
    std::optional<int> first = {}; ///< what an exclusive scan starts from
};

struct Stage;

struct Loop {
    enum class Over : std::uint8_t {
        elements, ///< within a loop over results, those that make one result
        results,
    };

    Over over = Over::elements;
    std::vector<Stage> body;
};

struct Stage {
    std::variant<Compute, Keep, Reduce, Collect, Loop> form;

    template <typename T>
    [[nodiscard]] T* as() {
        return std::get_if<T>(&form);
    }
    template <typename T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&form);
    }
};

/// A loop over elements, which stands in one over results if it reduces.
Loop loops_around(std::vector<Stage> at_elements, std::vector<Stage> at_results = {});

/// Visits the stages of one type in the order that they run.
template <typename Form, typename Tree, typename Visit>
void for_each(Tree& loop, const Visit& visit) {
    for (auto& stage : loop.body) {
        if (auto* own = stage.template as<Form>()) visit(*own);
        if (auto* inner = stage.template as<Loop>()) for_each<Form>(*inner, visit);
    }
}

struct Nest {
    std::string name = {};
    /// That it stands for, as they are spelled. None if it is one of the user's kernels, unchanged.
    std::vector<std::string> calls = {};
    std::vector<Binding> bindings = {};
    Loop root = {};

    [[nodiscard]] bool is_empty() const { return root.body.empty(); }
    [[nodiscard]] bool is_fused() const { return !calls.empty(); }
    [[nodiscard]] bool reduces() const { return root.over == Loop::Over::results; }
    [[nodiscard]] const Loop& element_loop() const;

    // The functions that it computes. Each is empty if there is none.
    /// At each element, before anything is reduced or collected.
    [[nodiscard]] const std::string& element() const;
    /// At each element, with the result of a scan.
    [[nodiscard]] const std::string& consumer() const;
    /// At each result.
    [[nodiscard]] const std::string& epilogue() const;

    [[nodiscard]] std::vector<Reduce> reductions() const;
    [[nodiscard]] bool has_keep() const;
    /// Null if it has none.
    [[nodiscard]] const Collect* collect() const;
    /// It must have one.
    [[nodiscard]] const ir::Collective& collective() const;
    [[nodiscard]] bool collects(ir::Collective::Kind kind) const;

    int add(Binding binding);
};

/// The nest that reduces what a scan would scan.
Nest totals_of(const Nest& scan);

/// Throws std::logic_error, naming `pass`, if the nest is ill-formed.
void validate(const Nest& nest, const ir::Module& module, std::string_view pass);

std::string to_text(const Nest& nest, const ir::Module& module);

} // namespace freshet::nest
