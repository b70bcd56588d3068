#include "emit/manifest_steps.h"

#include "emit/names.h"

namespace freshet::emit {
namespace {

class StepWriter {
public:
    explicit StepWriter(const Names& names) : names_(&names) {}

    [[nodiscard]] Json steps(const ir::Block& block) const {
        Json all = Json::array();
        for (const ir::Statement& statement : block) add(all, statement);
        return all;
    }

private:
    /// `head`, and then the values of `operands`.
    [[nodiscard]] Json listed(Json head, const std::vector<ir::Expr>& operands) const {
        for (const ir::Expr& each : operands) head.push_back(value(each));
        return head;
    }

    [[nodiscard]] Json value(const ir::Expr& e) const {
        if (const auto* literal = e->as<ir::Literal>()) return literal->whole;
        if (e->variable()) return names_->of(e->variable());
        if (e->as<ir::Convert>()) return value(e->operands[0]);
        if (const auto* member = e->as<ir::Member>())
            return Json::array({".", value(e->operands[0]), member->name});
        if (e->as<ir::Construct>()) {
            Json fields = Json::object();
            for (const ir::Expr& each : e->operands)
                fields[e->type.record->fields[fields.size()].name] = value(each);
            return fields;
        }
        Json head = Json::array();
        if (const auto* operation = e->as<ir::Operation>())
            head.push_back(facts(operation->op).symbol);
        if (e->as<ir::Select>()) head.push_back("?");
        if (const auto* named = e->as<ir::Intrinsic>()) head.push_back(named->name);
        if (const auto* call = e->as<ir::Call>())
            head = Json::array({"call", names_->of_function(call->function)});
        if (const auto* request = e->as<ir::Request>()) {
            head.push_back(request->name);
            if (!request->entry.empty()) head.push_back(request->entry);
        }
        return listed(std::move(head), e->operands);
    }

    void add(Json& all, const ir::Statement& statement) const {
        const auto step = [&](Json::initializer_list_t parts) {
            all.push_back(Json::array(parts));
        };
        if (const auto* declare = statement.as<ir::Declare>())
            step({"set", names_->of(declare->variable), value(declare->values[0])});
        if (const auto* assign = statement.as<ir::Assign>())
            step({"set", value(assign->place), value(assign->value)});
        if (const auto* evaluate = statement.as<ir::Evaluate>())
            all.push_back(value(evaluate->call));
        if (const auto* exit = statement.as<ir::Return>()) step({"return", value(exit->value)});
        if (const auto* fork = statement.as<ir::If>())
            step({"if", value(fork->test), steps(fork->then), steps(fork->otherwise)});
        if (const auto* memory = statement.as<ir::Allocate>()) {
            step({"set", names_->of(memory->variable),
                  Json::array({memory->is_zeroed ? "zeros" : "allocate", value(memory->count),
                               memory->variable->type.bytes()})});
        }
        if (const auto* launch = statement.as<ir::Launch>()) {
            step({"launch", launch->entry, value(launch->groups),
                  launch->runs_tasks ? Json(1) : value(launch->threads),
                  listed(Json::array(), launch->arguments)});
        }
        const auto* loop = statement.as<ir::Loop>();
        if (!loop) return;
        Json body = steps(loop->body);
        for (const ir::Statement& each : loop->step) add(body, each);
        for (const ir::Statement& each : loop->start) add(all, each);
        if (loop->kind == ir::Loop::Kind::test_last)
            all.insert(all.end(), body.begin(), body.end());
        step({"while", value(loop->test), body});
    }

    const Names* names_;
};

} // namespace

Json driver_functions(const ir::Module& drivers) {
    const Contents contents = contents_of(drivers);
    Names names(contents);
    Json functions = Json::object();
    for (const ir::Function* function : contents.functions) {
        names.enter(*function);
        Json parameters = Json::array();
        for (const ir::Parameter& each : function->parameters)
            parameters.push_back(names.of(each.variable));
        functions[names.of_function(function->name)] = {
            {"parameters", parameters}, {"steps", StepWriter(names).steps(function->body)}};
    }
    return functions;
}

} // namespace freshet::emit
