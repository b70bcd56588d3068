// Forecasts the shapes that each launcher will be given.
//
// Since a forecast is no proof, it may use what the graph may not: the values of macros, and the
// calls of a host function that this file happens to make. Whatever it cannot follow is expected to
// be anything.
#pragma once

#include "graph/plan.h"
#include "nest/forecast.h"

namespace freshet::graph {

// Both give one for each of the plan's launchers.
std::vector<nest::Forecast> forecast_anything(const Plan& plan);
/// If `is_closed`, no other file is expected to call the host functions.
std::vector<nest::Forecast> forecast_calls(const Plan& plan, const Graph& graph,
                                           const ir::Module& module, bool is_closed);

} // namespace freshet::graph
