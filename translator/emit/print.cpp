#include "emit/print.h"

#include "analysis/effort.h"
#include "emit/print_expression.h"
#include "emit/reserved.h"
#include "emit/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace freshet::emit {
namespace {

using ir::Block;
using ir::Statement;
using VariableKind = ir::Variable::Kind;

// Forcing larger functions inline would only slow the compiler.
constexpr int largest_inline = 2000;

std::string declared(const ir::Var& variable, const Printing& printing) {
    const Dialect& dialect = printing.dialect;
    std::string name = printing.names.of(variable);
    if (variable->kind == VariableKind::buffer) {
        const bool is_packed =
            variable->type.width == 3 && dialect.target == Target::opencl && !variable->is_tile;
        return fmt::format(
            "{}{}{}* {}", variable->is_tile ? dialect.tile : memory_text(variable->memory, dialect),
            variable->is_read_only ? "const " : "",
            type_text(is_packed ? variable->type.component() : variable->type, dialect), name);
    }
    name += brackets(variable->dimensions);
    const char* indirection = dialect.has_references ? "&" : "*";
    return fmt::format("{}{}{}{} {}", variable->kind == VariableKind::shared ? dialect.shared : "",
                       variable->is_read_only ? "const " : "", type_text(variable->type, dialect),
                       variable->is_scalar_reference() ? indirection : "", name);
}

class Printer : public Listing {
public:
    explicit Printer(const Printing& printing) : printing_(&printing) {}

    void function(const ir::Function& function, std::string_view qualifiers) {
        is_driver_ = function.kind == ir::Function::Kind::driver;
        const ir::VarMap<int> mentions =
            is_driver_ ? ir::mentions_in(function.body) : ir::VarMap<int>();
        std::string parameters;
        for (const ir::Parameter& parameter : function.parameters) {
            const ir::Var& variable = parameter.variable;
            if (!parameters.empty()) parameters += ", ";
            if (!is_operand(variable)) {
                parameters += declared(variable, *printing_);
            } else {
                parameters += "Operand&";
                if (mentions.contains(variable)) parameters += ' ' + printing_->names.of(variable);
            }
        }
        is_for_any_entry_ = printing_->names.is_for_any_entry(function.name);
        if (is_for_any_entry_) parameters += ", const char* entry, Index bytes";
        if (parameters.empty() && printing_->dialect.target == Target::opencl) parameters = "void";
        text += comment_lines(0, function.comment);
        const std::size_t last_line = qualifiers.rfind('\n') + 1;
        text += qualifiers.substr(0, last_line);
        qualifiers.remove_prefix(last_line);
        const std::string head =
            fmt::format("{}{} {}({})", qualifiers, type_text(function.result, printing_->dialect),
                        printing_->names.of_function(function.name), parameters);
        const auto only = one_line(function.body);
        note(function.at);
        if (only && head.size() + only->size() + 5 <= line_width) {
            note(function.body[0].at);
            line(head + " { " + *only + " }");
        } else {
            line(head + " {");
            block(function.body);
            note(function.at);
            line("}");
        }
        if (!marks.empty()) mark({});
    }

private:
    /// A driver holds every buffer and constant through a handle of one type.
    [[nodiscard]] bool is_operand(const ir::Var& variable) const {
        return is_driver_ &&
               (variable->kind == VariableKind::buffer || variable->kind == VariableKind::operand);
    }

    [[nodiscard]] std::string launch(const ir::Launch& launch) const {
        std::string arguments;
        for (const ir::Expr& each : launch.arguments)
            arguments += (arguments.empty() ? "" : ", ") + of(each);
        return fmt::format("sweep{}.{}({}, {}, {}, {{{}}})", launch.is_survey ? ".survey()" : "",
                           launch.runs_tasks ? "run" : "launch",
                           printing_->names.of_entry(launch.entry), of(launch.groups),
                           of(launch.threads), arguments);
    }

    void note(Location at) {
        if (at.file >= 0) mark(at);
    }
    void line(const std::string& code) { text += wrapped(depth_, code); }
    [[nodiscard]] std::string of(const ir::Expr& e) const { return print(e, *printing_); }

    [[nodiscard]] std::string assignment(const ir::Assign& assign) const {
        const ir::Expr& value = assign.value;
        const auto* operation = value->as<ir::Operation>();
        // Clang takes `v -= v` of a class for a slip.
        if (assign.style == ir::Assign::Style::plain || !operation || value->operands.size() != 2 ||
            !same(value->operands[0], assign.place) || same(value->operands[1], assign.place)) {
            return of(assign.place) + " = " + of(value);
        }
        const std::string_view symbol = facts(operation->op).symbol;
        if (assign.style == ir::Assign::Style::increment && value->type.is_whole() &&
            !value->type.is_vector()) {
            return fmt::format("{0}{0}{1}", symbol, of(assign.place));
        }
        return fmt::format("{} {}= {}", of(assign.place), symbol, of(value->operands[1]));
    }

    /// Without its semicolon. Empty if it has statements inside it, or is a label or a comment.
    [[nodiscard]] std::string simple(const Statement& statement) const {
        if (const auto* memory = statement.as<ir::Allocate>()) {
            return fmt::format(
                "Operand {} = sweep.{}({}, {})", printing_->names.of(memory->variable),
                memory->is_zeroed ? "zeros" : "allocate", of(memory->count),
                is_for_any_entry_ ? "bytes" : std::to_string(memory->variable->type.bytes()));
        }
        if (const auto* started = statement.as<ir::Launch>()) return launch(*started);
        if (const auto* declare = statement.as<ir::Declare>()) {
            if (is_operand(declare->variable))
                return "Operand " + printing_->names.of(declare->variable) + " = " +
                       of(declare->values[0]);
            // A mask is as wide as what was compared.
            const ir::Type& type = declare->variable->type;
            if (declare->is_const && type.lanes > 0 && type.scalar == ir::Scalar::boolean &&
                declare->variable->dimensions.empty() && printing_->dialect.target == Target::cpp)
                return "const auto " + printing_->names.of(declare->variable) + " = " +
                       of(declare->values[0]);
            return (declare->is_const ? "const " : "") + declared(declare->variable, *printing_) +
                   (declare->values.empty() ? "" : " = " + print_initializer(*declare, *printing_));
        }
        if (const auto* assign = statement.as<ir::Assign>()) return assignment(*assign);
        if (const auto* evaluate = statement.as<ir::Evaluate>()) return of(evaluate->call);
        if (const auto* exit = statement.as<ir::Return>())
            return exit->value ? "return " + of(exit->value) : "return";
        if (statement.as<ir::Break>()) return "break";
        return statement.as<ir::Continue>() ? "continue" : "";
    }

    [[nodiscard]] std::optional<std::string> one_line(const Block& body) const {
        const std::string code =
            body.size() == 1 && !body[0].as<ir::Declare>() ? simple(body[0]) : "";
        return code.empty() ? std::nullopt : std::optional(code + ";");
    }

    [[nodiscard]] std::string header_part(const Block& statements) const {
        std::string code;
        for (const Statement& statement : statements)
            code += (code.empty() ? "" : ", ") + simple(statement);
        return code;
    }

    /// The scalar that a statement of Freshet's own declares without a value, or null.
    static const ir::Variable* left_blank(const Statement& statement) {
        const auto* declare = statement.as<ir::Declare>();
        const bool is_blank = declare && statement.at.file < 0 && declare->values.empty() &&
                              declare->variable->kind == VariableKind::value &&
                              declare->variable->dimensions.empty();
        return is_blank ? declare->variable.get() : nullptr;
    }

    /// Adds its variable to the last line, if there is room.
    bool continues_declaration(const Statement& statement) {
        const std::string more = ", " + printing_->names.of(statement.as<ir::Declare>()->variable);
        if (last_line_width() + more.size() > line_width) return false;
        text.insert(text.size() - 2, more);
        return true;
    }

    [[nodiscard]] std::size_t last_line_width() const {
        return text.size() - text.rfind('\n', text.size() - 2);
    }

    void block(const Block& statements) {
        ++depth_;
        const auto is_blank = [](const Statement& s) {
            return s.as<ir::Comment>() && s.as<ir::Comment>()->text.empty();
        };
        const ir::Variable* before = nullptr;
        for (const Statement& each : statements) {
            const ir::Variable* blank = left_blank(each);
            const ir::Variable* last = std::exchange(before, blank);
            if (blank && last && blank->type == last->type && continues_declaration(each)) continue;
            if (!is_blank(each)) {
                statement(each);
            } else if (!text.ends_with("{\n") && !text.ends_with("\n\n")) {
                text += '\n';
            }
        }
        if (text.ends_with("\n\n")) text.pop_back();
        --depth_;
    }

    void governed(const std::string& head, const Block& body) {
        const auto only = one_line(body);
        if (only && static_cast<std::size_t>(depth_) * 4 + head.size() + only->size() < line_width)
            return line(head + " " + *only);
        line(head + " {");
        block(body);
        line("}");
    }

    void branch(const ir::If& first) {
        if (first.otherwise.empty()) return governed("if (" + of(first.test) + ")", first.then);
        const ir::If* link = &first;
        for (std::string before;; before = "} else ") {
            line(before + "if (" + of(link->test) + ") {");
            block(link->then);
            if (link->otherwise.size() != 1 || !link->otherwise[0].as<ir::If>()) break;
            note(link->otherwise[0].at);
            link = link->otherwise[0].as<ir::If>();
        }
        if (!link->otherwise.empty()) {
            line("} else {");
            block(link->otherwise);
        }
        line("}");
    }

    void loop(const ir::Loop& loop) {
        const std::string test = loop.test ? of(loop.test) : "";
        if (loop.kind == ir::Loop::Kind::test_last) {
            line("do {");
            block(loop.body);
            return line("} while (" + test + ");");
        }
        if (!loop.hint.empty()) line(loop.hint);
        if (loop.hint.empty() && loop.kind == ir::Loop::Kind::simd) line("// simd");
        if (loop.test && loop.start.empty() && loop.step.empty())
            return governed("while (" + test + ")", loop.body);
        const auto spaced = [](const std::string& part) {
            return part.empty() ? part : " " + part;
        };
        governed(fmt::format("for ({};{};{})", header_part(loop.start), spaced(test),
                             spaced(header_part(loop.step))),
                 loop.body);
    }

    void comment(const ir::Comment& comment) {
        const std::string words = comment_text(comment.text);
        if (!comment.ends_line || !text.ends_with(";\n") ||
            last_line_width() + words.size() + 2 > line_width) {
            text += comment_lines(depth_, comment.text);
            return;
        }
        text.pop_back();
        text += " // " + words + '\n';
    }

    void statement(const Statement& statement) {
        if (!statement.as<ir::Comment>()) note(statement.at);
        if (const auto* fork = statement.as<ir::If>()) return branch(*fork);
        if (const auto* repeated = statement.as<ir::Loop>()) return loop(*repeated);
        if (const auto* remark = statement.as<ir::Comment>()) return comment(*remark);
        if (const auto* label = statement.as<ir::Case>()) {
            text +=
                wrapped(depth_ - 1, label->value ? "case " + of(label->value) + ":" : "default:");
        } else if (const auto* choice = statement.as<ir::Switch>()) {
            line("switch (" + of(choice->value) + ") {");
            block(choice->body);
            line("}");
        } else if (const auto* scope = statement.as<ir::Scope>()) {
            line("{");
            block(scope->body);
            line("}");
        } else {
            line(simple(statement) + ";");
        }
    }

    const Printing* printing_;
    int depth_ = 0;
    bool is_driver_ = false;
    bool is_for_any_entry_ = false;
};

/// Arithmetic can give these, though no variable has their types. CUDA 13 deprecates its own.
std::string wide_cuda_vectors(const Contents& contents, const Dialect& dialect) {
    std::string text;
    for (const std::string& name : contents.types) {
        const auto type = ir::type_named(name);
        if (!type || type->width != 4 || type->bits() != 64) continue;
        const std::string vector = type_text(*type, dialect);
        const std::string part = type_text(type->component(), dialect);
        text += fmt::format("struct {} {{ {} x, y, z, w; }};\n", vector, part);
        text += wrapped(0, fmt::format("[[maybe_unused]] __device__ {0} make_{0}({1} x, {1} y, {1} "
                                       "z, {1} w) {{ return {{x, y, z, w}}; }}",
                                       vector, part));
    }
    return text;
}

/// Or a vector in lanes, which C++ has a template for.
std::string print_record(const ir::Type& whole, const Dialect& dialect) {
    const bool is_c = dialect.target == Target::opencl;
    if (!whole.record && !is_c) return {};
    const ir::Record& record =
        whole.record ? *whole.record : *ir::packed_type(whole.of_one_lane()).record;
    const bool packs = (is_c || is_cuda_or_hip(dialect.target)) && whole.lanes == 0;
    if (record.kind == ir::Record::Kind::packed && !packs && !is_c) return {};
    std::string fields;
    for (const ir::Field& field : record.fields) {
        const std::string name = field_name(record, field.name);
        if (record.kind != ir::Record::Kind::users && !fields.empty()) {
            fields.insert(fields.size() - 2, ", " + name);
            continue;
        }
        ir::Type type = field.type.is_vector() && packs ? ir::packed_type(field.type) : field.type;
        type.lanes = whole.lanes;
        if (type == ir::bool_type && is_c) type = {ir::Scalar::u8}; // OpenCL's has no set size
        fields += fmt::format("    {} {}{};\n", type_text(type, dialect), name,
                              brackets(field.dimensions));
    }
    return fmt::format(
        fmt::runtime(is_c ? "typedef struct {{\n{1}}} {0};\n\n" : "struct {} {{\n{}}};\n\n"),
        type_text(whole, dialect), fields);
}

std::string print_constants(const Contents& contents, const Printing& printing) {
    const Dialect& dialect = printing.dialect;
    std::string text;
    for (const ir::Expr& literal : contents.named_literals) {
        text += fmt::format("{}{} {} = {};\n", dialect.scalar_constant,
                            type_text(literal->type, dialect), printing.names.of_literal(literal),
                            literal_text(literal, dialect));
    }
    for (const ir::Declare* array : contents.arrays) {
        text += wrapped(0, fmt::format("{}{} = {};", dialect.array_constant,
                                       declared(array->variable, printing),
                                       print_initializer(*array, printing)));
    }
    return text;
}

std::string qualifiers_of(const ir::Function& function, bool is_large, const Contents& contents,
                          const Dialect& dialect) {
    if (function.kind == ir::Function::Kind::driver) return "driver ";
    if (function.kind == ir::Function::Kind::entry) {
        // Whether it has a C name depends on whether a file that needs no runtime finds one.
        const bool may_be_c = is_cuda_or_hip(dialect.target) && !contents.library;
        const std::string word(may_be_c ? "FRESHET_ENTRY " : dialect.entry);
        return function.is_launched_in_groups
                   ? word + fmt::format(fmt::runtime(dialect.group_size), function.group_size)
                   : word;
    }
    if (is_large) return std::string(dialect.large_function);
    return std::string(contents.has_hints ? dialect.function_among_hints : dialect.function);
}

/// `qualifiers` gives null for a function to leave out.
void print_functions(
    Listing& all, const Contents& contents, const Printing& printing, Names& names,
    const std::function<std::optional<std::string>(const ir::Function&)>& qualifiers) {
    bool follows_one_line = false;
    for (const ir::Function* function : contents.functions) {
        const std::optional<std::string> before = qualifiers(*function);
        if (!before) continue;
        names.enter(*function);
        Printer printer(printing);
        printer.function(*function, *before);
        const bool is_one_line = function->kind == ir::Function::Kind::helper &&
                                 std::ranges::count(printer.text, '\n') == 1;
        if (!all.text.empty() && !(is_one_line && follows_one_line)) all.text += '\n';
        all.append(printer);
        follows_one_line = is_one_line;
    }
}

} // namespace

Listing print_contents(const Contents& contents, const ir::Module& module, Target target) {
    Names names(contents);
    const Dialect& dialect = dialect_of(target);
    const Printing printing{module, dialect, names};
    analysis::Meter meter(module);
    Listing all;
    std::string& text = all.text;
    text = is_cuda_or_hip(target) ? wide_cuda_vectors(contents, dialect) : "";
    for (const ir::Type& type : contents.records) text += print_record(type, dialect);
    text += print_constants(contents, printing);
    if (text.ends_with("\n\n")) text.pop_back();
    print_functions(all, contents, printing, names, [&](const ir::Function& function) {
        const bool is_large = function.kind < ir::Function::Kind::entry &&
                              meter.of(function.name).size > largest_inline;
        return qualifiers_of(function, is_large, contents, dialect);
    });
    return all;
}

std::string print_geometry(const std::vector<ir::Type>& records, Target target) {
    std::string text;
    for (const ir::Type& record : records) {
        std::string fields;
        const ir::Type* last = nullptr;
        for (const ir::Field& field : record.record->fields) {
            fields += last && *last == field.type
                          ? ", "
                          : (last ? "; " : "") + type_text(field.type, dialect_of(target)) + ' ';
            fields += field.name;
            last = &field.type;
        }
        const bool is_c = target == Target::opencl;
        const std::string start = is_c ? "typedef struct {" : "struct " + name_of(record) + " {";
        const std::string end = is_c ? "} " + name_of(record) + ";\n" : "};\n";
        const std::string line = fmt::format("{} {}; {}", start, fields, end);
        text += line.size() <= line_width + 1
                    ? line
                    : fmt::format("{}\n{}{}", start, wrapped(1, fields + ';'), end);
    }
    return text.empty() ? text : '\n' + text;
}

std::string print_library(const Contents& contents, const ir::Module& module, Target target,
                          const std::string& qualifiers) {
    Names names(contents);
    Listing all;
    print_functions(all, contents, {module, dialect_of(target), names}, names,
                    [&](const ir::Function& function) -> std::optional<std::string> {
                        if (function.kind == ir::Function::Kind::driver) return qualifiers;
                        if (function.instance)
                            return "template <auto Combine, typename T>\n" + qualifiers;
                        if (function.kind == ir::Function::Kind::helper) return qualifiers;
                        return {};
                    });
    return all.text;
}

std::string print_drivers(const Contents& contents, const ir::Module& module) {
    Names names(contents);
    Listing all;
    print_functions(all, contents, {module, dialect_of(Target::cpp), names}, names,
                    [](const ir::Function& /*function*/) { return ""; });
    return all.text;
}

std::string to_text(const ir::Module& module) {
    return print_contents(whole_contents_of(module), module, Target::brook).text;
}

} // namespace freshet::emit
