#include "print.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

class ProgramPrinter {
public:
    ProgramPrinter(const Program& program, int number, KernelTexts& kernels)
        : program_(&program), number_(number), kernels_(&kernels) {}

    std::string text() {
        function(0);
        return statements(program_->globals, "") + functions_;
    }

private:
    [[nodiscard]] const Element& element(int at) const { return program_->variables[at].element; }

    std::string name(int at) {
        mentioned_.insert(at);
        const HostVariable& own = program_->variables[at];
        if (own.is_global) return fmt::format("g{}_{}", at, number_);
        return fmt::format("{}{}", own.is_stream ? 's' : 'k', at);
    }

    std::string expression(const Expression& each) {
        return print(each, [&](int at) { return name(at); }, *kernels_);
    }

    template <typename Range>
    std::string list(const Range& expressions) {
        std::vector<std::string> parts;
        parts.reserve(expressions.size());
        for (const Expression& each : expressions) parts.push_back(expression(each));
        return fmt::format("{}", fmt::join(parts, ", "));
    }

    std::string argument(const Argument& each) {
        if (each.stream == none) return expression(each.scalar);
        std::string text = name(each.stream);
        if (each.is_disguised) text = fmt::format("(ints[0] ? {0} : {0})", text);
        for (const auto& [low, high] : each.domains) {
            text += low.size() == 1 ? fmt::format(".domain({}, {})", list(low), list(high))
                                    : fmt::format(".domain(int{0}({1}), int{0}({2}))", low.size(),
                                                  list(low), list(high));
        }
        return text;
    }

    std::string declarator(int at, const Extents& extents = {}) {
        std::string text = fmt::format("{} {}", name_of(element(at).type), name(at));
        if (!program_->variables[at].is_stream) return text;
        return text + "<" + list(std::views::reverse(extents)) + ">" +
               print_window(element(at).window);
    }

    std::string function(int at) {
        std::string own =
            at == 0 ? fmt::format("program{}", number_) : fmt::format("part{}_{}", at, number_);
        if (!printed_.insert(at).second) return own;
        const Function& function = program_->functions[at];
        std::string body = statements(function.body, "    ");
        body.insert(0, statements(function.setup, "    "));
        std::vector<std::string> parameters;
        parameters.reserve(function.parameters.size());
        for (const int each : function.parameters) parameters.push_back(declarator(each));
        functions_ +=
            fmt::format("static void {}({}) {{\n{}}}\n\n", own, fmt::join(parameters, ", "), body);
        return own;
    }

    [[nodiscard]] std::string window_arguments(const Statement& view) const {
        constexpr std::array names{"CLAMP", "PERIODIC", "ZERO", "HALO"};
        std::string text = fmt::format("STREAM_BOUNDS_{}", names[static_cast<int>(view.bounds)]);
        const Shape& window = element(view.arguments[0].stream).window;
        for (int axis = window.rank - 1; axis >= 0; --axis) {
            const int low = view.low[axis];
            text += view.kind == Kind::group
                        ? fmt::format(", {}", window.extent[axis])
                        : fmt::format(", {}, {}", low, low + window.extent[axis] - 1);
        }
        return text;
    }

    std::string operator_argument(const Statement& each) {
        return each.kernel ? ", " + kernels_->name_for(*each.kernel) : "";
    }

    std::string block(const Statement& owner, const std::string& indent) {
        const std::string text = "{\n" + statements(owner.body, indent + "    ") + indent;
        if (owner.style == Style::with_throw) return "try " + text + "throw 1; } catch (int) {}";
        return owner.style == Style::in_lambda ? "[&] " + text + "}();" : text + "}";
    }

    std::string loop(const Statement& each, const std::string& body) {
        const char* form = "for (int {0} = 0; {0} < {1}; ++{0}) {2}";
        if (each.style == Style::other_keyword) form = "int {0} = 0; do {2} while (++{0} < {1});";
        if (each.style == Style::with_goto) {
            form = "int {0} = 0; again_{0}: {2} if (++{0} < {1}) goto again_{0};";
        }
        return fmt::format(fmt::runtime(form), name(each.variable), each.number, body);
    }

    std::string statement(const Statement& each, const std::string& indent) {
        const std::string body = block(each, indent);
        std::vector<std::string> parts;
        parts.reserve(each.arguments.size());
        for (const Argument& one : each.arguments) parts.push_back(argument(one));
        const std::string all = fmt::format("{}", fmt::join(parts, ", "));
        const int stream = each.arguments.empty() ? none : each.arguments[0].stream;
        switch (each.kind) {
        case Kind::nothing: break;
        case Kind::declare_scalar:
            if (!program_->variables[each.variable].has_alias) {
                return declarator(each.variable) + " = " + all + ";";
            }
            return fmt::format("{0} = {1}, &{2}_too = {2};", declarator(each.variable), all,
                               name(each.variable));
        case Kind::declare_handle: return declarator(each.variable) + " = " + all + ";";
        case Kind::declare_stream: return declarator(each.variable, each.extents) + ";";
        case Kind::declare_iterator:
            return "iter " + declarator(each.variable, each.extents) + " = iter(" + all + ");";
        case Kind::assign: return name(each.variable) + " = " + all + ";";
        case Kind::swap: return "streamSwap(" + all + ");";
        case Kind::read: {
            const Type type = element(stream).type;
            if (is_raw(type)) {
                return fmt::format("streamRead({}, raw_samples<{}>() + {});", all, name_of(type),
                                   each.number);
            }
            return fmt::format("streamRead({}, {} + {});", all, samples_of(type), each.number);
        }
        case Kind::show:
            if (stream == none) {
                return fmt::format("show(\"{}\", {});", each.arguments[0].scalar.variable, all);
            }
            return fmt::format("streamWrite({}, landing); show_landed<{}>(\"{}\");", all,
                               name_of(element(stream).type), stream);
        case Kind::show_extent:
            return fmt::format("show(\"{}\", streamExtent({}, {}));", stream, all, each.number);
        case Kind::launch: return kernels_->name_for(*each.kernel) + "(" + all + ");";
        case Kind::call: return function(each.number) + "(" + all + ");";
        case Kind::stencil: return "streamStencil(" + all + ", " + window_arguments(each) + ");";
        case Kind::group: return "streamGroup(" + all + ", " + window_arguments(each) + ");";
        case Kind::flatten: return "streamFlatten(" + all + ");";
        case Kind::reshape:
            return "streamReshape(" + all + ", " + list(std::views::reverse(each.extents)) + ");";
        case Kind::transpose: return "streamTranspose(" + all + ");";
        case Kind::scan:
            if (parts.size() == 2) return "streamScan(" + all + operator_argument(each) + ");";
            return fmt::format("streamScanExclusive({}, {}{}, {});", parts[0], parts[1],
                               operator_argument(each), parts[2]);
        case Kind::scatter: return "streamScatter(" + all + operator_argument(each) + ");";
        case Kind::sort: return "streamSort(" + all + ");";
        case Kind::loop: return loop(each, body);
        case Kind::branch:
            if (each.style != Style::other_keyword) return "if (" + all + ") " + body;
            return "switch (" + all + ") { case 0: break; default: " + body + " }";
        case Kind::leave: return "if (" + all + " == 0) break;";
        case Kind::barrier: return "#pragma freshet barrier";
        }
        return {};
    }

    std::string statements(const std::vector<Statement>& all, const std::string& indent) {
        std::string text;
        for (const Statement& each : std::views::reverse(all)) {
            if (each.kind == Kind::nothing) continue;
            if (declares(each) && !mentioned_.contains(each.variable)) continue;
            text.insert(0, indent + statement(each, indent) + "\n");
        }
        return text;
    }

    const Program* program_;
    int number_;
    KernelTexts* kernels_;
    std::set<int> mentioned_;
    std::set<int> printed_;
    std::string functions_;
};

} // namespace

std::string print_file(const std::vector<const Program*>& programs) {
    KernelTexts kernels;
    std::string functions;
    std::vector<std::string> names;
    for (const Program* program : programs) {
        functions += ProgramPrinter(*program, static_cast<int>(names.size()), kernels).text();
        names.push_back(fmt::format("program{}", names.size()));
    }
    return fmt::format("#include \"harness.h\"\n\n{}{}"
                       "int main(int count, char** words) {{\n"
                       "    return run_programs(count, words, {{{}}});\n}}\n",
                       kernels.text(), functions, fmt::join(names, ", "));
}

} // namespace random_programs
