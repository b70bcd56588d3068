// The stream operators whose results depend on many elements. Each is a kernel that hands values
// over to a schedule, through parameters that no call mentions.
#pragma once

#include "ir/type.h"

namespace freshet::ir {

struct Function;
class Module;

/// What an undeclared parameter passes between a kernel and its schedule.
enum class Handed : std::uint8_t {
    nothing,
    cursor,  ///< where the next push goes
    value,   ///< to be scanned, scattered or pushed
    index,   ///< where that is scattered to
    kept,    ///< 1 if it is pushed, else 0
    scanned, ///< the one that comes back
    // These have no binding, since the schedule makes them itself.
    place_in_group, ///< the position, counted from the start of its group of threads
    thread,         ///< its number in its group
    tile,           ///< an array that the group shares
};

struct Collective {
    enum class Kind : std::uint8_t {
        scan,
        exclusive_scan,
        scatter,
        sort,
        gather_op,
        filter, ///< a kernel that pushes at most once for each element
        push,   ///< any other that pushes
    };

    Kind kind;
    Type element = {};   ///< void for a sort of keys alone
    Type index = {};     ///< or a sort's keys
    std::string op = {}; ///< a reduce function. With none, the later value replaces the earlier
    std::string operand_function = {}; ///< that each value goes through first

    [[nodiscard]] bool is_scan() const { return kind <= Kind::exclusive_scan; }
    /// Whether it is a statement of the language, and not a kernel of the user's.
    [[nodiscard]] bool is_built_in() const { return kind <= Kind::gather_op; }
};

std::optional<Collective::Kind> collective_named(std::string_view operation);
/// A word to name kernels with.
std::string word_of(const Collective& collective);
// These two are for those that are built in.
/// As host code calls it.
std::string operation_of(const Collective& collective);
/// The same for those that do the same.
std::string kernel_name(const Collective& collective);

/// Its declared parameters are the call's arguments, without the operator.
Function collective_kernel(const Collective& collective, const Module& module);

/// The name of a reduce function that Freshet writes: ".add", ".multiply", ".increment" or
/// ".any_kept", and the type.
std::string built_in_operator(std::string_view word, const Type& type);
/// Adds it to the module if it is new.
void add_built_in_operator(Module& module, const std::string& name, const Type& type);

/// Only the stream graph needs these parameters, since schedules do the storing.
void drop_destinations(Module& module);

} // namespace freshet::ir
