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
    [[nodiscard]] const HostVariable& about(int at) const { return program_->variables[at]; }
    [[nodiscard]] const Element& element(int at) const { return about(at).element; }

    std::string name(int at) {
        mentioned_.insert(at);
        const HostVariable& own = about(at);
        if (own.hides != none) return name(own.hides);
        if (own.is_global) return fmt::format("g{}_{}", at, number_);
        return fmt::format("{}{}", own.is_stream ? 's' : own.function != none ? 'o' : 'k', at);
    }

    std::string expression(const Expression& each) {
        return print(each, {kernels_, [&](int at) { return name(at); },
                            [&](int object, const std::string& operand) {
                                return invocation(object, operand);
                            }});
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
        if (about(at).is_reference) return reference_type(at) + " " + name(at);
        std::string text = fmt::format("{} {}", name_of(element(at).type), name(at));
        if (!about(at).is_stream) return text;
        return text + "<" + list(std::views::reverse(extents)) + ">" +
               print_window(element(at).window);
    }

    /// Defines a name for a reference type before the function that is being printed.
    std::string reference_type(int at) {
        const std::string_view type = name_of(element(at).type);
        const Spelling spelling = about(at).spelling;
        if (spelling == Spelling::ampersand) return fmt::format("{}&", type);
        std::string alias = fmt::format("Reference{}_{}", at, number_);
        functions_ += spelling == Spelling::typedef_
                          ? fmt::format("typedef {}& {};\n", type, alias)
                          : fmt::format("using {} = {}&;\n", alias, type);
        return alias;
    }

    std::string reference_declaration(int at, const std::string& referent) {
        const char* form = nullptr;
        switch (about(at).spelling) {
        case Spelling::local_typedef: form = "typedef {0}& {1}_type; {1}_type {1} = {2};"; break;
        case Spelling::second_declarator: form = "{0} beside_{1} = {2}, &{1} = {2};"; break;
        case Spelling::auto_: form = "auto& {1} = {2};"; break;
        case Spelling::decltype_: form = "decltype(({2})) {1} = {2};"; break;
        default: return declarator(at) + " = " + referent + ";";
        }
        return fmt::format(fmt::runtime(form), name_of(element(at).type), name(at), referent);
    }

    std::string parameters_and_body(const Function& function, const std::string& indent,
                                    bool has_result, std::string_view qualifier = "") {
        const std::string inner = indent + "    ";
        std::string body =
            has_result ? inner + "return " + expression(function.result) + ";\n" : "";
        body.insert(0, statements(function.body, inner));
        body.insert(0, statements(function.setup, inner));
        std::vector<std::string> parameters;
        parameters.reserve(function.parameters.size());
        for (const int each : function.parameters) parameters.push_back(declarator(each));
        return fmt::format("({}) {}{{\n{}{}}}", fmt::join(parameters, ", "), qualifier, body,
                           indent);
    }

    std::string function(int at) {
        std::string own =
            at == 0 ? fmt::format("program{}", number_) : fmt::format("part{}_{}", at, number_);
        if (!printed_.insert(at).second) return own;
        const std::string rest = parameters_and_body(program_->functions[at], "", false);
        functions_ += "static void " + own + rest + "\n\n";
        return own;
    }

    /// Those that the body, which was printed already, has named.
    [[nodiscard]] std::vector<Capture> needed(std::vector<Capture> captures) const {
        std::erase_if(captures,
                      [&](const Capture& each) { return !mentioned_.contains(each.variable); });
        return captures;
    }

    std::string capture_list(const std::vector<Capture>& captures,
                             std::vector<std::string> parts = {}) {
        for (const auto& [at, from] : needed(captures)) {
            const std::string own = (about(at).is_reference ? "&" : "") + name(at);
            const std::string source = argument(from);
            const bool is_simple = own == source && !about(variable_in(from)).is_global;
            parts.push_back(is_simple ? own : fmt::format("{} = {}", own, source));
        }
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }

    std::string lambda(const Function& function) {
        const std::string rest = parameters_and_body(function, "    ", true, "mutable ");
        return capture_list(function.members) + rest;
    }

    std::string object_declaration(int object) {
        const Function& function = program_->functions[about(object).function];
        const std::string type(name_of(element(object).type));
        if (function.form == Form::lambda)
            return "auto " + name(object) + " = " + lambda(function) + ";";
        if (function.form == Form::unseen_class) {
            return fmt::format("auto {} = unseen::overloaded<{}>({});", name(object), type,
                               lambda(function));
        }
        const std::string rest = parameters_and_body(function, "    ", true);
        const std::string own = fmt::format("Object{}_{}", object, number_);
        std::string members;
        std::vector<std::string> values;
        for (const auto& [at, from] : needed(function.members)) {
            members += "    " + declarator(at) + ";\n";
            values.push_back(argument(from));
        }
        const std::string_view method = function.overload.name;
        functions_ +=
            fmt::format("struct {} {{\n{}    {} {}{}\n}};\n\n", own, members,
                        method.empty() ? "operator" : type, method.empty() ? type : method, rest);
        return fmt::format("{} {}{{{}}};", own, name(object), fmt::join(values, ", "));
    }

    std::string invocation(int object, const std::string& operand) {
        const Function& function = program_->functions[about(object).function];
        const std::string callee =
            function.form == Form::lambda_in_place ? lambda(function) : name(object);
        return fmt::format(fmt::runtime(function.overload.use), callee, operand);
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
        if (owner.style == Style::with_throw) return "try " + text + "throw 'x'; } catch (char) {}";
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
        case Kind::declare_reference: return reference_declaration(each.variable, all);
        case Kind::declare_object: return object_declaration(each.variable);
        case Kind::declare_scalar:
        case Kind::declare_handle: return declarator(each.variable) + " = " + all + ";";
        case Kind::declare_stream: return declarator(each.variable, each.extents) + ";";
        case Kind::declare_iterator:
            return "iter " + declarator(each.variable, each.extents) + " = iter(" + all + ");";
        case Kind::assign: return name(each.variable) + " = " + all + ";";
        case Kind::evaluate: return all + ";";
        case Kind::digest:
            return fmt::format("streamWrite({}, landing); {} = digest_landed<{}>();", all,
                               name(each.variable), name_of(element(stream).type));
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
        case Kind::lambda: return capture_list(each.captures, {"&"}) + "() mutable " + body + "();";
        case Kind::try_:
            return fmt::format("try {} catch (const freshet::Error&) {{ show(\"caught\", 1); }}\n"
                               "{}catch (int) {{ show(\"caught\", 2); }}",
                               body, indent);
        case Kind::throw_: return "if (" + all + ") throw 1;";
        case Kind::barrier: return "#pragma freshet barrier";
        }
        return {};
    }

    std::string statements(const std::vector<Statement>& all, const std::string& indent) {
        std::string text;
        for (const Statement& each : std::views::reverse(all)) {
            if (each.kind == Kind::nothing) continue;
            if (declares(each) && !has_effects(each) && !mentioned_.contains(each.variable))
                continue;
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
    return fmt::format("#include \"harness.h\"\n#include <unseen.h>\n\n{}{}"
                       "int main(int count, char** words) {{\n"
                       "    return run_programs(count, words, {{{}}});\n}}\n",
                       kernels.text(), functions, fmt::join(names, ", "));
}

} // namespace random_programs
