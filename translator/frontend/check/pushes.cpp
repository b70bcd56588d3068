// A vout parameter is a local to the user. Each push is first written as a store at a cursor. A
// kernel that pushes at most once then becomes a filter, and any other advances its cursors.
#include "frontend/check/checker.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using ir::Handed;

const ir::Assign* as_push(const ir::Statement& statement, const ir::Var& stream) {
    const auto* assign = statement.as<ir::Assign>();
    return assign && ir::root_of(assign->place) == stream ? assign : nullptr;
}

/// The most pushes on any path, where 2 stands for several.
struct PushCounts {
    int at_end = 0;
    int anywhere = 0;
};

PushCounts count_pushes(const ir::Block& block, const ir::Var& stream, int before) {
    PushCounts counts{before, before};
    for (const ir::Statement& statement : block) {
        int after = std::min(counts.at_end + (as_push(statement, stream) ? 1 : 0), 2);
        if (statement.as<ir::If>()) after = 0;
        for (const ir::Block* inner : blocks_of(statement)) {
            const PushCounts own = count_pushes(*inner, stream, counts.at_end);
            if (!statement.as<ir::If>() || ir::falls_through(*inner))
                after = std::max(after, statement.as<ir::If>() ? own.at_end : own.anywhere);
            if (statement.as<ir::Loop>() && own.anywhere > counts.at_end) after = 2;
            counts.anywhere = std::max(counts.anywhere, own.anywhere);
        }
        counts.at_end = after;
        counts.anywhere = std::max(counts.anywhere, after);
    }
    return counts;
}

void replace_pushes(ir::Block& body, const ir::Var& stream,
                    const std::function<void(ir::Writer&, const ir::Expr&)>& push) {
    ir::for_each_block(body, [&](ir::Block& block) {
        ir::Block result;
        ir::Writer out(result);
        for (ir::Statement& statement : block) {
            const ir::Assign* store = as_push(statement, stream);
            store ? push(out, store->value) : out.add(std::move(statement));
        }
        block = std::move(result);
    });
}

ir::Var hand_over(ir::Function& kernel, const ir::Var& variable, Handed handed) {
    kernel.parameters.push_back({.variable = variable,
                                 .role = ir::Role::output,
                                 .binding = static_cast<int>(kernel.parameters.size()),
                                 .handed = handed});
    return variable;
}

void make_filter(ir::Function& kernel, const ir::Var& stream) {
    std::ranges::find(kernel.parameters, stream, &ir::Parameter::variable)->role =
        ir::Role::destination;
    kernel.collective = {ir::Collective::Kind::filter, stream->type};
    const auto output = [&](std::string name, const ir::Type& type, Handed handed) {
        const ir::Var made = ir::variable(std::move(name), type, ir::Variable::Kind::reference);
        kernel.body.insert(kernel.body.begin(), {ir::Assign{ir::use(made), ir::zero(type)}});
        return hand_over(kernel, made, handed);
    };
    const ir::Value pushed = output("pushed", stream->type, Handed::value);
    const ir::Value has_pushed = output("has_pushed", ir::int_type, Handed::kept);
    replace_pushes(kernel.body, stream, [&](ir::Writer& out, const ir::Expr& value) {
        out.assign(pushed, value);
        out.assign(has_pushed, 1);
    });
}

void advance_cursor(ir::Function& kernel, const ir::Var& stream, const ir::Var& cursor, int most) {
    hand_over(kernel, cursor, Handed::cursor);
    kernel.collective = {ir::Collective::Kind::push};
    const ir::Var count = ir::variable(stream->name + "_pushes", ir::int_type);
    if (most > 0)
        kernel.body.insert(kernel.body.begin(), {ir::Declare{count, {ir::zero(count->type)}}});
    replace_pushes(kernel.body, stream, [&](ir::Writer& out, const ir::Expr& value) {
        const auto store = [&](ir::Writer& to, const ir::Value& at) {
            to.assign(ir::make(ir::Gather{}, stream->type, {ir::use(stream), at}), value);
        };
        const auto append = [&](ir::Writer& to) {
            // The last of several pushes overwrites the others.
            if (most != 1) store(to, cursor);
            to.update(cursor, ir::Operator::add, 1);
            if (most > 0) to.update(count, ir::Operator::add, 1);
        };
        most > 0 ? out.when(ir::less(count, most), append) : append(out);
        if (most == 1) store(out, ir::Value(cursor) - 1);
    });
}

} // namespace

ir::Var Checker::add_pushes(const syntax::Parameter& text, const ir::Var& stream) {
    const std::int64_t most = text.most_pushes ? whole_constant(*text.most_pushes) : 0;
    if (text.most_pushes && (most < 1 || most > INT32_MAX)) {
        fail(text.most_pushes->at, "bad-push", "a vout parameter cannot keep {} pushes", most);
    }
    ir::Variable local{stream->name, ir::as_seen(stream->type)};
    local.suffix = "value";
    const ir::Var cursor =
        ir::variable(stream->name + "_next", {ir::Scalar::i64}, ir::Variable::Kind::reference);
    return pushes_
        .emplace_back(std::make_shared<ir::Variable>(std::move(local)),
                      Pushes{stream, static_cast<int>(most), cursor})
        .first;
}

void Checker::declare_pushed() {
    for (const auto& each : pushes_) {
        ir::Declare declaration{each.first};
        give_defaults(declaration, function_.at);
        out_->push_back({std::move(declaration)});
    }
}

ir::Expr Checker::push(const Expression& text) {
    require_count(text, 1);
    const Expr pushed = any_value(text.operands[0]);
    const auto found =
        std::ranges::find(pushes_, pushed->variable(), &std::pair<ir::Var, Pushes>::first);
    if (found == pushes_.end())
        fail(text.operands[0].at, "bad-push", "push needs the name of a vout parameter");
    const Pushes& pushes = found->second;
    const ir::Type& type = pushes.stream->type;
    const Expr value = coerce(pushed, type, text.at);
    write({ir::Assign{
        ir::make(ir::Gather{}, type, {ir::use(pushes.stream), ir::use(pushes.cursor)}), value}});
    return ir::make(ir::Literal{}, {});
}

void Checker::finish_pushes() {
    const bool is_only_scatter =
        std::ranges::count(function_.parameters, ir::Role::scatter, &ir::Parameter::role) == 1;
    for (const auto& [local, pushes] : pushes_) {
        if (is_only_scatter && !function_.is_external &&
            (pushes.most == 1 || count_pushes(function_.body, pushes.stream, 0).anywhere <= 1)) {
            make_filter(function_, pushes.stream);
        } else {
            advance_cursor(function_, pushes.stream, pushes.cursor, pushes.most);
        }
    }
}

} // namespace freshet::checking
