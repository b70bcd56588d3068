// The types, constants and kernels that any kernel may name. Each is checked when first needed.
#pragma once

#include "analysis/effort.h"
#include "frontend/check/check.h"
#include "ir/walk.h"

namespace freshet::checking {

class FileScope {
public:
    FileScope(const syntax::Unit& unit, const host::Outline& outline, Diagnostics& diagnostics);

    /// With the fields that the outline leaves out of structs.
    ir::Type complete(const ir::Type& outlined, Location at);
    ir::Type type(const std::string& spelling, const Names& names, Location at);
    /// Null if there is none of this name.
    ir::Expr constant(const std::string& word, const Names& names, Location used_at);
    /// Whether a struct or any inside it starts as something other than zeros.
    [[nodiscard]] bool has_defaults(const ir::Type& type) const {
        return type.record && with_defaults_.contains(type.record->name);
    }
    /// The default that a struct gives a field. Null if it gives none.
    ir::Expr member_value(const ir::Type& type, int field, Location used_at);
    const ir::Function* kernel(const std::string& name, Location used_at);

    [[nodiscard]] bool has_kernel(const std::string& name) const { return kernels_.contains(name); }
    [[nodiscard]] const host::Outline& outline() const { return *outline_; }
    [[nodiscard]] std::vector<std::string> kernel_names() const;
    [[nodiscard]] Diagnostics& diagnostics() const { return *diagnostics_; }
    void warn(Location at, Code code, const std::string& text) const {
        diagnostics_->warn(at, code, text);
    }
    /// Whether the kernel is in this namespace, or one around it.
    [[nodiscard]] bool is_around(const std::string& kernel, const std::string& space) const;
    /// Takes apart those that map their operands, and refuses those that are not associative.
    void finish_reductions();

    ir::Module module;
    analysis::Meter meter{module};
    std::vector<Assumption> assumptions;

private:
    enum class Progress : std::uint8_t { waiting, begun, failed };

    struct Kernel {
        const syntax::Function* text = nullptr;
        Progress progress = Progress::waiting;
        bool is_called_by_kernel = false;
        const ir::Function* checked = nullptr;   ///< as other kernels call it
        std::vector<ir::Type> stored_types = {}; ///< of its parameters, as the host has them
    };

    ir::Expr evaluate(const std::string& name, const syntax::Constant& constant, Location used_at);
    ir::Type structure(const std::string& name, Location used_at);
    void add(Kernel& kernel);
    const ir::Function& add(ir::Function function, const std::vector<ir::Type>& stored);
    [[nodiscard]] const std::string& key_of(const std::string& word, const Names& names,
                                            Location at) const;
    void assume(const std::string& word, const Names& names, const ir::Type& type,
                const ir::Expr& value);
    void descend(Location at);

    const syntax::Unit* unit_;
    const host::Outline* outline_;
    Diagnostics* diagnostics_;
    std::map<std::string, Kernel> kernels_;
    std::map<std::string, ir::Expr> constants_; ///< null while being evaluated
    std::set<std::string> failed_constants_;
    std::map<std::string, ir::Type> structs_; ///< void while being checked
    std::set<std::string> failed_structs_;
    std::set<std::string> with_defaults_;
    std::map<std::pair<std::string, int>, ir::Expr> member_values_;
    std::map<std::string, std::size_t> assumed_; ///< by key
    const syntax::Function* current_ = nullptr;
    int depth_ = 0;
};

} // namespace freshet::checking
