// Goes on after an error, without reporting its consequences.
#include "frontend/check/checker.h"

#include <ranges>
#include <tuple>

namespace freshet::checking {

bool Checker::attempt(const std::function<void()>& check) {
    const auto state = std::tuple(out_, loops_, switches_, is_in_expression_, real_);
    const std::size_t depth = scopes_.size();
    if (file_->diagnostics().reporting(check)) return true;
    std::tie(out_, loops_, switches_, is_in_expression_, real_) = state;
    for (; scopes_.size() > depth; scopes_.pop_back()) {
        for (const std::string& name : scopes_.back()) symbols_[name].pop_back();
    }
    has_errors_ = true;
    return false;
}

void Checker::bind_failed(const syntax::Declarator& text) {
    symbols_[text.name].push_back(
        {.variable = nullptr, .type = {}, .depth = scopes_.size(), .has_failed = true});
    scopes_.back().push_back(text.name);
}

void Checker::report_once(const std::string& name) {
    if (!excused_names_.insert(name).second) throw AlreadyReported{};
}

std::vector<std::string> Checker::variable_names() const {
    std::vector<std::string> names;
    for (const std::vector<std::string>& scope : std::views::reverse(scopes_)) {
        names.insert(names.end(), scope.begin(), scope.end());
    }
    for (const auto& constant : file_->outline().constants) names.push_back(constant.first);
    return names;
}

} // namespace freshet::checking
