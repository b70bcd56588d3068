// Widens one function, or the body of one loop. Its work is in five files: values.cpp for
// expressions, places.cpp for parts of variables, loads.cpp for the forms of a load, scatters.cpp
// for writes to a scatter, and statements.cpp for control.
#pragma once

#include "ir/lanes/copies.h"
#include "ir/passes.h"

namespace freshet::ir::lanes {

/// Thrown at a jump that only some lanes make, other than a loop's `break`.
struct JumpsApart {};
/// Thrown when a variable that seemed to be a ramp is given another value.
struct NoRamp {
    Var variable;
};

/// What earlier tries at a function have shown.
struct Attempt {
    /// Giving up keeps the time linear.
    void demote(const Var& variable) {
        no_ramps.insert(variable);
        allows_ramps = no_ramps.size() < 4;
    }
    /// Of a variable that changes.
    [[nodiscard]] bool may_be_ramp(const Var& variable) const {
        return allows_ramps && !no_ramps.contains(variable);
    }

    VarSet no_ramps = {};
    bool allows_ramps = true;
    bool is_straight = false;
};

class Widener {
public:
    /// `count` is how many lanes hold an element.
    Widener(Copies& copies, const Function& scalar, const Variation& variation,
            const Attempt& attempt, int lanes, Expr count);

    /// `active` is null if all lanes are.
    Function function(const std::vector<Wide>& arguments, const Var& active);
    /// The scalar function is then the body of a loop, and its one parameter is the counter.
    Block loop_body();

    [[nodiscard]] const Changes& result() const { return result_; }

    Tally tally;

private:
    /// A part of the code that only some lanes run.
    struct Region {
        Expr mask;
        const Block* block = nullptr; ///< null within an expression
    };
    /// A statement that `break` leaves.
    struct Breakable {
        std::size_t regions; ///< that are open in its body, with its own
        bool is_loop;
        bool has_mask = false;
    };
    /// A variable's part, with its subscripts widened.
    struct Part {
        Expr place;                  ///< with 0 for those that vary
        std::vector<Expr> varying{}; ///< the scalar Subscripts that have such
    };

    // values.cpp
    Wide value(const Expr& e);
    Wide operation(const Expr& e);
    Wide choice(const Expr& e);
    Wide logic(const Expr& e);
    Wide call(const Expr& e);
    Wide where(const Expr& mask, const Expr& e);
    [[nodiscard]] bool keeps_ramps(const Expr& e, const std::vector<Wide>& operands) const;
    Expr in_lanes(const Wide& wide);
    /// Lanes in place of a ramp. What all lanes share stays as it is.
    Expr without_ramp(const Wide& wide);
    Expr shared(const Wide& wide);
    [[nodiscard]] Expr within_mask(const Expr& test) const;
    /// The lanes that are active and hold an element, or null if all do.
    [[nodiscard]] Expr live() const;

    // places.cpp
    Part part_of(const Expr& e);
    const Wide& subscript_value(const Expr& index);
    Wide read(const Expr& e);
    Expr index_in(const Expr& subscript);
    void write(Block& out, const Assign& assign);
    void write_variable(Block& out, const Assign& assign, const Part& part);
    void write_memory(Block& out, const Expr& place, const Expr& stored, const Expr& is_streaming);

    // loads.cpp
    /// An offset as a first lane's and a step, if it has that form.
    struct Line {
        Expr first;
        Expr step;
    };
    std::optional<Line> line_of(const Expr& offset);
    Expr load(const Expr& e, const Part& part);
    [[nodiscard]] bool moves_whole(const Expr& element) const;
    /// A step in elements, as one in a leaf of theirs.
    static Expr scaled_step(const Expr& step, const Expr& element, const Expr& leaf);
    Expr load_line(const Expr& place, const Expr& element, const Expr& step);
    /// A clamped address, as what all lanes share and the subscripts from there on.
    struct Located {
        Expr start;
        Value layout;
        std::vector<Wide> subscripts;
    };
    Located locate(const Expr& stream, const Address& address);
    /// For a loop that load_runs_ahead has made.
    void add_runs(Block& out, const Loop& fill);
    Expr load_clamped(const Expr& stream, const Address& address);
    Expr load_resized(const Expr& stream, const Expr& row, const Expr& resized);
    Expr load_anywhere(const Part& part);
    void note_gather(const Expr& place);

    // scatters.cpp
    /// For the two statements that lower_gathers makes of a write.
    void add_scatter(Block& out, const Declare& offset, const If& guard);
    [[nodiscard]] bool is_scatter(const Var& variable) const;
    bool goes_along_row(const Expr& offset, const Assign& assign);
    /// `offset` is that of `lane`.
    void store_if_inside(Block& out, const Expr& offset, const Value& lane, const Expr& stream,
                         const Expr& values, Statement in_turn);

    // statements.cpp
    Wide whole_value_of(Block& out, const Expr& e);
    Block block(const Block& statements);
    void add(Block& out, const Statement& statement);
    void add_declaration(Block& out, const Declare& declare);
    void add_branch(Block& out, const If& branch);
    void add_region(Block& out, const Expr& mask, const Block& statements);
    void add_long_loop(Block& out, const Statement& statement);
    void add_loop(Block& out, const Statement& statement);
    Block header(const Block& statements);
    void add_divergent_loop(Block& out, const Loop& loop);
    void add_break(Block& out);
    void add_return(Block& out, const Return& exit);
    Var bind(const Var& variable, const Wide& first);
    Expr value_for(const Var& variable, const Wide& wide);

    Copies* copies_;
    Module* module_;
    const Function* scalar_;
    const Variation* variation_;
    const Attempt* attempt_;
    int lanes_;
    Expr count_;
    VarSet written_;
    VarMap<int> mentions_;   ///< counted only if it scatters
    VarSet changing_;        ///< the same among the new variables
    VarMap<Wide> variables_; ///< any other is the same for all lanes, or is memory
    std::unordered_map<Expr, Wide> subscripts_; ///< of this statement and region
    std::vector<Region> regions_;
    std::size_t callers_regions_ = 0;
    std::vector<Breakable> breakables_;
    int guarded_loops_ = 0;
    int depth_ = 0;
    int returns_ = 0;
    Changes result_ = {};
    Type result_type_;
};

} // namespace freshet::ir::lanes
