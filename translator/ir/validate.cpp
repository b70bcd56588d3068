#include "ir/intrinsics.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace freshet::ir {
namespace {

class Validator {
public:
    Validator(const Module& module, const Function& function, std::string_view pass)
        : module_(&module), function_(&function), pass_(pass) {}

    void run() {
        for (const Parameter& parameter : function_->parameters) declare(parameter.variable);
        check(function_->body);
        require(function_->result.is_void() || !falls_through(function_->body),
                "a path returns no value");
    }

private:
    void require(bool holds, std::string_view fault) const {
        if (holds) return;
        throw std::logic_error(fmt::format("after {}, in {}: {}", pass_, function_->name, fault));
    }

    void require_driver() const {
        require(function_->kind == Function::Kind::driver, "only a driver can use the runtime");
    }

    void declare(const Var& variable) {
        require(visible_.insert(variable).second, "a variable is declared twice");
        declared_.push_back(variable);
    }

    void leave_scope(std::size_t mark) {
        for (; declared_.size() > mark; declared_.pop_back()) visible_.erase(declared_.back());
    }

    void check_call(const Expr& e) const {
        const Function* callee = module_->find(e->as<Call>()->function);
        require(callee != nullptr, "an unknown function is called");
        require(callee->result == e->type, "a call has the wrong type");
        require(std::ranges::equal(e->operands, callee->parameters,
                                   [](const Expr& argument, const Parameter& parameter) {
                                       return argument->type == parameter.variable->type;
                                   }),
                "a call's arguments do not match");
    }

    void check(const Expr& e) const {
        const auto& operands = e->operands;
        if (const Var variable = e->variable()) {
            if (visible_.contains(variable) || variable->kind == Variable::Kind::constant) return;
            require(false, variable->name + " is used outside its scope");
        } else if (e->as<Operation>()) {
            require(operands[0]->type.scalar == operands.back()->type.scalar,
                    "operands differ in type");
        } else if (e->as<Select>()) {
            require(operands[1]->type == e->type && operands[2]->type == e->type,
                    "the arms of a choice differ in type");
        } else if (e->as<Convert>()) {
            require(operands[0]->type.width == e->type.width, "a conversion changes the width");
        } else if (e->as<Call>()) {
            check_call(e);
        } else if (e->as<Request>()) {
            require_driver();
        } else if (const auto* named = e->as<Intrinsic>()) {
            const IntrinsicFacts* facts = find_intrinsic(named->name);
            const bool takes_any = named->name == "report";
            require(facts && (takes_any || facts->parameters.size() == operands.size()),
                    "a bad intrinsic");
        }
    }

    void check(const Statement& statement) {
        const std::size_t mark = declared_.size();
        if (const auto* loop = statement.as<Loop>()) {
            for (const Statement& start : loop->start) check(start);
        }
        for (const Expr& root : expressions_of(statement)) {
            for_each_expression(root, [&](const Expr& e) { check(e); });
        }
        if (const auto* declaration = statement.as<Declare>()) {
            for (const Expr& value : declaration->values) {
                require(value->type == declaration->variable->type, "a mistyped initial value");
            }
            declare(declaration->variable);
        } else if (const auto* allocate = statement.as<Allocate>()) {
            require_driver();
            declare(allocate->variable);
        } else if (statement.as<Launch>()) {
            require_driver();
        } else if (const auto* assign = statement.as<Assign>()) {
            require(assign->place->type == assign->value->type, "a mistyped assignment");
        } else if (const auto* exit = statement.as<Return>()) {
            require((exit->value ? exit->value->type : Type{}) == function_->result,
                    "a mistyped result");
        } else if (const auto* loop = statement.as<Loop>()) {
            check(loop->body);
            check(loop->step);
            leave_scope(mark);
        } else {
            for (const Block* inner : blocks_of(statement)) check(*inner);
        }
    }

    void check(const Block& block) {
        const std::size_t mark = declared_.size();
        for (const Statement& statement : block) check(statement);
        leave_scope(mark);
    }

    const Module* module_;
    const Function* function_;
    std::string_view pass_;
    VarSet visible_;
    std::vector<Var> declared_;
};

bool fits(const Expr& argument, const Parameter& parameter) {
    const Var given = argument->variable();
    const bool is_buffer = given ? given->kind == Variable::Kind::buffer
                                 : argument->as<Request>() && argument->as<Request>()->takes_list;
    return name_of(argument->type) == name_of(parameter.variable->type) &&
           is_buffer == (parameter.variable->kind == Variable::Kind::buffer);
}

} // namespace

void validate_launches(const Module& drivers, const Module& kernels) {
    for (const Function& driver : drivers.functions()) {
        for_each_statement(driver.body, [&](const Statement& statement) {
            const auto* launch = statement.as<Launch>();
            // It may be for another kind of device.
            const Function* entry = launch ? kernels.find("." + launch->entry) : nullptr;
            if (!entry) return;
            std::span parameters(entry->parameters);
            if (parameters[0].role == Role::task) parameters = parameters.subspan(1);
            if (std::ranges::equal(launch->arguments, parameters, fits)) return;
            throw std::logic_error(fmt::format("in {}: the arguments do not match those of {}",
                                               driver.name, launch->entry));
        });
    }
}

void validate(const Module& module, std::string_view pass) {
    for (const Function& function : module.functions()) validate(function, module, pass);
}

void validate(const Function& function, const Module& module, std::string_view pass) {
    Validator(module, function, pass).run();
}

} // namespace freshet::ir
