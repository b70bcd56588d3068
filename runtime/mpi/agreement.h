// Every rank runs the host code, and nothing makes them compute the same. Ranks that had drifted
// apart would join unrelated pieces into one result, so they compare each call before making it.
#pragma once

#include "core/layer.h"

namespace freshet::mpi {

/// Ends the job unless all ranks have come to this call, with the same shapes and constants.
void require_agreement(const char* operation, const Site& site, const Shape& shape,
                       const std::vector<Argument>& arguments = {},
                       std::initializer_list<UntypedTarget> targets = {});

} // namespace freshet::mpi
