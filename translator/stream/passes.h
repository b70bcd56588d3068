// The passes over the stream IR, in the order that they run.
#pragma once

#include "ir/function.h"
#include "stream/program.h"
#include "support/diagnostics.h"

namespace freshet::stream {

/// Reports calls with the wrong number, kind or element type of arguments.
void check_calls(const Program& program, const ir::Module& module, Diagnostics& diagnostics);

/// Makes calls run copies of their kernels that hold the literals which say where they gather.
/// The kernels must not have been simplified.
void specialise_kernels(Program& program, ir::Module& module);

/// Puts a routine's operations in place of each call of it, for as long as the program grows no
/// more than in proportion. The plan later leaves as calls those that gain nothing.
void inline_calls(Program& program, bool (*is_reserved)(std::string_view name));

/// Finds what the remaining calls and the swaps do to their streams. No pass may move operations
/// after this.
void follow_handles(Program& program);

/// Makes a stream of one element of each variable that reductions write, kernels read, and nothing
/// else names. The host then need not wait for it.
void keep_results_on_device(Program& program, ir::Module& module, bool only_scalars);

/// Throws std::logic_error if the pass has left the program inconsistent.
void validate(const Program& program, std::string_view pass);

std::string to_text(const Program& program, const ir::Module& module);

} // namespace freshet::stream
