#include "stream/passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::stream {
namespace {

class FunctionValidator {
public:
    FunctionValidator(const Program& program, int function, std::string_view pass)
        : program_(&program), function_(function), pass_(pass) {}

    void check(const Block& block) {
        for (const Operation& operation : block)
            std::visit([&](const auto& each) { check(each); }, operation.form);
    }

private:
    void require(bool holds, std::string_view fault) const {
        if (holds) return;
        throw std::logic_error(fmt::format("after {}, in {}(): {}", pass_,
                                           program_->functions[function_].name, fault));
    }

    void check_stream(int number) const {
        require(number >= 0 && number < std::ssize(program_->streams), "a stream does not exist");
        const Stream& stream = program_->streams[number];
        if (stream.home != Stream::Home::local || stream.is_variable) return;
        require(stream.function == function_ ? declared_.contains(number) : stream.escapes,
                "a local stream is used where it is not declared");
    }

    void check(const Argument& argument) const {
        const bool names_stream =
            argument.kind == Argument::Kind::stream || argument.kind == Argument::Kind::domain;
        require(names_stream == (argument.stream != none), "an argument's kind does not match");
        if (names_stream) check_stream(argument.stream);
        require(argument.variable < std::ssize(program_->variables), "a variable does not exist");
        require(argument.variable == none || program_->variables[argument.variable].stream == none,
                "a variable is used after it became a stream");
    }

    void check(const Apply& apply) const {
        for (const Argument& each : apply.arguments) check(each);
        require(apply.instance == none ||
                    program_->instances.at(apply.instance).function == function_,
                "an operation belongs to another function's instance");
    }

    void check(const Call& call) const {
        const auto& routine = program_->functions.at(call.function).routine;
        require(routine && routine->parameters.size() == call.arguments.size() &&
                    call.receiver.has_value() == (routine->result != none),
                "a call does not match its routine");
        for (const Call::Value& each : call.arguments) check(each.argument);
    }

    void check(const Declare& declare) {
        require(declared_.insert(declare.stream).second, "a stream is declared twice");
        check_stream(declare.stream);
    }

    void check(const Swap& swap) const {
        check_stream(swap.first);
        check_stream(swap.second);
    }

    void check(const Measure& measure) const { check_stream(measure.stream); }
    void check(const Transfer& transfer) const { check_stream(transfer.stream); }
    void check(const Repeat& loop) { check(loop.body); }
    void check(const Opaque& /*code*/) const {}

    const Program* program_;
    int function_;
    std::string_view pass_;
    std::set<int> declared_;
};

} // namespace

void validate(const Program& program, std::string_view pass) {
    for (int function = 0; function < std::ssize(program.functions); ++function)
        FunctionValidator(program, function, pass).check(program.functions[function].body);
}

} // namespace freshet::stream
