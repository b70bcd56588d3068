// Each round builds one executable with every small edit made alone, and another in which those
// that kept the failure are made together.
#include "print.h"
#include "trial.h"

#include <cmath>
#include <set>

namespace random_programs {
namespace {

using Kind = Statement::Kind;
using Edit = std::function<void(Program&)>;

constexpr std::size_t most_candidates = 48;

void visit(std::vector<Statement>& block, const std::function<void(Statement&)>& action) {
    for (Statement& each : block) {
        action(each);
        visit(each.body, action);
    }
}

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

/// Bypasses an operation: what read its output reads one of its inputs.
Edit replace_stream(int id, int output, int input) {
    return [=](Program& program) {
        bool is_after = false;
        visit(program, [&](Statement& each) {
            for (Argument& argument : each.arguments) {
                if (is_after && argument.stream == output) argument.stream = input;
            }
            if (each.id != id) return;
            each = {.id = id};
            is_after = true;
        });
    };
}

bool writes_anew(const Statement& call, std::size_t argument) {
    if (call.kind != Kind::launch)
        return argument == 0 && (call.kind == Kind::scan || call.kind == Kind::scatter);
    const Role role = call.kernel->variables[argument].role;
    return role == Role::output || role == Role::pushed;
}

void add_bypasses(const Program& program, const Statement& call, std::vector<Edit>& edits) {
    const std::vector<Argument>& arguments = call.arguments;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (!writes_anew(call, at)) continue;
        const int output = arguments[at].stream;
        for (const Argument& other : arguments) {
            // An earlier variable is visible wherever a later one is.
            if (other.stream == none || other.stream >= output) continue;
            if (program.variables[other.stream].element != program.variables[output].element)
                continue;
            if (program.variables[output].is_global) continue;
            edits.push_back(replace_stream(call.id, output, other.stream));
        }
    }
}

/// A scan loses its first value, a scatter its operator and a sort its values.
void drop_optional_argument(Statement& statement) {
    if (statement.kind == Kind::scan) statement.arguments.resize(2);
    if (statement.kind == Kind::scatter) statement.kernel = nullptr;
    if (statement.kind == Kind::sort) statement.arguments.resize(1);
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
            if (each.arguments[at].domains.empty()) continue;
            edits.push_back(at_statement(each.id, [=](Statement& own) {
                if (at < own.arguments.size()) own.arguments[at].domains.clear();
            }));
        }
    });
    for (const double extent : extents) {
        for (const double smaller : {4.0, std::ceil(extent / 2)}) {
            edits.push_back(shorten(extent, extent - smaller));
        }
    }
    return edits;
}

/// The way from a kernel's body down to a step or an expression. It stays valid while other parts
/// of the kernel change.
using Path = std::vector<std::size_t>;

Edit in_kernel(int id, const std::function<void(Kernel&)>& change) {
    return at_statement(id, [=](Statement& own) {
        if (!own.kernel) return;
        Kernel kernel = *own.kernel;
        change(kernel);
        own.kernel = std::make_shared<Kernel>(kernel);
    });
}

Edit keep_operand(int id, std::size_t step, const Path& path, const Expression& kept) {
    return in_kernel(id, [=](Kernel& kernel) {
        Expression* place = &kernel.body[step].value;
        for (const std::size_t at : path) {
            if (at >= place->operands.size()) return;
            place = &place->operands[at];
        }
        if (place->type == kept.type || (is_integer(place->type) && is_integer(kept.type))) {
            *place = kept;
        }
    });
}

void add_prunings(int id, std::size_t step, const Expression& whole, Path& path,
                  std::vector<Edit>& edits) {
    if (whole.op == Op::call) return;
    for (std::size_t at = 0; at < whole.operands.size(); ++at) {
        const Expression& operand = whole.operands[at];
        if (operand.op == Op::literal) continue;
        edits.push_back(keep_operand(id, step, path, operand));
        path.push_back(at);
        add_prunings(id, step, operand, path, edits);
        path.pop_back();
    }
}

std::vector<Edit> simpler_kernels(Program program) {
    std::vector<Edit> edits;
    visit(program, [&](const Statement& each) {
        // A reduce function might not stay associative.
        if (!each.kernel || each.kernel->family == "reduce") return;
        for (std::size_t at = 0; at < each.kernel->body.size(); ++at) {
            const Step& step = each.kernel->body[at];
            if (step.kind != Step::Kind::declare) {
                edits.push_back(in_kernel(each.id, [=](Kernel& kernel) {
                    kernel.body[at] = {};
                    kernel.keeps_old_values = true;
                }));
            }
            Path path;
            add_prunings(each.id, at, step.value, path, edits);
        }
    });
    return edits;
}

class Shrinker {
public:
    Shrinker(Case failing, const Setting& setting, bool was_built, std::filesystem::path folder)
        : best(std::move(failing)), setting_(&setting), was_built_(was_built),
          folder_(std::move(folder)) {}

    /// Whether any of the edits helped.
    bool round(const std::vector<Edit>& edits) {
        std::set<std::string> seen;
        std::vector<Case> alone;
        std::vector<const Edit*> tried;
        for (const Edit& edit : edits) {
            const std::optional<Case> edited = apply(edit, best);
            if (edited && seen.insert(print_file({&edited->program})).second) {
                alone.push_back(*edited);
                tried.push_back(&edit);
            }
            if (alone.size() < most_candidates && &edit != &edits.back()) continue;
            if (combine(tried, still_failing(alone))) return true;
            alone.clear();
            tried.clear();
        }
        return false;
    }

    Case best;

private:
    static std::pair<std::size_t, double> size_of(Program program) {
        double extents = 0;
        visit(program, [&](Statement& statement) {
            if (statement.kind == Kind::loop) extents += statement.number;
            visit_extents(statement, [&](const Expression& each) { extents += each.number; });
        });
        return {print_file({&program}).size(), extents};
    }

    /// Nothing, unless the result is smaller and is defined.
    static std::optional<Case> apply(const Edit& edit, const Case& before) {
        Program program = before.program;
        edit(program);
        if (size_of(program) >= size_of(before.program)) return {};
        try {
            PushedShapes unknown;
            rehearse(program, none, unknown);
            return Case{program, run_reference(program)};
        } catch (const Undefined&) {
            return {};
        }
    }

    [[nodiscard]] std::vector<std::size_t> still_failing(const std::vector<Case>& cases) const {
        std::vector<std::size_t> failing;
        if (cases.empty()) return failing;
        for (const Failure& failure : try_cases(cases, *setting_, folder_, true).failures) {
            if (failure.was_built == was_built_) failing.push_back(failure.index);
        }
        return failing;
    }

    bool combine(const std::vector<const Edit*>& edits, const std::vector<std::size_t>& harmless) {
        std::vector<Case> together;
        for (const std::size_t at : harmless) {
            const std::optional<Case> edited =
                apply(*edits[at], together.empty() ? best : together.back());
            if (edited) together.push_back(*edited);
        }
        if (together.empty()) return false;
        const std::vector<std::size_t> failing =
            together.size() > 1 ? still_failing(together) : std::vector<std::size_t>();
        best = together[failing.empty() ? 0 : failing.back()];
        return true;
    }

    const Setting* setting_;
    bool was_built_;
    std::filesystem::path folder_;
};

} // namespace

Case shrink(Case failing, const Setting& setting, bool was_built,
            const std::filesystem::path& folder) {
    Shrinker shrinker(std::move(failing), setting, was_built, folder);
    for (const auto edits_of : {removals, simpler_arguments, simpler_kernels, removals}) {
        while (shrinker.round(edits_of(shrinker.best.program))) {
        }
    }
    return shrinker.best;
}

} // namespace random_programs
