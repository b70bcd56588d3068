#include "explain/edits.h"

namespace freshet::explain {

const char* text_of(stream::Edit edit) {
    using enum stream::Edit;
    switch (edit) {
    case allow_fusion: return "leave out --no-fuse and --checked";
    case remove_barrier: return "remove the barrier";
    case move_directive: return "move that before the first call, or after the second";
    case move_statement:
        return "move that before the first call or after the second, if they do not depend on it";
    case make_inlinable:
        return "let that function hold only declarations and kernel calls, with no default "
               "parameters, and pass it streams by their names";
    case rename_variable: return "give the new variable another name";
    case move_transfer_up: return "move the transfer before the first call";
    case move_transfer_down: return "move the transfer after the second call";
    case move_call_down: return "move that call after the second";
    case bring_closer: return "bring the two calls closer together";
    case share_block: return "put both calls in one block";
    case hoist_argument: return "work that argument out into a variable before the first call";
    case declare_extents: return "declare that stream with its extents";
    case use_result_later: return "use that result only after the second call";
    case use_one_name: return "if they are one stream, pass it by its plain name in both calls";
    case take_as_input:
        return "make that parameter an input, with <>, since it reads only its own position";
    case make_private: return "if nothing else needs that stream, declare it in this function";
    case assign_always: return "assign that output on every path of its kernel";
    case match_input: return "declare that stream without extents, so that it takes its input's";
    case write_elsewhere: return "have that call write another stream";
    case push_to_one_row: return "declare the stream that is pushed to with one dimension";
    case define_here: return "define the kernel in this file, or in one that it includes";
    case shrink_locals: return "keep the kernel's variables under 4 KiB";
    case insist:
        return "put #pragma freshet fuse before a block with both, though that may be slower";
    case nothing: break;
    }
    return "nothing";
}

} // namespace freshet::explain
