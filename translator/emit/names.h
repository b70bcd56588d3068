// Gives everything in a kernel file a legal name, the user's own wherever it can.
#pragma once

#include "emit/library.h"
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
    [[nodiscard]] bool has(const std::string& name) const { return taken_.contains(name); }
    void release(const std::string& name);

private:
    Filter is_reserved_;
    std::set<std::string, std::less<>> taken_;
    std::map<std::string, int> last_numbers_;
};

/// What a kernel file holds, in order: only what its entry points or drivers reach, callees first.
struct Contents {
    std::vector<const ir::Function*> functions;
    std::vector<const ir::Declare*> arrays;
    std::vector<ir::Expr> named_literals;
    std::set<std::string> types;    ///< by Brook's names
    std::vector<ir::Type> records;  ///< the user's and those in lanes, each after those it holds
    std::vector<ir::Type> geometry; ///< and Freshet's own
    std::vector<ir::Type> wide;     ///< the scalars in lanes of several registers
    std::set<std::string> patterns;
    bool has_hints = false; ///< for a CPU's compiler, which needs macros
    bool is_library = false;

    const Library* library = nullptr; ///< that the file includes
    /// What it calls there, by the names that those have.
    std::vector<std::pair<const ir::Function*, std::string>> borrowed;
    /// Names that the namespaces around the file declare.
    std::vector<std::string> outer_names;
};

Contents contents_of(const ir::Module& module, const Library* library = nullptr);
Contents whole_contents_of(const ir::Module& module);
/// The helpers and the templates.
Contents contents_of_library(const ir::Module& module);

/// Whether a header of the runtime that is written by hand defines it.
bool is_runtimes(const ir::Type& record);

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

    /// Whether it is a driver of the library, whose last arguments name an entry point and the size
    /// of its elements.
    [[nodiscard]] bool is_for_any_entry(const std::string& function) const {
        return for_any_entry_.contains(function);
    }
    /// How the function that was entered last names an entry point.
    [[nodiscard]] std::string of_entry(const std::string& symbol) const {
        return is_for_any_entry(entered_) ? "entry" : '"' + symbol + '"';
    }

private:
    void name_borrowed(const Contents& contents, NamePool& pool);
    void name_block(const ir::Block& block, NamePool& pool, std::vector<std::string>& claimed);

    ir::VarMap<std::string> variables_;
    ir::VarMap<std::string> arrays_;
    std::unordered_map<std::string, std::string> functions_;
    /// The names that a call of a function mentions, if it is in the library.
    std::unordered_map<std::string, std::vector<std::string>> mentions_;
    std::set<std::string> for_any_entry_;
    std::string entered_;
    std::map<std::string, std::string> literals_;
    std::set<std::string, std::less<>> records_;
};

} // namespace freshet::emit
