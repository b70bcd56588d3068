// A copy has new streams and variables for the routine's own, and the caller's for its parameters.
// The front end has made sure that the routine's other words mean the same at the call.
#include "ir/build.h"
#include "stream/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace freshet::stream {
namespace {

/// Renames the words of an expression that are no members.
std::string renamed_text(const std::string& text, const Renaming& names) {
    const auto is_letter = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c > 127;
    };
    std::string result;
    for (auto at = text.begin(); at != text.end();) {
        const auto end = is_letter(*at) ? std::find_if_not(at, text.end(), is_letter) : at + 1;
        const std::string word(at, end);
        const bool is_member = result.ends_with('.') || result.ends_with("->");
        result += !is_member && names.contains(word) ? names.at(word) : word;
        at = end;
    }
    return result;
}

/// What all the copies in one program share.
struct Copying {
    Program& program;
    bool (*is_reserved)(std::string_view name);
    // As they were written.
    std::map<int, Function> routines;
    std::vector<Variable> variables;
    std::vector<Stream> streams;
    std::map<std::string, int> made =
        {}; ///< names in this function, and how often each was wanted again
    int last_epoch = none;

    std::string new_name(const std::string& base) {
        std::string name = base;
        while (program.words.contains(name) || made.contains(name) || is_reserved(name))
            name = fmt::format("{}_{}", base, ++made[base] + 1);
        return made.try_emplace(name).first->first;
    }
};

class Copier {
public:
    Copier(Copying& all, Instance instance, Block& out)
        : all_(&all), program_(&all.program), callee_(&all.routines.at(instance.call.function)),
          routine_(&callee_->routine.value()), own_(std::move(instance)), out_(&out),
          number_(static_cast<int>(program_->instances.size())) {
        program_->instances.push_back(own_);
    }

    void run() {
        pass_arguments();
        name_locals();
        for (const Operation& operation : callee_->body)
            std::visit([&](const auto& each) { copy(each); }, operation.form);
        if (call().receiver && !call().receiver->is_in_place) receive(*call().receiver);
        program_->instances[number_] = std::move(own_);
    }

private:
    [[nodiscard]] const Call& call() const { return own_.call; }

    [[nodiscard]] Refusal host_statement() const {
        return {fmt::format("the host statement on line {} comes between them", call().line)};
    }

    void name_elsewhere(int variable) {
        if (variable != none) program_->variables[variable].is_named_elsewhere = true;
    }

    void pass_arguments() {
        epochs_[routine_->epoch] = call().epoch;
        for (std::size_t at = 0; at < call().arguments.size(); ++at) {
            const Routine::Parameter& parameter = routine_->parameters[at];
            const Call::Value& value = call().arguments[at];
            const Argument& given = value.argument;
            values_[parameter.name] = &value;
            if (parameter.stream != none) {
                Stream& stream = program_->streams[given.stream];
                stream.is_measured |= all_->streams[parameter.stream].is_measured;
                own_.streams[parameter.stream] = given.stream;
                own_.names[parameter.name] = stream.name;
            } else if (value.is_substituted) {
                if (all_->variables[parameter.variable].is_named_elsewhere)
                    name_elsewhere(given.variable);
                own_.variables[parameter.variable] = given.variable;
                own_.names[parameter.name] = given.text;
            } else {
                name_elsewhere(given.variable);
                own_.names[parameter.name] = all_->new_name(callee_->name + "_" + parameter.name);
                out_->push_back(
                    {Opaque{value.is_harmless ? Refusal{} : host_statement(), given.mentions}});
                epochs_.clear();
            }
        }
    }

    void name_locals() {
        const auto& receiver = call().receiver;
        if (receiver && receiver->is_in_place) {
            const Variable& result = all_->variables[routine_->result];
            own_.names[result.name] = receiver->name;
            own_.variables[routine_->result] = receiver->variable;
            if (result.is_named_elsewhere || (result.has_initial_value && !receiver->is_declared))
                name_elsewhere(receiver->variable);
            if (receiver->is_declared && receiver->variable != none)
                program_->variables[receiver->variable].could_be_stream = result.could_be_stream;
        }
        for (const std::string& word : routine_->locals) {
            if (!own_.names.contains(word))
                own_.names[word] = all_->new_name(callee_->name + "_" + word);
        }
    }

    void receive(const Call::Receiver& receiver) {
        const int result = variable(routine_->result);
        name_elsewhere(result);
        name_elsewhere(receiver.variable);
        Opaque statement{receiver.is_harmless ? Refusal{} : host_statement(), receiver.mentions};
        statement.uses.variables.insert(program_->variables[result].name);
        if (receiver.is_declared) {
            statement.declares[receiver.name] = call().line;
        } else {
            statement.assigns = receiver.mentions;
            statement.has_effects = true;
        }
        out_->push_back({std::move(statement)});
    }

    [[nodiscard]] const std::string& word(const std::string& old) const {
        const auto found = own_.names.find(old);
        return found == own_.names.end() ? old : found->second;
    }

    [[nodiscard]] int stream(int old) const {
        const auto found = own_.streams.find(old);
        return found == own_.streams.end() ? old : found->second;
    }

    int variable(int old) {
        if (old == none) return none;
        const auto [known, is_new] =
            own_.variables.try_emplace(old, static_cast<int>(program_->variables.size()));
        if (is_new) {
            Variable made = all_->variables[old];
            made.name = word(made.name);
            made.function = own_.function;
            made.instance = number_;
            program_->variables.push_back(std::move(made));
        }
        return known->second;
    }

    int epoch(int old) {
        if (old == none) return none;
        const auto [known, is_new] = epochs_.try_emplace(old);
        if (is_new) known->second = --all_->last_epoch;
        return known->second;
    }

    [[nodiscard]] ir::Expr extent(const ir::Expr& old) const {
        return substituted(old, [&](const ir::Variable& each) {
            const auto given = values_.find(each.name);
            return given != values_.end() && given->second->extent
                       ? given->second->extent
                       : ir::use(ir::variable(word(each.name), each.type));
        });
    }

    [[nodiscard]] Mentions mentions(const Mentions& old) const {
        Mentions made{{}, old.may_be_any};
        for (const std::string& name : old.variables) {
            const auto given = values_.find(name);
            if (given != values_.end() && given->second->is_substituted) {
                made.add(given->second->argument.mentions);
            } else {
                made.variables.insert(word(name));
            }
        }
        return made;
    }

    Argument argument(Argument made) {
        made.stream = stream(made.stream);
        made.variable = variable(made.variable);
        made.text = renamed_text(made.text, own_.names);
        made.length = extent(made.length);
        made.mentions = mentions(made.mentions);
        made.in_subscripts = mentions(made.in_subscripts);
        for (int& each : made.measured) each = stream(each);
        return made;
    }

    void copy(const Apply& old) {
        Apply made = old;
        for (Argument& each : made.arguments) each = argument(std::move(each));
        std::set<std::string> words;
        for (const std::string& each : made.words) words.insert(word(each));
        made.words = std::move(words);
        made.nesting = call().nesting;
        made.instance = number_;
        out_->push_back({std::move(made)});
    }

    void copy(const Opaque& old) {
        Opaque made{old.barrier, mentions(old.uses), mentions(old.assigns), old.has_effects};
        for (const auto& [name, line] : old.declares) made.declares[word(name)] = line;
        const auto& receiver = call().receiver;
        // What declared the result now assigns the receiver.
        if (receiver && receiver->is_in_place && !receiver->is_declared &&
            made.declares.erase(receiver->name) > 0 &&
            all_->variables[routine_->result].has_initial_value) {
            made.uses.add(receiver->mentions);
            made.assigns.add(receiver->mentions);
            made.has_effects = true;
        }
        out_->push_back({std::move(made)});
    }

    void copy(const Declare& old) {
        Stream made = all_->streams[old.stream];
        made.name = word(made.name);
        made.function = own_.function;
        made.instance = number_;
        Shape& shape = made.shape;
        for (ir::Expr& each : shape.extents) each = extent(each);
        for (std::size_t at = 0; at < shape.words.size(); ++at) {
            if (at == 0 || (shape.words[at - 1] != "." && shape.words[at - 1] != "->"))
                shape.words[at] = word(shape.words[at]);
        }
        shape.epoch = epoch(shape.epoch);
        if (shape.region != none) shape.region = call().region;
        const auto number = static_cast<int>(program_->streams.size());
        own_.streams[old.stream] = number;
        program_->streams.push_back(std::move(made));
        out_->push_back({Declare{number}});
    }

    void copy(const Measure& old) { out_->push_back({Measure{stream(old.stream)}}); }

    void copy(const Call& old) {
        Call made = old;
        for (Call::Value& each : made.arguments) {
            each.argument = argument(std::move(each.argument));
            each.extent = extent(each.extent);
        }
        if (made.receiver) rebind(*made.receiver);
        made.nesting = call().nesting;
        made.epoch = epoch(made.epoch);
        made.region = call().region;
        Copier(*all_, {std::move(made), own_.function, number_}, *out_).run();
    }

    void rebind(Call::Receiver& inner) {
        inner.name = word(inner.name);
        inner.variable = variable(inner.variable);
        inner.mentions = mentions(inner.mentions);
    }

    template <typename Other>
    void copy(const Other& /*operation*/) {
        throw std::logic_error(callee_->name + " has an operation that no routine may have");
    }

    Copying* all_;
    Program* program_;
    const Function* callee_;
    const Routine* routine_;
    Instance own_;
    Block* out_;
    int number_;
    std::map<std::string, const Call::Value*> values_; ///< by parameter
    std::map<int, int> epochs_;
};

void inline_in(Block& block, int function, Copying& all, std::size_t& room) {
    Block result;
    for (Operation& operation : block) {
        if (auto* loop = operation.as<Repeat>()) inline_in(loop->body, function, all, room);
        const Call* call = operation.as<Call>();
        const std::size_t size = call ? all.routines.at(call->function).routine.value().size : 0;
        if (!call || size > room) {
            result.push_back(std::move(operation));
            continue;
        }
        room -= size;
        Copier(all, {*call, function}, result).run();
    }
    block = std::move(result);
}

} // namespace

void inline_calls(Program& program, bool (*is_reserved)(std::string_view name)) {
    std::map<int, Function> routines;
    for_each<Call>(program, [&](const Call& call) {
        routines.try_emplace(call.function, program.functions[call.function]);
    });
    if (routines.empty()) return;
    Copying all{program, is_reserved, std::move(routines), program.variables, program.streams};
    std::size_t room = 20000 + (8 * program.size);
    for (int function = 0; function < std::ssize(program.functions); ++function) {
        all.made.clear();
        inline_in(program.functions[function].body, function, all, room);
    }
}

} // namespace freshet::stream
