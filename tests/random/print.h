// Programs as Brook text. Statements are printed from the last to the first, so that a declaration
// can be left out if nothing after it needs it.
#pragma once

#include "program.h"

#include <functional>
#include <map>
#include <string>

namespace random_programs {

/// The kernels of a file. Those with the same text are written once.
class KernelTexts {
public:
    std::string name_for(const Kernel& kernel);
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::map<std::string, std::string> names_;
    std::string text_;
};

/// What an expression's text depends on.
struct Names {
    KernelTexts* kernels;
    std::function<std::string(int variable)> of_variable;
    std::function<std::string(int object, const std::string& operand)> of_invocation = {};
};

std::string print(const Expression& expression, const Names& names);

/// The name of harness.h's array of this type.
std::string samples_of(Type type);

/// `[2][3]`.
std::string print_window(const Shape& window);

/// A .br file that runs the programs in turn.
std::string print_file(const std::vector<const Program*>& programs);

} // namespace random_programs
