// What a driver knows of a call before it launches anything. A test on these facts is written once:
// the driver makes it at run time, and the translator tries it on the shapes that it expects, to
// leave out what would never run.
#pragma once

#include "ir/build.h"
#include "ir/evaluate.h"
#include "nest/forecast.h"

namespace freshet::schedule {

using ir::Value;

/// Every driver's first parameter: the Sweep of freshet/driver.h.
const ir::Var& sweep_variable();
/// One of its data members.
Value fact(std::string_view name);

/// For a sweep of `swept` that makes `results`.
ir::Datum facts_of(const nest::Forecast::Sizes& swept, const nest::Forecast::Sizes& results,
                   bool is_dense);

/// Whether the test holds for some of the calls that are expected. `module` has what it calls.
bool may_hold(const nest::Forecast& forecast, const Value& test, const ir::Module& module);

} // namespace freshet::schedule
