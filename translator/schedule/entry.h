// An entry point under construction: its parameters, and how it reaches one element.
#pragma once

#include "schedule/geometry.h"
#include "schedule/library.h"

namespace freshet::schedule {

class Entry {
public:
    enum class Form : std::uint8_t {
        dense,
        general,
        combiner, ///< reduces partial results
        scratch,  ///< works on its driver's memory alone, and so belongs to no job
    };

    /// One element of every stream.
    struct Place {
        std::function<Value(int binding)> offset;
        ir::Expr at = nullptr;     ///< its Point, in a general entry
        ir::Expr extent = nullptr; ///< of what `at` is in
        bool is_interior = false;  ///< nothing is clamped or resized along x
        /// Where it lies in an input, if that is not to be worked out from `at`.
        std::function<Value(int binding)> position = nullptr;
        /// An input's value, if it may be another than the element at its offset.
        std::function<Value(int binding, const Value& element)> input = nullptr;
        /// An output's value, if the element function has been run already.
        std::function<Value(int binding)> result = nullptr;
        /// A copy of the element function to call instead, and its arguments where not the usual.
        std::string element = {};
        std::function<ir::Expr(const ir::Parameter&)> argument = nullptr;
    };
    /// Where some outputs go instead of their streams, by binding.
    using Diversions = std::map<int, ir::Expr>;

    /// One that does not store takes no output but those whose old values it reads.
    Entry(ir::Module& module, const Job& job, const nest::Nest& nest, Machine machine, Form form,
          bool stores = true);
    /// Names it, and gives what each of its parameters needs. If they would take more than
    /// `argument_bytes`, it finds their geometry in memory.
    std::vector<Need> finish(const std::string& symbol, std::int64_t argument_bytes);

    /// Its driver gives it by its name, or by `key` if there is one.
    Value add_parameter(const ir::Var& variable, const std::string& key = {});
    /// These two are for a binding that the entry does not take unasked.
    Value add_stream(int binding);
    Value add_layout(int binding);
    Value add_index(std::string name);
    Value add_buffer(std::string name, const ir::Type& type, bool is_read_only);
    /// A buffer for each reduction's partial results.
    Values add_partials();
    /// Which of a CPU job's tasks this is.
    Value task();

    static Place dense(const Value& i);
    Place general(ir::Writer& writer, const Value& position) const;
    /// Either of those, for the element of this number in the sweep.
    Place place_of(ir::Writer& writer, const Value& i) const;

    /// What a parameter of the element function, other than an output, stands for at this place.
    [[nodiscard]] ir::Expr argument(const ir::Parameter& parameter, const Place& place) const;
    [[nodiscard]] const std::string& element_for(bool is_interior) const;
    /// Writes the work on one element. Gives the values to reduce.
    Values compute(ir::Writer& writer, const Place& place, const Diversions& diversions = {}) const;
    /// The same for a collective. Gives the values that it works on.
    std::map<ir::Handed, Value> hand_over(ir::Writer& writer, const Place& place) const;
    /// Writes the work on one result of a scan.
    void consume(ir::Writer& writer, const Place& place, const Value& scanned) const;

    [[nodiscard]] Value combine(std::size_t reduction, const Value& earlier,
                                const Value& later) const;
    /// Whether every reduction does.
    [[nodiscard]] bool commutes() const;
    /// Declares a variable, or an array if there is a length, for each reduction.
    Values declare(ir::Writer& writer, const std::string& name, int length = 0,
                   ir::Variable::Kind kind = ir::Variable::Kind::value) const;
    /// The same for variables, which start as `first` if there are such.
    Values declare_results(ir::Writer& writer, const std::string& name,
                           const std::optional<Values>& first) const;
    /// Stores one part's results, or hands them to the epilogue if `is_whole`: the only part.
    void deliver(ir::Writer& writer, const Values& results, const Values& partials,
                 const Value& part, const Value& is_whole) const;

    [[nodiscard]] Value stream(int binding) const { return variables_[binding]; }
    [[nodiscard]] Value layout(int binding) const { return layouts_[binding]; }
    /// Of a stream, or the value of a constant that is one.
    [[nodiscard]] Value extent(int binding) const;
    [[nodiscard]] Value box() const { return box_; }
    /// Whether the stream at a binding is swept, and is known to be whole and of the sweep's shape.
    [[nodiscard]] bool is_aligned(int binding) const;
    /// Whether it is an input that may have another shape than the sweep.
    [[nodiscard]] bool may_resize(int binding) const;
    /// Whether the test on the sweep's facts holds for some of the calls that are expected.
    [[nodiscard]] bool expects(const Value& test) const;
    [[nodiscard]] Value extent() const { return box().field("extent"); }
    /// The bindings that are read or written at the position visited.
    [[nodiscard]] std::vector<int> swept_bindings(bool on_results = false) const;
    /// Those whose own positions the kernel asks for.
    [[nodiscard]] std::vector<int> positions() const;
    [[nodiscard]] bool is_combiner() const { return !earlier_partials_.empty(); }
    /// The buffers that a later pass of a reduction joins.
    [[nodiscard]] const Values& earlier_partials() const { return earlier_partials_; }
    [[nodiscard]] bool is_cpu() const { return runs_tasks(machine); }

    ir::Module& module;
    const Job& job;
    const nest::Nest& nest; ///< the job's, or one that does a part of its work
    const std::vector<nest::Reduce> reductions;
    const Machine machine;
    const bool is_general;
    ir::Function function;
    ir::Writer out{function.body};
    const ir::Interior* interior = job.interior ? &*job.interior : nullptr;
    ir::Expr is_streaming; ///< whether its stores go past the cache. Null for never

private:
    void take(Need need);
    void pack_geometry(const std::string& symbol);
    [[nodiscard]] bool takes(const nest::Binding& binding) const;
    [[nodiscard]] ir::Expr fixed_argument(const ir::Parameter& parameter, int binding) const;
    Place place_at(ir::Writer& writer, const Value& position, const Value& extent,
                   bool on_results) const;
    /// Calls a function and stores its outputs. `values` come by binding, and gain those outputs.
    void apply(ir::Writer& writer, const std::string& name, const Place& place,
               std::map<int, Value>& values, const Diversions& diversions) const;

    /// The arguments for its outputs are null. Gives those, by binding.
    std::map<int, Value> call(ir::Writer& writer, const ir::Function& kernel,
                              std::vector<ir::Expr> arguments, const Place& place) const;
    /// Of a reduce function, or of what its operands go through, with its constants and gathers.
    [[nodiscard]] Value reduce_call(std::size_t reduction, const std::string& function,
                                    const Value& earlier, const Value& later) const;
    [[nodiscard]] Value load(int binding, const Place& place) const;

    bool stores_;
    // By binding.
    std::vector<ir::Var> variables_;
    std::vector<ir::Expr> layouts_;
    ir::Expr box_;
    std::vector<Need> needs_;
    Values earlier_partials_; ///< in a combiner
    ir::Expr results_extent_; ///< or under MPI, the Box of those that it finishes
};

/// Assigns each of `values` to the place beside it.
void assign_each(ir::Writer& writer, const Values& places, const Values& values);
Values subscripts(const Values& arrays, const Value& index);
Values combined(const Entry& entry, const Values& earlier, const Values& later);
/// The same, or just the later values if there are none before them.
Values continued(const Entry& entry, ir::Writer& writer, const Value& is_first,
                 const Values& earlier, Values later);

/// An entry point's parameter for a binding.
ir::Var variable_for(const nest::Binding& binding);
/// The struct that holds those of an entry point's needs that are packed.
ir::Type packed_geometry(const std::string& symbol, const std::vector<Need>& needs);

/// `word`, after the reduce function's name if the nest has several.
std::string name_for(const nest::Nest& nest, std::size_t reduction, const std::string& word);

} // namespace freshet::schedule
