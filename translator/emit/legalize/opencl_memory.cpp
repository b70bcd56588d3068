#include "emit/legalize/opencl_memory.h"

#include "emit/dialect.h"

#include <fmt/format.h>

namespace freshet::emit::opencl {
namespace {

Expr spelled_address(const Expr& e) {
    const Expr& place = e->operands[0];
    if (place->as<ir::Swizzle>() && place->type.lanes == 0) {
        const std::string pattern =
            fmt::format("({{0}} + {})", place->as<ir::Swizzle>()->components[0]);
        return ir::make(ir::Native{pattern}, e->type,
                        {spelled_address(address(place->operands[0]))});
    }
    if (place->type == e->type) return spelled("&{0}", e);
    if (spacing_of(place) == 3)
        return ir::make(ir::Native{"{0} + 3 * ({1})"}, e->type, place->operands);
    return spelled(fmt::format("({}{}*)&{{0}}",
                               memory_text(memory_of(place), dialect_of(Target::opencl)),
                               type_name(e->type)),
                   e);
}

} // namespace

Expr address(const Expr& place) {
    return ir::lanes::word(Word::address, 1, {ir::lanes::stored_type(place, 0).scalar}, {place});
}

int spacing_of(const Expr& place, int width) {
    return width == 3 && memory_of(place) != ir::Variable::Memory::device ? 4 : width;
}
int spacing_of(const Expr& place) { return spacing_of(place, place->type.width); }

Expr padded_step(const Expr& place, const Value& step) {
    if (!place->as<ir::Swizzle>() || !place->operands[0]->as<ir::Subscript>()) return step;
    const Expr& element = place->operands[0];
    const bool is_padded =
        element->operands[0]->variable() && spacing_of(element) != element->type.width;
    return is_padded ? step / element->type.width * spacing_of(element) : step;
}

// Compilers make shuffles of these choices, but of a list only if it draws on two parts.
Value shuffled(const std::vector<Expr>& parts,
               const std::function<std::pair<int, int>(int)>& source) {
    const ir::Type& type = parts[0]->type;
    const ir::Type tests = test_for(type);
    std::string pattern;
    for (int part = 0; part < std::ssize(parts); ++part) {
        std::vector<int> takes;
        std::string lanes;
        for (int lane = 0; lane < sixteen; ++lane) {
            takes.push_back(source(lane).first == part ? -1 : 0);
            lanes += fmt::format("{:x}", source(lane).second);
        }
        const bool is_last = part + 1 == std::ssize(parts);
        if (!is_last)
            pattern += fmt::format("({})({}) ? ", type_name(tests), fmt::join(takes, ","));
        pattern += fmt::format("{{{}}}.s{}{}", part, lanes, is_last ? "" : " : ");
    }
    return ir::make(ir::Native{"(" + pattern + ")"}, type, parts);
}

MemoryWord::MemoryWord(ir::Module& kernels, const Expr& e)
    : module(&kernels), word(e), place(e->operands[e->is(Word::lanes_for) ? 1 : 0]),
      word_step(e->as<ir::LaneWord>()->step), lanes(e->as<ir::LaneWord>()->lanes) {}

Expr MemoryWord::at_address(const std::string& name, const std::vector<std::string>& parameters,
                            std::vector<Expr> others, const Body& body) const {
    others.insert(others.begin(), address(place));
    const std::string key = fmt::format("{} {} {}", with_type(name, place->type.of_one_lane()),
                                        lanes, static_cast<int>(memory_of(place)));
    return call_helper(*module, key, parameters, std::move(others), body);
}

Value MemoryWord::count_in(int which, const Value& count) const {
    return which == 0 ? minimum(count, half()) : maximum(count - half(), 0);
}

Value MemoryWord::start_of(int which, const Value& from, const Value& step) const {
    return from[which == 0 ? 0 : step * half()];
}

Expr MemoryWord::lane_word(Word kind, const ir::Type& type, std::vector<Expr> operands,
                           int step) const {
    return ir::lanes::word(kind, lanes, type, std::move(operands), step);
}

Expr MemoryWord::for_half(std::vector<Expr> operands) const {
    const ir::Type type = word->type.is_void() ? word->type : word->type.with_lanes(lanes / 2);
    return ir::lanes::word(word->as<ir::LaneWord>()->kind, lanes / 2, type, std::move(operands),
                           word_step);
}

void MemoryWord::allow_unaligned(Writer& out) const {
    out.evaluate(ir::make(ir::Native{fmt::format("typedef {} __attribute__((aligned({}))) Lanes",
                                                 type_name(scalars()), place->type.alignment())},
                          {}));
}

Expr MemoryWord::unaligned(std::string_view qualifier, const Value& pointer, int after) const {
    const std::string pattern =
        fmt::format("*({}{}Lanes*){}", memory_text(memory_of(place), dialect_of(Target::opencl)),
                    qualifier, after == 0 ? "{0}" : fmt::format("({{0}} + {})", after));
    return ir::make(ir::Native{pattern}, scalars(), {pointer});
}

std::vector<MemoryWord::FlatPart> MemoryWord::flat_parts(Writer& out, const Value& from,
                                                         const Value& vectors) const {
    const Value size = ir::lanes::size(lanes, ir::index_type);
    const Value total =
        out.let("scalars", Value(ir::convert(vectors, Scalar::index)) * place->type.width);
    std::vector<FlatPart> parts{{from[0], ir::convert(minimum(total, size), Scalar::i32)}};
    for (int at = 1; at < place->type.width; ++at) {
        const Value before = at == 1 ? size : at * size;
        parts.push_back(
            {from[before], ir::convert(minimum(maximum(total - before, 0), size), Scalar::i32)});
    }
    return parts;
}

Expr MemoryWord::own_step() const {
    return ir::make(
        ir::Native{"(int)(sizeof {0} / sizeof(" + type_name({place->type.scalar}) + "))"},
        ir::int_type, {word->operands[1]});
}

Value MemoryWord::own_offsets(const Value& step, const Value& index) const {
    return (index * step) + lane_word(Word::ramp, index->type, {Value(0)});
}

Expr memory_word(ir::Module& module, const Expr& e) {
    if (e->is(Word::address)) return spelled_address(e);
    if (Expr load = load_word(module, e)) return load;
    if (Expr store = store_word(module, e)) return store;
    return clamped_load(module, e);
}

} // namespace freshet::emit::opencl
