#include "ir/build.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <map>

namespace freshet::ir {
namespace {

class GeometryRemover {
public:
    explicit GeometryRemover(Module& module) : module_(&module) {}

    /// For each of the function's parameters, whether it stays.
    const std::vector<bool>& visit(const std::string& name) {
        if (const auto known = kept_.find(name); known != kept_.end()) return known->second;
        Function& function = module_->edit(name);
        bool has_changed = false;
        rewrite(function.body, [&](const Expr& e) {
            if (!e->as<Call>()) return e;
            const std::vector<bool>& kept = visit(e->as<Call>()->function);
            std::vector<Expr> arguments;
            for (std::size_t at = 0; at < kept.size(); ++at) {
                if (kept[at]) arguments.push_back(e->operands[at]);
            }
            if (arguments.size() == kept.size()) return e;
            has_changed = true;
            return make(e->form, e->type, std::move(arguments));
        });
        if (has_changed) remove_dead_locals(function, *module_);
        return kept_[name] = trim(function);
    }

private:
    static std::vector<bool> trim(Function& function) {
        std::vector<bool> kept(function.parameters.size(), true);
        if (function.kind != Function::Kind::kernel || function.instance) return kept;
        const VarMap<int> mentions = mentions_in(function.body);
        std::vector<Parameter> parameters;
        for (std::size_t at = 0; at < kept.size(); ++at) {
            const Var& variable = function.parameters[at].variable;
            kept[at] = mentions.contains(variable) ||
                       (variable->type != point_type() && variable->type != layout_type());
            if (kept[at]) parameters.push_back(function.parameters[at]);
        }
        function.parameters = std::move(parameters);
        return kept;
    }

    Module* module_;
    std::map<std::string, std::vector<bool>> kept_;
};

} // namespace

void remove_unused_geometry(Module& module) {
    GeometryRemover remover(module);
    module.for_each_function([&](const Function& function) { remover.visit(function.name); });
}

} // namespace freshet::ir
