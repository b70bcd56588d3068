#include "graph/runs.h"

#include <fmt/core.h>

#include <utility>

namespace freshet::graph {
namespace {

class RunFinder {
public:
    explicit RunFinder(const stream::Program& program) : program_(&program) {
        runs.declarations.resize(program.streams.size());
        runs.last_host_reads.resize(program.streams.size());
        for (int function = 0; function < std::ssize(program.functions); ++function) {
            next_ = {nullptr, function, 0, {}, true};
            words_.clear();
            add(program.functions[function].body);
        }
    }

    Runs runs;

private:
    void add(const stream::Block& block) {
        for (const stream::Operation& operation : block) {
            ++position_;
            std::visit([&](const auto& each) { add(each); }, operation.form);
        }
    }

    void end_run(stream::Refusal why) {
        words_.clear();
        if (!std::exchange(next_.starts_run, true)) next_.separator = std::move(why);
    }

    void add(const stream::Apply& call) {
        words_.insert(call.words.begin(), call.words.end());
        Step& step =
            runs.steps.emplace_back(std::exchange(next_, {nullptr, next_.function, 0, {}}));
        step.call = &call;
        step.position = position_;
        step.loops = loops_;
    }

    void add(const stream::Opaque& code) {
        if (code.barrier) end_run(code.barrier);
        for (const auto& [name, line] : code.declares) {
            if (!words_.contains(name)) continue;
            end_run({fmt::format("the declaration on line {} comes between them, and hides {}",
                                 line, name),
                     stream::Edit::rename_variable});
        }
        next_.uses.add(code.uses);
        next_.assigns.add(code.assigns);
        next_.follows_effects |= code.has_effects;
    }

    void note_shape_needed(int stream) {
        if (program_->streams[stream].shaping != stream::Stream::Shaping::fixed)
            runs.last_host_reads[stream] = position_;
    }

    void add(const stream::Transfer& transfer) {
        if (!next_.starts_run) next_.transfer = &transfer;
        end_run({fmt::format("{} on line {} comes between them", transfer.name, transfer.line)});
        if (transfer.fills()) return note_shape_needed(transfer.stream);
        runs.last_host_reads[transfer.stream] = position_;
    }

    void add(const stream::Call& call) {
        end_run({fmt::format("the call of {}() on line {} comes between them",
                             program_->functions[call.function].name, call.line)});
    }

    void add(const stream::Repeat& loop) {
        loops_.push_back(position_);
        add(loop.body);
        loops_.pop_back();
    }

    void add(const stream::Declare& declare) { runs.declarations[declare.stream] = position_; }
    void add(const stream::Measure& measure) { note_shape_needed(measure.stream); }
    void add(const stream::Swap& /*swap*/) {} // The code before it ends the run.

    const stream::Program* program_;
    int position_ = 0;
    Step next_{nullptr, none, 0, {}};
    std::vector<int> loops_;
    std::set<std::string> words_; ///< of the calls in this run
};

} // namespace

Runs find_runs(const stream::Program& program) { return std::move(RunFinder(program).runs); }

} // namespace freshet::graph
