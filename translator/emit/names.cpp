#include "emit/names.h"

#include "emit/reserved.h"
#include "schedule/schedule.h"
#include "support/ascii.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::emit {
namespace {

using FunctionKind = ir::Function::Kind;

/// A macro may be redefined, so the value is part of it.
std::string key_of(const ir::Expr& e) {
    const ir::Literal& literal = *e->as<ir::Literal>();
    return fmt::format("{} {} {} {}", literal.name, name_of(e->type), literal.whole, literal.real);
}

bool is_named_literal(const ir::Expr& e) {
    return e->as<ir::Literal>() && !e->as<ir::Literal>()->name.empty();
}

class Collector {
public:
    explicit Collector(const ir::Module& module) : module_(&module) {}

    void add(const ir::Function& function) {
        if (!seen_.insert(function.name).second) return;
        for (const ir::Parameter& parameter : function.parameters) {
            add(parameter.variable->type);
        }
        ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
            const auto* declare = statement.as<ir::Declare>();
            if (declare) add(declare->variable->type);
            const auto* loop = statement.as<ir::Loop>();
            contents.has_hints |= loop && loop->hint.starts_with("FRESHET_");
        });
        ir::for_each_expression(function.body, [&](const ir::Expr& e) {
            add(e->type);
            if (const auto* called = e->as<ir::Call>()) add((*module_)[called->function]);
            if (const auto* native = e->as<ir::Native>()) contents.patterns.insert(native->pattern);
            if (is_named_literal(e) && seen_.insert(key_of(e)).second)
                contents.named_literals.push_back(e);
            if (e->variable() && e->variable()->kind == ir::Variable::Kind::constant)
                arrays.insert(e->variable());
        });
        contents.functions.push_back(&function);
    }

    Contents contents;
    ir::VarSet arrays;

private:
    void add(const ir::Type& type) {
        if (!type.record && !plain_types_.insert({type.scalar, type.width}).second) return;
        if (!type.record || type.record->kind == ir::Record::Kind::geometry) {
            contents.types.insert(name_of(type));
        } else if (records_.insert(type.record->name).second) {
            for (const ir::Field& field : type.record->fields) {
                add(field.type);
                if (field.type.is_vector()) add(ir::packed_type(field.type));
            }
            contents.records.push_back(type);
        }
    }

    std::set<std::string> records_;
    const ir::Module* module_;
    std::unordered_set<std::string> seen_;
    std::set<std::pair<ir::Scalar, int>> plain_types_;
};

} // namespace

std::string NamePool::claim(std::string_view wish, std::string_view suffix) {
    const auto is_free = [&](const std::string& name) {
        return !taken_.contains(name) && !is_reserved_(name);
    };
    const std::string base = without_reserved_prefix(wish);
    std::string name = base;
    if (!is_free(name) && !suffix.empty()) name = fmt::format("{}_{}", base, suffix);
    if (is_reserved_(name)) name = base + "_";
    while (!is_free(name)) {
        name = fmt::format("{}_{}", base, ++last_numbers_[base] + 1);
        if (is_reserved_(name)) name += '_';
    }
    taken_.insert(name);
    return name;
}

void NamePool::release(const std::string& name) { taken_.erase(name); }

Contents contents_of(const ir::Module& module, bool keeps_everything) {
    Collector collector(module);
    for (const ir::Function& function : module.functions()) {
        if (function.kind == FunctionKind::entry || keeps_everything) collector.add(function);
    }
    for (const ir::Declare& array : module.constants) {
        if (collector.arrays.contains(array.variable)) collector.contents.arrays.push_back(&array);
    }
    std::ranges::stable_partition(collector.contents.functions, [](const ir::Function* function) {
        return function->kind == FunctionKind::helper;
    });
    return std::move(collector.contents);
}

Names::Names(const Contents& contents) {
    NamePool pool(is_reserved_at_file_scope);
    for (const ir::Type& type : contents.records)
        pool.take(*records_.insert(record_name(*type.record)).first);
    // The runtime finds entry points by name, and the user's names go before those of helpers.
    for (const ir::Function* function : contents.functions) {
        if (function->kind == FunctionKind::entry)
            pool.take(functions_[function->name] = schedule::entry_symbol(*function));
    }
    for (const ir::Function* function : contents.functions) {
        if (function->kind == FunctionKind::kernel)
            functions_[function->name] = pool.claim(in_ascii(ir::word_of(function->name)));
    }
    for (const ir::Expr& literal : contents.named_literals) {
        literals_[key_of(literal)] = pool.claim(literal->as<ir::Literal>()->name);
    }
    for (const ir::Declare* array : contents.arrays)
        arrays_[array->variable] = pool.claim(in_ascii(array->variable->name));
    for (const ir::Function* function : contents.functions) {
        if (function->kind != FunctionKind::helper) continue;
        const std::string wish = ir::word_of(function->name);
        functions_[function->name] =
            wish.starts_with("operator")
                ? wish
                : pool.claim(wish, name_of(function->parameters[0].variable->type));
    }
}

const std::string& Names::of_literal(const ir::Expr& literal) const {
    return literals_.at(key_of(literal));
}

void Names::enter(const ir::Function& function) {
    variables_ = {};
    // A local may hide only what this function does not use.
    NamePool pool([&](std::string_view name) {
        return is_reserved_in_kernels(name) || records_.contains(name);
    });
    ir::for_each_expression(function.body, [&](const ir::Expr& e) {
        if (const auto* called = e->as<ir::Call>()) pool.take(of_function(called->function));
        if (is_named_literal(e)) pool.take(of_literal(e));
        if (e->variable() && e->variable()->kind == ir::Variable::Kind::constant)
            pool.take(of(e->variable()));
        if (e->as<ir::Construct>()) pool.take("make_" + name_of(e->type));
        const auto* native = e->as<ir::Native>();
        if (native) pool.take(native->pattern.substr(0, native->pattern.find('(')));
    });
    std::set<std::string> locals;
    ir::for_each_statement(function.body, [&](const ir::Statement& statement) {
        if (const auto* declare = statement.as<ir::Declare>())
            locals.insert(declare->variable->name);
    });
    for (const ir::Parameter& parameter : function.parameters) {
        // A position is Freshet's own, so it makes way for the user's names.
        const ir::Variable& variable = *parameter.variable;
        const bool makes_way =
            parameter.role == ir::Role::position && locals.contains(variable.name);
        variables_[parameter.variable] =
            pool.claim(makes_way ? variable.name + "_point" : variable.name, variable.suffix);
    }
    std::vector<std::string> claimed;
    name_block(function.body, pool, claimed);
}

void Names::name_block(const ir::Block& block, NamePool& pool, std::vector<std::string>& claimed) {
    for (const ir::Statement& statement : block) {
        if (const auto* declare = statement.as<ir::Declare>()) {
            const ir::Var& variable = declare->variable;
            claimed.push_back(variables_[variable] = pool.claim(variable->name, variable->suffix));
        }
        const std::vector<const ir::Block*> blocks = blocks_of(statement);
        const std::size_t mark = claimed.size();
        for (const ir::Block* inner : blocks) {
            name_block(*inner, pool, claimed);
            // What a loop's header declares lasts through its body.
            if (statement.as<ir::Loop>() && inner != blocks.back()) continue;
            for (; claimed.size() > mark; claimed.pop_back()) pool.release(claimed.back());
        }
    }
}

} // namespace freshet::emit
