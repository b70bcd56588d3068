#include "frontend/build_tree.h"

#include "support/limits.h"

#include <algorithm>

namespace freshet {
namespace {

using syntax::Expression;
using syntax::Statement;
using Rule = antlr4::ParserRuleContext;

template <typename Context>
Context* as(Rule* rule) {
    return dynamic_cast<Context*>(rule);
}

/// Counts one level of nesting for as long as it lives.
class Level {
public:
    Level(int& depth, int limit, Location at, std::string_view what) : depth_(&depth) {
        if (depth >= limit)
            fail(at, "nesting-limit", "{} are nested more than {} deep", what, limit);
        ++depth;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --*depth_; }

private:
    int* depth_;
};

class TreeBuilder {
public:
    TreeBuilder(const Preprocessed& input, const Comments& comments)
        : input_(&input), comments_(&comments) {}

    /// The errors of the statements that were left out.
    std::vector<Parser::Mistake> mistakes;

    syntax::Function function(Grammar::FunctionContext* rule) {
        syntax::Function result{text(rule->name()), at(rule->name()), rule->REDUCE() != nullptr,
                                type(rule->type())};
        for (auto* parameter : rule->parameter()) {
            syntax::Declarator declared = declarator(parameter);
            const std::string direction =
                parameter->direction() ? text(parameter->direction()) : "";
            result.parameters.push_back({direction, type(parameter->type()), std::move(declared)});
            auto* const limit =
                parameter->direction() ? parameter->direction()->dimension() : nullptr;
            if (limit && limit->expression())
                result.parameters.back().most_pushes = expression(limit->expression());
        }
        if (auto* attribute = rule->attribute()) {
            result.attribute = node(Expression::Kind::call, text(attribute->name()),
                                    at(attribute->name()), attribute->arguments()->expression());
        }
        result.is_static = std::ranges::any_of(
            rule->STATIC(), [&](auto* word) { return !token(word->getSymbol()).is("extern"); });
        if (rule->block()) result.body = block(rule->block());
        result.comment = comments_->text_of(comments_->above(position(rule->getStart())));
        return result;
    }

    syntax::Declaration declaration(Grammar::DeclarationContext* rule) {
        const bool has_storage = rule->getStart() != rule->type()->getStart();
        syntax::Declaration result{has_storage ? text(rule) : "", type(rule->type()), {}};
        for (auto* each : rule->declarator()) {
            result.declarators.push_back(declarator(each));
            auto& value = result.declarators.back().initializer;
            if (each->initializer()) value = initializer(each->initializer());
            if (each->list()) value = list(each->list());
            if (!each->arguments()) continue;
            value = node(Expression::Kind::construction, result.type.spelling, at(each),
                         each->arguments()->expression());
        }
        return result;
    }

    Expression expression(Grammar::ExpressionContext* rule) {
        const Level level(expression_depth_, limits::expression_depth, at(rule), "operators");
        Expression result = unnamed_expression(rule);
        const int expansion = token(rule->getStart()).expansion;
        if (expansion < 0) return result;
        const Expansion& macro = input_->expansions[expansion];
        if (!macro.has_arguments && macro.first == position(rule->getStart()) &&
            macro.end == position(rule->getStop()) + 1) {
            result.macro = macro.name;
        }
        return result;
    }

private:
    static std::size_t position(antlr4::Token* terminal) { return terminal->getStartIndex(); }
    const Token& token(antlr4::Token* terminal) const { return input_->tokens[position(terminal)]; }
    const std::string& text(Rule* rule) const { return token(rule->getStart()).text; }
    Location at(Rule* rule) const { return token(rule->getStart()).location(); }

    [[noreturn]] void refuse_pointer(antlr4::Token* terminal) const {
        fail(token(terminal).location(), "pointer-in-kernel", "a kernel cannot use pointers");
    }

    syntax::TypeName type(Grammar::TypeContext* rule) const {
        syntax::TypeName result{"", at(rule)};
        for (auto* child : rule->children) {
            auto* word = dynamic_cast<antlr4::tree::TerminalNode*>(child);
            if (!word) continue;
            const Token& part = token(word->getSymbol());
            if (part.is("struct")) continue;
            if (part.is("const") || part.is("constexpr")) {
                result.is_const = true;
            } else {
                result.spelling += (result.spelling.empty() ? "" : " ") + part.text;
            }
        }
        if (rule->name()) result.spelling = text(rule->name());
        return result;
    }

    template <typename Context>
    syntax::Declarator declarator(Context* rule) {
        if (rule->pointer) refuse_pointer(rule->pointer);
        syntax::Declarator result{rule->name() ? text(rule->name()) : "",
                                  rule->name() ? at(rule->name()) : at(rule),
                                  rule->streamShape() != nullptr};
        for (auto* dimension : rule->dimension()) {
            result.dimensions.emplace_back();
            if (!dimension->expression()) continue;
            result.dimensions.back() = expression(dimension->expression());
        }
        return result;
    }

    Expression initializer(Grammar::InitializerContext* rule) {
        return rule->expression() ? expression(rule->expression()) : list(rule->list());
    }

    Expression list(Grammar::ListContext* rule) {
        Expression result{Expression::Kind::list, "{}", at(rule)};
        for (auto* item : rule->listItem()) result.operands.push_back(list_item(item));
        return result;
    }

    Expression list_item(Grammar::ListItemContext* rule) {
        using enum Expression::Kind;
        if (rule->designator().empty()) return initializer(rule->initializer());
        Expression result{designated, "=", at(rule)};
        for (auto* step : rule->designator()) {
            result.operands.push_back(step->name()
                                          ? Expression{member, text(step->name()), at(step->name())}
                                          : node(subscript, "[]", at(step), {step->expression()}));
        }
        result.operands.push_back(initializer(rule->initializer()));
        return result;
    }

    Expression compound_literal(Grammar::CompoundLiteralContext* rule) {
        if (!rule->dimension().empty()) {
            fail(at(rule), "bad-initializer",
                 "an array needs a name; declare it first, as in '{} name[] = {{...}};'",
                 type(rule->type()).spelling);
        }
        Expression result{Expression::Kind::cast,
                          rule->type() ? type(rule->type()).spelling : text(rule), at(rule)};
        result.operands.push_back(list(rule->list()));
        return result;
    }

    Expression node(Expression::Kind kind, std::string spelling, Location where,
                    const std::vector<Grammar::ExpressionContext*>& operands) {
        Expression result{kind, std::move(spelling), where};
        for (auto* operand : operands) result.operands.push_back(expression(operand));
        return result;
    }

    Expression operation(Expression::Kind kind, antlr4::Token* op,
                         const std::vector<Grammar::ExpressionContext*>& operands) {
        return node(kind, token(op).text, token(op).location(), operands);
    }

    Expression joined(Grammar::SequenceContext* rule) {
        const auto parts = rule->expression();
        if (parts.size() == 1) return expression(parts[0]);
        return node(Expression::Kind::sequence, ",", at(rule), parts);
    }

    Expression primary(Grammar::ExpressionContext* rule) {
        using enum Expression::Kind;
        if (auto* literal = as<Grammar::LiteralContext>(rule)) {
            if (literal->NUMBER()) return {number, text(rule), at(rule)};
            return {literal->CHARACTER() ? character : string, text(rule), at(rule)};
        }
        if (auto* named = as<Grammar::NameOrCallContext>(rule)) {
            if (!named->arguments()) return {name, text(rule), at(rule)};
            return node(call, text(rule), at(rule), named->arguments()->expression());
        }
        if (auto* made = as<Grammar::ConstructionContext>(rule)) {
            return node(construction, text(rule), at(rule), made->arguments()->expression());
        }
        if (auto* made = as<Grammar::CompoundLiteralContext>(rule)) return compound_literal(made);
        if (auto* index = as<Grammar::IndexOfContext>(rule)) {
            return {index_of, text(index->name()), at(index->name())};
        }
        if (auto* size = as<Grammar::SizeOfContext>(rule)) {
            if (size->type()) return {size_of, type(size->type()).spelling, at(rule)};
            return node(size_of, "sizeof", at(rule), {size->expression()});
        }
        return joined(as<Grammar::ParenthesizedContext>(rule)->sequence());
    }

    Expression unnamed_expression(Grammar::ExpressionContext* rule) {
        using enum Expression::Kind;
        if (auto* two = as<Grammar::BinaryContext>(rule)) {
            return operation(binary, two->op, two->expression());
        }
        if (auto* assigned = as<Grammar::AssignmentContext>(rule)) {
            return operation(assignment, assigned->op, assigned->expression());
        }
        if (auto* assigned = as<Grammar::ListAssignmentContext>(rule)) {
            Expression result = operation(assignment, assigned->op, {assigned->expression()});
            result.operands.push_back(this->list(assigned->list()));
            return result;
        }
        if (auto* before = as<Grammar::PrefixContext>(rule)) {
            if (text(rule) == "*" || text(rule) == "&") refuse_pointer(before->op);
            return operation(prefix, before->op, {before->expression()});
        }
        if (auto* after = as<Grammar::PostfixContext>(rule)) {
            return operation(postfix, after->op, {after->expression()});
        }
        if (auto* part = as<Grammar::MemberContext>(rule)) {
            if (token(part->op).is("->")) refuse_pointer(part->op);
            return node(member, text(part->name()), at(part->name()), {part->expression()});
        }
        if (auto* indexed = as<Grammar::SubscriptContext>(rule)) {
            Expression result = node(subscript, "[]", at(rule), {indexed->expression()});
            result.operands.push_back(joined(indexed->sequence()));
            return result;
        }
        if (auto* converted = as<Grammar::CastContext>(rule)) {
            if (converted->pointer) refuse_pointer(converted->pointer);
            return node(cast, type(converted->type()).spelling, at(rule),
                        {converted->expression()});
        }
        if (auto* choice = as<Grammar::ConditionalContext>(rule)) {
            Expression result = node(conditional, "?", at(rule), choice->expression());
            result.operands.insert(result.operands.begin() + 1, joined(choice->sequence()));
            return result;
        }
        return primary(rule);
    }

    void add_comments_after(antlr4::Token* last, Statement& parent) const {
        for (Comments::Item& item : comments_->before(position(last) + 1)) {
            using enum Statement::Kind;
            if (item.text.empty() && parent.children.empty()) continue;
            const bool trails = item.ends_line && !parent.children.empty();
            parent.children.push_back({trails ? trailing_comment : comment, {}});
            parent.children.back().text = std::move(item.text);
        }
    }

    Statement block(Grammar::BlockContext* rule) {
        Statement result{Statement::Kind::block, at(rule)};
        add_comments_after(rule->getStart(), result);
        for (auto* inner : rule->statement()) {
            result.children.push_back(statement(inner));
            add_comments_after(inner->getStop(), result);
        }
        return result;
    }

    Statement simple(Statement::Kind kind, Rule* rule, Grammar::SequenceContext* value) {
        Statement result{kind, at(rule)};
        if (value) result.expressions.push_back(joined(value));
        return result;
    }

    template <typename Context>
    Statement controlled(Statement::Kind kind, Context* rule, Grammar::StatementContext* body) {
        Statement result = simple(kind, rule, rule->sequence());
        result.children.push_back(statement(body));
        return result;
    }

    Statement declaring(Grammar::DeclarationContext* rule) {
        return {Statement::Kind::declaration, at(rule), {}, {}, declaration(rule)};
    }

    Statement enumeration(Grammar::EnumerationContext* rule) {
        syntax::Declaration made{"enum", {rule->name() ? text(rule->name()) : "", at(rule)}, {}};
        for (auto* each : rule->enumerator()) {
            made.declarators.push_back({text(each), at(each)});
            if (each->expression())
                made.declarators.back().initializer = expression(each->expression());
        }
        return {Statement::Kind::declaration, at(rule), {}, {}, std::move(made)};
    }

    Statement if_chain(Grammar::IfStatementContext* rule) {
        Statement result = controlled(Statement::Kind::if_chain, rule, rule->statement(0));
        for (auto* link : rule->elseIf()) {
            if (std::ssize(result.children) >= limits::expression_depth) {
                fail(at(link), "nesting-limit", "an if has more than {} branches",
                     limits::expression_depth);
            }
            result.expressions.push_back(joined(link->sequence()));
            result.children.push_back(statement(link->statement()));
        }
        if (rule->ELSE()) result.children.push_back(statement(rule->statement(1)));
        return result;
    }

    Statement for_loop(Grammar::ForStatementContext* rule) {
        using enum Statement::Kind;
        Statement result = simple(for_loop, rule, rule->test);
        result.children.push_back(rule->declaration() ? declaring(rule->declaration())
                                                      : simple(expression, rule, rule->first));
        result.children.push_back(simple(expression, rule, rule->step));
        result.children.push_back(statement(rule->statement()));
        return result;
    }

    Statement statement(Grammar::StatementContext* rule) {
        try {
            if (!rule->exception) return sound_statement(rule);
        } catch (const InputError& error) {
            mistakes.push_back(
                {error, {position(rule->getStart()), position(rule->getStop()) + 1}});
        }
        return {Statement::Kind::expression, at(rule)};
    }

    Statement sound_statement(Grammar::StatementContext* rule) {
        using Kind = Statement::Kind;
        const Level level(statement_depth_, limits::nesting, at(rule), "statements");
        if (auto* plain = as<Grammar::ExpressionStatementContext>(rule)) {
            return simple(Kind::expression, rule, plain->sequence());
        }
        if (auto* local = as<Grammar::DeclarationStatementContext>(rule)) {
            return declaring(local->declaration());
        }
        if (auto* list = as<Grammar::EnumerationStatementContext>(rule)) {
            return enumeration(list->enumeration());
        }
        if (auto* inner = as<Grammar::BlockStatementContext>(rule)) return block(inner->block());
        if (auto* chain = as<Grammar::IfStatementContext>(rule)) return if_chain(chain);
        if (auto* loop = as<Grammar::ForStatementContext>(rule)) return for_loop(loop);
        if (auto* loop = as<Grammar::WhileStatementContext>(rule)) {
            return controlled(Kind::while_loop, loop, loop->statement());
        }
        if (auto* loop = as<Grammar::DoStatementContext>(rule)) {
            return controlled(Kind::do_loop, loop, loop->statement());
        }
        if (auto* choice = as<Grammar::SwitchStatementContext>(rule)) {
            Statement result = simple(Kind::switch_on, rule, choice->sequence());
            result.children.push_back(block(choice->block()));
            return result;
        }
        if (auto* label = as<Grammar::CaseLabelContext>(rule)) {
            Statement result{Kind::case_label, at(rule)};
            if (label->expression()) result.expressions.push_back(expression(label->expression()));
            return result;
        }
        auto* jump = as<Grammar::JumpStatementContext>(rule);
        if (!jump || jump->GOTO())
            fail(at(rule), "goto-in-kernel", "a kernel cannot use goto or labels");
        if (jump->list()) return {Kind::return_from, at(rule), {list(jump->list())}};
        if (jump->RETURN()) return simple(Kind::return_from, rule, jump->sequence());
        return {jump->BREAK() ? Kind::break_out : Kind::continue_loop, at(rule)};
    }

    const Preprocessed* input_;
    const Comments* comments_;
    int expression_depth_ = 0;
    int statement_depth_ = 0;
};

} // namespace

syntax::Function build_tree(Grammar::FunctionContext* rule, const Preprocessed& input,
                            const Comments& comments, std::vector<Parser::Mistake>& mistakes) {
    TreeBuilder builder(input, comments);
    syntax::Function function = builder.function(rule);
    mistakes = std::move(builder.mistakes);
    return function;
}

syntax::Declaration build_tree(Grammar::DeclarationContext* rule, const Preprocessed& input,
                               const Comments& comments) {
    return TreeBuilder(input, comments).declaration(rule);
}

syntax::Expression build_tree(Grammar::ExpressionContext* rule, const Preprocessed& input,
                              const Comments& comments) {
    return TreeBuilder(input, comments).expression(rule);
}

} // namespace freshet
