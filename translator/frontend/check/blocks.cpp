// Streams of arrays. A kernel sees the array, and the IR a block that holds it.
#include "frontend/check/checker.h"
#include "support/limits.h"

namespace freshet::checking {
namespace {

void copy_elements(ir::Writer& out, const ir::Expr& to, const ir::Expr& array) {
    for_each_element(out, to,
                     [&](ir::Writer& body, const ir::Expr& place, std::vector<ir::Expr> at) {
                         at.insert(at.begin(), array);
                         body.assign(place, ir::make(ir::Subscript{}, array->type, std::move(at)));
                     });
}

} // namespace

ir::Type Checker::block_of(const ir::Type& element, const syntax::Declarator& text) {
    std::vector<int> sizes;
    for (const auto& dimension : text.dimensions) {
        const std::int64_t size = dimension ? whole_constant(*dimension) : 0;
        if (size < 1) fail(text.at, "array-size", "an array needs a size of at least 1");
        sizes.push_back(static_cast<int>(std::min<std::int64_t>(size, INT32_MAX)));
    }
    if (element == ir::bool_type) not_supported(text.at, "streams of bool");
    ir::Type block = ir::block_type(element, std::move(sizes));
    if (block.bytes() > limits::struct_bytes) {
        fail(text.at, "array-size", "an array in a stream has at most {} bytes",
             limits::struct_bytes);
    }
    return block;
}

ir::Expr Checker::block_argument(const Expression& text, const ir::Parameter& parameter) {
    const ir::Variable& wanted = *parameter.variable;
    const Expr array = unchecked_value(text);
    if (array->as<ir::Member>() && array->operands[0]->type == wanted.type)
        return array->operands[0];
    const ir::Field& field = wanted.type.record->fields[0];
    if (array->type != field.type || parameter.is_written() ||
        !std::ranges::equal(ir::dimensions_of(array), field.dimensions)) {
        fail(text.at, "argument-type", "'{}' needs {} of {}", wanted.name,
             parameter.is_written() ? "an output stream" : "a stream or an array",
             name_of(wanted.type));
    }
    ir::Writer out(*out_);
    Expr block = out.declare(ir::variable(wanted.name, wanted.type));
    copy_elements(out, block, array);
    return block;
}

ir::Expr Checker::copy_of_array(const Expr& array) {
    const std::span<const int> dimensions = ir::dimensions_of(array);
    ir::Writer out(*out_);
    Expr copy = out.declare(
        std::make_shared<ir::Variable>(ir::Variable{"elements",
                                                    array->type,
                                                    ir::Variable::Kind::value,
                                                    {dimensions.begin(), dimensions.end()}}));
    copy_elements(out, copy, array);
    return copy;
}

} // namespace freshet::checking
