#include "edits.h"

#include <cmath>
#include <set>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

void visit(std::vector<Statement>& block, const std::function<void(Statement&)>& action) {
    for (Statement& each : block) {
        action(each);
        visit(each.body, action);
    }
}

/// Extents that are equal, or nearly, must change together.
Edit shorten(double least, double by) {
    return [=](Program& program) {
        visit(program, [&](Statement& statement) {
            visit_extents(statement, [&](Expression& each) {
                if (each.op == Op::literal && std::abs(each.number - least) < 4) each.number -= by;
            });
        });
    };
}

/// Replaces the stream in the rest of the block that holds the statement, and removes that.
void bypass(std::vector<Statement>& block, int id, int output, int input) {
    bool is_after = false;
    for (Statement& each : block) {
        if (each.id == id) {
            each = {.id = id};
            is_after = true;
        } else if (is_after) {
            const auto replace = [&](Statement& later) {
                for (Argument& argument : later.arguments) {
                    if (argument.stream == output) argument.stream = input;
                }
            };
            replace(each);
            visit(each.body, replace);
        } else {
            bypass(each.body, id, output, input);
        }
    }
}

/// Whether its name means the same throughout its scope, and any operator can take it.
bool is_plain_stream(const Program& program, int stream) {
    return !program.variables[stream].is_opaque &&
           std::ranges::count(program.variables, stream, &HostVariable::hides) == 0;
}

bool writes_anew(const Statement& call, std::size_t argument) {
    if (call.kind != Kind::launch)
        return argument == 0 && (call.kind == Kind::scan || call.kind == Kind::scatter);
    const Role role = call.kernel->variables[argument].role;
    return role == Role::output || role == Role::pushed;
}

/// What read an output of the call reads one of its inputs.
void add_bypasses(const Program& program, const Statement& call, std::vector<Edit>& edits) {
    const std::vector<Argument>& arguments = call.arguments;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (!writes_anew(call, at)) continue;
        const int output = arguments[at].stream;
        for (const Argument& other : arguments) {
            const int input = other.stream;
            if (input == none || input == output || !is_plain_stream(program, input)) continue;
            if (program.variables[input].element != program.variables[output].element) continue;
            edits.emplace_back([=, id = call.id](Program& edited) {
                for (Function& function : edited.functions)
                    bypass(function.body, id, output, input);
            });
        }
    }
}

/// A scan loses its first value, a scatter its operator and a sort its values.
void drop_optional_argument(Statement& statement) {
    if (statement.kind == Kind::scan) statement.arguments.resize(2);
    if (statement.kind == Kind::scatter) statement.kernel = nullptr;
    if (statement.kind == Kind::sort) statement.arguments.resize(1);
}

/// A constant loses its side effects, and a stream its domains.
void simplify_argument(Argument& argument) {
    argument.domains.clear();
    if (has_effects(argument) || argument.scalar.op == Op::extent) {
        argument.scalar = literal(1, argument.scalar.type);
    }
}

} // namespace

void visit(Program& program, const std::function<void(Statement&)>& action) {
    visit(program.globals, action);
    for (Function& function : program.functions) {
        visit(function.setup, action);
        visit(function.body, action);
    }
}

Edit at_statement(int id, const std::function<void(Statement&)>& change) {
    return [=](Program& program) {
        visit(program, [&](Statement& each) {
            if (each.id == id) change(each);
        });
    };
}

std::vector<Edit> removals(Program program) {
    std::vector<Edit> edits;
    visit(program, [&](const Statement& each) {
        if (each.kind == Kind::nothing || declares(each)) return;
        edits.push_back(at_statement(each.id, [](Statement& own) { own = {.id = own.id}; }));
        if (each.kind == Kind::loop && each.number > 1) {
            edits.push_back(at_statement(each.id, [](Statement& own) { own.number = 1; }));
        }
    });
    std::ranges::reverse(edits);
    return edits;
}

void visit_extents(Statement& statement, const std::function<void(Expression&)>& action) {
    std::ranges::for_each(statement.extents, action);
    for (Argument& argument : statement.arguments) {
        if (statement.kind == Kind::declare_scalar) action(argument.scalar);
        for (Domain& domain : argument.domains) std::ranges::for_each(domain.high, action);
    }
}

std::vector<Edit> simpler_arguments(Program program) {
    std::vector<Edit> edits;
    std::set<double> extents;
    visit(program, [&](Statement& each) {
        visit_extents(each, [&](const Expression& extent) {
            if (extent.op == Op::literal && extent.number > 6) extents.insert(extent.number);
        });
        add_bypasses(program, each, edits);
        edits.push_back(at_statement(each.id, drop_optional_argument));
        edits.push_back(at_statement(each.id, [](Statement& own) {
            own.style = Style::plain;
            for (Argument& argument : own.arguments) argument.is_disguised = false;
        }));
        for (std::size_t at = 0; at < each.arguments.size(); ++at) {
            edits.push_back(at_statement(each.id, [=](Statement& own) {
                if (at < own.arguments.size()) simplify_argument(own.arguments[at]);
            }));
        }
    });
    for (std::size_t at = 0; at < program.variables.size(); ++at) {
        if (!program.variables[at].is_reference || program.variables[at].is_stream) continue;
        edits.emplace_back(
            [=](Program& edited) { edited.variables[at].spelling = Spelling::ampersand; });
    }
    for (const double extent : extents) {
        for (const double smaller : {4.0, std::ceil(extent / 2)}) {
            edits.push_back(shorten(extent, extent - smaller));
        }
    }
    return edits;
}

} // namespace random_programs
