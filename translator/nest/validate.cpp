#include "nest/nest.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace freshet::nest {
namespace {

using Level = Binding::Level;

class Validator {
public:
    Validator(const Nest& nest, const ir::Module& module, std::string_view pass)
        : nest_(&nest), module_(&module), pass_(pass) {}

    void run() {
        const Loop& root = nest_->root;
        if (!nest_->reduces()) return check_elements(root);
        require(!root.body.empty() && root.body[0].as<Loop>(), "its results come from no elements");
        check_elements(nest_->element_loop());
        for (const Stage& stage : std::span(root.body).subspan(1)) {
            require(stage.as<Compute>() && root.body.size() == 2,
                    "only one function can follow a reduction");
            check(std::get<Compute>(stage.form), Level::result);
        }
    }

private:
    void require(bool holds, std::string_view otherwise) const {
        if (holds) return;
        throw std::logic_error(
            fmt::format("after {}, in the nest {}: {}", pass_, nest_->name, otherwise));
    }

    const Binding& binding(int number, Level level) const {
        require(number >= 0 && number < std::ssize(nest_->bindings), "a binding is missing");
        const Binding& own = nest_->bindings[number];
        if (own.level != level) require(false, own.name + " belongs to another loop");
        return own;
    }

    const Binding& take(int number, Level level) const {
        const Binding& own = binding(number, level);
        if (!own.is_argument() && !given_.contains(number))
            require(false, own.name + " is taken before it is given");
        return own;
    }

    void give(int number, Level level) {
        const Binding& own = binding(number, level);
        if (own.role() != ir::Role::output) require(false, own.name + " cannot be written");
        given_.insert(number);
    }

    [[nodiscard]] const ir::Function& function(const std::string& name) const {
        if (!module_->find(name)) require(false, "no function is named " + name);
        return (*module_)[name];
    }

    void check(const Compute& compute, Level level) {
        const ir::Function& own = function(compute.function);
        for (const ir::Parameter& each : own.parameters) {
            if (each.role == ir::Role::position || each.role == ir::Role::layout) continue;
            require(each.binding.has_value(), "a parameter is not bound");
            if (each.is_written()) {
                give(each.bound(), level);
                continue;
            }
            const Binding& taken = take(each.bound(), level);
            // An input may be the old value of an output, or what an earlier stage gave.
            const bool fits = each.role == taken.role() ||
                              (each.role == ir::Role::input && taken.role() == ir::Role::output);
            if (!fits) require(false, taken.name + " is taken in another role");
        }
        if (own.returned_binding) give(*own.returned_binding, level);
    }

    void check(const Reduce& reduce) {
        require(nest_->reduces(), "it reduces outside a loop over results");
        const Binding& source = take(reduce.source, Level::element);
        require(source.role() == ir::Role::input || source.role() == ir::Role::output,
                "what it reduces has no value at each element");
        for (const ir::Parameter& each : function(reduce.combiner).parameters) {
            if (each.role != ir::Role::constant && each.role != ir::Role::gather) continue;
            require(reduce.arguments.contains(each.bound()), "a reduce function lacks an argument");
            take(reduce.arguments.at(each.bound()), Level::combiner);
        }
        if (reduce.result) give(*reduce.result, Level::result);
    }

    void check(const Collect& collect) {
        require(!nest_->reduces(), "it both reduces and collects");
        for (const auto& [handed, number] : collect.handed) {
            if (handed == ir::Handed::scanned) {
                give(number, Level::element);
            } else {
                take(number, Level::element);
            }
        }
        if (collect.first) take(*collect.first, Level::element);
    }

    /// Schedules take a function, and then either reductions or one collective. After a scan they
    /// take another function.
    void check_elements(const Loop& loop) {
        require(loop.over == Loop::Over::elements && !loop.body.empty(), "it has no stages");
        for (std::size_t at = 0; at < loop.body.size(); ++at) {
            const Stage& stage = loop.body[at];
            const std::size_t left = loop.body.size() - at - 1;
            require(!stage.as<Loop>(), "a loop stands within the loop over elements");
            if (const auto* compute = stage.as<Compute>()) {
                require(at == 0 || loop.body[at - 1].as<Collect>(), "a function is out of place");
                check(*compute, Level::element);
            } else if (const auto* reduce = stage.as<Reduce>()) {
                check(*reduce);
            } else if (const auto* collect = stage.as<Collect>()) {
                require(left == (collect->collective.is_scan() ? 1 : 0),
                        "a scan has one stage after it, and other collectives have none");
                check(*collect);
            } else if (const auto* keep = stage.as<Keep>()) {
                take(keep->flag, Level::element);
                const auto* last = loop.body.back().as<Reduce>();
                require(left == 2 && last && last->source == keep->flag,
                        "nothing tells whether an element was kept");
            }
        }
    }

    const Nest* nest_;
    const ir::Module* module_;
    std::string_view pass_;
    std::set<int> given_;
};

} // namespace

void validate(const Nest& nest, const ir::Module& module, std::string_view pass) {
    Validator(nest, module, pass).run();
}

} // namespace freshet::nest
