#include "loops.h"
#include "trials.h"

namespace benchmark::workloads {

Code plain_code(Workload workload) {
    return [workload](const Arrays& in) { run_loops(workload, in, in.result); };
}

} // namespace benchmark::workloads
