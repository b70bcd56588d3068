#include "ir/function.h"

#include <algorithm>
#include <stdexcept>

namespace freshet::ir {

bool Function::is_reduction() const {
    return std::ranges::count(parameters, Role::accumulator, &Parameter::role) > 0;
}

bool Function::scatters() const {
    return std::ranges::count(parameters, Role::scatter, &Parameter::role) > 0;
}

bool Function::hands_over() const {
    return std::ranges::any_of(parameters, [](const Parameter& each) {
        return each.handed != Handed::nothing && each.binding;
    });
}

bool Function::is_launchable() const {
    const auto is_stream_of_bool = [](const Parameter& parameter) {
        return parameter.role != Role::constant && parameter.variable->type == bool_type;
    };
    return result.is_void() &&
           (scatters() || std::ranges::any_of(parameters, &Parameter::is_written)) &&
           std::ranges::none_of(parameters, is_stream_of_bool);
}

std::string word_of(std::string_view function) {
    if (function.starts_with('.')) function.remove_prefix(1);
    return std::string(function.substr(0, function.find(' ')));
}

Function& Module::add(Function function) {
    if (!positions_.emplace(function.name, functions_.size()).second) {
        throw std::logic_error("two functions are named " + function.name);
    }
    return functions_.emplace_back(std::move(function));
}

const Function* Module::find(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &functions_[found->second];
}

const Function& Module::operator[](const std::string& name) const {
    const Function* function = find(name);
    if (!function) throw std::logic_error("no function is named " + name);
    return *function;
}

} // namespace freshet::ir
