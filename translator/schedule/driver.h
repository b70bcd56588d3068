// A driver under construction: the host function that sizes and launches a schedule's entry points.
// An entry point is written when a driver first launches it, so one that nothing launches is never
// written. Its parameters are filled by name, so the two sides cannot disagree on their order.
#pragma once

#include "schedule/cuts.h"
#include "schedule/entry.h"
#include "schedule/facts.h"

namespace freshet::schedule {

using Algorithm = std::function<void(Entry&)>;

/// An entry point that a driver may launch.
struct EntryPoint {
    std::string name; ///< without the ending that a CPU's have
    Algorithm algorithm;
    Entry::Form form = Entry::Form::scratch;
    bool is_survey = false;              ///< it stores none of the job's outputs
    const nest::Nest* nest = nullptr;    ///< to write it for, if not the driver's own
    std::optional<Machine> machine = {}; ///< that it is for, if not any
};

/// The values of an entry point's own parameters, by name. The sweep's facts need not be given.
using Given = std::vector<std::pair<std::string, Value>>;

/// One way to run a call.
struct Variant {
    ir::Expr test; ///< on the sweep's facts alone. Null for the last, which takes what is left
    ir::Writer::Body body;
    /// Gives a further test, whose outcome cannot be foreseen, or null.
    std::function<ir::Expr()> also = {};
    bool serves_all = false; ///< it is right even where its test fails
};

class Driver {
public:
    /// It has no operands yet. `name` is its own in the module.
    Driver(Scheduling& scheduling, const Job& job, std::string name);
    /// Adds it to the module.
    void finish();

    /// Makes the next parameters of the job's arguments, or of those that every pass takes.
    void take_arguments(bool of_every_pass = false);
    Value take_buffer(std::string name, const ir::Type& type);
    Value take_index(std::string name);
    [[nodiscard]] Value operand(int binding) const { return operands_.at(binding); }
    [[nodiscard]] Value layout(int binding) const;

    /// Adds a driver that several may share, if it is new. `write` gives it parameters and a body.
    void add_shared(const std::string& name, const std::function<void(Driver&)>& write);
    /// The same, and calls it.
    void call(ir::Writer& writer, const std::string& name, const Values& arguments,
              const std::function<void(Driver&)>& write);

    /// Writes those of the variants that the forecast leaves, as one chain of tests.
    void choose(ir::Writer& writer, const std::vector<Variant>& variants) const;
    [[nodiscard]] bool expects(const Value& test) const;
    /// Writes `work` for the dense or the general form of an entry point, or for each under a test.
    void in_each_form(ir::Writer& writer, const std::string& suffix, EntryPoint entry_point,
                      const std::function<void(ir::Writer&, const EntryPoint&)>& work) const;
    /// The variants that that chooses between.
    [[nodiscard]] std::vector<Variant>
    forms(const std::string& suffix, EntryPoint entry_point,
          const std::function<void(ir::Writer&, const EntryPoint&)>& work) const;

    /// `wanted`, or the job's own size of group, halved until the device allows it.
    [[nodiscard]] Value group_size(const EntryPoint& entry_point, int wanted = 0) const;
    /// `threads` are those of a group, or on a CPU whether the tasks are worth more than one.
    void launch(ir::Writer& writer, const EntryPoint& entry_point, const Value& groups,
                const Value& threads, Given given = {});
    /// With a GPU's thread for each of `count`, which is the parameter `elements`.
    void launch_threads(ir::Writer& writer, const EntryPoint& entry_point, const Value& count,
                        Given given);
    /// With a CPU's task for each `span` of them.
    void launch_tasks(ir::Writer& writer, const EntryPoint& entry_point, const Value& count,
                      const Value& span, Given given);

    [[nodiscard]] std::string symbol_of(const EntryPoint& entry_point) const;
    /// Whether its entry point has room for all its geometry among its arguments.
    bool passes_by_value(const EntryPoint& entry_point);

    [[nodiscard]] Value divide_up(const Value& count, const Value& step) const {
        return schedule::divide_up(module, count, step);
    }
    [[nodiscard]] bool is_cpu() const { return runs_tasks(scheduling.machine); }

    Scheduling& scheduling;
    ir::Module& module; ///< of the drivers
    const Job& job;
    const nest::Nest& nest;
    ir::Function function;
    ir::Writer out{function.body};

private:
    const std::vector<Need>& needs_of(const EntryPoint& entry_point);
    [[nodiscard]] ir::Expr argument_for(const Need& need, Given& given) const;

    std::map<int, Value> operands_; ///< by binding
};

/// The test for the dense form of a nest.
Value dense_test(const nest::Nest& nest, ir::Module& module);

ir::Expr request(std::string name, ir::Type type, const Values& operands = {});
/// For a request that gives nothing, and takes any number of operands.
void request_on_list(ir::Writer& out, std::string name, const Values& operands);
Value allocate(ir::Writer& out, std::string name, const ir::Type& type, const Value& count,
               bool is_zeroed = false);
/// Declares another name for a buffer.
Value hold(ir::Writer& out, std::string name, const Value& buffer);
Value flag(bool holds);

/// What a name ends in on this machine, for a driver that jobs share.
std::string for_machine(const std::string& name, Machine machine);

} // namespace freshet::schedule
