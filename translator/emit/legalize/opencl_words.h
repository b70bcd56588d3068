// What the files that spell lanes in OpenCL share. A value of one register is a vector of sixteen.
// A wider one has two halves, and what OpenCL lacks for it is done to each of those.
#pragma once

#include "emit/legalize/legalize.h"
#include "ir/lanes/words.h"

namespace freshet::emit::opencl {

using ir::Expr;
using ir::Scalar;
using ir::Value;
using ir::Writer;
using ir::lanes::Word;
using Parameters = const std::vector<Value>&;

constexpr int sixteen = ir::lanes::widest_register;

std::string type_name(const ir::Type& type);
/// What OpenCL needs of a test that chooses between values of this type.
ir::Type test_for(const ir::Type& type);
/// A comparison gives lanes as wide as what it has `compared`.
Expr as_mask(const Expr& comparison, const ir::Type& compared);
/// Declares an array that holds the lanes.
Value in_array(Writer& out, const char* name, const Value& lanes);

/// 0 is the low one. A value that is not in lanes is each of its own halves.
Value half_of(const Value& value, int which);
/// Does `work` for the low half, and for the high one where there is one.
void for_halves(Writer& out, const std::function<void(Writer&, int which)>& work);
Value from_halves(Writer& out, const ir::Type& type, const std::function<Expr(int which)>& half);

/// For an intrinsic in lanes.
Expr function_call(ir::Module& module, const Expr& e);
/// For the words that take a place and do not clamp.
Expr memory_word(ir::Module& module, const Expr& e);
/// For those that do. They are written with the others.
Expr clamped_load(ir::Module& module, const Expr& e);

} // namespace freshet::emit::opencl
