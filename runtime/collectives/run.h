// Each does a whole collective on this rank, and throws Failure.
#pragma once

#include "core/layer.h"

namespace freshet {

void run_scan(const Call& call);
void run_scatter(const Call& call);
void run_gather_op(const Call& call);
void run_sort(const Call& call);
void run_push(const Call& call);

void check_gather_op(const Call& call);
void check_sort(const Call& call);
} // namespace freshet
