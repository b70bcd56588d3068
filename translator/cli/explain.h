#pragma once

#include "cli/request.h"

namespace freshet::cli {

void explain_program(Request request);

} // namespace freshet::cli
