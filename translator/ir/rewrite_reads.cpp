#include "ir/rewrite_reads.h"

#include "ir/indexing.h"
#include "ir/passes.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::ir {
namespace {

bool is_border(const Expr& e) {
    using enum Indexing::Kind;
    return e->as<Indexing>() && !is(e, extent) && !is(e, moved) && !is(e, ordinal) &&
           !is(e, position);
}

/// Of its parameters and locals, whose names may repeat.
VarMap<std::size_t> numbers_in(const Function& function) {
    VarMap<std::size_t> numbers;
    for (const Parameter& each : function.parameters)
        numbers.emplace(each.variable, numbers.size());
    for_each_statement(function.body, [&](const Statement& each) {
        if (const auto* declare = each.as<Declare>())
            numbers.emplace(declare->variable, numbers.size());
    });
    return numbers;
}

/// Tells apart what one read can become, since that depends on the call's arguments.
std::string outline_of(const Expr& root, const VarMap<std::size_t>& numbers) {
    std::string outline;
    for_each_expression(root, [&](const Expr& e) {
        outline += fmt::format(" {}/{}/{}", e->form.index(), e->operands.size(),
                               static_cast<int>(e->type.scalar));
        if (const auto* literal = e->as<Literal>())
            outline += fmt::format("={}/{}", literal->whole, literal->real);
        if (const auto* operation = e->as<Operation>()) outline += facts(operation->op).symbol;
        if (const auto* swizzle = e->as<Swizzle>())
            outline += fmt::to_string(fmt::join(swizzle->components, ""));
        if (const auto* member = e->as<Member>()) outline += member->name;
        if (const auto* named = e->as<Intrinsic>()) outline += named->name;
        if (const auto* called = e->as<Call>()) outline += called->function;
        if (const auto* indexing = e->as<Indexing>()) outline += name_of(*indexing);
        if (const Var own = e->variable())
            outline += numbers.contains(own) ? fmt::format("#{}", numbers.at(own)) : own->name;
    });
    return outline;
}

/// Rewrites one function, for one call of it.
class ReadCopier {
public:
    ReadCopier(Module& module, const ReadRewrite& rewrite, const std::string& name)
        : module_(&module), rewrite_(&rewrite), copy_(renewed(module[name])),
          numbers_(numbers_in(copy_)) {}

    std::string as_kernel() {
        OffsetWalker walker(copy_, *module_);
        if (rewrite_->guesses) walker.guess_from(copy_, (*module_)[copy_.name]);
        return run(std::move(walker));
    }

private:
    /// Gives the name of the copy, or the function's own if nothing changes.
    std::string run(OffsetWalker walker) {
        walker.walk(copy_.body, [&](const Expr& e) {
            if (e->as<Call>()) return call(e, walker);
            if (e->as<Intrinsic>() && rewrite_->simplify) {
                Expr simpler = rewrite_->simplify(e, walker);
                trace_ += simpler != e ? '<' : '=';
                return simpler;
            }
            if (!e->as<Gather>() && !is_border(e)) return e;
            Expr changed = rewrite_->change(e, walker);
            if (record(changed != e)) trace_ += outline_of(changed, numbers_);
            return changed;
        });
        mark_tiles(walker);
        if (!has_changed_) return copy_.name;
        add_twins(walker);
        copy_.name =
            fmt::format(".{}{} {} {}", word_of(copy_.name), rewrite_->suffix, copy_.name, trace_);
        copy_.comment = rewrite_->comment;
        if (!module_->find(copy_.name)) remove_dead_locals(module_->add(copy_), *module_);
        return copy_.name;
    }

    void add_twins(const OffsetWalker& walker) {
        if (walker.twins().empty()) return;
        const VarMap<int> used = mentions_in(copy_.body);
        for (const auto& [twin, argument] : walker.twins()) {
            if (!record(used.contains(twin))) continue;
            copy_.parameters.push_back({twin});
            more_arguments_.push_back(argument);
        }
    }

    void mark_tiles(const OffsetWalker& walker) {
        VarMap<Var> tiles;
        for (Parameter& each : copy_.parameters) {
            const auto stream = walker.stream_of(use(each.variable));
            if (!record(stream && rewrite_->tiles.contains(*stream))) continue;
            const auto tile = std::make_shared<Variable>(*each.variable);
            tile->is_tile = true;
            tiles[each.variable] = tile;
            each.variable = tile;
        }
        if (!tiles.empty()) replace_variables(copy_.body, tiles);
    }

    bool record(bool is_changed) {
        trace_ += is_changed ? '+' : '-';
        has_changed_ = has_changed_ || is_changed;
        return is_changed;
    }

    Expr call(const Expr& e, const OffsetWalker& walker) {
        const auto is_stream = [&](const Expr& each) {
            return walker.stream_of(each) &&
                   (each->type == point_type() || each->variable()->is_indexed_stream());
        };
        if (std::ranges::none_of(e->operands, is_stream)) return e;
        const std::string& name = e->as<Call>()->function;
        ReadCopier callee(*module_, *rewrite_, name);
        const std::string copy = callee.run(OffsetWalker(walker, e, callee.copy_));
        if (!record(copy != name)) return e;
        trace_ += '(' + callee.trace_ + ')';
        std::vector<Expr> arguments = e->operands;
        for (const Expr& each : callee.more_arguments_)
            trace_ += outline_of(arguments.emplace_back(each), numbers_);
        return make(Call{copy}, e->type, std::move(arguments));
    }

    Module* module_;
    const ReadRewrite* rewrite_;
    Function copy_;
    VarMap<std::size_t> numbers_;
    std::string trace_; ///< of all that it decided
    std::vector<Expr> more_arguments_;
    bool has_changed_ = false;
};

} // namespace

std::string with_reads_rewritten(Module& module, const std::string& kernel,
                                 const ReadRewrite& rewrite) {
    return ReadCopier(module, rewrite, kernel).as_kernel();
}

} // namespace freshet::ir
