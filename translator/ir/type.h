#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::ir {

/// In the order of C's conversion ranks. An `index` is Freshet's own, and never overflows.
enum class Scalar : std::uint8_t {
    none,
    boolean,
    i8,
    u8,
    i16,
    u16,
    i32,
    u32,
    i64,
    u64,
    index,
    f32,
    f64,
};

struct Record;

/// Nothing, a scalar, a vector of up to four, or a struct. Or one of those in each SIMD lane.
struct Type {
    Scalar scalar = Scalar::none;
    int width = 1;
    std::shared_ptr<const Record> record = nullptr;
    int lanes = 0; ///< counted in the registers that as many floats would fill

    bool operator==(const Type& other) const;

    [[nodiscard]] bool is_void() const { return scalar == Scalar::none && !record; }
    [[nodiscard]] bool is_vector() const { return width > 1; }
    [[nodiscard]] bool is_real() const { return scalar >= Scalar::f32; }
    [[nodiscard]] bool is_whole() const { return scalar != Scalar::none && !is_real(); }
    [[nodiscard]] bool is_unsigned() const;
    /// Of one component.
    [[nodiscard]] int bits() const;
    [[nodiscard]] int bytes() const;
    [[nodiscard]] int alignment() const;
    [[nodiscard]] bool is_fixed() const;
    [[nodiscard]] bool is_block() const;

    [[nodiscard]] Type component() const { return with_width(1); }
    [[nodiscard]] Type with_width(int other) const { return {scalar, other, record, lanes}; }
    [[nodiscard]] Type with_scalar(Scalar other) const { return {other, width, nullptr, lanes}; }
    [[nodiscard]] Type with_lanes(int other) const { return {scalar, width, record, other}; }
    [[nodiscard]] Type of_one_lane() const { return with_lanes(0); }
};

struct Field {
    std::string name;
    Type type;
    std::vector<int> dimensions = {};
    int offset = 0;
};

/// Laid out as C does, with a vector aligned as its component.
struct Record {
    enum class Kind : std::uint8_t {
        geometry,
        users,
        fixed,  ///< unsigned integers that kernels see as floats
        packed, ///< a vector, where the target's own would be aligned otherwise
        block,  ///< an array that is one element of a stream. Its only field is that array
    };

    std::string name;
    std::vector<Field> fields;
    Kind kind = Kind::geometry;
    int bytes = 0;
    int alignment = 1;

    [[nodiscard]] const Field* find(std::string_view field) const;
};

/// No more than INT32_MAX.
std::int64_t elements_in(std::span<const int> dimensions);

inline const Type bool_type{Scalar::boolean};
inline const Type int_type{Scalar::i32};
inline const Type index_type{Scalar::index};
inline const Type float_type{Scalar::f32};

// The structs of the runtime's geometry.h.
const Type& point_type();
const Type& layout_type();
const Type& box_type();

/// Works out its offsets, size and alignment.
Type record_type(Record record);
Type block_type(const Type& element, std::vector<int> dimensions);
const Type& packed_type(const Type& vector);
/// The floats that a fixed-point type stands for. Any other type is itself.
Type as_seen(const Type& type);
/// The elements' type, if it is a block. Any other type is itself.
Type without_block(const Type& type);
/// Adds the records in `type`, innermost first, that are not there yet.
void add_records(const Type& type, std::vector<Type>& records);

/// As Brook spells it.
std::string name_of(const Type& type);
/// From one word, such as float4, or several, such as "unsigned long int".
std::optional<Type> type_named(std::string_view spelling);

/// The type in which C does arithmetic on the two.
Scalar common_scalar(Scalar a, Scalar b);

} // namespace freshet::ir
