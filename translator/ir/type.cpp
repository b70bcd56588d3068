#include "ir/type.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <sstream>

namespace freshet::ir {
namespace {

struct ScalarFacts {
    std::string_view name;
    int bits;
    bool is_unsigned;
};

constexpr std::array<ScalarFacts, 13> scalars{{
    {"void", 0, false},
    {"bool", 8, true},
    {"char", 8, false},
    {"uchar", 8, true},
    {"short", 16, false},
    {"ushort", 16, true},
    {"int", 32, false},
    {"uint", 32, true},
    {"long", 64, false},
    {"ulong", 64, true},
    {"Index", 64, false},
    {"float", 32, false},
    {"double", 64, false},
}};

const ScalarFacts& facts(Scalar scalar) { return scalars.at(static_cast<std::size_t>(scalar)); }

Type geometry_type(std::string name, std::vector<Field> fields) {
    return record_type({std::move(name), std::move(fields)});
}

using TypesByName = std::map<std::string, Type, std::less<>>;

void add_components(TypesByName& types, const std::string& name, const Type& vector,
                    Record::Kind kind) {
    Record record{name, {}, kind};
    for (const char axis : std::string_view("xyzw").substr(0, vector.width)) {
        record.fields.push_back({{axis}, vector.component()});
    }
    types.emplace(name, record_type(std::move(record)));
}

const TypesByName& fixed_types() {
    static const TypesByName types = [] {
        TypesByName all;
        for (int width = 1; width <= 4; ++width) {
            const std::string name = "fixed" + (width > 1 ? std::to_string(width) : "");
            add_components(all, name, {Scalar::u8, width}, Record::Kind::fixed);
            add_components(all, "short" + name, {Scalar::u16, width}, Record::Kind::fixed);
        }
        return all;
    }();
    return types;
}

std::int64_t rounded_up(std::int64_t bytes, int alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

std::optional<Type> type_of_word(std::string_view word) {
    int width = 1;
    if (word.ends_with('2') || word.ends_with('3') || word.ends_with('4')) {
        width = word.back() - '0';
        word.remove_suffix(1);
    }
    const auto* found = std::ranges::find(scalars, word, &ScalarFacts::name);
    const auto scalar = static_cast<Scalar>(found - scalars.begin());
    if (found == scalars.end() || scalar == Scalar::index) return {};
    if (width > 1 && scalar <= Scalar::boolean) return {};
    return Type{scalar, width};
}

} // namespace

bool Type::operator==(const Type& other) const {
    if (lanes != other.lanes) return false;
    if (is_block() && other.is_block()) return record->name == other.record->name;
    return scalar == other.scalar && width == other.width && record == other.record;
}

bool Type::is_unsigned() const { return facts(scalar).is_unsigned; }
int Type::bits() const { return facts(scalar).bits; }

bool Type::is_fixed() const { return record && record->kind == Record::Kind::fixed; }
bool Type::is_block() const { return record && record->kind == Record::Kind::block; }

int Type::bytes() const { return record ? record->bytes : width * bits() / 8; }

int Type::alignment() const { return record ? record->alignment : bits() / 8; }

const Field* Record::find(std::string_view field) const {
    const auto found = std::ranges::find(fields, field, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

std::int64_t elements_in(std::span<const int> dimensions) {
    return std::accumulate(dimensions.begin(), dimensions.end(), std::int64_t{1},
                           [](std::int64_t product, int extent) {
                               return std::min<std::int64_t>(product * extent, INT32_MAX);
                           });
}

Type record_type(Record record) {
    const auto capped = [](std::int64_t bytes) {
        return static_cast<int>(std::min<std::int64_t>(bytes, INT32_MAX));
    };
    for (Field& field : record.fields) {
        record.alignment = std::max(record.alignment, field.type.alignment());
        field.offset = capped(rounded_up(record.bytes, field.type.alignment()));
        record.bytes = capped(field.offset + (field.type.bytes() * elements_in(field.dimensions)));
    }
    record.bytes = capped(rounded_up(record.bytes, record.alignment));
    return {Scalar::none, 1, std::make_shared<Record>(std::move(record))};
}

Type block_type(const Type& element, std::vector<int> dimensions) {
    std::string name = name_of(element);
    for (const int extent : dimensions) name += "[" + std::to_string(extent) + "]";
    return record_type({name, {{"at", element, std::move(dimensions)}}, Record::Kind::block});
}

const Type& packed_type(const Type& vector) {
    static const TypesByName types = [] {
        TypesByName all;
        for (auto at = static_cast<int>(Scalar::i8); at <= static_cast<int>(Scalar::f64); ++at) {
            for (int width = 2; width <= 4; ++width) {
                const Type each{static_cast<Scalar>(at), width};
                add_components(all, "packed_" + name_of(each), each, Record::Kind::packed);
            }
        }
        return all;
    }();
    return types.at("packed_" + name_of(vector));
}

Type as_seen(const Type& type) {
    return type.is_fixed() ? Type{Scalar::f32, static_cast<int>(type.record->fields.size())} : type;
}

Type without_block(const Type& type) {
    return type.is_block() ? type.record->fields[0].type : type;
}

void add_records(const Type& type, std::vector<Type>& records) {
    if (!type.record || std::ranges::find(records, type) != records.end()) return;
    for (const Field& field : type.record->fields) add_records(field.type, records);
    records.push_back(type);
}

const Type& point_type() {
    static const Type type = geometry_type(
        "Point", {{"x", index_type}, {"y", index_type}, {"z", index_type}, {"w", index_type}});
    return type;
}

const Type& layout_type() {
    static const Type type = geometry_type(
        "Layout", {{"extent", point_type()}, {"stride", point_type()}, {"offset", index_type}});
    return type;
}

const Type& box_type() {
    static const Type type = geometry_type(
        "Box", {{"origin", point_type()}, {"size", point_type()}, {"extent", point_type()}});
    return type;
}

std::string name_of(const Type& type) {
    if (type.lanes > 0) {
        // No struct of the user's can have that name.
        return name_of(type.of_one_lane()) + (type.record ? "#lanes" : "_lanes") +
               (type.lanes > 1 ? std::to_string(type.lanes) : "");
    }
    if (type.record) return type.record->name;
    return std::string(facts(type.scalar).name) +
           (type.is_vector() ? std::to_string(type.width) : "");
}

std::optional<Type> type_named(std::string_view spelling) {
    static const std::map<std::string_view, Scalar> standard{
        {"int8_t", Scalar::i8},    {"uint8_t", Scalar::u8},   {"int16_t", Scalar::i16},
        {"uint16_t", Scalar::u16}, {"int32_t", Scalar::i32},  {"uint32_t", Scalar::u32},
        {"int64_t", Scalar::i64},  {"uint64_t", Scalar::u64}, {"size_t", Scalar::u64},
        {"signed", Scalar::i32},   {"unsigned", Scalar::u32}};
    if (const auto fixed = fixed_types().find(spelling); fixed != fixed_types().end())
        return fixed->second;
    if (standard.contains(spelling)) return Type{standard.at(spelling)};
    if (spelling.find(' ') == std::string_view::npos) return type_of_word(spelling);
    std::map<std::string, int> counts;
    std::istringstream words{std::string(spelling)};
    for (std::string word; words >> word;) ++counts[word];
    const auto take = [&](const char* word) {
        const auto node = counts.extract(word);
        return node ? node.mapped() : 0;
    };
    const int unsigneds = take("unsigned");
    const int signs = unsigneds + take("signed");
    const int ints = take("int");
    if (signs > 1 || ints > 1 || counts.size() > 1) return {};

    const auto [word, count] =
        counts.empty() ? std::pair<const std::string, int>("int", 1) : *counts.begin();
    if (count > (word == "long" ? 2 : 1)) return {};
    if (ints > 0 && word != "int" && word != "short" && word != "long") return {};
    auto type = type_of_word(unsigneds > 0 ? "u" + word : word);
    return type && type->is_whole() ? type : std::nullopt;
}

Scalar common_scalar(Scalar a, Scalar b) { return std::max({a, b, Scalar::i32}); }

} // namespace freshet::ir
