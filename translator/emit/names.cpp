#include "emit/names.h"

#include "emit/dialect.h"
#include "emit/reserved.h"
#include "schedule/facts.h"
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

std::string name_called_by(const std::string& pattern) {
    return pattern.substr(0, pattern.find_first_of("(<"));
}

std::string word_for(const ir::Type& type) {
    return type.record ? type_text(type, dialect_of(Target::brook)) : name_of(type);
}

class Collector {
public:
    explicit Collector(const ir::Module& module, const Library* library = nullptr)
        : module_(&module) {
        contents.library = library;
    }

    void add(const ir::Function& function) {
        if (!seen_.insert(function.name).second) return;
        for (const ir::Parameter& parameter : function.parameters) {
            add(parameter.variable->type);
        }
        if (const std::string* name =
                contents.library ? contents.library->name_of(function, *module_) : nullptr) {
            if (function.instance && function.kind != FunctionKind::driver)
                add((*module_)[function.instance->combiner]);
            contents.borrowed.emplace_back(&function, *name);
            return;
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

    Contents finish() {
        for (const ir::Declare& array : module_->constants) {
            if (arrays.contains(array.variable)) contents.arrays.push_back(&array);
        }
        std::ranges::stable_partition(contents.functions, [](const ir::Function* function) {
            return function->kind == FunctionKind::helper;
        });
        return std::move(contents);
    }

    Contents contents;
    ir::VarSet arrays;

private:
    void add(const ir::Type& type) {
        if (!types_.insert({type.record.get(), type.scalar, type.width, type.lanes}).second) return;
        if (type.lanes > 0) {
            contents.has_hints = true;
            add(type.of_one_lane());
            if (type.is_vector()) add(type.component());
            if (type.lanes > 1 && !type.record && !type.is_vector()) contents.wide.push_back(type);
            if (type.record) {
                for (const ir::Field& field : type.record->fields)
                    add(field.type.with_lanes(type.lanes));
            }
            if ((type.record || type.is_vector()) && records_.insert(name_of(type)).second)
                contents.records.push_back(type);
        } else if (!type.record) {
            contents.types.insert(name_of(type));
        } else if (type.record->kind == ir::Record::Kind::geometry) {
            if (!geometry_.insert(name_of(type)).second) return;
            for (const ir::Field& field : type.record->fields) add(field.type);
            contents.geometry.push_back(type);
        } else if (records_.insert(type.record->name).second) {
            for (const ir::Field& field : type.record->fields) {
                add(field.type);
                if (field.type.is_vector()) add(ir::packed_type(field.type));
            }
            contents.records.push_back(type);
        }
    }

    std::set<std::string> records_;
    std::set<std::string> geometry_;
    const ir::Module* module_;
    std::unordered_set<std::string> seen_;
    std::set<std::tuple<const ir::Record*, ir::Scalar, int, int>> types_;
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

Contents contents_of(const ir::Module& module, const Library* library) {
    Collector collector(module, library);
    for (const ir::Function& function : module.functions()) {
        if (function.kind >= FunctionKind::entry) collector.add(function);
    }
    return collector.finish();
}

Contents whole_contents_of(const ir::Module& module) {
    Collector collector(module);
    for (const ir::Function& function : module.functions()) collector.add(function);
    return collector.finish();
}

Contents contents_of_library(const ir::Module& module) {
    Collector collector(module);
    for (const ir::Function& function : module.functions()) {
        if (function.kind == FunctionKind::helper || function.instance) collector.add(function);
    }
    Contents contents = collector.finish();
    contents.is_library = true;
    return contents;
}

bool is_runtimes(const ir::Type& record) {
    return record == ir::point_type() || record == ir::layout_type() || record == ir::box_type() ||
           record == schedule::sweep_variable()->type;
}

void Names::name_borrowed(const Contents& contents, NamePool& pool) {
    const std::set<std::string> outer(contents.outer_names.begin(), contents.outer_names.end());
    for (const auto& [function, name] : contents.borrowed) {
        const bool is_hidden = pool.has(name) || outer.contains(name);
        std::string& own = functions_[function->name];
        own = is_hidden ? contents.library->space() + "::" + name : name;
        mentions_[function->name] = {own};
        if (function->kind == FunctionKind::driver) for_any_entry_.insert(function->name);
        if (!function->instance || function->kind == FunctionKind::driver) continue;
        const std::string& combiner = functions_.at(function->instance->combiner);
        mentions_[function->name].push_back(combiner);
        own += '<' + combiner + '>';
    }
    for (const auto& each : contents.borrowed) pool.take(each.second);
}

Names::Names(const Contents& contents) {
    NamePool pool(is_reserved_at_file_scope);
    for (const ir::Type& type : contents.records)
        pool.take(*records_.insert(type_text(type, dialect_of(Target::brook))).first);
    for (const std::string& pattern : contents.patterns) pool.take(name_called_by(pattern));
    // The runtime finds entry points by name, and the user's names go before those of helpers.
    for (const ir::Function* function : contents.functions) {
        if (function->kind < FunctionKind::entry) continue;
        pool.take(functions_[function->name] = contents.is_library
                                                   ? function->instance.value().of
                                                   : schedule::entry_symbol(*function));
        if (contents.is_library) for_any_entry_.insert(function->name);
    }
    for (const ir::Function* function : contents.functions) {
        if (function->kind != FunctionKind::kernel) continue;
        functions_[function->name] = contents.is_library && function->instance
                                         ? function->instance->of
                                         : pool.claim(in_ascii(ir::word_of(function->name)));
    }
    for (const ir::Expr& literal : contents.named_literals) {
        literals_[key_of(literal)] = pool.claim(literal->as<ir::Literal>()->name);
    }
    for (const ir::Declare* array : contents.arrays)
        arrays_[array->variable] = pool.claim(in_ascii(array->variable->name));
    name_borrowed(contents, pool);
    for (const ir::Function* function : contents.functions) {
        if (function->kind != FunctionKind::helper) continue;
        const std::string wish = ir::word_of(function->name);
        const bool may_overload = contents.is_library && !is_reserved_at_file_scope(wish);
        functions_[function->name] =
            wish.starts_with("operator") || may_overload
                ? wish
                : pool.claim(wish, word_for(function->parameters.empty()
                                                ? function->result
                                                : function->parameters[0].variable->type));
    }
}

const std::string& Names::of_literal(const ir::Expr& literal) const {
    return literals_.at(key_of(literal));
}

void Names::enter(const ir::Function& function) {
    variables_ = {};
    entered_ = function.name;
    // A local may hide only what this function does not use.
    NamePool pool([&](std::string_view name) {
        return is_reserved_in_kernels(name) || records_.contains(name);
    });
    ir::for_each_expression(function.body, [&](const ir::Expr& e) {
        if (const auto* called = e->as<ir::Call>()) {
            pool.take(of_function(called->function));
            if (const auto found = mentions_.find(called->function); found != mentions_.end()) {
                for (const std::string& name : found->second) pool.take(name);
            }
        }
        if (is_named_literal(e)) pool.take(of_literal(e));
        if (e->variable() && e->variable()->kind == ir::Variable::Kind::constant)
            pool.take(of(e->variable()));
        if (e->as<ir::Construct>()) pool.take("make_" + name_of(e->type));
        const auto* native = e->as<ir::Native>();
        if (native) pool.take(name_called_by(native->pattern));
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
        const auto* declare = statement.as<ir::Declare>();
        if (const auto* allocate = statement.as<ir::Allocate>(); declare || allocate) {
            const ir::Var& variable = declare ? declare->variable : allocate->variable;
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
