#include "ir/fold.h"
#include "stream/passes.h"

#include <fmt/format.h>

namespace freshet::stream {
namespace {

std::string extent_text(const ir::Expr& e, bool is_operand = false) {
    if (!e) return "?";
    if (const auto value = ir::whole_value(e)) return std::to_string(*value);
    if (e->variable()) return e->variable()->name;
    const auto* operation = e->as<ir::Operation>();
    if (!operation) return extent_text(e->operands[0], is_operand);
    const std::string_view symbol = facts(operation->op).symbol;
    const std::string last = extent_text(e->operands.back(), true);
    if (e->operands.size() == 1) return std::string(symbol) + last;
    return fmt::format(fmt::runtime(is_operand ? "({} {} {})" : "{} {} {}"),
                       extent_text(e->operands[0], true), symbol, last);
}

const char* kind_of(const Apply& apply, const ir::Function& kernel) {
    if (apply.view) return "view";
    if (!kernel.collective) return kernel.is_reduction() ? "reduce" : "map";
    switch (kernel.collective->kind) {
    case ir::Collective::Kind::scan:
    case ir::Collective::Kind::exclusive_scan: return "scan";
    case ir::Collective::Kind::scatter:
    case ir::Collective::Kind::gather_op: return "scatter";
    case ir::Collective::Kind::sort: return "sort";
    case ir::Collective::Kind::filter:
    case ir::Collective::Kind::push: break;
    }
    return "filter";
}

class TextWriter {
public:
    TextWriter(const Program& program, const ir::Module& module)
        : program_(&program), module_(&module) {}

    void write(const Block& block) {
        ++depth_;
        for (const Operation& operation : block)
            std::visit([&](const auto& each) { write(each); }, operation.form);
        --depth_;
    }

    std::string text;

private:
    void line(const std::string& words) { text += std::string(2 * depth_, ' ') + words + '\n'; }
    [[nodiscard]] const std::string& name(int stream) const {
        return program_->streams[stream].name;
    }

    [[nodiscard]] const std::string& of(const Argument& argument) const {
        return argument.kind == Argument::Kind::stream ? name(argument.stream) : argument.text;
    }

    void write(const Apply& apply) {
        std::vector<std::string> arguments;
        arguments.reserve(apply.arguments.size());
        for (const Argument& each : apply.arguments) arguments.push_back(of(each));
        std::string origin;
        if (apply.instance != none) {
            const int callee = program_->instances[apply.instance].call.function;
            origin = ", from " + program_->functions[callee].name + "()";
        }
        line(fmt::format("{} {}({}){}", kind_of(apply, (*module_)[apply.kernel]), apply.name,
                         fmt::join(arguments, ", "), origin));
    }

    void write(const Opaque& code) {
        if (code.barrier) return line("host code that ends the run");
        const auto list = [](const char* verb, const Mentions& mentions) {
            if (mentions.may_be_any) return fmt::format(", {} anything", verb);
            return mentions.variables.empty()
                       ? ""
                       : fmt::format(", {} {}", verb, fmt::join(mentions.variables, " "));
        };
        const std::string touched = list("uses", code.uses) + list("assigns", code.assigns);
        if (!touched.empty()) line("host code" + touched);
    }

    void write(const Declare& declare) {
        const Stream& stream = program_->streams[declare.stream];
        std::vector<std::string> extents;
        extents.reserve(stream.shape.extents.size());
        for (const ir::Expr& each : stream.shape.extents) extents.push_back(extent_text(each));
        line(fmt::format("declare {} {}<{}>{}", stream.element ? name_of(*stream.element) : "?",
                         stream.name, fmt::join(extents, ", "),
                         stream.escapes ? ", which escapes" : ""));
    }

    void write(const Call& call) {
        std::vector<std::string> arguments;
        arguments.reserve(call.arguments.size());
        for (const Call::Value& each : call.arguments) arguments.push_back(of(each.argument));
        line(fmt::format("call {}({}){}", program_->functions[call.function].name,
                         fmt::join(arguments, ", "),
                         call.receiver ? " into " + call.receiver->name : ""));
    }

    void write(const Repeat& loop) {
        line("repeat");
        write(loop.body);
    }

    void write(const Transfer& transfer) {
        line((transfer.fills() ? "transfer to " : "transfer from ") + name(transfer.stream));
    }

    void write(const Measure& measure) { line("measure " + name(measure.stream)); }
    void write(const Swap& swap) { line("swap " + name(swap.first) + ", " + name(swap.second)); }

    const Program* program_;
    const ir::Module* module_;
    std::size_t depth_ = 0;
};

} // namespace

std::string to_text(const Program& program, const ir::Module& module) {
    TextWriter writer(program, module);
    for (const Function& function : program.functions) {
        const std::size_t start = writer.text.size();
        writer.write(function.body);
        if (writer.text.size() > start) writer.text.insert(start, function.name + "()\n");
    }
    return writer.text;
}

} // namespace freshet::stream
