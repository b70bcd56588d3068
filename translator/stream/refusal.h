// Why two calls stay apart. Whoever finds the cause also knows what would remove it, so the advice
// travels with the sentence, and nothing has to read the sentence again.
#pragma once

#include <cstdint>
#include <string>

namespace freshet::stream {

/// A change to the source that would let the calls fuse. explain/edits.cpp has the words for each.
enum class Edit : std::uint8_t {
    nothing,
    allow_fusion,
    remove_barrier,
    move_directive,
    move_statement,
    make_inlinable,
    rename_variable,
    move_transfer_up,
    move_transfer_down,
    move_call_down,
    bring_closer,
    share_block,
    hoist_argument,
    declare_extents,
    use_result_later,
    use_one_name,
    take_as_input,
    make_private,
    assign_always,
    match_input,
    write_elsewhere,
    push_to_one_row,
    define_here,
    shrink_locals,
    insist,
};

struct Refusal {
    std::string cause = {}; ///< empty if nothing is refused
    Edit edit = Edit::nothing;

    explicit operator bool() const { return !cause.empty(); }
};

} // namespace freshet::stream
