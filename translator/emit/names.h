// Gives everything in a kernel file a legal name, the user's own wherever it can.
#pragma once

#include "ir/walk.h"

#include <set>

namespace freshet::emit {

/// The names in use in nested scopes.
class NamePool {
public:
    using Filter = std::function<bool(std::string_view)>;

    explicit NamePool(Filter is_reserved) : is_reserved_(std::move(is_reserved)) {}

    /// `wish`, else with `suffix` or an underscore, else numbered.
    std::string claim(std::string_view wish, std::string_view suffix = {});
    void take(const std::string& name) { taken_.insert(name); }
    void release(const std::string& name);

private:
    Filter is_reserved_;
    std::set<std::string, std::less<>> taken_;
    std::map<std::string, int> last_numbers_;
};

/// What a kernel file holds, in order: only what its entry points reach, callees first.
struct Contents {
    std::vector<const ir::Function*> functions;
    std::vector<const ir::Declare*> arrays;
    std::vector<ir::Expr> named_literals;
    std::set<std::string> types;   ///< by Brook's names
    std::vector<ir::Type> records; ///< other than the runtime's, each after those that it holds
    std::set<std::string> patterns;
    bool has_hints = false; ///< for a CPU's compiler, which needs macros
};

Contents contents_of(const ir::Module& module, bool keeps_everything = false);

class Names {
public:
    explicit Names(const Contents& contents);

    /// Names its parameters and locals, in place of the last function's.
    void enter(const ir::Function& function);

    [[nodiscard]] const std::string& of(const ir::Var& variable) const {
        return (variable->kind == ir::Variable::Kind::constant ? arrays_ : variables_).at(variable);
    }
    [[nodiscard]] const std::string& of_function(const std::string& name) const {
        return functions_.at(name);
    }
    [[nodiscard]] const std::string& of_literal(const ir::Expr& literal) const;

private:
    void name_block(const ir::Block& block, NamePool& pool, std::vector<std::string>& claimed);

    ir::VarMap<std::string> variables_;
    ir::VarMap<std::string> arrays_;
    std::unordered_map<std::string, std::string> functions_;
    std::map<std::string, std::string> literals_;
    std::set<std::string, std::less<>> records_;
};

} // namespace freshet::emit
